import { type Census, Folder, type FolderOptions, unsignedUrl } from "@dl/folder-sync";
import { type ChecksumFile, isInShard, type List, type Reading, type Shard } from "@dl/manifest";
import { usageError } from "@dl/options";
import { isMagnet, toDownloadError } from "@dl/paths-errors";
import type { Filter } from "@dl/sources";
import { hasScheme } from "./addresses.js";
import { Checksums } from "./checksums.js";
import { Findings } from "./findings.js";
import { Listings, type Visit } from "./listings.js";
import type { Network } from "./network.js";
import type { Opener } from "./opener.js";
import { Placer } from "./placer.js";
import type { Address, OneFile, Purpose, SelectionArgs, SyncRequest, Wanted } from "./request.js";

/** A list, by the name that it was given. The URLs among the arguments are one too, with no name. */
export interface NamedList {
  name: string | undefined;
  list: List;
}

interface Inputs {
  lists: NamedList[];
  addresses: Address[];
  torrents: Address[];
  checksumFiles: ChecksumFile[];
  network: Network;
  opener: Opener;
  filter: Filter | undefined;
  shard: Shard | undefined;
  signal: AbortSignal | undefined;
  purpose: Purpose;
}

/** The files that a run's arguments name, each with a path of its own. */
export class Selection {
  readonly findings = new Findings();
  readonly checksums: Checksums;
  readonly listings: Listings;
  readonly filter: Filter | undefined;
  /** Where the files go. */
  readonly out: string;
  /** How many files have passed the filter so far, those of other shards included. */
  count = 0;
  readonly #readings: Array<{ name: string | undefined; reading: Reading }>;
  readonly #hasServerNames: boolean;
  readonly #paths = new Set<string>();
  #placer: Placer | undefined;
  #folder: Folder | undefined;

