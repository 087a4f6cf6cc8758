import { createHash } from "node:crypto";
import { DownloadError, isDownloadError, printable, sanitizeFilename } from "@dl/paths-errors";
import bencode from "bencode";
import type { TorrentContent, TorrentInfo } from "../types.js";
import { createPathNamer } from "./path-namer.js";

const MiB = 1024 * 1024;
const MAX_TORRENT_BYTES = 64 * MiB;
// A piece is held in memory until it is verified.
const MAX_PIECE_BYTES = 256 * MiB;
const MAX_PATH_SEGMENTS = 256;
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
}

type Layout = Pick<Metainfo, "offsets" | "positions" | "length"> & Pick<TorrentContent, "files">;
type Dictionary = Record<string, unknown>;

/** Throws a `validation` error for anything but a whole version 1 or hybrid torrent. */
export function parseMetainfo(bytes: Uint8Array): Metainfo {
  if (bytes.length > MAX_TORRENT_BYTES) throw refusal("The torrent file is over the limit of 64 MiB.");
  try {
    return interpret(...decodeTorrent(bytes));
  } catch (error) {
    if (isDownloadError(error)) throw error;
    if (!/^\s*</.test(text(bytes.subarray(0, 64))))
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

/** Decodes the outer dictionary one value at a time, to see where `info` lies. Encoding it again could change it. */
function decodeTorrent(bytes: Uint8Array): [torrent: Dictionary, rawInfo: Uint8Array] {
  const torrent: Dictionary = Object.create(null);
  let rawInfo = bytes;
  if (text(bytes.subarray(0, 1)) !== "d") throw new TypeError("Not a dictionary.");
  const { decode } = bencode;
  Object.assign(decode, { data: bytes, position: 1, encoding: null });
  while (text(bytes.subarray(decode.position, decode.position + 1)) !== "e") {
    const key = text(decode.next());
    const start = decode.position;
    torrent[key] = decode.next();
    if (key === "info") rawInfo = bytes.subarray(start, decode.position);
  }
  return [torrent, rawInfo];
}

function interpret(torrent: Dictionary, rawInfo: Uint8Array): Metainfo {
  const info = dictionary(torrent.info);
  const { pieces: hashes } = info;
  if (hashes === undefined && info["meta version"] !== undefined) throw version2Only();
  const name = sanitizeFilename(text(info["name.utf-8"] ?? info.name), { fallback: "torrent" });
  const { files, ...layout } = layOut(info, name);
  const pieceLength = count(info["piece length"]);
  const pieceCount = Math.ceil(layout.length / pieceLength);
  if (pieceLength > MAX_PIECE_BYTES) throw refusal("The torrent's pieces are over the limit of 256 MiB.");
  if (!(hashes instanceof Uint8Array) || hashes.length !== pieceCount * HASH_BYTES) {
    throw refusal("The torrent is damaged: its hashes do not match the size of its files.", "Download it again.");
  }
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const content = { isFolder: "files" in info, isPrivate: Boolean(info.private), files, size, pieceLength, pieceCount };
  const infoHash = createHash("sha1").update(rawInfo).digest("hex");
  return {
    info: { infoHash, name, ...remarksOf(torrent), content },
    rawInfo,
    hashes,
    ...layout,
  };
}

function layOut(info: Dictionary, name: string): Layout {
  if (!("files" in info)) {
    const size = count(info.length);
    return { files: [{ index: 0, path: name, size }], offsets: [0], positions: [0], length: size };
  }
  const layout: Layout = { files: [], offsets: [], positions: [], length: 0 };
  const nameOf = createPathNamer();
  for (const [position, entry] of (info.files as unknown[]).map(dictionary).entries()) {
    const size = count(entry.length);
    const segments = ((entry["path.utf-8"] ?? entry.path ?? []) as unknown[]).map(text);
    if (segments.length > MAX_PATH_SEGMENTS) throw refusal("A path in the torrent is over 256 folders deep.");
    if (isFile(entry, segments)) {
      layout.files.push({ index: layout.files.length, path: nameOf(segments), size });
      layout.offsets.push(layout.length);
      layout.positions.push(position);
    }
    layout.length = count(layout.length + size);
  }
  return layout;
}

/** Not padding, which BEP 47 marks with `p` and older programs by its name, and not a link. */
function isFile({ attr }: Dictionary, segments: string[]): boolean {
  if (attr instanceof Uint8Array && /[pl]/.test(text(attr))) return false;
  return !/^\.pad\/\d+$|(^|\/)_____padding_file_[^/]*$/.test(segments.join("/"));
}

/** The fields that a torrent can do without, so that a malformed one is only left out. */
function remarksOf(torrent: Dictionary): Pick<TorrentInfo, "trackers" | "comment" | "createdAt"> {
  const texts = (...values: unknown[]): string[] =>
    values.flat(2).flatMap((value) => (value instanceof Uint8Array && text(value).trim()) || []);
  const createdAt = new Date(Number(torrent["creation date"]) * 1000);
  return {
    trackers: [...new Set(texts(torrent.announce, torrent["announce-list"]))],
    comment: texts(torrent.comment).map(printable)[0],
    createdAt: Number.isNaN(createdAt.getTime()) ? undefined : createdAt,
  };
}

const decoder = new TextDecoder();

function text(value: unknown): string {
  if (value instanceof Uint8Array) return decoder.decode(value);
  throw new TypeError("Not a string.");
}

function count(value: unknown): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
  throw new TypeError("Not a count.");
}

function dictionary(value: unknown): Dictionary {
  if (value && Object.getPrototypeOf(value) === Object.prototype) return value as Dictionary;
  throw new TypeError("Not a dictionary.");
}

function refusal(message: string, hint?: string): DownloadError {
  return new DownloadError("validation", message, { hint });
}
