import { inspectPartial } from "@dl/part-writer";
import { isTorrent, type QueueItem } from "@dl/queue-store/internal";
import type { Progress } from "@dl/transfer";

export type Held = Pick<Progress, "bytes" | "ranges"> & { size?: number | undefined };

/** What an unfinished item has on disk. */
export async function heldAt(item: QueueItem, path: string): Promise<Held | undefined> {
  if (!isTorrent(item)) return inspectPartial(path);
  const bytes = await (await import("@dl/queue-runner/internal")).torrentBytesAt(item, path);
  return bytes ? { bytes, ranges: [] } : undefined;
}
