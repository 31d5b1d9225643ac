import { client, ofProject, refresh } from "@/api/client";
import { beginUpload, ofUpload, pathOf, sendRest, totalBytes, UPLOAD } from "@/api/upload";
import { Observable } from "@/canvas/observable";
import { count } from "@/ui/format";

export type ImagesAs = "sequence" | "photos";

export const UNFINISHED = "/api/projects/{project_id}/uploads/";

export interface Sending {
  id: number;
  projectId: number;
  /** The server's id for it, once it has one. */
  upload?: number;
  name: string;
  bytes: number;
  sentBytes: number;
  secondsLeft?: number;
  error?: string;
  retry(): void;
  cancel(): void;
}

/** The server carries on an upload whose names, sizes and fingerprint are all the same. */
const fingerprintOf = (files: File[]): string =>
  String(files.reduce((sum, { lastModified }) => (sum * 31n + BigInt(lastModified)) % 2n ** 127n, 0n));

export const discardUpload = (id: number) =>
  client.DELETE(UPLOAD, ofUpload(id)).finally(() => refresh(UNFINISHED));

/** Footage on its way to the server. It lives outside the page, so people can work on meanwhile. */
class Uploads extends Observable {
  list: Sending[] = [];
  private lastId = 0;

  async start(projectId: number, chosen: File[], imagesAs: ImagesAs): Promise<void> {
    const id = ++this.lastId;
    const files = chosen.toSorted((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1));
    const stop = new AbortController();
    const dismiss = () => {
      stop.abort();
      this.set(this.list.filter((each) => each.id !== id));
    };
    const retry = () => {
      dismiss();
      void this.start(projectId, files, imagesAs);
    };
    const begun = beginUpload(projectId, files, fingerprintOf(files));
    // What cannot be discarded now is offered again as unfinished.
    const cancel = () => {
      stop.abort();
      void begun
        .then((upload) => discardUpload(upload.id))
        .catch(() => {})
        .then(dismiss);
    };
    const name = files.length === 1 ? pathOf(files[0]) : count(files.length, "file");
    const bytes = totalBytes(files);
    let first: { ms: number; bytes: number } | undefined;
    const onProgress = (sentBytes: number) => {
      first ??= { ms: performance.now(), bytes: sentBytes };
      const bytesPerS = (1000 * (sentBytes - first.bytes)) / (performance.now() - first.ms);
      this.change(id, { sentBytes, secondsLeft: bytesPerS ? (bytes - sentBytes) / bytesPerS : undefined });
    };
    this.set([...this.list, { id, projectId, name, bytes, sentBytes: 0, retry, cancel }]);
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: stop.signal });
    try {
      const upload = await begun;
      if (this.list.some((each) => each.upload === upload.id && !each.error)) return dismiss();
      this.set(this.list.filter((each) => each.upload !== upload.id));
      this.change(id, { upload: upload.id });
      await sendRest(upload, files, { onProgress, signal: stop.signal });
      const body = { upload: upload.id, images_as: imagesAs };
      await client.POST("/api/projects/{project_id}/videos/", { ...ofProject(projectId), body });
      await refresh("/api/projects/{project_id}/jobs/", UNFINISHED);
      dismiss();
    } catch (error) {
      if (!stop.signal.aborted) this.change(id, { error: (error as Error).message });
      stop.abort();
    }
  }

  private change(id: number, changes: Partial<Sending>): void {
    this.set(this.list.map((each) => (each.id === id ? { ...each, ...changes } : each)));
  }

  private set(list: Sending[]): void {
    this.list = list;
    this.notify();
  }
}

export const uploads = new Uploads();
