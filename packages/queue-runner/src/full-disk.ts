import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { QueueItem, QueueView } from "@dl/queue-store";
import { inspectPartial } from "@dl/transfer";
import { storedState } from "./order.js";

/** With less than this free, nobody has made room since the disk filled. */
const NEARLY_FULL_BYTES = 64 * 1024 * 1024;

/** The items whose partials still fill a disk that they cannot finish on, while other items wait for the room. */
export function blockersOf(queue: QueueView): QueueItem[] {
  const fillers = queue.items.filter(({ filledDisk }) => filledDisk);
  if (fillers.length === 0 || !queue.items.some((item) => storedState(item) === "waiting" && !item.filledDisk))
    return [];
  return fillers.filter((item) => {
    const path = queue.pathOf(item);
    const partial = path && inspectPartial(path);
    if (!partial) return false;
    const { bavail, bsize } = statfsSync(dirname(path));
    return bavail * bsize < Math.min(NEARLY_FULL_BYTES, (partial.size ?? Infinity) - partial.bytes);
  });
}
