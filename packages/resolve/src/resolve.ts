import { setMaxListeners } from "node:events";
import { listOfUrls, parseShard, strongerOf } from "@dl/manifest/internal";
import { checksumIn, usageError } from "@dl/options/internal";
import { parseDownloadUrl } from "@dl/paths-errors";
import { type NamedList, type SortedInputs, sortInputs } from "./inputs.js";
import { openListAt, openSignedList, readChecksumFiles, uncheckedSignatures } from "./lists.js";
import { relocate } from "./locks/relocating.js";
import { namingAdvice } from "./naming-advice.js";
import { WatchedFilter } from "./near-misses.js";
import { type Network, openNetwork } from "./network/network.js";
import { Notices } from "./notices.js";
import { Opener } from "./opener.js";
import { partsFor, sourcesSoFar } from "./parts.js";
import type { Input, ResolveRequest } from "./request.js";
import { type Resolution, resolutionOf } from "./resolution.js";
import { sourceIdOf } from "./source-id.js";
import { torrentAt } from "./torrents/read.js";
import { refuseUnheeded } from "./unheeded.js";

/** Reads a run's lists and checksum files, and throws for any bad input. Close what it gives. */
export async function resolve(inputs: readonly Input[], asked: ResolveRequest): Promise<Resolution> {
  if (inputs.length + asked.list.length === 0) {
    throw usageError("There is no list or address.", "Give one, such as list.txt or hf://org/model.");
  }
  const shard = asked.shard === undefined ? undefined : parseShard(asked.shard);
  const filter = asked.include.length + asked.exclude.length > 0 ? new WatchedFilter(asked) : undefined;
  const given = await sortInputs(inputs, asked);
  for (const { list } of given.lists) if (list) await relocate(list, asked);
  const signal = typeof asked.signal === "function" ? asked.signal() : asked.signal;
  // Every listing request, hash and wait in flight listens to it.
  if (signal) setMaxListeners(0, signal);
  const notices = new Notices();
  const network = await openNetwork(asked, given, { shard, signal, notices });
  try {
    const opener = new Opener(network, asked, { filter, signal });
    const isLone = inputs.length + asked.list.length === 1;
    const request = isLone ? await placed(asked, given, opener, network) : { ...asked, ifSingle: undefined };
    const { addresses, torrents } = given;
    const checksum = checksumIn(asked);
    const isOneAddress = isLone && given.lists.length + torrents.length === 0;
    if ((checksum && !isOneAddress) || (asked.ifSingle?.file.mirrors?.length && !(isOneAddress && request.file))) {
      throw usageError("A digest or --mirror is for the URL of one file.", "For many, give --checksums.");
    }
    for (const from of [...addresses, ...torrents]) {
      Object.assign(from, request.file, { out: request.file?.name, checksum: strongerOf(from.checksum, checksum) });
    }

    const checksumFiles = await readChecksumFiles(asked, network.read);
    // With no other checksum file, the lists are what has been signed.
    const areListsSigned = asked.signedBy.length > 0 && checksumFiles.length === 0;
    if (
      areListsSigned &&
      (given.lists.length === 0 || given.lists.some(({ name, isInMemory }) => isInMemory || name === "-"))
    ) {
      throw usageError(
        "--signed-by is for a checksum file, and this run has none.",
        "Give its path or URL with --checksums, or with --list.",
      );
    }
    const lists: NamedList[] = [];
    const enough = filter || asked.takesCensus ? undefined : asked.limit;
    for (const { name, list: opened, isInMemory, inputOf } of given.lists) {
      const signed = areListsSigned ? await openSignedList(name, asked, network.read) : undefined;
      if (signed) checksumFiles.push(signed.file);
      const list = signed?.list ?? opened ?? (await openListAt(name, { ...asked, enough }, network.read));
      if (!opened) await relocate(list, asked);
      lists.push({
        name,
        list,
        inputOf,
        source: isInMemory && !list.isLock ? "" : sourceIdOf(name, list, request.out ?? "."),
      });
    }
    if (given.urls.size > 0) {
      const urls = Array.from(given.urls.keys(), (url) => parseDownloadUrl(url).href);
      const places = [...given.urls.values()];
      const inputOf = (line: number): number => places[line - 1] as number;
      lists.push({ name: undefined, list: listOfUrls(urls, asked, checksum), source: undefined, inputOf });
    }
    for (const note of uncheckedSignatures(checksumFiles)) notices.addNote(note);
    const parts = partsFor({
      request,
      lists,
      addresses,
      torrents,
      checksumFiles,
      network,
      opener,
      notices,
      filter,
      shard,
      signal,
    });
    const resolution = resolutionOf(parts);
    const isNamedByUrls = !parts.hasServerNames && !request.file && !request.namesLater;
    const advice = isNamedByUrls && namingAdvice(resolution.outline.head);
    if (advice) notices.addNote(advice);
    parts.limit.refuseTorrents(sourcesSoFar(parts).torrents.length);
    refuseUnheeded(parts, resolution.outline);
    return resolution;
  } catch (error) {
    await network.close();
    throw error;
  }
}

/** The request, once its one input is known to be one file or many. */
async function placed(
  request: ResolveRequest,
  given: SortedInputs,
  opener: Opener,
  network: Network,
): Promise<ResolveRequest> {
  const { ifSingle, out } = request;
  const [[address], [torrent]] = [given.addresses, given.torrents];
  const single = { ...request, ...ifSingle };
  if (torrent && ifSingle)
    return (await torrentAt(torrent, network)).info.content?.isFolder === false ? single : request;
  // These ask for a selection among files, or for folders round one.
  const isPlain =
    request.include.length + request.exclude.length === 0 && !request.keepPaths && request.cutDirs === undefined;
  if (!address) return given.urls.size === 1 && isPlain ? single : request;
  // A failure is told in its turn, unless the answer is needed to know where anything goes.
  const isNeeded = out === undefined || ifSingle !== undefined;
  const listing = await opener.open(address).catch((error) => (isNeeded ? Promise.reject(error) : undefined));
  if (!listing) return request;
  if (listing.isPlainUrl) for (const each of given.addresses.splice(0)) given.urls.set(each.address, 0);
  return listing.isSingleFile ? single : { ...request, out: out ?? (listing.name || ".") };
}
