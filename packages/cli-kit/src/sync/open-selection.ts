import { setMaxListeners } from "node:events";
import { type List, listOfUrls, parseShard } from "@dl/manifest";
import { usageError } from "@dl/options";
import { parseDownloadUrl } from "@dl/paths-errors";
import { createFilter, type Listing } from "@dl/sources";
import { interruptSignal } from "../commands/interrupt.js";
import { openListAt, readChecksumFiles } from "../lists.js";
import { hasScheme, type Kind, kindOf } from "./addresses.js";
import { openNetwork } from "./network.js";
import { Opener } from "./opener.js";
import { torrentAt } from "./read-torrent.js";
import type { Address, Purpose, SelectionArgs, SyncRequest } from "./request.js";
import { type NamedList, Selection } from "./selection.js";

export async function openSelection(asked: SyncRequest, args: SelectionArgs, purpose: Purpose): Promise<Selection> {
  const shard = args.shard === undefined ? undefined : parseShard(args.shard);
  const filter = args.include.length + args.exclude.length > 0 ? createFilter(args) : undefined;
  const given: Record<Kind, string[]> = { list: [], url: [], listing: [], torrent: [] };
  for (const text of new Set(asked.addresses)) given[asked.file ? "url" : await kindOf(text, args)].push(text);
  const names = [...new Set([...given.list, ...args.list])];
  const local = new Map<string, List>();
  for (const name of names) if (!hasScheme(name)) local.set(name, await openListAt(name, args));

  // Not before now, or Ctrl-C would not end a wait for standard input.
  const signal = purpose === "sync" ? interruptSignal() : undefined;
  // Every listing request, hash and wait in flight listens to it.
  if (signal) setMaxListeners(0, signal);
  function* listedUrls(): Iterable<string> {
    for (const list of local.values()) yield* list.urls();
  }
  const network = await openNetwork(args, {
    connectionsPerHost: asked.connectionsPerHost,
    addresses: [...given.url, ...given.listing, ...given.torrent, ...names.filter(hasScheme)],
    listedUrls: listedUrls(),
    shard,
    signal,
  });
  try {
    const opener = new Opener(network, { endpoint: args.endpoint, filter, signal });
    const [addresses, torrents] = [given.listing.map(atTop), given.torrent.map(atTop)];
    const isLone = asked.addresses.length + args.list.length === 1;
    const [lone, loneTorrent] = isLone ? [addresses[0], torrents[0]] : [];
    // A failure is told in its turn, unless the answer is needed to know where anything goes.
    const isNeeded = asked.out === undefined || asked.ifSingle !== undefined;
    const listing = lone && (await opener.open(lone).catch((error) => (isNeeded ? Promise.reject(error) : undefined)));
    const torrent = loneTorrent && asked.ifSingle && (await torrentAt(loneTorrent, network));
    let request = listing ? settled(asked, listing) : asked;
    if (torrent?.info.content?.isFolder === false) request = { ...asked, ...asked.ifSingle };
    if (listing?.isPlainUrl) given.url.push(...addresses.splice(0).map(({ address }) => address));
    for (const from of [...addresses, ...torrents]) Object.assign(from, request.file, { out: request.file?.name });

    const lists: NamedList[] = [];
    for (const name of names)
      lists.push({ name, list: local.get(name) ?? (await openListAt(name, args, network.read)) });
    const urls = given.url.map((url) => parseDownloadUrl(url).href);
    if (urls.length > 0) lists.push({ name: undefined, list: listOfUrls(urls, args) });
    const checksumFiles = await readChecksumFiles(args, network.read);
    const inputs = { lists, addresses, torrents, checksumFiles, network, opener, filter, shard, signal, purpose };
    return new Selection(request, args, inputs);
  } catch (error) {
    await network.close();
    throw error;
  }
}

function atTop(address: string): Address {
  return { address, dir: "" };
}

/** The request, now that its one address is known to be one file or many. */
function settled(request: SyncRequest, { isSingleFile, name }: Listing): SyncRequest {
  const { ifSingle, out } = request;
  if (isSingleFile) return { ...request, ...ifSingle };
  if (!ifSingle?.file.checksum && !ifSingle?.file.mirrors?.length) return { ...request, out: out ?? name };
  throw usageError("A checksum or a mirror is for one file, and this address has many.", "Use --checksums FILE.");
}
