import { existsSync, lstatSync } from "node:fs";
import { removeFile } from "@dl/file-claim";
import { partialPathOf, removePartial, settlePublished } from "@dl/part-writer";
import type { DownloadStatus } from "./download-status.js";

/** Whether a runner that died while `finalizing` had done the rename. An older file of the same size does not count. */
export function wasPublished(status: DownloadStatus): boolean {
  const { state, outputPath, partPath, partialId, bytesDownloaded, replaces } = status;
  if (state !== "finalizing") return false;
  if (partialId !== undefined) return settlePublished(outputPath, partialId, bytesDownloaded) !== undefined;
  try {
    const { ino, mtimeNs, size } = lstatSync(outputPath, { bigint: true });
    const renamed = replaces === undefined ? !existsSync(partPath) : replaces !== `${ino}-${mtimeNs}`;
    if (!renamed || Number(size) !== bytesDownloaded) return false;
  } catch {
    return false;
  }
  unlessInUse(() => removePartial(outputPath));
  return true;
}

/** Gives back a reserved name, unless the download has bytes under it. */
export function freeUnusedName({ outputPath }: DownloadStatus): void {
  if (!outputPath) return;
  unlessInUse(() => {
    const partial = partialPathOf(outputPath);
    if (partial === undefined || lstatSync(partial).size === 0) removePartial(outputPath);
  });
}

/** Removes a download's partial, but no file of another program's that has the same name. */
export function discardPartial({ outputPath, partPath, bytesDownloaded, heartbeatAt }: DownloadStatus): void {
  if (!outputPath) return;
  unlessInUse(() => {
    removePartial(outputPath);
    // One that nothing beside it marks as ours still is, if it is just as the status last saw it.
    const { size, mtimeMs } = lstatSync(partPath);
    if (size > 0 && size === bytesDownloaded && Math.floor(mtimeMs) <= heartbeatAt) removeFile(partPath);
  });
}

// Another download may have the name by now, or its disk may be gone.
function unlessInUse(tidy: () => void): void {
  try {
    tidy();
  } catch {}
}
