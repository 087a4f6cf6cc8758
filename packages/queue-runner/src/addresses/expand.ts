import { classifyHttpStatus, DownloadError, isMagnet, redactUrl } from "@dl/paths-errors";
import type { NewItem } from "@dl/queue-store";
import type { Downloader } from "@dl/transfer";
import { headersFor, listedItems } from "./listed-items.js";
import { torrentItems } from "./torrent-items.js";
import type { AddressOptions, Expansion } from "./types.js";

const MAX_TORRENT_BYTES = 64 * 1024 * 1024;
/** A bencoded dictionary starts with "d". */
const TORRENT_FIRST_BYTE = 0x64;

/**
 * The items that an address stands for: each selected file of a listing, a torrent, or else the URL itself. Bytes are
 * those of a `.torrent` or Metalink file. Throws if the address is malformed, missing or refused.
 */
export async function expandAddress(
  address: string | Uint8Array,
  options: AddressOptions,
  downloader: Pick<Downloader, "read" | "list">,
): Promise<Expansion> {
  const { createFilter, namesManyFiles, openListing, openMetalink } = await import("@dl/sources");
  const { include, exclude, torrent, endpoint, signal, unpack, ...shared } = options;
  const filter = createFilter({ include, exclude });
  const whole = (requests: NewItem[]): Expansion => ({ requests, problems: [], notes: [] });
  if (typeof address !== "string") {
    if (address[0] === TORRENT_FIRST_BYTE) return whole(await torrentItems(address, options, filter));
    return listedItems(await openMetalink(address, { filter }), undefined, shared);
  }
  if (isMagnet(address)) return whole(await torrentItems(address, options, filter));

  const fetch: Downloader["read"] = (url, request) =>
    downloader.read(url, { ...request, headers: { ...headersFor(url, address, shared), ...request.headers } });
  const list: Downloader["list"] = (url, request) =>
    downloader.list(url, { ...request, headers: headersFor(url, address, shared) });
  if (/^(ht|f)tps?:[^?#]*\.torrent([?#]|$)/i.test(address)) {
    const { status, body } = await fetch(address, { maxBytes: MAX_TORRENT_BYTES, signal });
    if (status < 300) return whole(await torrentItems(body, options, filter));
    const message = `${redactUrl(address)} answered HTTP ${status}.`;
    throw new DownloadError(classifyHttpStatus(status), message, { httpStatus: status });
  }
  const isListed = namesManyFiles(address, { endpoint });
  const { headers } = shared;
  const listing = isListed && (await openListing(address, { fetch, list, filter, endpoint, headers, signal }));
  if (!listing || listing.isPlainUrl) return whole([{ ...shared, url: address }]);
  const expansion = await listedItems(listing, { address, endpoint }, shared);
  if (include?.length || exclude?.length)
    for (const each of expansion.requests) if (each.coverage === "whole") each.coverage = undefined;
  if (expansion.requests.length + expansion.problems.length > 0 || include?.length || exclude?.length) return expansion;
  throw new DownloadError("not_found", `${redactUrl(address)} has no files.`);
}
