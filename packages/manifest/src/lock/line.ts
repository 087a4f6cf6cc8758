// A lock is JSON Lines: a heading with its version, a line for each file, and a last line. docs/lock.md describes them.
import type { Entry } from "../entry.js";
import { decodeText } from "../text.js";
import type { UnpackSettings } from "../unpack-settings.js";

export const START_BYTES = 4096;
export const LOCK_VERSION = 2;
export const HEADING_KEY = "dropdeck-lock";
/** The last line shows that nothing was cut off. A count or a digest would too, but no two branches could be merged. */
export const END_KEY = "dropdeck-lock-end";

export interface LockLine
  extends Pick<Entry, "path" | "key" | "address" | "mirrors" | "pace" | "executable" | "hub" | "needs"> {
  size?: number;
  /** An archive has none if it was only read in ranges, or if it is its parts joined. */
  sha256?: string;
  /** The target of a member that is a link, and so has no size or digest. */
  link?: string;
  url?: string;
  /** Its path in the torrent at `url`. */
  inTorrent?: string;
  unpack?: UnpackSettings;
  /** The path of the archive that it comes out of. */
  memberOf?: string;
  /** The path of the archive that it is a part of. Parts are joined in the order of their lines. */
  partOf?: string;
}

/** Whether a text is a lock, of any version. It may be damaged, and must then be refused and not read as a table. */
export function startsAsLock(start: Buffer | undefined): boolean {
  return new RegExp(`"${HEADING_KEY}"\\s*:`).test(decodeText(start?.subarray(0, START_BYTES) ?? Buffer.of()));
}

/** One that has lost its heading would pass for a table, of which only some fields count. */
export function endsAsLock(text: readonly Buffer[]): boolean {
  const end = Buffer.concat(text.slice(-2).map((chunk) => chunk.subarray(-START_BYTES)));
  return end.includes(`"${END_KEY}"`);
}

/** Ends in a slash, but for the root. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
