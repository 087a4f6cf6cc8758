import { lstatSync, type Stats, statSync } from "node:fs";

/** Undefined for whatever cannot be seen. Whoever goes on to write there meets the cause, and reports it. */
export function statOf(path: string): Stats | undefined {
  return unlessOutOfReach(statSync, path);
}

/** The same without following a last symlink, so that a dangling one is seen too. */
export function lstatOf(path: string): Stats | undefined {
  return unlessOutOfReach(lstatSync, path);
}

function unlessOutOfReach(stat: typeof statSync, path: string): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
