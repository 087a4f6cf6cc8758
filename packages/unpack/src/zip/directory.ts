import { isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { ByteReader, chunksOf } from "../byte-reader.js";
import { asDamage, damaged, refused } from "../errors.js";
import { checkCount } from "../limits.js";
import type { Source } from "../member.js";

/** Holds the end record with its longest comment, zip64's records before it, and any padding after it. */
export const TAIL_BYTES = 128 * 1024;
const END_MARK = Buffer.from("PK\x05\x06", "latin1");
const END_BYTES = 22;
const LONGEST_DIRECTORY_BYTES = 2 ** 31 - 1;
const UTF8_FLAG = 0x800;

type ReadCallback = (error: Error | null, count?: number) => void;

/** A zip's bytes from the start of its directory to its own end. */
export interface Directory {
  start: number;
  bytes: Buffer;
  /** Where the zip ends, short of any padding. */
  end: number;
}

export async function readDirectory(source: Source, size: number): Promise<Directory> {
  const tailStart = Math.max(0, size - TAIL_BYTES);
  const bytes = await new ByteReader(chunksOf(source, tailStart, size)).exactly(size - tailStart);
  const tail = { start: tailStart, bytes, end: tailStart + endIn(bytes) };
  const { entryCount, readEntryCursor } = await open(tail);
  const start = Number(readEntryCursor);
  checkCount(entryCount);
  if (start > tail.end) throw damaged("its directory is not where it says");
  if (start >= tailStart) return { ...tail, start, bytes: bytes.subarray(start - tailStart) };
  if (size - start > LONGEST_DIRECTORY_BYTES) throw refused("its directory is over 2 GiB");
  const whole = Buffer.allocUnsafe(size - start);
  bytes.copy(whole, tailStart - start);
  for (let at = start; at < tailStart; ) {
    const chunk = await source.read(at, tailStart - at);
    if (chunk.length === 0) throw damaged("its directory is cut short");
    at += chunk.copy(whole, at - start);
  }
  return { ...tail, start, bytes: whole };
}

export async function* entriesOf(directory: Directory): AsyncGenerator<yauzl.Entry> {
  const zip = await open(directory);
  try {
    yield* zip.eachEntry();
  } catch (error) {
    throw translated(error);
  }
  // A count that is too low would otherwise lose members without a word.
  if (directory.bytes.readUInt32LE(Number(zip.readEntryCursor) - directory.start) === 0x02014b50) {
    throw damaged("its directory holds more members than it counts");
  }
}

/** Info-ZIP and macOS write UTF-8 without setting its flag. Any other name is in code page 437, as the format says. */
export function nameOf({ generalPurposeBitFlag: flags, fileNameRaw, extraFields }: yauzl.Entry): string {
  return yauzl.getFileNameLowLevel(
    isUtf8(fileNameRaw) ? UTF8_FLAG : flags & ~UTF8_FLAG,
    fileNameRaw,
    extraFields,
    false,
  );
}

/** Where the end record stops. bsdtar pads it with zeros when it writes to a pipe. */
function endIn(tail: Buffer): number {
  const content = tail.findLastIndex((byte) => byte !== 0) + 1;
  for (let at = tail.lastIndexOf(END_MARK); at >= 0; at = at > 0 ? tail.lastIndexOf(END_MARK, at - 1) : -1) {
    const end = at + END_BYTES <= tail.length ? at + END_BYTES + tail.readUInt16LE(at + 20) : Infinity;
    if (end >= content && end <= tail.length) return end;
  }
  throw damaged("it does not end as a zip does, so it may have been cut short");
}

class DirectoryReader extends yauzl.RandomAccessReader {
  constructor(private readonly directory: Directory) {
    super();
  }

  override read(into: Buffer, offset: number, length: number, position: number, done: ReadCallback): void {
    const { start, bytes, end } = this.directory;
    if (position + length > end) return done(damaged("its directory is cut short"));
    // The library looks for the end record further back than the directory may reach.
    const lead = Math.min(length, Math.max(0, start - position));
    into.fill(0, offset, offset + lead);
    if (lead < length) bytes.copy(into, offset + lead, position + lead - start, position + length - start);
    done(null, length);
  }
}

function open(directory: Directory): Promise<yauzl.ZipFile> {
  const options = { decodeStrings: false, autoClose: false };
  return yauzl
    .fromRandomAccessReaderPromise(new DirectoryReader(directory), directory.end, options)
    .catch((error: unknown) => {
      throw translated(error);
    });
}

function translated(error: unknown): unknown {
  const message = error instanceof Error ? error.message : "";
  if (message.includes("encryption")) return refused("it is encrypted");
  return message.includes("multi-disk") ? refused("it is the last of several volumes") : asDamage(error);
}
