// The zip library decodes names and times. Its reader takes several times as long over each entry, most of which are
// only passed over, and it refuses padding and a count that has wrapped round.
import { isAscii, isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { ByteReader, chunksOf } from "../byte-reader.js";
import { asDamage, cutShort, damaged, refused } from "../errors.js";
import { checkCount } from "../limits.js";
import type { Source } from "../member.js";

/** Holds the end record with its longest comment, zip64's records before it, and any padding after it. */
export const TAIL_BYTES = 128 * 1024;
const [END_MARK, END_BYTES] = [Buffer.from("PK\x05\x06", "latin1"), 22];
const [LOCATOR_MARK, LOCATOR_BYTES] = [0x07064b50, 20];
const [END64_MARK, END64_BYTES] = [Buffer.from("PK\x06\x06", "latin1"), 56];
const [ENTRY_MARK, ENTRY_BYTES] = [0x02014b50, 46];
/** In place of a number that is in the zip64 field. */
const ELSEWHERE = 0xffffffff;
const LONGEST_DIRECTORY_BYTES = 2 ** 31 - 1;
const UTF8_FLAG = 0x800;
/** The systems whose attributes hold a Unix mode. */
const [UNIX, MACOS] = [3, 19];

/** A zip's bytes from the start of its directory to the end of the file. */
export interface Directory {
  start: number;
  bytes: Buffer;
  count: number;
}

/** One member as the directory has it. */
export interface ZipEntry {
  /** Decoded, but not yet made safe. */
  storedName: string;
  rawName: Buffer;
  offset: number;
  method: number;
  packedSize: number;
  size: number;
  crc32: number;
  mode: number;
  isEncrypted: boolean;
  modified(): Date;
}

export async function readDirectory(source: Source, size: number): Promise<Directory> {
  const tailStart = Math.max(0, size - TAIL_BYTES);
  const tail = await new ByteReader(chunksOf(source, tailStart, size)).exactly(size - tailStart);
  const { start, count, volume } = readEnd(tail);
  if (volume !== 0) throw refused("it is the last of several volumes");
  checkCount(count);
  if (start > size - END_BYTES) throw damaged("its directory is not where it says");
  if (start >= tailStart) return { start, count, bytes: tail.subarray(start - tailStart) };
  if (size - start > LONGEST_DIRECTORY_BYTES) throw refused("its directory is over 2 GiB");
  const bytes = Buffer.allocUnsafe(size - start);
  tail.copy(bytes, tailStart - start);
  for (let at = start; at < tailStart; ) {
    const chunk = await source.read(at, tailStart - at);
    if (chunk.length === 0) throw cutShort();
    at += chunk.copy(bytes, at - start);
  }
  return { start, count, bytes };
}

export function* entriesOf({ bytes, count }: Directory): Generator<ZipEntry> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let found = 0;
  try {
    for (let at = 0; view.getUint32(at, true) === ENTRY_MARK; checkCount(++found)) {
      yield entryAt(bytes, view, at);
      at += ENTRY_BYTES + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
    }
  } catch (error) {
    throw error instanceof RangeError ? damaged("its directory is torn") : asDamage(error);
  }
  // Without zip64, macOS lets the count wrap round.
  if (found !== count && found % 2 ** 16 !== count) throw damaged(`its directory has ${found} of ${count} members`);
}

function entryAt(bytes: Buffer, view: DataView, at: number): ZipEntry {
  const flags = view.getUint16(at + 8, true);
  const nameEnd = at + ENTRY_BYTES + view.getUint16(at + 28, true);
  const rawName = bytes.subarray(at + ENTRY_BYTES, nameEnd);
  const extraFields = (): yauzl.ExtraField[] =>
    yauzl.parseExtraFields(bytes.subarray(nameEnd, nameEnd + view.getUint16(at + 30, true)));
  const numbers = [view.getUint32(at + 24, true), view.getUint32(at + 20, true), view.getUint32(at + 42, true)];
  const [size = 0, packedSize = 0, offset = 0] = numbers.includes(ELSEWHERE)
    ? widened(numbers, extraFields())
    : numbers;
  const system = view.getUint8(at + 5);
  return {
    storedName: nameOf(rawName, extraFields),
    rawName,
    offset,
    method: view.getUint16(at + 10, true),
    packedSize,
    size,
    crc32: view.getUint32(at + 16, true),
    mode: system === UNIX || system === MACOS ? view.getUint16(at + 40, true) : 0,
    isEncrypted: (flags & 1) !== 0,
    modified() {
      const [lastModFileTime, lastModFileDate] = [view.getUint16(at + 12, true), view.getUint16(at + 14, true)];
      try {
        return Object.assign(new yauzl.Entry(), {
          lastModFileTime,
          lastModFileDate,
          extraFields: extraFields(),
        }).getLastModDate();
      } catch (error) {
        throw asDamage(error);
      }
    },
  };
}

/**
 * Info-ZIP and macOS write UTF-8 without setting its flag. Any other name is in an extra field or else, as the format
 * says, in code page 437. Old Windows programs put backslashes between folders.
 */
function nameOf(raw: Buffer, extraFields: () => yauzl.ExtraField[]): string {
  const ascii = isAscii(raw) ? raw.toString("latin1") : undefined;
  // A program that has no code for a character writes a question mark, and the real name in the extra field.
  if (ascii !== undefined && !/[?\\]/.test(ascii)) return ascii;
  return yauzl.getFileNameLowLevel(isUtf8(raw) ? UTF8_FLAG : 0, raw, extraFields(), false);
}

function widened(numbers: number[], extraFields: yauzl.ExtraField[]): number[] {
  const field = extraFields.find(({ id }) => id === 1)?.data;
  let next = 0;
  return numbers.map((number) => (number === ELSEWHERE && field ? Number(field.readBigUInt64LE(8 * next++)) : number));
}

function readEnd(tail: Buffer): { start: number; count: number; volume: number } {
  const at = findEnd(tail);
  if (at < LOCATOR_BYTES || tail.readUInt32LE(at - LOCATOR_BYTES) !== LOCATOR_MARK) {
    return { start: tail.readUInt32LE(at + 16), count: tail.readUInt16LE(at + 10), volume: tail.readUInt16LE(at + 4) };
  }
  const latest = at - LOCATOR_BYTES - END64_BYTES;
  const wide = latest < 0 ? -1 : tail.lastIndexOf(END64_MARK, latest);
  if (wide < 0) throw damaged("its zip64 record is missing");
  const [count, start] = [32, 48].map((field) => Number(tail.readBigUInt64LE(wide + field))) as [number, number];
  return { start, count, volume: tail.readUInt32LE(wide + 16) };
}

/** Only zeros may follow the end record and its comment, as they do when bsdtar writes to a pipe. */
function findEnd(tail: Buffer): number {
  const content = tail.findLastIndex((byte) => byte !== 0) + 1;
  for (let at = tail.lastIndexOf(END_MARK); at >= 0; at = at > 0 ? tail.lastIndexOf(END_MARK, at - 1) : -1) {
    const end = at + END_BYTES <= tail.length ? at + END_BYTES + tail.readUInt16LE(at + 20) : Infinity;
    if (end >= content && end <= tail.length) return at;
  }
  throw damaged("it does not end as a zip does, so it may have been cut short");
}
