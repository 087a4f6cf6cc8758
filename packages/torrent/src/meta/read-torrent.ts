import type { TorrentInfo } from "../types.js";
import { parseMagnet } from "./magnet.js";
import { parseMetainfo } from "./metainfo.js";

/** Reads the bytes of a `.torrent` file, or a magnet link, with no network. Rejects with a `validation` error. */
export async function readTorrent(source: Uint8Array | string): Promise<TorrentInfo> {
  return (typeof source === "string" ? parseMagnet(source) : parseMetainfo(source)).info;
}
