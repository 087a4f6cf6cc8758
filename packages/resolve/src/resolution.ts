import type { Entry, Namer, Shard } from "@dl/manifest";
import type { Checksum } from "@dl/paths-errors";
import { createLinkAuthorizers } from "@dl/sources";
import type { Authorize } from "@dl/transfer";
import type { ReadListing } from "./listings.js";
import type { Network } from "./network/network.js";
import type { Notices } from "./notices.js";
import { type ResolveParts, sourcesSoFar, withdraw } from "./parts.js";
import { type EarlierPaths, type Following, NO_EARLIER_PATHS, type ResolveRequest, type Visit } from "./request.js";
import { Walk } from "./walk.js";

/** A run's inputs, opened and checked. All of this holds at any time; what takes a walk to know, the walk returns. */
export interface Resolution {
  /** With `out` and `file` as its one input has decided them. */
  readonly request: ResolveRequest;
  /** Where the files go. */
  readonly out: string;
  /** @internal */
  readonly shard: Shard | undefined;
  readonly signal: AbortSignal | undefined;
  readonly notices: Notices;
  /** @internal */
  readonly network: Network;
  /** @internal */
  readonly outline: Outline;
  /** @internal */
  readonly wanted: WantedSoFar;
  /** @internal Set if servers name the entries whose `isNamed` is false. */
  readonly serverNames: ServerNaming | undefined;
  /** @internal Gives each file of this shard as it is found, but for torrents. What cannot be read ends up in `notices`. */
  walk(visit: Visit, earlierPaths?: EarlierPaths): Promise<Walk>;
  /** The same with a torrent's files too, for a caller that only lists. It awaits `onEntry`, and closes the resolution. */
  list(onEntry: (entry: Entry) => unknown, earlierPaths?: EarlierPaths): Promise<Walk>;
  /** @internal Takes an argument's URL for an address after all, now that it has answered as one. Says whether it does. */
  follow(entry: Entry, following: Following): boolean;
  /** @internal The listing that an entry came from, if any. */
  listingOf(entry: Entry): ReadListing | undefined;
  /** What adds a service's token or signature to an entry's requests, if it needs any. */
  authorizerOf(entry: Entry): Authorize | undefined;
  /** Waits for every transfer, and closes the connections. */
  close(): Promise<void>;
}

/** What the inputs show before any is walked. */
export interface Outline {
  /** The first entries of the lists. */
  head: readonly Entry[];
  /** About how many files there will be, if that can be told. */
  estimate: number | undefined;
  /** The lists name nothing, and there is no other input. */
  isEmpty: boolean;
  /** A list of failures is among them. */
  isRetry: boolean;
  /** Some input can say that it no longer has a file. */
  mayHaveListings: boolean;
  /** Some input is a URL, or a list that is no lock. */
  hasPlainList: boolean;
}

/** What the walk has come to so far, in every shard. */
export interface WantedSoFar {
  hasFile(path: string): boolean;
  /** Those that are to be unpacked. */
  readonly archives: readonly Entry[];
}

export interface ServerNaming {
  /** Has the paths of the other entries. */
  namer(): Namer;
  /** An entry's checksum, under the name that it gets. */
  checksumOf(entry: Entry, path: string): Checksum | undefined;
}

export function resolutionOf(parts: ResolveParts): Resolution {
  const { request, out, shard, signal, notices, network, census, checksums, listings, locks, placer } = parts;
  const linkAuthorizerOf = createLinkAuthorizers(network.serviceOptions);
  return {
    ...{ request, out, shard, signal, notices, network },
    outline: outlineOf(parts),
    wanted: { hasFile: (path) => placer().namer.has(path) && !census.isHidden(path), archives: census.archives },
    serverNames: parts.hasServerNames
      ? { namer: () => placer().namer, checksumOf: (entry, path) => checksums.ofListed(entry, path) }
      : undefined,
    walk: (visit, earlierPaths = NO_EARLIER_PATHS) => Walk.through(parts, visit, earlierPaths),
    async list(onEntry, earlierPaths = NO_EARLIER_PATHS) {
      const visit: Visit = (entry) => {
        const result = onEntry(entry);
        return result ? Promise.resolve(result).then(() => {}) : undefined;
      };
      try {
        const walk = await Walk.through(parts, visit, earlierPaths);
        await walk.walkFollowed(visit);
        walk.checkPromises();
        for (const entry of await walk.torrentEntries()) await visit(entry);
        walk.checkFilterMatched();
        return walk;
      } finally {
        await network.close();
      }
    },
    follow(entry, following) {
      const follows = parts.followed.follow(entry, following);
      if (follows) withdraw(parts, entry);
      return follows;
    },
    listingOf: (entry) => listings.of(entry),
    authorizerOf(entry) {
      const listed = listings.of(entry)?.authorize;
      const loading = listed ? undefined : (locks.authorizerOf(entry) ?? linkAuthorizerOf(entry.url));
      return loading ? async (url) => (await loading)(url) : listed;
    },
    close: () => network.close(),
  };
}

function outlineOf(parts: ResolveParts): Outline {
  const { lists, filter, shard, limit, isRetry } = parts;
  const { addresses, torrents } = sourcesSoFar(parts);
  const head = parts.readings.head();
  const length = lists.reduce((sum, { list }) => sum + list.estimatedLength, 0);
  return {
    head,
    estimate: filter || shard || limit.isSet ? undefined : length || undefined,
    isEmpty: addresses.length + torrents.length + head.length === 0,
    isRetry,
    mayHaveListings: addresses.length > 0 || lists.some(({ source }) => source !== ""),
    hasPlainList: lists.some(({ list }) => !list.isLock),
  };
}
