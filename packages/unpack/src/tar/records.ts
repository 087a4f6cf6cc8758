// The tar library reads one header. Its parser is of no use for the rest: it turns names that are not UTF-8 into one
// another, and takes a sparse file's map for its contents.
import { isUtf8 } from "node:buffer";
import { Header } from "tar/header";
import type { ByteReader } from "../byte-reader.js";
import { cutShort, damaged, refused } from "../errors.js";
import { LONGEST_NAME_BYTES } from "../limits.js";
import type { Body } from "../member.js";
import { BLOCK_BYTES, fillHoles, numberAt, readGnuMap, readPaxMap } from "./sparse.js";

const LONGEST_EXTENSION_BYTES = 16 * 1024 * 1024;
const EMPTY_BLOCK = Buffer.alloc(BLOCK_BYTES);

/** One member as a tar stores it. */
export interface TarRecord {
  type: Header["type"];
  name: string;
  target: string;
  size: number;
  mode: number;
  modified: Date | undefined;
  body(): Body;
}

/** What earlier headers say of the next member, under pax's keywords. */
type Extensions = Map<string, string>;

/** @param onExtent Told how long the tar is known to be, before those bytes are read. */
export async function* tarRecords(reader: ByteReader, onExtent: (bytes: number) => void): AsyncGenerator<TarRecord> {
  let extensions: Extensions = new Map();
  // Reading goes on past the end mark: to the compression's own check, and to any tar that was appended.
  for (let hasEndMark = false; ; ) {
    const block = await reader.upTo(BLOCK_BYTES);
    const isEmpty = block.equals(EMPTY_BLOCK.subarray(0, block.length));
    if (block.length < BLOCK_BYTES) {
      if (hasEndMark && isEmpty) return;
      throw cutShort();
    }
    hasEndMark = isEmpty;
    onExtent(reader.position);
    if (isEmpty) continue;

    // It takes a file whose name ends in a slash for a folder, so it needs the whole name.
    const header = new Header(block, 0, extensions.has("path") ? { path: extensions.get("path") } : undefined);
    const { type } = header;
    if (!header.cksumValid) throw damaged(`there is no tar header at byte ${reader.position - BLOCK_BYTES}`);
    const isExtension = /Extended|NextFile/.test(type);
    const gnuMap = type === "SparseFile" ? await readGnuMap(block, reader) : undefined;
    const stored = Number((isExtension ? undefined : extensions.get("size")) ?? header.size ?? 0);
    if (!Number.isSafeInteger(stored) || stored < 0) throw damaged("a member has no size");
    const end = reader.position + Math.ceil(stored / BLOCK_BYTES) * BLOCK_BYTES;
    onExtent(end);

    if (isExtension) {
      if (stored > LONGEST_EXTENSION_BYTES) throw refused("a member's header is over 16 MiB");
      extend(extensions, type, await reader.exactly(stored));
    } else {
      const record = recordOf(header, block, extensions, stored, reader);
      if (gnuMap) Object.assign(record, { type: "File", size: numberAt(block, 483) });
      const map = gnuMap ?? (isSparse(record, extensions) ? await readPaxMap(reader) : undefined);
      if (map) record.body = () => fillHoles(reader, map, record.size);
      yield record;
      if (extensions.size > 0) extensions = new Map();
      if (reader.position > end) throw damaged(`the map of ${record.name} does not match its size`);
    }
    await reader.skipTo(end);
  }
}

function recordOf(
  header: Header,
  block: Buffer,
  extensions: Extensions,
  stored: number,
  reader: ByteReader,
): TarRecord {
  const name = extensions.get("GNU.sparse.name") ?? extensions.get("path") ?? nameIn(block);
  const target = extensions.get("linkpath") ?? textOf(block.subarray(157, 257));
  const seconds = Number(extensions.get("mtime"));
  const size = Number(extensions.get("GNU.sparse.realsize") ?? stored);
  if (!Number.isSafeInteger(size) || size < 0) throw damaged("a member has no size");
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

function nameIn(block: Buffer): string {
  const name = textOf(block.subarray(0, 100));
  const hasPrefix = block[345] !== 0 && block.toString("latin1", 257, 263) === "ustar\0";
  return hasPrefix ? `${textOf(block.subarray(345, 500))}/${name}` : name;
}

function extend(extensions: Extensions, type: Header["type"], bytes: Buffer): void {
  if (type === "NextFileHasLongPath") extensions.set("path", textOf(bytes));
  else if (type === "NextFileHasLongLinkpath") extensions.set("linkpath", textOf(bytes));
  else if (type !== "GlobalExtendedHeader") {
    // Each is "LENGTH KEYWORD=VALUE\n".
    for (let at = 0; at < bytes.length; ) {
      const [space, equals] = [bytes.indexOf(" ", at), bytes.indexOf("=", at)];
      const end = at + Number(bytes.toString("latin1", at, space));
      if (!(at < space && space < equals && equals < end && bytes[end - 1] === 10)) throw damaged("a header is torn");
      extensions.set(bytes.toString("latin1", space + 1, equals), textOf(bytes.subarray(equals + 1, end - 1)));
      at = end;
    }
  }
}

/** A tar does not say how its names are encoded. Latin-1 keeps any that are not UTF-8 apart. */
function textOf(field: Buffer): string {
  const end = field.indexOf(0);
  const bytes = end < 0 ? field : field.subarray(0, end);
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}
