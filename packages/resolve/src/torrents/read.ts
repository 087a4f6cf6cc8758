import { createReadStream } from "node:fs";
import { usageError } from "@dl/options/internal";
import { classifyHttpStatus, DownloadError, errnoOf, printable, statOf } from "@dl/paths-errors";
import { isMagnet, isRemote } from "@dl/sources/internal";
import type { TorrentInfo } from "@dl/torrent";
import type { Network } from "../network/network.js";
import type { Address } from "../request.js";

const MAX_TORRENT_BYTES = 64 * 1024 * 1024;

export interface Torrent {
  from: Address;
  /** Undefined for a magnet link. */
  bytes: Uint8Array | undefined;
  info: TorrentInfo;
}

const alreadyRead = new WeakMap<Address, Torrent>();

/** Reads a magnet link, or a `.torrent` file or URL, once. It contacts no tracker or peer. */
export async function torrentAt(from: Address, network: Network): Promise<Torrent> {
  const known = alreadyRead.get(from);
  if (known) return known;
  const bytes = from.bytes ?? (isMagnet(from.address) ? undefined : await readBytes(from.address, network));
  const given = { from, bytes, info: await (await import("@dl/torrent")).readTorrent(bytes ?? from.address) };
  const path = from.nearby && statOf(from.nearby)?.isFile() ? from.nearby : undefined;
  const nearby = path ? await torrentAt({ address: path, dir: "" }, network).catch(() => undefined) : undefined;
  const torrent = nearby?.info.infoHash === given.info.infoHash ? { ...nearby, from } : given;
  alreadyRead.set(from, torrent);
  return torrent;
}

async function readBytes(address: string, network: Network): Promise<Buffer> {
  if (!isRemote(address)) {
    const reading = createReadStream(address, { end: MAX_TORRENT_BYTES }).toArray();
    return reading.then(Buffer.concat, (error: unknown) => {
      throw usageError(printable(`Cannot read ${address} (${errnoOf(error)}).`), "Check the path and its permissions.");
    });
  }
  const { status, body, reason } = await network.read(address, { maxBytes: MAX_TORRENT_BYTES });
  if (status < 300) return body;
  const message = `The server answered HTTP ${status}${reason ? `: ${reason}` : ""}.`;
  throw new DownloadError(classifyHttpStatus(status), message, { httpStatus: status });
}

/** A link to a torrent, with fields such as `dn` and `tr`. */
export function magnetOf(infoHash: string, fields: Record<string, readonly string[]>): string {
  const query = Object.entries(fields).flatMap(([name, values]) =>
    values.map((value) => `&${name}=${encodeURIComponent(value)}`),
  );
  return `magnet:?xt=urn:btih:${infoHash}${query.join("")}`;
}

/** Stands for a torrent at one place, as the `listing` of its files. */
export function listingOfTorrent({ infoHash }: TorrentInfo, { dir, out = "" }: Address): string {
  return `urn:btih:${infoHash}\n${dir}/${out}`;
}
