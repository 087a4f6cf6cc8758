// The addresses that a lock holds for an entry: fixed to its bytes, and without what may be a secret.
import { dirname, isAbsolute, relative, sep } from "node:path";
import type { Entry } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { printable, redactUrl, serviceSchemeOf, withoutLogin } from "@dl/paths-errors/internal";
import { classify, isRemote } from "@dl/sources";
import type { Network } from "../network/network.js";
import type { Address } from "../request.js";
import { magnetOf, type Torrent, torrentAt } from "../torrents/read.js";
import { unsignedUrl } from "../unsigned-url.js";

/** The fields of a query or a path that only choose a file, a version or a format. Any other may be a secret. */
const HARMLESS =
  /^(alt|confirm|dl|download|export|file|filename|format|generation|inline|path|persistentid|raw|ref|rev|revision|type|version|versionid)=|^(id|v)=[\d.]{1,9}$|^(download|raw)?$/i;

type Pinned = Pick<Entry, "url" | "key" | "address" | "mirrors" | "pace" | "executable" | "hub" | "needs">;

/** Throws if the URL has a query that may be a secret, unless `keepsQueries`. */
export function pin(entry: Entry, keepsQueries: boolean): Pinned {
  const isSafe = (url: string): boolean => keepsQueries || !mayHoldSecret(url);
  const url = withoutLogin(entry.pinnedUrl ?? entry.url);
  if (!isSafe(url)) throw maySpill(url, entry.line, "a query or a parameter");
  const [key, address] = [entry.key, keepsQueries ? entry.address : entry.address && unsignedUrl(entry.address)].map(
    (each) => (each && isSafe(each) ? withoutLogin(each) : undefined),
  );
  const mirrors = entry.mirrors?.filter(isSafe).map(withoutLogin);
  const { pace, executable, hub, needs } = entry;
  return { url, key: key === url ? undefined : key, address, mirrors, pace, executable, hub, needs };
}

/** By address, the URL or magnet link of each torrent that can be read. One from a file becomes a magnet link. */
export async function pinTorrents(
  addresses: readonly Address[],
  network: Network,
  lock: string,
  keepsQueries: boolean,
): Promise<Map<string, string>> {
  const urls = new Map<string, string>();
  for (const from of addresses) {
    const torrent = from.pinned ? undefined : await torrentAt(from, network).catch(() => undefined);
    if (torrent) urls.set(from.address, pinTorrent(torrent, lock, keepsQueries));
  }
  return urls;
}

function pinTorrent({ from, bytes, info }: Torrent, lock: string, keepsQueries: boolean): string {
  const { address, line } = from;
  if (bytes && isRemote(address)) return pin({ url: address, path: "", line }, keepsQueries).url;
  const { infoHash, trackers, webSeeds } = info;
  // A tracker's passkey may be in its path too.
  const isSuspect = trackers.some((url) => !/^\w+:\/\/[^/@?]+\/?(announce(\.php)?)?$/.test(url));
  if (!keepsQueries && (isSuspect || webSeeds.some(mayHoldSecret)))
    throw maySpill(address, line, "a tracker or a web seed");
  // A torrent file that travels with the lock spares asking a peer for it, and a web seed may be its only source.
  const path = bytes && !from.bytes ? relative(dirname(lock), address).replaceAll(sep, "/") : "..";
  const xs = path.startsWith("..") || isAbsolute(path) ? [] : [path];
  const peers = bytes ? [] : new URLSearchParams(address.replace(/^[^?]*/, "")).getAll("x.pe");
  return magnetOf(infoHash, { tr: trackers, ws: webSeeds.map(withoutLogin), "x.pe": peers, xs });
}

function mayHoldSecret(url: string): boolean {
  const start = url.indexOf("?");
  const [path, query] = start < 0 ? [url, ""] : [url.slice(0, start), url.slice(start + 1)];
  // A path may have parameters too, such as ;jsessionid=. A service's address has only names.
  const parameters = serviceSchemeOf(url) ? [] : (path.match(/(?<=;)[^;/=]+=[^;/]*/g) ?? []);
  const fields = [...parameters, ...query.split(/[&;?]/)];
  // A service's own link may name its file by an id, as another's does by its path.
  const isOwnId = (field: string): boolean =>
    field.startsWith("id=") && classify(url, { isInList: true }) === "listing";
  return !fields.every((field) => HARMLESS.test(field) || isOwnId(field));
}

function maySpill(url: string, line: number | undefined, part: string): Error {
  const subject = line === undefined ? redactUrl(url) : `Line ${line}, ${redactUrl(url)},`;
  return usageError(
    printable(`${subject} has ${part} that may be a secret, so no lock is written.`),
    "Give a token with --header instead, or add --lock-queries if anyone who reads the lock may have it.",
  );
}
