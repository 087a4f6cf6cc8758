// Finds a zip's directory by the records at its end.
import { bytesAt } from "../byte-reader.js";
import { damaged, malformed, refused } from "../errors.js";
import type { ArchiveBytes } from "../member.js";
import { HEADER_MARK } from "./header.js";

const [END_MARK, END_BYTES] = [Buffer.from("PK\x05\x06", "latin1"), 22];
const [LOCATOR_MARK, LOCATOR_BYTES] = [0x07064b50, 20];
const [END64_MARK, END64_BYTES] = [Buffer.from("PK\x06\x06", "latin1"), 56];
export const ENTRY_MARK = 0x02014b50;
/** Where a zip's 32-bit numbers start again from 0. */
export const WRAP = 2 ** 32;

export interface Location {
  /** Of the directory, in the file. */
  start: number;
  count: number;
  /** For each volume, where in the file its offsets count from. */
  origins: readonly number[];
  /** It is over 4 GiB with no zip64 records, as macOS writes them. */
  isWrapped: boolean;
}

/** What an end record says. */
interface End {
  /** Its place in the tail. */
  at: number;
  count: number;
  length: number;
  offset: number;
  volume: number;
  volumes: number;
}

/** @param tail The file's last bytes, which begin at `tailStart`. */
export async function locateDirectory(
  source: ArchiveBytes,
  tail: Buffer,
  tailStart: number,
  volumeStarts: readonly number[],
): Promise<Location> {
  async function hasMark(position: number, mark: number): Promise<boolean> {
    if (position < 0 || position + 4 > tailStart + tail.length) return false;
    const bytes = position >= tailStart ? tail.subarray(position - tailStart) : await bytesAt(source, position, 4);
    return bytes.readUInt32LE() === mark;
  }

  const ends = endsIn(tail);
  for (const { at, count, length, offset, volume, volumes } of ends) {
    const start = tailStart + at - length;
    const shift = start - offset;
    if (volumes > 1 && volumes === volumeStarts.length && volume < volumes) {
      return { start: (volumeStarts[volume] as number) + offset, count, origins: volumeStarts, isWrapped: false };
    }
    if (volumes > 1) continue;
    if (shift !== 0 && length > 0 && !(await hasMark(start, ENTRY_MARK))) {
      if (await hasMark(offset, ENTRY_MARK)) return { start: offset, count, origins: [0], isWrapped: false };
    } else if (shift % WRAP === 0) return { start, count, origins: [0], isWrapped: shift > 0 };
    // What comes first is a program that unpacks it. A zip there may have been cut just after a zip that it holds.
    else if (await hasMark(0, HEADER_MARK)) throw malformed("it ends with another zip than it begins with");
    else return { start, count, origins: [shift], isWrapped: false };
  }

  const volumes = ends[0]?.volumes ?? 1;
  if (volumes > 1) throw refused(`it is the last of ${volumes} volumes`, "Give all of them, from .z01 on, in one run.");
  if (ends.length > 0) throw malformed("its directory is not where it says");
  const isZip = tail.length < END_BYTES || (await hasMark(0, HEADER_MARK));
  throw isZip ? damaged("it does not end as a zip does, so it may have been cut short") : malformed("it is not a zip");
}

/** The likeliest first: those that only zeros follow, as when bsdtar writes to a pipe, and then from the last back. */
function endsIn(tail: Buffer): End[] {
  const content = tail.findLastIndex((byte) => byte !== 0) + 1;
  const [last, earlier]: [End[], End[]] = [[], []];
  for (let at = tail.lastIndexOf(END_MARK); at >= 0; at = at > 0 ? tail.lastIndexOf(END_MARK, at - 1) : -1) {
    const end = at + END_BYTES <= tail.length ? at + END_BYTES + tail.readUInt16LE(at + 20) : Infinity;
    if (end <= tail.length) (end >= content ? last : earlier).push(wideEndBefore(tail, at) ?? endAt(tail, at));
  }
  // A zip of nothing is too easily found in other bytes.
  return [...last, ...earlier.filter(({ at, length }) => length > 0 || at === 0)];
}

function endAt(tail: Buffer, at: number): End {
  const [last, volume, count] = [4, 6, 10].map((field) => tail.readUInt16LE(at + field)) as [number, number, number];
  return {
    at,
    count,
    length: tail.readUInt32LE(at + 12),
    offset: tail.readUInt32LE(at + 16),
    volume,
    volumes: last + 1,
  };
}

function wideEndBefore(tail: Buffer, end: number): End | undefined {
  const latest = end - LOCATOR_BYTES - END64_BYTES;
  const at =
    latest >= 0 && tail.readUInt32LE(end - LOCATOR_BYTES) === LOCATOR_MARK ? tail.lastIndexOf(END64_MARK, latest) : -1;
  if (at < 0) return undefined;
  const numberAt = (field: number): number => Number(tail.readBigUInt64LE(at + field));
  const [volumes, volume] = [tail.readUInt32LE(at + 16) + 1, tail.readUInt32LE(at + 20)];
  return { at, count: numberAt(32), length: numberAt(40), offset: numberAt(48), volume, volumes };
}
