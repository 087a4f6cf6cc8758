import { doneFields, type Queue } from "@dl/queue-store/internal";
import { settlePublished } from "@dl/transfer/internal";
import { isSynced } from "./policy.js";

// A run can die after a file has been renamed into place and before its `done` reaches the queue. A transfer that
// lasted any time has recorded its partial's identity, and is recognised. A quicker one is simply fetched again.

/** Settles the items that a dead run left `downloading`. */
export function recoverInterrupted(queue: Queue, hasAction: boolean): void {
  for (const item of queue.items) {
    if (item.status !== "downloading") continue;
    const path = queue.pathOf(item);
    // A synced folder judges such a file itself, and has yet to record it.
    const size = path && !isSynced(item) ? settlePublished(path, item.partialId, item.size) : undefined;
    // Only a partial that matches its digest is ever given the final name.
    const done = size !== undefined && doneFields(item, { size, verified: Boolean(item.sha256 || item.checksum) });
    queue.set(item.id, done ? { ...done, execStatus: hasAction ? "due" : undefined } : { status: "queued" });
  }
}
