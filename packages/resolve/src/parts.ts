// What the steps of one resolution share. None of it leaves this package.
import { type ChecksumFile, type Entry, isInShard, type Shard } from "@dl/manifest";
import { classify } from "@dl/sources";
import { ArchiveFinder } from "./archives.js";
import { CensusTaker } from "./census.js";
import type { Checksums } from "./checksums.js";
import { Followed } from "./followed.js";
import type { NamedList } from "./inputs.js";
import { Limit } from "./limit.js";
import { Listings } from "./listings.js";
import { Locks } from "./locks/locks.js";
import type { WatchedFilter } from "./near-misses.js";
import type { Network } from "./network/network.js";
import type { Notices } from "./notices.js";
import type { Opener } from "./opener.js";
import { Placer } from "./placer.js";
import { Readings } from "./readings.js";
import type { Address, ResolveRequest } from "./request.js";

/** A run's inputs once its lists are open, and what reads them. */
export interface OpenedInputs {
  request: ResolveRequest;
  lists: NamedList[];
  addresses: Address[];
  torrents: Address[];
  checksumFiles: ChecksumFile[];
  network: Network;
  opener: Opener;
  notices: Notices;
  filter: WatchedFilter | undefined;
  shard: Shard | undefined;
  signal: AbortSignal | undefined;
}

export interface ResolveParts extends OpenedInputs {
  out: string;
  hasServerNames: boolean;
  isRetry: boolean;
  limit: Limit;
  locks: Locks;
  census: CensusTaker;
  followed: Followed;
  readings: Readings;
  checksums: Checksums;
  listings: Listings;
  archives: ArchiveFinder;
  /** Made when it is first needed, since it holds every path. */
  placer(): Placer;
}

export function partsFor(opened: OpenedInputs): ResolveParts {
  const { request, lists, checksumFiles, network, notices, filter, shard } = opened;
  const { out = ".", mayWrite = false, file } = request;
  const hasServerNames = file
    ? file.name === undefined
    : request.contentDisposition || (!!request.namesArguments && lists.length === 1 && !lists[0]?.name);
  const followed = new Followed(request);

  /** A URL that is followed leaves its name to its files. */
  function* firstList(): Iterable<Entry> {
    const [first] = lists;
    for (const entry of first?.list.read().entries ?? []) if (first?.name || !followed.has(entry.url)) yield entry;
  }
  let placer: Placer | undefined;
  const shared = {
    ...opened,
    out,
    hasServerNames,
    followed,
    isRetry: lists.some(({ list }) => list.isOfFailures),
    limit: new Limit(request),
    locks: new Locks({ out, mayWrite, shard, serviceOptions: network.serviceOptions, notices }),
    census: new CensusTaker(request, hasServerNames, checksumFiles, filter),
    placer: () => (placer ??= new Placer({ folder: out, mayWrite, hasServerNames, firstList })),
  };
  const readings = new Readings(shared);
  const { checksums } = readings;
  const listings = new Listings({ ...shared, checksums });
  return { ...shared, readings, checksums, listings, archives: new ArchiveFinder({ ...shared, checksums, listings }) };
}

/** Those among the inputs, and on the lines that have been read so far. */
export function sourcesSoFar(parts: ResolveParts): Pick<OpenedInputs, "addresses" | "torrents"> {
  const addresses = [...parts.addresses];
  const torrents = [...parts.torrents];
  for (const from of parts.readings.sources()) (classify(from.address) === "torrent" ? torrents : addresses).push(from);
  return { addresses, torrents: [...torrents, ...parts.locks.torrents] };
}

export function isInOurShard({ shard }: ResolveParts, key: string): boolean {
  return !shard || isInShard({ url: key }, shard);
}

/** For an entry that has turned out to be no file. */
export function withdraw({ census, limit }: ResolveParts, entry: Entry): void {
  census.drop(entry);
  limit.giveBack();
}
