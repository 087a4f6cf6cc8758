import { type ChecksumFile, type Entry, isInShard, type Shard } from "@dl/manifest";
import { classify, createLinkAuthorizers } from "@dl/sources";
import type { Authorize } from "@dl/transfer";
import { ArchiveFinder } from "./archives.js";
import { type Census, CensusTaker } from "./census.js";
import type { Checksums } from "./checksums.js";
import { Followed } from "./followed.js";
import type { NamedList } from "./inputs.js";
import { Limit } from "./limit.js";
import { Listings } from "./listings.js";
import { Locks } from "./locks/locks.js";
import { namingAdvice } from "./naming-advice.js";
import type { WatchedFilter } from "./near-misses.js";
import type { Network } from "./network/network.js";
import type { Notices } from "./notices.js";
import type { Opener } from "./opener.js";
import { Placer } from "./placer.js";
import { Readings } from "./readings.js";
import {
  type Address,
  type EarlierPaths,
  type Following,
  NO_EARLIER_PATHS,
  type ResolveRequest,
  type Visit,
} from "./request.js";
import { torrentEntries } from "./torrents/layouts.js";
import { unsignedUrl } from "./unsigned-url.js";

interface SortedSources {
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

/** The files that a run's inputs name, each with a path of its own. */
export class Resolution {
  readonly notices: Notices;
  readonly network: Network;
  readonly checksums: Checksums;
  readonly listings: Listings;
  readonly locks: Locks;
  readonly limit: Limit;
  /** Where the files go. */
  readonly out: string;
  /** Whether servers name the entries whose `isNamed` is false. */
  readonly hasServerNames: boolean;
  readonly #readings: Readings;
  readonly #census: CensusTaker;
  readonly #followed: Followed;
  readonly #linkAuthorizerOf: ReturnType<typeof createLinkAuthorizers>;
  readonly #archives: ArchiveFinder;
  #placer: Placer | undefined;

  constructor(
    readonly request: ResolveRequest,
    readonly parts: SortedSources,
  ) {
    const { lists, checksumFiles, network, opener, notices, filter, shard, signal } = parts;
    const { serviceOptions } = network;
    const { file } = request;
    [this.notices, this.network] = [notices, network];
    this.out = request.out ?? ".";
    this.hasServerNames = file
      ? file.name === undefined
      : request.contentDisposition || (!!request.namesArguments && lists.length === 1 && !lists[0]?.name);
    this.#archives = new ArchiveFinder(this);
    this.#linkAuthorizerOf = createLinkAuthorizers(serviceOptions);
    this.locks = new Locks({ out: this.out, mayWrite: request.mayWrite ?? false, shard, serviceOptions, notices });
    this.limit = new Limit(request);
    this.#followed = new Followed(request);
    this.#census = new CensusTaker(request, this.hasServerNames, checksumFiles, filter);
    this.#readings = new Readings(this, this.#census);
    this.checksums = this.#readings.checksums;
    const advice = this.hasServerNames || file || request.namesLater ? undefined : namingAdvice(this.head);
    if (advice) notices.addNote(advice);
    this.listings = new Listings({
      opener,
      network,
      notices,
      checksums: this.checksums,
      census: this.#census,
      limit: this.limit,
      signal,
    });
    this.limit.refuseTorrents(this.torrents().length);
  }

  /** How many files have passed the filter so far, those of other shards included. */
  get count(): number {
    return this.#census.count;
  }

  /** The first entries of the lists, which are known before the walk. */
  get head(): Entry[] {
    return this.#readings.head();
  }

  /** Whether `head` is all of them. */
  get isHeadWhole(): boolean {
    return this.#readings.isHeadWhole;
  }

  /** Whether the lists are known to name nothing, and there is no other input. */
  get isEmpty(): boolean {
    return this.addresses().length + this.torrents().length + this.head.length === 0;
  }

  /** Whether any input can say that it no longer has a file. */
  get mayHaveListings(): boolean {
    const isListing = ({ source }: NamedList): boolean => source !== "";
    return this.addresses().length > 0 || this.parts.lists.some(isListing);
  }

  /** Whether a list of failures is among the inputs. */
  get isRetry(): boolean {
    return this.parts.lists.some(({ list }) => list.isOfFailures);
  }

  /** The archives that are to be unpacked so far, those of other shards included. */
  get archives(): readonly Entry[] {
    return this.#census.archives;
  }

  /** The entries that were not given, since an earlier source had asked for the same file at the same path. */
  get repeats(): readonly Entry[] {
    return this.#census.repeats;
  }

  /** Whether an entry of any shard has the path so far. */
  hasFile(path: string): boolean {
    return this.placer.namer.has(path) && !this.#census.isHidden(path);
  }

  /** A torrent is named by the run, whichever shard has it. */
  noteListing(id: string): void {
    this.#census.listings.add(id);
  }

  /** About how many files there will be, if that can be told. */
  get estimate(): number | undefined {
    const { lists, filter, shard } = this.parts;
    return filter || shard || this.limit.isSet
      ? undefined
      : lists.reduce((sum, { list }) => sum + list.estimatedLength, 0) || undefined;
  }

