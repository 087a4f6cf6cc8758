import { lstatSync } from "node:fs";
import { partialPathOf, removePartial } from "./partials.js";

/** Names the partial of the download to `path` by what a rename leaves alone. Store it, for `settlePublished`. */
export function partialIdOf(path: string): string | undefined {
  const part = partialPathOf(path);
  return part && identityOf(part)?.id;
}

/**
 * For a process that died with that partial: the file's size if the partial had been given its final name, which only
 * a verified one is. Its sidecars are then removed. When in doubt the answer is undefined, which costs a download.
 */
export function settlePublished(path: string, partialId: string | undefined, size?: number): number | undefined {
  const found = identityOf(path);
  if (!found || found.id !== partialId || found.size !== (size ?? found.size)) return undefined;
  try {
    removePartial(path);
  } catch {
    // They are another download's by now.
  }
  return found.size;
}

// Inode numbers are reused, but not with the same time of birth.
function identityOf(path: string): { id: string; size: number } | undefined {
  try {
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    // Where the system keeps no time of birth, Node reports zero, or else the time of the last change.
    return stats?.birthtimeNs ? { id: `${stats.ino}-${stats.birthtimeNs}`, size: Number(stats.size) } : undefined;
  } catch {
    return undefined;
  }
}
