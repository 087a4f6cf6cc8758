import {
  applyChecksums,
  type ChecksumFile,
  type Entry,
  isInShard,
  type ListEntry,
  type Reading,
  type Shard,
} from "@dl/manifest";
import { toDownloadError } from "@dl/paths-errors";
import { classify, createLinkAuthorizers, isRemote } from "@dl/sources";
import type { Authorize } from "@dl/transfer";
import { ArchiveFinder } from "./archives.js";
import { Checksums } from "./checksums.js";
import type { NamedList } from "./inputs.js";
import { Listings, noLongerAnIndex } from "./listings.js";
import { Locks } from "./locks/locks.js";
import { namingAdvice } from "./naming-advice.js";
import type { WatchedFilter } from "./near-misses.js";
import type { Network } from "./network/network.js";
import type { Notices } from "./notices.js";
import type { Opener } from "./opener.js";
import { Placer } from "./placer.js";
import { PromisedFiles } from "./promised-files.js";
import {
  type Address,
  type Following,
  NO_PRECEDENT,
  type Precedent,
  type ResolveRequest,
  type Visit,
} from "./request.js";
import { torrentEntries } from "./torrents/layouts.js";
import { unsignedUrl } from "./unsigned-url.js";

interface Parts {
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

/** What a run has seen of its listings. */
export interface Census {
  /** The ids of those that had files and no fault. */
  completeListings: Iterable<string>;
  /** The path of every entry, those of other shards included. */
  paths: ReadonlySet<string>;
  /** Whether a listing would have shown a path of its own: no filter hid it, and its folder was listed to the end. */
  takes: (listedPath: string, listing: string) => boolean;
}

/** The files that a run's inputs name, each with a path of its own. */
export class Resolution {
  readonly notices: Notices;
  readonly network: Network;
  readonly checksums: Checksums;
  readonly listings: Listings;
  readonly locks: Locks;
  /** Where the files go. */
  readonly out: string;
  /** Whether servers name the entries whose `isNamed` is false. */
  readonly hasServerNames: boolean;
  /** How many files have passed the filter so far, those of other shards included. */
  count = 0;
  readonly #readings: Array<{ name: string | undefined; reading: Reading; isLock?: boolean }>;
  readonly #paths = new Set<string>();
  readonly #linkAuthorizerOf: ReturnType<typeof createLinkAuthorizers>;
  readonly #followed: Address[] = [];
  readonly #promised: PromisedFiles | undefined;
  readonly #archives: ArchiveFinder;
  #placer: Placer | undefined;

  constructor(
    readonly request: ResolveRequest,
    readonly parts: Parts,
  ) {
    const { lists, addresses, checksumFiles, network, opener, notices, signal } = parts;
    const { file } = request;
    [this.notices, this.network] = [notices, network];
    this.out = request.out ?? ".";
    this.hasServerNames = file
      ? file.name === undefined
      : request.contentDisposition || (!!request.namesArguments && lists.length === 1 && !lists[0]?.name);
    this.#archives = new ArchiveFinder(this);
    this.#linkAuthorizerOf = createLinkAuthorizers(network.serviceOptions);
    const { serviceOptions } = network;
    const { filter, shard } = parts;
    this.locks = new Locks({ out: this.out, mayWrite: request.mayWrite ?? false, shard, serviceOptions, notices });
    const hasPromises = filter && request.include.length > 0 && checksumFiles.length > 0;
    this.#promised = hasPromises ? new PromisedFiles(checksumFiles, filter) : undefined;

    this.#readings = lists.map(({ name, list }) => ({ name, reading: list.read(), isLock: list.isLock }));
    // A lone list refuses checksums that match none of it before anything is fetched.
    const [first] = this.#readings;
    const isLone = lists.length + addresses.length === 1 && first?.reading.sources.length === 0 && !first.isLock;
    const appliesOwn = isLone && (file !== undefined || !this.hasServerNames) && checksumFiles.length > 0;
    if (file && first) this.#takeAsTheFile(first.reading.head);
    else if (appliesOwn) first.reading = (lists[0] as NamedList).list.read({ checksums: checksumFiles });
    this.checksums = new Checksums(
      appliesOwn ? [] : checksumFiles,
      lists.map(({ list }) => list),
    );

    for (const { name, reading } of this.#readings) notices.addReading(name ?? "the arguments", reading);
    const advice = this.hasServerNames || file || request.namesLater ? undefined : namingAdvice(this.head);
    if (advice) notices.addNote(advice);
    this.listings = new Listings({ opener, network, notices, checksums: this.checksums, signal });
  }

  /** The first entries of the lists, which are known before the walk. */
  get head(): Entry[] {
    return this.#readings.flatMap(({ reading }) => reading.head);
  }

  /** Whether the lists are known to name nothing, and there is no other input. */
  get isEmpty(): boolean {
    const others = this.#addresses().length + this.torrents().length;
    return others === 0 && this.#readings.every(({ reading }) => reading.head.length === 0);
  }

  /** Whether any input is, or may turn out to be, a server's word on which files there are. */
  get mayHaveListings(): boolean {
    const isListing = ({ name, list }: NamedList): boolean => name === undefined || isRemote(name) || !!list.isLock;
    return this.#addresses().length > 0 || this.parts.lists.some(isListing);
  }

  /** About how many files there will be, if that can be told. */
  get estimate(): number | undefined {
    const { lists, filter, shard } = this.parts;
    return filter || shard ? undefined : lists.reduce((sum, { list }) => sum + list.estimatedLength, 0) || undefined;
  }

  get placer(): Placer {
    this.#placer ??= new Placer({
      folder: this.out,
      mayWrite: this.request.mayWrite ?? false,
      hasServerNames: this.hasServerNames,
      firstList: () => this.parts.lists[0]?.list.read().entries ?? [],
    });
    return this.#placer;
  }

