// The lines of the record. docs/record-format.md describes them; add fields, and change none.
import { isSafePath } from "../paths.js";

/** What a file had at one moment.  */
export interface Stamp {
  size: number;
  mtimeMs: number;
}

/** How one source came to want a file. Ids and keys are digests. */
export interface Holder {
  /** Its entry's key, or its archive's. Empty when that is not known, and absent once the file is deleted. */
  key?: string;
  /** What the user gave: an address, a list or a lock. Absent for one that owns nothing, or that is not known. */
  source?: string;
  /** The listing that has it or its archive, and the path there if that is another. */
  listing?: string;
  listedAs?: string;
  /** For a member, its archive's path, and its name in that archive if that is not its own path. */
  archive?: string;
  member?: string;
}

/**
 * What is known of the file at a path, with the holder that its validators are for. Without `mtimeMs`, only its bytes
 * can show that this still holds.
 */
export interface FileRecord extends Partial<Stamp>, Holder {
  path: string;
  /** When its bytes were last known, in milliseconds. Of two lines for a path, the later holds. */
  at: number;
  /** The other sources that want it. */
  others?: Holder[];
  /** An archive has had these bytes here, and so has something else. */
  isShared?: true;
  sha256?: string;
  /** A checksum of another algorithm that it matched, as `algorithm:hex`. */
  checksum?: string;
  /** The server's validators, as the engine gave them. */
  validators?: string;
  /** The version mark that its listing gave. */
  mark?: string;
  /** The digest of the mark of the checksum file beside it, by which it was checked. */
  sidecar?: string;
  /** It was found there and not downloaded, so it may be the user's only copy. */
  adopted?: true;
  /** The digest of the command that has run on it. */
  action?: string;
  /** What that command left at the path, if not the file as it was. */
  left?: Stamp | "nothing";
  /** What a command that failed left in place of our download. It is nobody's work, and is not set aside. */
  spoiled?: Stamp & { ctimeMs: number };
  /** The target of a member that is a link, and so has no size. */
  link?: string;
  /** An archive that was fetched only to be unpacked, and goes once it has been. */
  passing?: true;
}

/** The path that a key has for a name from its server. */
export interface NameRecord {
  name: string;
  at: number;
  key: string;
  wanted: string;
}

export type RecordLine = FileRecord | NameRecord;

/** Undefined for a line that is torn, or that leads outside the folder: a record may have come from anywhere. */
export function parseLine(text: string): RecordLine | undefined {
  try {
    const line = JSON.parse(text);
    const isWhole = "name" in line ? typeof line.key === "string" && typeof line.wanted === "string" : true;
    return isWhole && Number.isFinite(line.at) && isSafePath(line.name ?? line.path) ? line : undefined;
  } catch {
    return undefined;
  }
}

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const PATH_START = Buffer.from('{"path":"');

/** The path of a file's line as we write it, without the cost of parsing the rest. Undefined for any other line. */
export function peekPath(bytes: Buffer, start: number, end: number): string | undefined {
  if (!PATH_START.every((byte, index) => bytes[start + index] === byte)) return undefined;
  const from = start + PATH_START.length;
  for (let at = from; at < end && bytes[at] !== BACKSLASH; at++) {
    if (bytes[at] === QUOTE) return bytes.toString("utf8", from, at);
  }
  return undefined;
}
