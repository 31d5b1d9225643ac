import { client, ofProject, refresh } from "@/api/client";
import { pathOf, totalBytes, uploadFiles } from "@/api/upload";
import { Observable } from "@/canvas/observable";
import { count } from "@/ui/format";

export type ImagesAs = "sequence" | "photos";

export interface Sending {
  id: number;
  projectId: number;
  name: string;
  bytes: number;
  sentBytes: number;
  secondsLeft?: number;
  error?: string;
  dismiss(): void;
}

/** Footage on its way to the server. It lives outside the page, so people can work on meanwhile. */
class Uploads extends Observable {
  list: Sending[] = [];
  private lastId = 0;

  async start(projectId: number, files: File[], imagesAs: ImagesAs): Promise<void> {
    const id = ++this.lastId;
    const cancel = new AbortController();
    const dismiss = () => {
      cancel.abort();
      this.set(this.list.filter((each) => each.id !== id));
    };
    const name = files.length === 1 ? pathOf(files[0]) : count(files.length, "file");
    const bytes = totalBytes(files);
    const startedMs = performance.now();
    const onProgress = (sentBytes: number) => {
      const secondsLeft = ((performance.now() - startedMs) / 1000) * (bytes / sentBytes - 1);
      this.change(id, { sentBytes, secondsLeft });
    };
    this.set([...this.list, { id, projectId, name, bytes, sentBytes: 0, dismiss }]);
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal: cancel.signal });
    try {
      const upload = await uploadFiles(projectId, files, { onProgress, signal: cancel.signal });
      const body = { upload, images_as: imagesAs };
      await client.POST("/api/projects/{project_id}/videos/", { ...ofProject(projectId), body });
      await refresh("/api/projects/{project_id}/jobs/");
      dismiss();
    } catch (error) {
      cancel.abort();
      this.change(id, { error: (error as Error).message });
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
