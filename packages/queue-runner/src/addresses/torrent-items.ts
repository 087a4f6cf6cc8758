import { DownloadError } from "@dl/paths-errors";
import type { AddRequest } from "@dl/queue-store";
import type { Filter } from "@dl/sources";
import type { AddressOptions } from "./types.js";

/** The one item for a magnet link or a `.torrent` file, or none if it is known to have no selected file. */
export async function torrentItems(
  source: string | Uint8Array,
  options: AddressOptions,
  filter: Filter,
): Promise<AddRequest[]> {
  const { include = [], exclude = [], dir, isListed, paused, priority, rate, extra, renews } = options;
  const files = options.torrent?.files;
  if (options.checksum || options.mirrors?.length) {
    throw new DownloadError("validation", "A torrent takes no digest or mirror.");
  }
  const { infoHash, name, trackers, content } = await (await import("@dl/torrent")).readTorrent(source);
  const chosen = files && new Set(files);
  if (content?.files.every(({ index, path }) => chosen?.has(index) === false || !filter.takes(path))) return [];

  const details = [`dn=${encodeURIComponent(name)}`, ...trackers.map((url) => `tr=${encodeURIComponent(url)}`)];
  const isLink = typeof source === "string";
  const url = isLink ? source : `magnet:?xt=urn:btih:${infoHash}&${details.join("&")}`;
  const torrent = {
    data: isLink ? undefined : Buffer.from(source).toString("base64"),
    infoHash,
    files,
    include: include.length > 0 ? [...include] : undefined,
    exclude: exclude.length > 0 ? [...exclude] : undefined,
  };
  const suggestedOut = options.out || options.suggestedOut || (content && name);
  return [{ url, suggestedOut, torrent, dir, isListed, paused, priority, rate, extra, renews }];
}
