import { createHash } from "node:crypto";
import { Namer } from "@dl/manifest";
import { DownloadError, isDownloadError, printable, sanitizeFilename } from "@dl/paths-errors";
import type { TorrentContent, TorrentInfo } from "../types.js";
import { Bencoded } from "./bencoded.js";
import { type NameReader, nameReader, safePath } from "./names.js";

const MiB = 1024 * 1024;
const MAX_TORRENT_BYTES = 64 * MiB;
// A piece is held in memory until it is verified.
const MAX_PIECE_BYTES = 256 * MiB;
const MAX_PATH_SEGMENTS = 256;
const MAX_FILES = 1_000_000;
/** Of trackers, and of web seeds. Any more are left out. */
const MAX_SERVERS = 1000;
const OUTER_KEYS = ["info", "encoding", "announce", "announce-list", "url-list", "comment", "creation date"] as const;
const INFO_KEYS = [
  "name",
  "name.utf-8",
  "piece length",
  "pieces",
  "length",
  "files",
  "private",
  "meta version",
] as const;
const FILE_KEYS = ["length", "path", "path.utf-8", "attr"] as const;
export const HASH_BYTES = 20;

/** A `.torrent` file that has been checked. Offsets count in all of its files laid end to end, padding included. */
export interface Metainfo {
  info: TorrentInfo & { content: TorrentContent };
  /** The `info` dictionary as it was written, which is what the hash is of and what peers ask for. */
  rawInfo: Uint8Array;
  hashes: Uint8Array;
  /** Where each of `content.files` starts. */
  offsets: number[];
  /** The place of each in the torrent's own list, where padding counts. */
  positions: number[];
  length: number;
  /** The torrent's name and a file's path in it, as they are spelt before they are made safe. */
  segmentsOf(file: number): string[];
}

type FileOffsets = Pick<Metainfo, "offsets" | "positions" | "length" | "segmentsOf"> & Pick<TorrentContent, "files">;
type Dictionary<Keys extends readonly string[]> = Partial<Record<Keys[number], Bencoded>>;

const readUtf8 = nameReader("utf-8");

/** Throws a `validation` error for anything but a whole version 1 or hybrid torrent. */
export function parseMetainfo(bytes: Uint8Array): Metainfo {
  if (bytes.length > MAX_TORRENT_BYTES) throw refusal("The torrent file is over the limit of 64 MiB.");
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    return interpret(source);
  } catch (error) {
    if (isDownloadError(error)) throw error;
    if (!/^\s*</.test(source.toString("utf8", 0, 64)))
      throw refusal("That is not a whole torrent file.", "Download it again.");
    throw refusal(
      "That is a web page, not a torrent file.",
      "The site may want a login: save the file from a browser.",
    );
  }
}

/** The same for an `info` dictionary alone, as peers send it. */
export const parseInfo = (rawInfo: Uint8Array): Metainfo =>
  parseMetainfo(Buffer.concat([Buffer.from("d4:info"), rawInfo, Buffer.from("e")]));

export const version2Only = (): DownloadError =>
  refusal("The torrent is for BitTorrent v2 only, which is not supported.", "Use a v1 or hybrid torrent of it.");

function interpret(source: Buffer): Metainfo {
  const torrent = new Bencoded(source).fields(OUTER_KEYS);
  const { raw: rawInfo } = given(torrent.info);
  const info = given(torrent.info).fields(INFO_KEYS);
  if (!info.pieces && info["meta version"]) throw version2Only();
  const readName = nameReader(textsOf(torrent.encoding)[0]);
  const ownName = info["name.utf-8"] ? readUtf8(info["name.utf-8"]) : readName(given(info.name));
  const name = sanitizeFilename(ownName, { fallback: "torrent" });
  const { files, ...layout } = info.files
    ? layOut(source, info.files, ownName, readName)
    : layOutOne(info, name, ownName);
  const pieceLength = count(info["piece length"]?.number());
  const pieceCount = Math.ceil(layout.length / pieceLength);
  if (pieceLength > MAX_PIECE_BYTES) throw refusal("The torrent's pieces are over the limit of 256 MiB.");
  const hashes = info.pieces?.isString ? info.pieces.bytes() : undefined;
  if (hashes?.length !== pieceCount * HASH_BYTES) {
    throw refusal("The torrent is damaged: its hashes do not match the size of its files.", "Download it again.");
  }
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const isPrivate = info.private !== undefined && info.private.number() !== 0;
  const content = { isFolder: info.files !== undefined, isPrivate, files, size, pieceLength, pieceCount };
  const infoHash = createHash("sha1").update(rawInfo).digest("hex");
  return { info: { infoHash, name, ...remarksOf(torrent), content }, rawInfo, hashes, ...layout };
}

