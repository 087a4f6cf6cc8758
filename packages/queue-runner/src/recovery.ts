import { existsSync, lstatSync, readFileSync, renameSync, rmSync } from "node:fs";
import { sidecarsOf } from "@dl/paths-errors";
import { doneFields, type Queue } from "@dl/queue-store";
import { hashFile, removePartial, type Success } from "@dl/transfer";
import { identityOf } from "./partials.js";

// A run can die after a file has been renamed into place and before its `done` reaches the queue. A transfer that
// lasted any time has recorded its partial's identity, and is recognised. A quicker one is simply fetched again.

/** The engine writes a file up to this size with no claim beside its partial. */
const SMALL_FILE_BYTES = 1024 * 1024;

/** Settles the items that a dead run left `downloading`. */
export function recoverInterrupted(queue: Queue, hasAction: boolean): void {
  for (const item of queue.items) {
    if (item.status !== "downloading") continue;
    const path = queue.pathOf(item);
    const found = path && item.partialId ? identityOf(path) : undefined;
    // Only a verified partial is ever given the final name.
    const isPublished = found && found.id === item.partialId && found.size === (item.size ?? found.size);
    const done = isPublished && doneFields(item, { size: found.size, verified: Boolean(item.sha256 || item.checksum) });
    queue.set(item.id, done ? { ...done, execStatus: hasAction ? "due" : undefined } : { status: "queued" });
    if (path && isPublished) removeSidecars(path);
  }
}

/** Frees a name whose transfer died before its first checkpoint, and so before the name was stored. */
export function clearFalseStart(path: string): void {
  const { claim, checkpoint } = sidecarsOf(path);
  if (existsSync(claim) && !existsSync(checkpoint)) removeSidecars(path);
}

/** Deletes a lone partial beside `path` if it holds the start of the small, finished `file`. Says whether it did. */
export function clearOwnStart(path: string, file: string): boolean {
  const { part, claim, checkpoint } = sidecarsOf(path);
  return succeeds(() => {
    if (!existsSync(part) || existsSync(claim) || existsSync(checkpoint)) return false;
    const [stats, { size }] = [lstatSync(part), lstatSync(file)];
    if (!stats.isFile() || stats.size > size || size > SMALL_FILE_BYTES) return false;
    if (!readFileSync(part).equals(readFileSync(file).subarray(0, stats.size))) return false;
    rmSync(part);
    return true;
  });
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
  return succeeds(() => {
    rmSync(file);
    return true;
  });
}

export function moveIfFree(file: string, path: string): boolean {
  return succeeds(() => {
    if (lstatSync(path, { throwIfNoEntry: false })) return false;
    renameSync(file, path);
    return true;
  });
}

// The download is sound whatever becomes of the tidying, so a fault here only leaves it under its numbered name.
function succeeds(tidy: () => boolean): boolean {
  try {
    return tidy();
  } catch {
    return false;
  }
}

function removeSidecars(path: string): void {
  try {
    removePartial(path);
  } catch {
    // They are another download's by now.
  }
}
