// The zip library decodes times. Its reader takes several times as long over each entry, most of which are
// only passed over, and it refuses padding and a count that has wrapped round.
import { isAscii, isUtf8 } from "node:buffer";
import { crc32 } from "node:zlib";
import { isDownloadError } from "@dl/paths-errors";
import yauzl from "yauzl";
import { bytesAt } from "../byte-reader.js";
import { cutShort, malformed, refused } from "../errors.js";
import { checkCount } from "../limits.js";
import type { ArchiveBytes } from "../member.js";
import type { NameDecoder } from "../names.js";
import { ENTRY_MARK, type Location, locateDirectory, WRAP } from "./end.js";
import { unwrappedOffsets } from "./wrapped.js";

/** Holds the end record with its longest comment, zip64's records before it, and any padding after it. */
export const TAIL_BYTES = 128 * 1024;
const ENTRY_BYTES = 46;
/** In place of a number that is in the zip64 field. */
const ELSEWHERE = 0xffffffff;
const LONGEST_DIRECTORY_BYTES = 2 ** 31 - 1;
const UTF8_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
/** The systems whose attributes hold a Unix mode. */
const [UNIX, MACOS] = [3, 19];

/** A zip's bytes from the start of its directory to the end of the file. */
export interface Directory extends Location {
  bytes: Buffer;
  /** For a zip whose offsets have wrapped round. */
  offsets?: number[];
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

export async function readDirectory(
  source: ArchiveBytes,
  size: number,
  volumeStarts: readonly number[],
): Promise<Directory> {
  const tailStart = Math.max(0, size - TAIL_BYTES);
  const tail = await bytesAt(source, tailStart, size - tailStart);
  const location = await locateDirectory(source, tail, tailStart, volumeStarts);
  const { start, count, isWrapped } = location;
  checkCount(count);
  if (start < 0 || start >= size) throw malformed("its directory is not where it says");
  const directory = { ...location, bytes: await bytesFrom(start, source, tail, size) };
  if (!isWrapped) return directory;
  const entries = entriesOf(directory, { decode: () => "", isForced: false });
  return { ...directory, offsets: await unwrappedOffsets(entries, start, source) };
}

async function bytesFrom(start: number, source: ArchiveBytes, tail: Buffer, size: number): Promise<Buffer> {
  const tailStart = size - tail.length;
  if (start >= tailStart) return tail.subarray(start - tailStart);
  if (size - start > LONGEST_DIRECTORY_BYTES) throw refused("its directory is over 2 GiB");
  const bytes = Buffer.allocUnsafe(size - start);
  tail.copy(bytes, tailStart - start);
  for (let at = start; at < tailStart; ) {
    const chunk = await source.read(at, tailStart - at);
    if (chunk.length === 0) throw cutShort();
    at += chunk.copy(bytes, at - start);
  }
  return bytes;
}

/** How to read the names that are not stated to be UTF-8. */
export interface LegacyNames {
  decode: NameDecoder;
  /** Even one from Windows that would pass for UTF-8, as a short name in GBK may. */
  isForced: boolean;
}

export function* entriesOf({ bytes, count, origins, offsets }: Directory, names: LegacyNames): Generator<ZipEntry> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let found = 0;
  try {
    for (let at = 0; view.getUint32(at, true) === ENTRY_MARK; checkCount(++found)) {
      const entry = entryAt(bytes, view, at, names);
      entry.offset += origins[origins.length > 1 ? view.getUint16(at + 34, true) : 0] ?? Infinity;
      if (offsets) {
        entry.offset = offsets[found] as number;
        const room = (offsets[found + 1] as number) - entry.offset;
        entry.packedSize += Math.floor((room - entry.packedSize) / WRAP) * WRAP;
      }
      yield entry;
      at += ENTRY_BYTES + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
    }
  } catch (error) {
    throw isDownloadError(error) ? error : malformed("its directory is torn");
  }
  // Without zip64, macOS lets the count wrap round.
  if (found !== count && found % 2 ** 16 !== count) throw malformed(`its directory has ${found} of ${count} members`);
}