  constructor(
    readonly request: SyncRequest,
    private readonly args: SelectionArgs,
    readonly inputs: Inputs,
  ) {
    const { lists, addresses, checksumFiles, network, opener, filter, signal } = inputs;
    this.out = request.out ?? ".";
    this.#hasServerNames = request.file ? request.file.name === undefined : !!args.contentDisposition;
    this.filter = filter;

    this.#readings = lists.map(({ name, list }) => ({ name, reading: list.read() }));
    // A lone list refuses checksums that match none of it before anything is fetched.
    const [first] = this.#readings;
    const isLone = lists.length + addresses.length === 1 && first?.reading.sources.length === 0;
    const appliesOwn = isLone && !this.#hasServerNames && !request.file && checksumFiles.length > 0;
    if (appliesOwn) first.reading = (lists[0] as NamedList).list.read({ checksums: checksumFiles });
    this.checksums = new Checksums(
      appliesOwn ? [] : checksumFiles,
      lists.map(({ list }) => list),
    );

    for (const { name, reading } of this.#readings) this.findings.addReading(name ?? "the arguments", reading);
    const { findings, checksums } = this;
    this.listings = new Listings({ opener, network, findings, checksums, signal });
    if (args.delete && this.#addresses().length === 0 && !lists.some(({ name = "" }) => hasScheme(name))) {
      throw usageError(
        "--delete removes what an address no longer lists, and this run has no such address.",
        "Give a folder, a repository, a bucket or --list URL.",
      );
    }
  }

  /** The first entries of the lists, which are known before the walk. */
  get head(): Wanted[] {
    return this.#readings.flatMap(({ reading }) => reading.head);
  }

  /** Whether the lists are known to name nothing, and there is no other argument. */
  get isEmpty(): boolean {
    const others = this.#addresses().length + this.torrents().length;
    return others === 0 && this.#readings.every(({ reading }) => reading.head.length === 0);
  }

  get placer(): Placer {
    this.#placer ??= new Placer({
      folder: this.out,
      mayWrite: this.inputs.purpose === "sync",
      hasServerNames: this.#hasServerNames,
      firstList: () => this.inputs.lists[0]?.list.read().entries ?? [],
    });
    return this.#placer;
  }

  openFolder(onRecordFailure?: FolderOptions["onRecordFailure"]): Folder {
    const serverNames: FolderOptions["serverNames"] = this.#hasServerNames
      ? { register: this.placer.namer, checksumOf: (entry, path) => this.checksums.ofListed(entry, path) }
      : undefined;
    const { force, file } = this.request;
    // One file is not a synced folder, unless a command's outcome has to be stored.
    const isTransient = file !== undefined && this.args.exec === undefined;
    this.#folder = new Folder(this.out, {
      force,
      isTransient,
      skipExisting: this.args.skipExisting,
      serverNames,
      onRecordFailure,
    });
    return this.#folder;
  }

  /** Gives each file of this shard as it is found. What cannot be read ends up in `findings`. */
  async walk(visit: Visit): Promise<void> {
    const take: Visit = (entry) => {
      this.count++;
      if (this.args.delete) this.#paths.add(entry.path);
      return this.isInShard(entry.key ?? unsignedUrl(entry.url)) ? visit(entry) : undefined;
    };
    for (const [index, { name, reading }] of this.#readings.entries()) {
      try {
        await this.#walkList(name, reading, index === 0, take);
      } catch (error) {
        this.findings.faults.push({ error: toDownloadError(error), from: { address: name ?? "", dir: "" } });
      }
    }
    const addresses = this.#addresses();
    if (addresses.length === 0) return;
    const placing = {
      placer: this.placer,
      folder: this.#folder,
      hasRivals: addresses.length + this.#readings.length > 1,
      hasOwnFolders: this.request.out === undefined,
      isInOrder: this.inputs.shard !== undefined,
    };
    await this.listings.walk(addresses, placing, take);
  }

  isInShard(key: string): boolean {
    const { shard } = this.inputs;
    return !shard || isInShard({ url: key }, shard);
  }

  /** After the walk, for the lists' lines. */
  torrents(): Address[] {
    return [...this.inputs.torrents, ...this.#sources().filter(({ address }) => isMagnet(address))];
  }

  /** After the walk, and only with `--delete`. */
  census(): Census {
    const takes = (path: string): boolean => this.filter?.takes(path) ?? true;
    // A source that failed may list what another has dropped, and a filter that takes nothing is a slip.
    const isSound = this.findings.faults.length === 0 && this.count > 0;
    return { completeListings: isSound ? this.listings.complete : [], paths: this.#paths, takes };
  }

  /** After the walk. Throws if a flag has had no effect, which is nearly always a slip. */
  checkFlagsMatched(): void {
    if (this.findings.faults.length > 0) return;
    if (this.filter && this.count === 0 && this.torrents().length === 0 && !this.isEmpty) {
      throw usageError(
        "No file matches --include and --exclude.",
        "A glob with a slash starts at the address or at --out. Put quotes round it, so that the shell leaves it alone.",
      );
    }
  }

  async #walkList(name: string | undefined, reading: Reading, isFirst: boolean, take: Visit): Promise<void> {
    const listing = name !== undefined && hasScheme(name) ? unsignedUrl(name) : undefined;
    const { file } = this.request;
    for (const entry of reading.entries as Iterable<Wanted>) {
      if (name === undefined) entry.line = undefined;
      if (file) Object.assign(entry, oneFile(entry, file));
      if (listing) entry.listing = listing;
      const isPlaced = entry.isNamed || !this.#hasServerNames;
      if (!isFirst && this.placer.isRepeat(entry)) continue;
      if (!isFirst && isPlaced) entry.path = this.placer.namer.claim(entry.path);
      if (this.filter && !this.filter.takes(entry.path)) continue;
      const checksum = isPlaced && this.checksums.ofListed(entry);
      if (checksum) entry.checksum = checksum;
      this.inputs.network.keepPolite(entry.host);
      const taking = take(entry);
      if (taking) await taking;
    }
    // A server's name is not known in time to spare its file.
    const isWhole =
      reading.head.length > 0 && !this.#hasServerNames && !reading.problems.some((each) => each.isDownload);
    if (listing && isWhole) this.listings.complete.add(listing);
  }

  #sources(): Address[] {
    return this.#readings.flatMap(({ reading }) => reading.sources);
  }

  #addresses(): Address[] {
    return [...this.inputs.addresses, ...this.#sources().filter(({ address }) => !isMagnet(address))];
  }
}

function oneFile(entry: Wanted, { name, checksum, mirrors }: OneFile): Partial<Wanted> {
  return { path: name ?? entry.path, isNamed: name !== undefined, checksum: checksum ?? entry.checksum, mirrors };
}