  /** Gives each file of this shard as it is found, but for torrents. What cannot be read ends up in `notices`. */
  async walk(visit: Visit, precedent = NO_PRECEDENT): Promise<void> {
    const take = this.#taking(visit);
    for (const [index, { name, reading, isLock }] of this.#readings.entries()) {
      try {
        if (isLock) await this.#walkLock(name ?? "", reading, index === 0, visit);
        else await this.#walkList(name, reading, index === 0, take);
      } catch (error) {
        this.notices.faults.push({ error: toDownloadError(error), from: { address: name ?? "", dir: "" } });
      }
    }
    await this.#walkAddresses(this.#addresses(), take, precedent);
    await this.#archives.flush(this.#counting(visit));
  }

  /** Gives every file, a torrent's too, for a caller that only lists. It closes the resolution. */
  async list(visit: Visit, precedent = NO_PRECEDENT): Promise<void> {
    try {
      await this.walk(visit, precedent);
      this.checkPromises();
      for (const entry of await torrentEntries(this, precedent)) await visit(entry);
    } finally {
      await this.close();
    }
    this.checkFilterMatched();
  }

  /** Takes an argument's URL for an address after all, now that it has answered as one. Says whether it does. */
  follow({ url, path, line, listing }: Entry, following: Following): boolean {
    if (line !== undefined || listing !== undefined || this.request.noFollow || this.request.following) return false;
    this.#paths.delete(path);
    this.#followed.push({ address: url, dir: "", following });
    return true;
  }

  /** The same, unasked, for a URL that has been a folder before: whatever else it answers is not its files. */
  followAsBefore(entry: Entry, precedent: Precedent): boolean {
    if (entry.line !== undefined || entry.listing !== undefined || this.request.file) return false;
    const { origin, pathname, search } = new URL(entry.url);
    const wasFolder = search === "" && precedent.hasListed(`${origin}${pathname.replace(/\/?$/, "/")}\n`);
    return wasFolder && this.follow(entry, { as: "folder", error: noLongerAnIndex(entry.url) });
  }

