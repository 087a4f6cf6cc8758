import { lstatSync, unlinkSync } from "node:fs";
import { doneFields, type Queue } from "@dl/queue-store";
import { hashFile, inspectPartial, removePartial, type Success, settlePublished } from "@dl/transfer";
import { isSynced } from "./is-synced.js";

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

/** Frees a name whose transfer died before its first checkpoint, and so before the name was stored. */
export function clearFalseStart(path: string): void {
  if (inspectPartial(path)) return;
  succeeds(() => removePartial(path));
}

export async function holdsSameFile(path: string, { size, sha256 }: Success): Promise<boolean> {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size === size && (await hashFile(path, "sha256")) === sha256;
  } catch {
    return false;
  }
}

export function removeCopy(file: string): boolean {
  return succeeds(() => unlinkSync(file));
}

// A download is sound whatever becomes of the tidying, so a fault here only leaves it under its numbered name.
function succeeds(tidy: () => void): boolean {
  try {
    tidy();
    return true;
  } catch {
    return false;
  }
}
