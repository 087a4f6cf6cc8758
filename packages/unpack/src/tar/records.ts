// The tar library reads one header. Its parser is of no use for the rest: it turns names that are not UTF-8 into one
// another, and takes a sparse file's map for its contents.
import { isUtf8 } from "node:buffer";
import { Header } from "tar/header";
import type { ByteReader } from "../byte-reader.js";
import { cutShort, damaged, malformed, refused } from "../errors.js";
import { LONGEST_NAME_BYTES } from "../limits.js";
import type { Body } from "../member.js";
import type { NameDecoder } from "../names.js";
import { BLOCK_BYTES, fillHoles, numberAt, readGnuMap, readPaxMap } from "./sparse.js";

const LONGEST_EXTENSION_BYTES = 16 * 1024 * 1024;
const EMPTY_BLOCK = Buffer.alloc(BLOCK_BYTES);

/** One member as a tar stores it. */
export interface TarRecord {
  type: Header["type"];
  name: string;
  target: string;
  size: number;
  holeBytes?: number;
  mode: number;
  modified: Date | undefined;
  body(): Body;
}

/** What earlier headers say of the next member, under pax's keywords. */
type Extensions = Map<string, string>;

export function isHeader(block: Buffer): boolean {
  try {
    return block.length === BLOCK_BYTES && !isEmpty(block) && new Header(block).cksumValid;
  } catch {
    return false;
  }
}

/** Every format but the oldest has it. */
export function hasMagic(block: Buffer): boolean {
  return block.toString("latin1", 257, 262) === "ustar";
}

export function isEmpty(block: Buffer): boolean {
  return block.equals(EMPTY_BLOCK.subarray(0, block.length));
}

/** @param onExtent Told how long the tar is known to be, before those bytes are read. */
export async function* tarRecords(
  reader: ByteReader,
  decodeName: NameDecoder,
  onExtent: (bytes: number) => void,
): AsyncGenerator<TarRecord> {
  const textOf: NameDecoder = (field) => {
    const end = field.indexOf(0);
    const bytes = end < 0 ? field : field.subarray(0, end);
    return isUtf8(bytes) ? bytes.toString() : decodeName(bytes);
  };
  let extensions: Extensions = new Map();
  // Reading goes on past the end mark: to the compression's own check, and to any tar that was appended.
  for (let emptyBlocks = 0; ; ) {
    const block = await reader.upTo(BLOCK_BYTES);
    onExtent(reader.position);
    if (block.length === BLOCK_BYTES && isEmpty(block)) {
      emptyBlocks++;
      continue;
    }
    if (emptyBlocks >= 2 && !isHeader(block)) return await skipTrailer(reader, onExtent);
    if (block.length < BLOCK_BYTES) {
      if (emptyBlocks > 0 && isEmpty(block)) return;
      throw cutShort();
    }
    emptyBlocks = 0;

    // It takes a file whose name ends in a slash for a folder, so it needs the whole name.
    const header = new Header(block, 0, extensions.has("path") ? { path: extensions.get("path") } : undefined);
    const { type } = header;
    if (!header.cksumValid) throw damaged(`there is no tar header at byte ${reader.position - BLOCK_BYTES}`);
    const isExtension = /Extended|NextFile/.test(type);
    const gnuMap = type === "SparseFile" ? await readGnuMap(block, reader) : undefined;
    // Old programs give a link the size of its file, though no bytes follow.
    const stated = /Link$/.test(type) && !hasMagic(block) ? 0 : header.size;
    const stored = Number((isExtension ? undefined : extensions.get("size")) ?? stated ?? 0);
    if (!Number.isSafeInteger(stored) || stored < 0) throw malformed("a member has no size");
    const end = reader.position + Math.ceil(stored / BLOCK_BYTES) * BLOCK_BYTES;
    onExtent(end);

    if (isExtension) {
      if (stored > LONGEST_EXTENSION_BYTES) throw refused("a member's header is over 16 MiB");
      extend(extensions, type, await reader.exactly(stored), textOf);
    } else {
      const record = recordOf(header, block, extensions, stored, reader, textOf);
      if (gnuMap) Object.assign(record, { type: "File", size: numberAt(block, 483) });
      const map = gnuMap ?? (isSparse(record, extensions) ? await readPaxMap(reader) : undefined);
      if (map) {
        record.body = () => fillHoles(reader, map, record.size);
        record.holeBytes = Math.max(0, record.size - stored);
      }
      yield record;
      if (extensions.size > 0) extensions = new Map();
      if (reader.position > end) throw malformed(`the map of ${record.name} does not match its size`);
    }
    await reader.skipTo(end);
  }
}

