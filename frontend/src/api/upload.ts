import { ApiError, client, dataOf, ofProject, send } from "./client";

const CHUNK_BYTES = 8 * 2 ** 20;
const PARALLEL_FILES = 3;
const RETRY_MS = [500, 1000, 2000, 4000, 8000, 15000, 30000];

/** Its place within a dropped or chosen folder, or else its name. */
export const pathOf = (file: File & { path?: string }): string =>
  (file.webkitRelativePath || file.path || file.name).replace(/^\.?\//, "");

export const totalBytes = (files: File[]): number => files.reduce((sum, file) => sum + file.size, 0);

interface Options {
  onProgress?(sentBytes: number): void;
  signal?: AbortSignal;
}

/** Sends files in chunks, riding out a minute without the server. Returns the upload's id. */
export async function uploadFiles(projectId: number, files: File[], { onProgress, signal }: Options = {}) {
  const body = { files: files.map((file) => ({ name: pathOf(file), size: file.size })) };
  const { id } = await dataOf(
    client.POST("/api/projects/{project_id}/uploads/", { ...ofProject(projectId), body }),
  );
  const waiting = files.entries();
  const failed = new AbortController();
  const stop = AbortSignal.any(signal ? [signal, failed.signal] : [failed.signal]);
  let sentBytes = 0;
  const sendFiles = async () => {
    for (const [index, file] of waiting) {
      let offset = 0;
      do {
        const chunk = file.slice(offset, offset + CHUNK_BYTES);
        await sendChunk(`/api/uploads/${id}/files/${index}/?offset=${offset}`, chunk, stop);
        offset += chunk.size;
        sentBytes += chunk.size;
        onProgress?.(sentBytes);
      } while (offset < file.size);
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_FILES }, sendFiles)).finally(() => failed.abort());
  return id;
}

async function sendChunk(url: string, body: Blob, signal: AbortSignal): Promise<Response> {
  const headers = { "Content-Type": "application/octet-stream" };
  for (let failures = 0; ; failures++) {
    try {
      return await send(url, { method: "PUT", body, headers, signal });
    } catch (error) {
      const passing = error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
      if (!passing || failures === RETRY_MS.length) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS[failures]));
    }
  }
}
