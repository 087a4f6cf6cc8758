import type { IfTaken } from "@dl/folder-sync";
import type { QueueItem } from "@dl/queue-store";

/** Whether the item's folder keeps its own record. Any other's is in the user's index. */
export function isSynced({ synced, entry }: QueueItem): boolean {
  return synced === true || entry?.unpack !== undefined;
}

export function ifTakenFor(item: QueueItem): IfTaken {
  if (isSynced(item)) return "set-aside";
  if (item.out && !item.keepExisting) return "number-old";
  // A lone URL from the page or the RPC is saved as a browser would save it.
  return item.confined && !item.listedBy ? "number-always" : "number-new";
}
