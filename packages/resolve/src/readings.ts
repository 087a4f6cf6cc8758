import { applyChecksums, type ChecksumFile, type Entry, type ListEntry, type Reading } from "@dl/manifest";
import { toDownloadError } from "@dl/paths-errors";
import { type Filter, isRemote } from "@dl/sources";
import type { CensusTaker } from "./census.js";
import { Checksums } from "./checksums.js";
import { mayBeFolder } from "./followed.js";
import { ENTRIES, type NamedList } from "./inputs.js";
import type { Limit } from "./limit.js";
import type { Locks } from "./locks/locks.js";
import type { Notices } from "./notices.js";
import type { Placer } from "./placer.js";
import type { Address, OneFile, ResolveRequest, Visit } from "./request.js";

interface ReadingsOptions {
  request: ResolveRequest;
  lists: NamedList[];
  addresses: Address[];
  checksumFiles: ChecksumFile[];
  filter: Filter | undefined;
  hasServerNames: boolean;
  notices: Notices;
  locks: Locks;
  limit: Limit;
  census: CensusTaker;
  placer(): Placer;
}

type OpenList = NamedList & { reading: Reading };

/** Where a list's entries go. */
interface EntrySinks {
  listed: Visit;
  /** A lock has decided already how its files are unpacked and shared, and they have been counted. */
  locked: Visit;
  leftOut(entry: Entry): void;
}

/** A run's lists and locks as they are being read. Turns their lines into files with paths and checksums. */
export class Readings {
  readonly checksums: Checksums;
  readonly #all: OpenList[];

  constructor(private readonly options: ReadingsOptions) {
    const { request, addresses, checksumFiles, hasServerNames, notices } = options;
    const lists = options.lists.map(({ list }) => list);
    this.#all = options.lists.map((named) => ({ ...named, reading: named.list.read() }));

    // A lone list refuses checksums that match none of it before anything is fetched, unless it may lead to more files.
    const [first] = this.#all;
    const isLone = lists.length + addresses.length === 1 && first?.reading.sources.length === 0 && !first.list.isLock;
    const mayGrow = !first?.name && !request.noFollow && first?.reading.head.some(({ url }) => mayBeFolder(url));
    const appliesOwn = isLone && checksumFiles.length > 0 && (!!request.file || !(hasServerNames || mayGrow));
    if (request.file && first) this.#takeAsTheFile(first.reading.head, request.file);
    else if (appliesOwn && lists[0]) first.reading = lists[0].read({ checksums: checksumFiles });
    this.checksums = new Checksums(checksumFiles, lists, appliesOwn, request);
    for (const { name, reading, inputOf } of this.#all)
      notices.addReading(name ?? "the arguments", reading, inputOf(1));
  }

  /** The first entries, which are known before the walk. */
  head(): Entry[] {
    return this.#all.flatMap(({ reading }) => reading.head);
  }

  get isHeadWhole(): boolean {
    return this.#all.every(({ reading }) => reading.isWhole);
  }

  /** After the walk. Any such line may have named a file before, but for a title above them all. */
  get hasUnusableLine(): boolean {
    return this.#all.some(({ reading: { head, sources, problems } }) => {
      const firstLine = Math.min(head[0]?.line ?? Infinity, sources[0]?.line ?? Infinity);
      return problems.some(({ line, isDownload }) => isDownload || line > firstLine);
    });
  }

  /** The lines that are addresses or torrents, so far. */
  sources(): Address[] {
    return this.#all.flatMap(({ name, reading, source, inputOf }) =>
      // An address in a program's entry owns its files, as one that is given by itself does.
      reading.sources.map((from) =>
        Object.assign(from, { source: name === ENTRIES ? undefined : source, input: inputOf(from.line) }),
      ),
    );
  }

  async walk(sinks: EntrySinks): Promise<void> {
    for (const [index, open] of this.#all.entries()) {
      try {
        if (open.list.isLock) await this.#walkLock(open, index === 0, sinks.locked);
        else await this.#walkList(open, index === 0, sinks);
      } catch (error) {
        const from = { address: open.name ?? "", dir: "", input: open.inputOf(1) };
        this.options.notices.faults.push({ error: toDownloadError(error), from });
      }
    }
  }

  #takeAsTheFile(entries: ListEntry[], { name, mirrors }: OneFile): void {
    const { checksumFiles, notices } = this.options;
    for (const entry of entries) Object.assign(entry, { path: name ?? entry.path, isNamed: !!name, mirrors });
    if (checksumFiles.length === 0) return;
    for (const note of applyChecksums(entries, checksumFiles)) notices.addNote(note);
  }

  async #walkLock(open: OpenList, isFirst: boolean, visit: Visit): Promise<void> {
    const { name = "", source: listing = "", reading, inputOf } = open;
    const { limit, locks, census, placer } = this.options;
    const entries: Entry[] = [];
    for (const entry of reading.entries) {
      entry.listing = listing;
      entry.input = inputOf(entry.line);
      const isTaken = this.#takes(entry.path);
      if (isTaken && !isFirst && this.#isRepeat(entry)) continue;
      if (!isTaken || !limit.admits()) {
        census.hide(entry);
        continue;
      }
      this.checksums.applyToLocked(entry);
      census.add(entry);
      entries.push(entry);
    }
    const claim = (path: string): boolean => isFirst || placer().namer.claimExactly(path);
    for (const entry of locks.share(name, entries, claim)) {
      const visiting = visit(entry);
      if (visiting) await visiting;
    }
    // The filter goes by the lock's own path, and a torrent's file is listed as its path in the torrent.
    census.complete(listing, (_, path) => this.#wouldShow(path));
  }

  async #walkList({ name, source, reading, inputOf }: OpenList, isFirst: boolean, sinks: EntrySinks): Promise<void> {
    const { limit, census, placer, hasServerNames } = this.options;
    const listing = name !== undefined && isRemote(name) ? source : undefined;
    for (const entry of reading.entries as Iterable<Entry>) {
      entry.input = inputOf(entry.line as number);
      if (name === undefined) entry.line = undefined;
      else entry.source = source;
      if (listing) entry.listing = listing;
      const isPlaced = entry.isNamed || !hasServerNames;
      if (!isFirst && this.#isRepeat(entry)) continue;
      if (!isFirst && isPlaced) entry.path = placer().namer.claim(entry.path);
      if (!this.#takes(entry.path)) {
        census.hide(entry);
        sinks.leftOut(entry);
        continue;
      }
      if (limit.endsListing) return;
      if (!limit.admits()) {
        census.hide(entry);
        continue;
      }
      const checksum = isPlaced && this.checksums.ofListed(entry);
      if (checksum) entry.checksum = checksum;
      this.checksums.settleSidecar(entry);
      const taking = sinks.listed(entry);
      if (taking) await taking;
    }
    const hasLines = reading.head.length + reading.sources.length > 0;
    if (source && hasLines) census.complete(source, (path) => this.#wouldShow(path));
  }

  #wouldShow(path: string): boolean {
    return this.#takes(path) && !this.options.census.isHidden(path);
  }

  #isRepeat(entry: Entry): boolean {
    return this.options.placer().isRepeat(entry, true) && this.options.census.repeats.push(entry) > 0;
  }

  #takes(path: string): boolean {
    return this.options.filter?.takes(path) ?? true;
  }
}
