import type { QueueItem } from "@dl/queue-store";
import { archiveFormatOf } from "@dl/resolve";

/** Whether a folder's record judges the item's file. An archive to unpack joins one once it has its name. */
export function isSynced({ synced, entry, out }: Pick<QueueItem, "synced" | "entry" | "out">): boolean {
  return out !== "" && (synced === true || (entry?.unpack !== undefined && archiveFormatOf(out) !== undefined));
}