  get placer(): Placer {
    this.#placer ??= new Placer({
      folder: this.out,
      mayWrite: this.request.mayWrite ?? false,
      hasServerNames: this.hasServerNames,
      firstList: () => this.#filesOfFirstList(),
    });
    return this.#placer;
  }

  /** Gives each file of this shard as it is found, but for torrents. What cannot be read ends up in `notices`. */
  async walk(visit: Visit, earlierPaths = NO_EARLIER_PATHS): Promise<void> {
    const counted = this.#counting((entry) => {
      if (!this.#isOurs(entry)) return undefined;
      return this.#followed.followAsBefore(entry, earlierPaths) ? void this.#drop(entry) : visit(entry);
    });
    await this.#readings.walk({
      listed: this.#ifVouchedFor((entry) => this.#archives.take(entry, counted)),
      locked: this.#ifVouchedFor(visit),
      leftOut: (entry) => this.#followed.leaveOut(entry, earlierPaths),
    });
    this.limit.refuseTorrents(this.torrents().length);
    await this.#walkAddresses(this.addresses(), counted, earlierPaths);
  }

  /** Gives every file, a torrent's too, for a caller that only lists. It closes the resolution. */
  async list(visit: Visit, earlierPaths = NO_EARLIER_PATHS): Promise<void> {
    try {
      await this.walk(visit, earlierPaths);
      await this.walkFollowed(visit, earlierPaths);
      this.checkPromises();
      for (const entry of await torrentEntries(this, earlierPaths)) await visit(entry);
    } finally {
      await this.close();
    }
    this.checkFilterMatched();
  }

  /** Takes an argument's URL for an address after all, now that it has answered as one. Says whether it does. */
  follow(entry: Entry, following: Following): boolean {
    const follows = this.#followed.follow(entry, following);
    if (follows) this.#drop(entry);
    return follows;
  }

  /** After `walk`: walks the arguments that are addresses though they read as files, or that may be. */
  async walkFollowed(visit: Visit, earlierPaths = NO_EARLIER_PATHS): Promise<void> {
    const { leftOut, found } = this.#followed;
    const shared: Visit = (entry) => (this.#isOurs(entry) ? visit(entry) : undefined);
    await this.#walkAddresses(leftOut.splice(0), this.#counting(shared), earlierPaths);
    await this.#walkAddresses(found.splice(0), this.#counting(visit), earlierPaths);
  }

  /** What adds a service's token or signature to an entry's requests, if it needs any. */
  authorizerOf(entry: Entry): Authorize | undefined {
    const listed = this.listings.of(entry)?.authorize;
    const loading = listed ? undefined : (this.locks.authorizerOf(entry) ?? this.#linkAuthorizerOf(entry.url));
    return loading ? async (url) => (await loading)(url) : listed;
  }

  isInShard(key: string): boolean {
    const { shard } = this.parts;
    return !shard || isInShard({ url: key }, shard);
  }

  /** After the walk, for the lists' lines. */
  addresses(): Address[] {
    return [...this.parts.addresses, ...this.#readings.sources().filter((from) => !isTorrent(from))];
  }

  /** After the walk, for the lists' lines. */
  torrents(): Address[] {
    return [...this.parts.torrents, ...this.#readings.sources().filter(isTorrent), ...this.locks.torrents];
  }

  /** After the walk, and only with `takesCensus`. Undefined if a source or a line could not be read. */
  census(): Census | undefined {
    const isAllRead = this.notices.faults.length === 0 && !this.#readings.hasUnusableLine;
    // A filter that takes nothing is a slip.
    return isAllRead && this.count + this.torrents().length > 0 ? this.#census.result() : undefined;
  }

  /** After the walk. Throws if the filter has taken nothing, which is nearly always a slip. */
  checkFilterMatched(): void {
    if (this.notices.faults.length > 0) return;
    if (this.parts.filter && this.count === 0 && this.torrents().length === 0 && !this.isEmpty) {
      throw this.parts.filter.nothingMatched();
    }
  }

  /** Once, after the walk. A file that `--checksums` names and `--include` takes, but no source has, is a fault. */
  checkPromises(): void {
    const { faults } = this.notices;
    if (faults.length > 0 || this.torrents().length > 0) return;
    for (const fault of this.#census.brokenPromises()) faults.push(fault);
  }

  /** Waits for every transfer, and closes the connections. */
  close(): Promise<void> {
    return this.network.close();
  }

  /** For an entry that has turned out to be no file. */
  #drop(entry: Entry): void {
    this.#census.drop(entry);
    this.limit.giveBack();
  }

  #isOurs({ key, url }: Entry): boolean {
    return !this.parts.shard || this.isInShard(key ?? unsignedUrl(url));
  }

  #ifVouchedFor(visit: Visit): Visit {
    if (this.request.signedBy.length === 0) return visit;
    return (entry) => {
      const error = this.checksums.refusalOf(entry, this.hasServerNames && entry.isNamed === false);
      return error
        ? void this.notices.faults.push({ error, from: { address: entry.url, dir: "", line: entry.line } })
        : visit(entry);
    };
  }

  #counting(visit: Visit): Visit {
    return (entry) => {
      this.#census.add(entry);
      return visit(entry);
    };
  }

  /** A URL that is followed leaves its name to its files. */
  *#filesOfFirstList(): Iterable<Entry> {
    const [first] = this.parts.lists;
    for (const entry of first?.list.read().entries ?? [])
      if (first?.name || !this.#followed.has(entry.url)) yield entry;
  }

  /** Also gives the archives that have waited for all of their parts. */
  async #walkAddresses(addresses: readonly Address[], visit: Visit, earlierPaths: EarlierPaths): Promise<void> {
    if (addresses.length > 0) {
      const placing = {
        placer: this.placer,
        earlierPaths: addresses.length + this.parts.lists.length > 1 ? earlierPaths : undefined,
        hasListed: earlierPaths.hasListed,
        hasOwnFolders: this.request.hasOwnFolders ?? this.request.out === undefined,
        isInOrder: this.parts.shard !== undefined || this.limit.isSet,
      };
      await this.listings.walk(
        addresses,
        placing,
        this.#ifVouchedFor((entry) => this.#archives.take(entry, visit)),
      );
    }
    await this.#archives.flush(visit);
  }
}

function isTorrent({ address }: Address): boolean {
  return classify(address) === "torrent";
}
