import { resolve } from "node:path";
import {
  classifyHttpStatus,
  DownloadError,
  isCredentialHeader,
  isMagnet,
  originOf,
  printable,
  redactUrl,
} from "@dl/paths-errors";
import type { NewItem } from "@dl/queue-store";
import type { Filter, Listing } from "@dl/sources";
import type { Downloader } from "@dl/transfer";

const MAX_TORRENT_BYTES = 64 * 1024 * 1024;
/** A bencoded dictionary starts with "d". */
const TORRENT_FIRST_BYTE = 0x64;

/** What the items of an address have in common. `out` or `suggestedOut` names their folder within `dir`, or the only file. */
export interface AddressOptions extends Omit<NewItem, "url" | "group" | "listedBy"> {
  include?: readonly string[];
  exclude?: readonly string[];
  /** Takes the place of the service's usual server. */
  endpoint?: string;
  signal?: AbortSignal;
}

export interface Expansion {
  requests: NewItem[];
  /** Parts of the listing that failed, so that some files are missing. */
  problems: DownloadError[];
  notes: string[];
}

type Reader = Pick<Downloader, "read" | "list">;

/**
 * The items that an address stands for: each file of a listing, a torrent, or else the URL itself. Bytes are those of
 * a `.torrent` or Metalink file. Throws if the address is malformed, missing or refused, or if nothing is selected.
 */
export async function expandAddress(
  address: string | Uint8Array,
  options: AddressOptions,
  reader: Reader,
): Promise<Expansion> {
  const { createFilter, namesManyFiles, openListing, openMetalink } = await import("@dl/sources");
  const { include, exclude, torrent, endpoint, signal, ...item } = options;
  const filter = createFilter({ include, exclude });
  const only = (request: NewItem): Expansion => ({ requests: [request], problems: [], notes: [] });
  if (typeof address !== "string") {
    if (address[0] === TORRENT_FIRST_BYTE) return only(await torrentItem(address, options, filter));
    return listedItems(await openMetalink(address, { filter }), undefined, options);
  }
  if (isMagnet(address)) return only(await torrentItem(address, options, filter));
  const fetch: Reader["read"] = (url, request) =>
    reader.read(url, { ...request, headers: { ...headersFor(url, address, item), ...request.headers } });
  if (/^(ht|f)tps?:[^?#]*\.torrent([?#]|$)/i.test(address)) {
    const { status, body } = await fetch(address, { maxBytes: MAX_TORRENT_BYTES, signal });
    if (status < 300) return only(await torrentItem(body, options, filter));
    throw new DownloadError(classifyHttpStatus(status), `${redactUrl(address)} answered HTTP ${status}.`, {
      httpStatus: status,
    });
  }
  const listing =
    namesManyFiles(address, { endpoint }) &&
    (await openListing(address, { fetch, list: reader.list, filter, endpoint, signal }));
  return listing && !listing.isPlainUrl ? listedItems(listing, address, options) : only({ ...item, url: address });
}

async function listedItems(listing: Listing, address: string | undefined, options: AddressOptions): Promise<Expansion> {
  const {
    include,
    exclude,
    torrent,
    endpoint,
    signal,
    dir = ".",
    out,
    suggestedOut,
    checksum,
    expectedSize,
    mirrors,
    ...shared
  } = options;
  const { isSingleFile, problems, notes, accessHint } = listing;
  if (!isSingleFile && (checksum || mirrors?.length)) {
    throw new DownloadError("validation", `${listing.name} has many files, so it takes no digest or mirror.`);
  }
  const folder = isSingleFile ? dir : resolve(dir, out || suggestedOut || listing.name);
  const group = isSingleFile ? undefined : address === undefined ? listing.name : redactUrl(address);
  const { legalPath } = (await import("@dl/folder-sync")).diskNamesOf(folder);
  const requests: NewItem[] = [];
  for await (const entry of listing.entries) {
    const path = legalPath(entry.path);
    if (path !== entry.path) notes.push(printable(`${entry.path} is saved as ${path}.`));
    const { etagIsMd5, address: fileAddress } = entry;
    requests.push({
      ...shared,
      ...(isSingleFile && out ? { out } : { suggestedOut: (isSingleFile && suggestedOut) || path }),
      url: entry.url,
      dir: folder,
      mirrors: [...(entry.mirrors ?? []), ...(mirrors ?? [])],
      checksum: checksum ?? entry.checksum,
      expectedSize: entry.size,
      headers: headersFor(entry.url, listing.origin, shared),
      group,
      listedBy:
        address === undefined
          ? undefined
          : { address, endpoint, hostConnections: listing.connections, etagIsMd5, fileAddress, accessHint },
    });
  }
  if (requests.length > 0) return { requests, problems, notes };
  throw problems[0] ?? nothingSelected(listing.name, options);
}

async function torrentItem(source: string | Uint8Array, options: AddressOptions, filter: Filter): Promise<NewItem> {
  const {
    include,
    exclude,
    torrent: { files } = {},
    dir,
    out,
    suggestedOut,
    paused,
    priority,
    rate,
    extra,
    checksum,
    mirrors,
  } = options;
  if (checksum || mirrors?.length) throw new DownloadError("validation", "A torrent takes no digest or mirror.");
  const { infoHash, name, trackers, content } = await (await import("@dl/torrent")).readTorrent(source);
  const isTaken = ({ index, path }: { index: number; path: string }): boolean =>
    (files?.includes(index) ?? true) && filter.takes(path);
  if (content && !content.files.some(isTaken)) throw nothingSelected(name, options);
  const details = [`dn=${encodeURIComponent(name)}`, ...trackers.map((url) => `tr=${encodeURIComponent(url)}`)];
  const isLink = typeof source === "string";
  return {
    url: isLink ? source : `magnet:?xt=urn:btih:${infoHash}&${details.join("&")}`,
    suggestedOut: out || suggestedOut || (content && name),
    torrent: {
      data: isLink ? undefined : Buffer.from(source).toString("base64"),
      files: files,
      include: include?.length ? [...include] : undefined,
      exclude: exclude?.length ? [...exclude] : undefined,
    },
    ...{ isListed: options.isListed, dir, paused, priority, rate, extra },
  };
}

function nothingSelected(name: string, { include = [], exclude = [], torrent }: AddressOptions): DownloadError {
  const isFiltered = include.length + exclude.length > 0 || torrent?.files !== undefined;
  const message = isFiltered ? `No file of ${name} matches the selection.` : `${name} has no files.`;
  return new DownloadError("validation", printable(message), {
    hint: isFiltered ? "Check --include and --exclude." : undefined,
  });
}

/** A listing may name other hosts, which get none of the user's credentials. */
function headersFor(url: string, home: string | undefined, { headers }: Pick<NewItem, "headers">): NewItem["headers"] {
  if (!headers || (home && URL.canParse(home) && URL.canParse(url) && originOf(url) === originOf(home))) return headers;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isCredentialHeader(name)));
}