function layOutOne(info: Dictionary<typeof INFO_KEYS>, path: string, ownName: string): FileOffsets {
  const size = count(info.length?.number());
  return { files: [{ index: 0, path, size }], offsets: [0], positions: [0], length: size, segmentsOf: () => [ownName] };
}

function layOut(source: Buffer, list: Bencoded, ownName: string, readName: NameReader): FileOffsets {
  const starts: number[] = [];
  const segmentsOf = (file: number): string[] => [
    ownName,
    ...pathOf(new Bencoded(source, starts[file]).fields(FILE_KEYS), readName),
  ];
  const layout: FileOffsets = { files: [], offsets: [], positions: [], length: 0, segmentsOf };
  const namer = new Namer({ hasSidecars: false });
  let position = 0;
  for (const item of list.items()) {
    const entry = item.fields(FILE_KEYS);
    const size = count(entry.length?.number());
    const segments = pathOf(entry, readName);
    if (isFile(entry, segments)) {
      if (starts.push(item.start) > MAX_FILES) throw refusal("The torrent is over the limit of a million files.");
      layout.files.push({ index: layout.files.length, path: namer.claim(safePath(segments)), size });
      layout.offsets.push(layout.length);
      layout.positions.push(position);
    }
    layout.length = count(layout.length + size);
    position++;
  }
  return layout;
}

function pathOf(entry: Dictionary<typeof FILE_KEYS>, readName: NameReader): string[] {
  const inUtf8 = entry["path.utf-8"];
  const segments: string[] = [];
  for (const each of (inUtf8 ?? entry.path)?.items() ?? []) {
    const depth = segments.push(inUtf8 ? readUtf8(each) : readName(each));
    if (depth > MAX_PATH_SEGMENTS) throw refusal("A path in the torrent is over 256 folders deep.");
  }
  return segments;
}

/** Not padding, which BEP 47 marks with `p` and older programs by its name, and not a link. */
function isFile({ attr }: Dictionary<typeof FILE_KEYS>, segments: string[]): boolean {
  if (attr?.isString && /[pl]/.test(attr.text())) return false;
  return !/^\.pad\/\d+$|(^|\/)_____padding_file_[^/]*$/.test(segments.join("/"));
}

/** The fields that a torrent can do without, so that a malformed one is only left out. */
function remarksOf(torrent: Dictionary<typeof OUTER_KEYS>): Omit<TorrentInfo, "infoHash" | "name" | "content"> {
  const createdAt = new Date(Number(torrent["creation date"]?.number()) * 1000);
  return {
    trackers: [...new Set([...textsOf(torrent.announce), ...textsOf(torrent["announce-list"])])],
    webSeeds: usableWebSeeds(textsOf(torrent["url-list"])),
    comment: textsOf(torrent.comment).map(printable)[0],
    createdAt: Number.isNaN(createdAt.getTime()) ? undefined : createdAt,
  };
}

export function usableWebSeeds(urls: readonly string[]): string[] {
  return [...new Set(urls)].filter((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ""));
}

/** Of a string, a list of them, or a list of such lists. */
function textsOf(value: Bencoded | undefined, depth = 2, texts: string[] = []): string[] {
  const text = value?.isString && value.text().trim();
  if (text) texts.push(text);
  for (const item of value?.isList && depth > 0 ? value.items() : []) {
    if (textsOf(item, depth - 1, texts).length >= MAX_SERVERS) break;
  }
  return texts;
}

function given(value: Bencoded | undefined): Bencoded {
  if (value) return value;
  throw new TypeError("A key is missing.");
}

function count(value: number | undefined): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
  throw new TypeError("Not a count.");
}

function refusal(message: string, hint?: string): DownloadError {
  return new DownloadError("validation", message, { hint });
}
