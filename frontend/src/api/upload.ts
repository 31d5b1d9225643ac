import { ApiError, client, dataOf, NOT_REACHED, ofProject, type Schemas, send } from "./client";

const CHUNK_BYTES = 8 * 2 ** 20;
const PARALLEL_FILES = 3;
const RETRY_MS = [500, 1000, 2000, 4000, 8000, 15000, 30000];
const STALLED_AFTER_MS = 300_000;

export type Upload = Schemas["Upload"];

export const UPLOAD = "/api/uploads/{upload_id}/";
export const ofUpload = (id: number) => ({ params: { path: { upload_id: id } } });

/** Its place within a dropped or chosen folder, or else its name. */
export const pathOf = (file: File & { path?: string }): string =>
  (file.webkitRelativePath || file.path || file.name).replace(/^\.?\//, "");

export const totalBytes = (files: File[]): number => files.reduce((sum, file) => sum + file.size, 0);

interface Options {
  onProgress?(sentBytes: number): void;
  signal?: AbortSignal;
}

export function beginUpload(projectId: number, files: File[], fingerprint?: string): Promise<Upload> {
  const body = { files: files.map((file) => ({ name: pathOf(file), size: file.size })), fingerprint };
  return dataOf(client.POST("/api/projects/{project_id}/uploads/", { ...ofProject(projectId), body }));
}

/** Sends what the server lacks in chunks, riding out a minute without it. Returns the upload's id. */
export async function sendRest(upload: Upload, files: File[], { onProgress, signal }: Options = {}) {
  const waiting = files.entries();
  const failed = new AbortController();
  const stop = AbortSignal.any(signal ? [signal, failed.signal] : [failed.signal]);
  let sentBytes = upload.files.reduce((sum, { received }) => sum + received, 0);
  onProgress?.(sentBytes);
  const sendFiles = async () => {
    for (const [index, file] of waiting) {
      for (let offset = upload.files[index].received; offset < file.size; offset += CHUNK_BYTES) {
        const chunk = file.slice(offset, offset + CHUNK_BYTES);
        await sendChunk(`/api/uploads/${upload.id}/files/${index}/?offset=${offset}`, chunk, stop);
        sentBytes += chunk.size;
        onProgress?.(sentBytes);
      }
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FILES }, sendFiles)).finally(() => failed.abort());
  return upload.id;
}

export const uploadFiles = async (projectId: number, files: File[], options?: Options) =>
  sendRest(await beginUpload(projectId, files), files, options);

async function sendChunk(url: string, body: Blob, stop: AbortSignal): Promise<Response> {
  const headers = { "Content-Type": "application/octet-stream" };
  for (let failures = 0; ; failures++) {
    // A pulled cable gives no error, only silence.
    const stalled = AbortSignal.timeout(STALLED_AFTER_MS);
    try {
      return await send(url, { method: "PUT", body, headers, signal: AbortSignal.any([stop, stalled]) });
    } catch (error) {
      const passing = stalled.aborted || (error instanceof ApiError && NOT_REACHED.includes(error.status));
      if (!passing || failures === RETRY_MS.length) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS[failures]));
    }
  }
}
