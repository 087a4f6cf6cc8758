import { lstatSync, mkdirSync, type Stats, unlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, toDownloadError } from "./classify.js";
import { DownloadError } from "./download-error.js";
import { sanitizeFilename } from "./filename.js";
import { printable } from "./redact.js";
import { numberedName } from "./rival-names.js";
import { sidecarsOf } from "./sidecars.js";

/**
 * A browser's partial begins as an empty `.part` file too, so ours is given this time. FAT can hold it, and any write
 * takes it away.
 */
const RESERVED_AT = new Date("1999-09-09T09:09:08Z");

export interface UniquePathOptions {
  /** `paren` (the default) gives `name (1).ext`; anything else gives `name-1.ext`. */
  style?: "paren" | "dash" | (string & {});
  /** The first number to try. Default 1. */
  startAt?: number;
  /** How many numbers to try before throwing a `conflict`. Default 1,000. */
  limit?: number;
  /** Hold the name against other callers, in any process, by creating its empty `.part` file. Default false. */
  reserve?: boolean;
}

/** A path in `dir` that neither a file nor an unfinished download has. The name is made safe first. */
export function uniquePath(dir: string, filename: string, options: UniquePathOptions = {}): string {
  const { style = "paren", startAt = 1, limit = 1000, reserve = false } = options;
  const name = sanitizeFilename(filename);
  const numbered = (number: number): string => numberedName(name, number, style === "paren" ? "paren" : "dash");
  try {
    if (reserve) mkdirSync(dir, { recursive: true });
    for (let tried = 0; tried <= limit; tried++) {
      const path = join(dir, tried === 0 ? name : numbered(startAt + tried - 1));
      const { part, claim } = sidecarsOf(path);
      if (![path, part, claim].some(isPresent) && (!reserve || tryReserve(path, part))) return path;
    }
  } catch (error) {
    throw toDownloadError(error);
  }
  throw new DownloadError("conflict", printable(`${name} and its next ${limit} names are all taken in ${dir}.`), {
    hint: "Choose another name or folder.",
  });
}

function tryReserve(path: string, part: string): boolean {
  try {
    writeFileSync(part, "", { flag: "wx" });
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  }
  markReserved(part);
  // The name may have been free only because another download had just been renamed into place.
  if (!isPresent(path)) return true;
  unlinkSync(part);
  return false;
}

/** Makes a reservation of an empty `.part` file that is the caller's own. */
export function markReserved(part: string): void {
  try {
    utimesSync(part, new Date(), RESERVED_AT);
  } catch {
    // On a mount that refuses, the name is still held. The empty file then stays, as another program's would.
  }
}

/** Whether this is a `.part` file that we reserved, and that nobody has written to. */
export function isReservation(stats: Stats): boolean {
  return stats.isFile() && stats.size === 0 && stats.mtimeMs === RESERVED_AT.getTime();
}

/** Gives back a name that `uniquePath` reserved, unless a download has it. Any other `.part` file stays. Never throws. */
export function releaseReservation(outputPath: string): void {
  const { part, claim } = sidecarsOf(outputPath);
  try {
    const stats = lstatSync(part, { throwIfNoEntry: false });
    if (stats && isReservation(stats) && !isPresent(claim)) unlinkSync(part);
  } catch {
    // This is called while cleaning up, where it must not hide the outcome.
  }
}

// Unlike `existsSync`, this sees a dangling symlink.
function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