  /** Walks the addresses that `follow` has taken. */
  async walkFollowed(visit: Visit, precedent = NO_PRECEDENT): Promise<void> {
    await this.#walkAddresses(this.#followed.splice(0), this.#taking(visit), precedent);
    await this.#archives.flush(this.#counting(visit));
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
  torrents(): Address[] {
    return [...this.parts.torrents, ...this.#sources().filter(isTorrent), ...this.locks.torrents];
  }

  /** After the walk, and only with `takesCensus`. */
  census(): Census {
    // A source that failed may list what another has dropped, and a filter that takes nothing is a slip.
    const isSound = this.notices.faults.length === 0 && this.count > 0;
    const { complete } = this.listings;
    const takes = (path: string, listing: string): boolean => complete.get(listing)?.(path) ?? false;
    return { completeListings: isSound ? [...complete.keys()] : [], paths: this.#paths, takes };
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
    for (const fault of this.#promised?.faults() ?? []) faults.push(fault);
  }

  /** Waits for every transfer, and closes the connections. */
  close(): Promise<void> {
    return this.network.close();
  }

  #takeAsTheFile(entries: ListEntry[]): void {
    const { name, checksum, mirrors } = this.request.file ?? {};
    for (const entry of entries) Object.assign(entry, { path: name ?? entry.path, isNamed: !!name, checksum, mirrors });
    if (checksum || this.parts.checksumFiles.length === 0) return;
    for (const note of applyChecksums(entries, this.parts.checksumFiles)) this.notices.addNote(note);
  }

  #taking(visit: Visit): Visit {
    const counting = this.#counting(visit);
    return (entry) => this.#archives.take(entry, counting);
  }

  #counting(visit: Visit): Visit {
    return (entry) => {
      this.#tally(entry);
      return !this.parts.shard || this.isInShard(entry.key ?? unsignedUrl(entry.url)) ? visit(entry) : undefined;
    };
  }

  #tally(entry: Entry): void {
    this.count++;
    this.#promised?.see(entry);
    if (this.request.takesCensus) for (const { path } of [entry, ...(entry.unpack?.parts ?? [])]) this.#paths.add(path);
  }

  async #walkLock(name: string, reading: Reading, isFirst: boolean, visit: Visit): Promise<void> {
    const listing = this.locks.idOf(name);
    const entries: Entry[] = [];
    for (const entry of reading.entries) {
      if (this.parts.filter?.takes(entry.path) === false || (!isFirst && this.placer.isRepeat(entry))) continue;
      // It throws if a checksum file disagrees with the lock.
      if (entry.host) this.checksums.ofListed(entry);
      entry.listing = listing;
      this.#tally(entry);
      entries.push(entry);
    }
    for (const entry of this.locks.share(name, entries, (path) => isFirst || this.placer.namer.claimExactly(path))) {
      const visiting = visit(entry);
      if (visiting) await visiting;
    }
    this.listings.complete.set(listing, (path) => this.parts.filter?.takes(path) ?? true);
  }

  async #walkList(name: string | undefined, reading: Reading, isFirst: boolean, take: Visit): Promise<void> {
    const listing = name !== undefined && isRemote(name) ? unsignedUrl(name) : undefined;
    const { filter } = this.parts;
    for (const entry of reading.entries as Iterable<Entry>) {
      if (name === undefined) entry.line = undefined;
      if (listing) entry.listing = listing;
      const isPlaced = entry.isNamed || !this.hasServerNames;
      if (!isFirst && this.placer.isRepeat(entry)) continue;
      if (!isFirst && isPlaced) entry.path = this.placer.namer.claim(entry.path);
      if (filter && !filter.takes(entry.path)) continue;
      const checksum = isPlaced && this.checksums.ofListed(entry);
      if (checksum) entry.checksum = checksum;
      const taking = take(entry);
      if (taking) await taking;
    }
    // A server's name is not known in time to spare its file.
    const isWhole =
      reading.head.length > 0 && !this.hasServerNames && !reading.problems.some((each) => each.isDownload);
    if (listing && isWhole) this.listings.complete.set(listing, (path) => filter?.takes(path) ?? true);
  }

  async #walkAddresses(addresses: readonly Address[], take: Visit, precedent: Precedent): Promise<void> {
    if (addresses.length === 0) return;
    const placing = {
      placer: this.placer,
      precedent: addresses.length + this.#readings.length > 1 ? precedent : undefined,
      hasListed: precedent.hasListed,
      hasOwnFolders: this.request.hasOwnFolders ?? this.request.out === undefined,
      isInOrder: this.parts.shard !== undefined || this.#archives.isAsked,
    };
    await this.listings.walk(addresses, placing, take);
  }

  #sources(): Address[] {
    return this.#readings.flatMap(({ reading }) => reading.sources);
  }

  #addresses(): Address[] {
    return [...this.parts.addresses, ...this.#sources().filter((from) => !isTorrent(from))];
  }
}

function isTorrent({ address }: Address): boolean {
  return classify(address) === "torrent";
}
