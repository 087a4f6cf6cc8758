// What to do about one file. Pure, so that a dry run and a real one cannot disagree.

import { type Seen, SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { Checksum } from "@dl/paths-errors";
import type { HeldEntry } from "./record/holders.js";
import type { FileRecord, Stamp } from "./record/lines.js";

/** A file as it is now, or a link where one is on record. */
export interface Found extends Seen {
  link?: string;
}

/** How the disk compares with the record. */
export type FileState =
  | "absent"
  /** There is a file, of which the record has at most the key. */
  | "unrecorded"
  | "untouched"
  /** It has the recorded size and may have been written since, so that its digest decides between `untouched` and `edited`. */
  | "touched"
  | "edited"
  /** It is as its action left it: rewritten, or gone. */
  | "consumed";

export type Decision =
  /** No request and no hashing. */
  | "keep"
  /** One conditional request. */
  | "ask"
  /** The engine compares it with a digest, or else with all of the server's file. */
  | "compare"
  | "fetch";

const FAT_TICK_MS = 2000;

export function stateOf(recorded: FileRecord | undefined, found: Found | undefined): FileState {
  const left = recorded?.left;
  if (!found) return left === "nothing" ? "consumed" : "absent";
  if (recorded?.link !== undefined) return found.link === recorded.link ? "untouched" : "edited";
  if (recorded?.size === undefined) return "unrecorded";
  if (typeof left === "object" && hasStamp(found, left)) return "consumed";
  // An edit or a swap can keep the size and the time, but not the time of the inode's last change.
  const mayBeDisguised = Math.floor(found.ctimeMs) > recorded.at && digestIn(recorded);
  if (hasStamp(found, recorded)) return mayBeDisguised ? "touched" : "untouched";
  if (found.size !== recorded.size) return "edited";
  if (digestIn(recorded)) return "touched";
  const isRounded =
    found.mtimeMs % FAT_TICK_MS === 0 && Math.abs(found.mtimeMs - (recorded.mtimeMs ?? NaN)) < FAT_TICK_MS;
  return isRounded ? "untouched" : "edited";
}

export function decide(entry: HeldEntry, key: string, recorded: FileRecord | undefined, state: FileState): Decision {
  if (state === "absent") return "fetch";
  if (!recorded || (state !== "untouched" && state !== "consumed")) return "compare";

  const isComparable = state === "untouched";
  if ((entry.link ?? recorded.link) !== undefined) return entry.link === recorded.link ? "keep" : "fetch";
  if ((entry.size ?? recorded.size) !== recorded.size) return "fetch";
  if (entry.checksum) {
    const hex = digestIn(recorded, entry.checksum.algorithm)?.hex;
    if (hex === entry.checksum.hex) return "keep";
    return hex === undefined && isComparable ? "compare" : "fetch";
  }
  if (recorded.key !== key) return isComparable ? "compare" : "fetch";
  if (entry.version !== undefined && entry.version === recorded.mark) return "keep";
  const isMarkedAsChanged = entry.version !== undefined && recorded.mark !== undefined;
  // A rough mark also changes with the server's time zone, which is worth a request to rule out unless the file is small.
  const mayBeCurrent = !isMarkedAsChanged || (entry.isVersionRough && !(isComparable && isSmall(recorded)));
  if (recorded.validators !== undefined && mayBeCurrent) return "ask";
  return isComparable ? "compare" : "fetch";
}

/** FAT keeps no time of an inode's last change, and gives the other in its place. */
export function hasChangeTime({ ctimeMs, mtimeMs }: Seen): boolean {
  return ctimeMs !== mtimeMs || !Number.isInteger(mtimeMs);
}

/** Whether a file that took this one's place, with its size and time, would not pass for it. */
export function showsChanges(recorded: FileRecord, found: Seen): boolean {
  return digestIn(recorded) !== undefined && hasChangeTime(found);
}

function isSmall({ size = 0 }: FileRecord): boolean {
  return size <= SMALL_FILE_BYTES;
}

/** Whole milliseconds, since copying a file may round what is below them. */
export function hasStamp(found: Stamp, { size, mtimeMs = Number.NaN }: Partial<Stamp>): boolean {
  return found.size === size && Math.abs(found.mtimeMs - mtimeMs) < 1;
}

/** The recorded digest of one algorithm, or else the best that there is. */
export function digestIn(
  { sha256, checksum }: Pick<FileRecord, "sha256" | "checksum">,
  wanted?: Checksum["algorithm"],
): Checksum | undefined {
  if (sha256 && (wanted ?? "sha256") === "sha256") return { algorithm: "sha256", hex: sha256 };
  const [algorithm, hex] = checksum?.split(":") ?? [];
  return hex && (wanted ?? algorithm) === algorithm ? ({ algorithm, hex } as Checksum) : undefined;
}