function entryAt(bytes: Buffer, view: DataView, at: number, names: LegacyNames): ZipEntry {
  const flags = view.getUint16(at + 8, true);
  const nameEnd = at + ENTRY_BYTES + view.getUint16(at + 28, true);
  const rawName = bytes.subarray(at + ENTRY_BYTES, nameEnd);
  const extraEnd = nameEnd + view.getUint16(at + 30, true);
  const extraFields = (): yauzl.ExtraField[] => fieldsIn(bytes, view, nameEnd, extraEnd);
  const numbers = [view.getUint32(at + 24, true), view.getUint32(at + 20, true), view.getUint32(at + 42, true)];
  const [size = 0, packedSize = 0, offset = 0] = numbers.includes(ELSEWHERE)
    ? widened(numbers, extraFields())
    : numbers;
  const system = view.getUint8(at + 5);
  const isUnix = system === UNIX || system === MACOS;
  const mayBeUtf8 = (flags & UTF8_FLAG) !== 0 || isUnix || !names.isForced;
  const name = unicodePathOf(rawName, bytes, view, nameEnd, extraEnd) ?? nameOf(rawName, mayBeUtf8, names.decode);
  return {
    // Old Windows programs put backslashes between folders.
    storedName: name.includes("\\") ? name.replaceAll("\\", "/") : name,
    rawName,
    offset,
    method: view.getUint16(at + 10, true),
    packedSize,
    size,
    crc32: view.getUint32(at + 16, true),
    mode: isUnix ? view.getUint16(at + 40, true) : 0,
    isEncrypted: (flags & 1) !== 0,
    modified() {
      const [lastModFileTime, lastModFileDate] = [view.getUint16(at + 12, true), view.getUint16(at + 14, true)];
      const fields = { lastModFileTime, lastModFileDate, extraFields: extraFields() };
      return Object.assign(new yauzl.Entry(), fields).getLastModDate();
    },
  };
}

/** Info-ZIP and macOS write UTF-8 without setting its flag. */
function nameOf(raw: Buffer, mayBeUtf8: boolean, decode: NameDecoder): string {
  if (isAscii(raw)) return raw.toString("latin1");
  return mayBeUtf8 && isUtf8(raw) ? raw.toString() : decode(raw);
}

/** The field holds a version, the CRC of the name that it stands in for, and UTF-8. This runs for every entry. */
function unicodePathOf(raw: Buffer, bytes: Buffer, view: DataView, start: number, end: number): string | undefined {
  for (let at = start; at + 9 < end; at += 4 + view.getUint16(at + 2, true)) {
    if (view.getUint16(at, true) !== UNICODE_PATH_FIELD) continue;
    const name = bytes.subarray(at + 9, Math.min(end, at + 4 + view.getUint16(at + 2, true)));
    const isCurrent = bytes[at + 4] === 1 && view.getUint32(at + 5, true) === crc32(raw);
    if (isCurrent && name.length > 0 && isUtf8(name)) return name.toString();
  }
  return undefined;
}

/** Up to the first that does not fit, which is mostly padding. */
function fieldsIn(bytes: Buffer, view: DataView, start: number, end: number): yauzl.ExtraField[] {
  const fields: yauzl.ExtraField[] = [];
  for (let at = start, next = 0; at + 4 <= end; at = next) {
    next = at + 4 + view.getUint16(at + 2, true);
    if (next <= end) fields.push({ id: view.getUint16(at, true), data: bytes.subarray(at + 4, next) });
  }
  return fields;
}

function widened(numbers: number[], extraFields: yauzl.ExtraField[]): number[] {
  const field = extraFields.find(({ id }) => id === 1)?.data;
  let next = 0;
  return numbers.map((number) => (number === ELSEWHERE && field ? Number(field.readBigUInt64LE(8 * next++)) : number));
}
