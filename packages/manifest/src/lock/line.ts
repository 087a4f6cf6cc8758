// A lock is JSON Lines: a heading with its version, and then a line for each file. docs/lock.md describes the fields.
import type { Entry } from "../entry.js";
import { decodeText } from "../text.js";
import type { UnpackSettings } from "../unpack-settings.js";

export const START_BYTES = 4096;
export const LOCK_VERSION = 1;
export const HEADING_KEY = "dropdeck-lock";

export interface LockLine extends Pick<Entry, "path" | "key" | "address" | "mirrors" | "pace"> {
  size?: number;
  /** An archive has none if it was only read in ranges, or if it is its parts joined. */
  sha256?: string;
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

/** Ends in a slash, but for the root. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
