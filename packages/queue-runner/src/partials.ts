import { resolve } from "node:path";
import type { DownloadError } from "@dl/paths-errors";
import { isTorrent, type QueueItem, type QueueView } from "@dl/queue-store/internal";
import { inspectPartial, type Progress, removePartial } from "@dl/transfer/internal";

/** An expired link or an outage must not cost hours, so a failed item keeps a partial larger than this. */
const WORTH_KEEPING_BYTES = 32 * 1024 * 1024;

export function isWorthKeeping(partial: { error: DownloadError; bytes: number; resumable: boolean }): boolean {
  const isInterruption = partial.error.code === "cancelled" || partial.error.code === "disk_full";
  return partial.resumable && (isInterruption || partial.bytes > WORTH_KEEPING_BYTES);
}

/** An item that has left a path, or the queue. */
export type MovedItem = Pick<QueueItem, "id" | "url" | "base" | "entry">;

/**
 * Deletes what an item left at a path that no item but `self` has. A partial that is being written is left for its
 * runner to delete, and so is anything that does not look like ours. Never rejects, and gives false if it could not.
 */
export async function discardPartial(
  queue: QueueView,
  item: MovedItem,
  path: string | undefined,
  self?: string,
): Promise<boolean> {
  try {
    if (!path || queue.destinations.rivalFor(path, self) !== undefined) return true;
    for (const part of item.entry?.unpack?.parts ?? []) removePartial(resolve(queue.dirOf(item), part.path));
    if (!isTorrent(item)) removePartial(path);
    else {
      const { readTorrent, removeTorrentPartials } = await import("@dl/torrent");
      removeTorrentPartials(path, (await readTorrent(item.url)).infoHash);
    }
    return true;
  } catch {
    // The item is gone either way, and a partial that stays is never taken for a finished file.
    return false;
  }
}

/** About how many bytes a torrent's item has in partials, whoever is running it. Undefined if that cannot be told. */
export async function torrentBytesAt(item: QueueItem, path: string): Promise<number | undefined> {
  try {
    const { readTorrent, torrentPartialBytes } = await import("@dl/torrent");
    return torrentPartialBytes(path, (await readTorrent(item.url)).infoHash);
  } catch {
    return undefined;
  }
}

/** The progress of an item that is not running. */
export function restingProgress(item: QueueItem, path: string | undefined): Progress {
  const still = { fetchedBytes: 0, bytesPerSecond: 0, etaSeconds: undefined, connections: 0 };
  const size = item.size ?? item.expectedSize;
  if (item.status === "done") return { ...still, bytes: size ?? 0, size, ranges: size ? [[0, size]] : [] };
  const partial = path ? inspectPartial(path) : undefined;
  return { ...still, bytes: partial?.bytes ?? 0, size: partial?.size ?? size, ranges: partial?.ranges ?? [] };
}