/** pixz puts an index after the end mark. A header further on shows that the mark was a stretch of zeros in mid-tar. */
async function skipTrailer(reader: ByteReader, onExtent: (bytes: number) => void): Promise<void> {
  const start = reader.position - BLOCK_BYTES;
  for (let block = await reader.upTo(BLOCK_BYTES); block.length > 0; block = await reader.upTo(BLOCK_BYTES)) {
    onExtent(reader.position);
    if (isHeader(block)) throw damaged(`there is no tar header at byte ${start}`);
  }
}

function recordOf(
  header: Header,
  block: Buffer,
  extensions: Extensions,
  stored: number,
  reader: ByteReader,
  textOf: NameDecoder,
): TarRecord {
  const name = extensions.get("GNU.sparse.name") ?? extensions.get("path") ?? nameIn(block, textOf);
  const target = extensions.get("linkpath") ?? textOf(block.subarray(157, 257));
  const seconds = Number(extensions.get("mtime"));
  const size = Number(extensions.get("GNU.sparse.realsize") ?? stored);
  if (!Number.isSafeInteger(size) || size < 0) throw malformed("a member has no size");
  if (name.length + target.length > LONGEST_NAME_BYTES) throw refused("a member's name is over 32 KiB");
  return {
    type: header.type,
    name,
    target,
    size,
    mode: header.mode ?? 0,
    modified: Number.isFinite(seconds) ? new Date(seconds * 1000) : header.mtime,
    body: () => reader.stream(stored),
  };
}

function isSparse({ name }: TarRecord, extensions: Extensions): boolean {
  if (extensions.has("GNU.sparse.numblocks")) throw refused(`${name} is a sparse file in a format from before 2007`);
  return extensions.has("GNU.sparse.major");
}

function nameIn(block: Buffer, textOf: NameDecoder): string {
  const name = textOf(block.subarray(0, 100));
  const hasPrefix = block[345] !== 0 && block.toString("latin1", 257, 263) === "ustar\0";
  return hasPrefix ? `${textOf(block.subarray(345, 500))}/${name}` : name;
}

function extend(extensions: Extensions, type: Header["type"], bytes: Buffer, textOf: NameDecoder): void {
  if (type === "NextFileHasLongPath") extensions.set("path", textOf(bytes));
  else if (type === "NextFileHasLongLinkpath") extensions.set("linkpath", textOf(bytes));
  else if (type !== "GlobalExtendedHeader") {
    // Each is "LENGTH KEYWORD=VALUE\n".
    for (let at = 0; at < bytes.length; ) {
      const [space, equals] = [bytes.indexOf(" ", at), bytes.indexOf("=", at)];
      const end = at + Number(bytes.toString("latin1", at, space));
      if (!(at < space && space < equals && equals < end && bytes[end - 1] === 10)) throw malformed("a header is torn");
      const [keyword, value] = [bytes.toString("latin1", space + 1, equals), bytes.subarray(equals + 1, end - 1)];
      extensions.set(keyword, /(path|\.name)$/.test(keyword) ? textOf(value) : value.toString("latin1"));
      at = end;
    }
  }
}
