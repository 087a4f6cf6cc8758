import { type ChecksumFile, type Entry, FingerprintMap, type UnpackSettings } from "@dl/manifest/internal";
import type { Filter } from "@dl/sources";
import { askedUnpacking } from "./archive-choice.js";
import { mayBeToUnpack } from "./archive-names.js";
import type { UnreadSource } from "./notices.js";
import { PromisedFiles } from "./promised-files.js";
import type { ResolveRequest } from "./request.js";

/** What a run has seen of its lists and listings. */
export interface Census {
  /** The ids of those that were read to their end with no fault. */
  completeListings: Iterable<string>;
  /** The path of every entry, those of other shards included. */
  paths: ReadonlySet<string>;
  /**
   * Whether a listing would have shown a path of its own: no filter hid it, and its folder was listed to the end.
   * `path` is what that file, or its archive, has in the folder.
   */
  takes: (listedPath: string, listing: string, path: string) => boolean;
  /** The ids of all the listings and torrents that the run names, complete or not. */
  listings?: Iterable<string>;
  /** The entries that their servers name, whose paths are not in `paths`. */
  unnamed?: Iterable<Entry>;
  /** The run's own choice among the members of any archive. */
  unpack?: UnpackSettings;
}

/** Notes every file that the run names, those of other shards included, so as to tell afterwards what was not there. */
export class CensusTaker {
  count = 0;
  readonly archives: Entry[] = [];
  /** Entries that are not given, since an earlier source has asked for the same file at the same path. */
  readonly repeats: Entry[] = [];
  readonly listings = new Set<string>();
  readonly #paths: Set<string> | undefined;
  readonly #unnamed: Entry[] = [];
  readonly #hidden = new FingerprintMap();
  readonly #complete = new Map<string, (listedPath: string, path: string) => boolean>();
  readonly #promised: PromisedFiles | undefined;

  constructor(
    private readonly request: ResolveRequest,
    private readonly hasServerNames: boolean,
    checksumFiles: readonly ChecksumFile[],
    filter?: Filter,
  ) {
    this.#paths = request.takesCensus ? new Set() : undefined;
    const hasPromises = filter && request.include.length > 0 && checksumFiles.length > 0 && !request.limit;
    this.#promised = hasPromises ? new PromisedFiles(checksumFiles, filter) : undefined;
  }

  add(entry: Entry): void {
    this.count++;
    this.#promised?.see(entry);
    if (mayBeToUnpack(entry) || (entry.unpack && this.hasServerNames && entry.isNamed === false))
      this.archives.push(entry);
    if (!this.#paths || this.#addIfUnnamed(entry)) return;
    for (const { path } of [entry, ...(entry.unpack?.parts ?? [])]) this.#paths.add(path);
  }

  /** For an entry that has turned out to be no file. */
  drop({ path }: Entry): void {
    this.count--;
    this.#paths?.delete(path);
  }

  /** For a line of a list that the filter does not take. */
  hide(entry: Entry): void {
    if (!this.#addIfUnnamed(entry) && !this.isHidden(entry.path)) this.#hidden.add(entry.path, 0);
  }

  isHidden(path: string): boolean {
    return this.#hidden.get(path) !== undefined;
  }

  /** A list or a listing has been read to its end. */
  complete(listing: string, wouldShow: (listedPath: string, path: string) => boolean): void {
    this.#complete.set(listing, wouldShow);
  }

  result(): Census {
    return {
      completeListings: [...this.#complete.keys()],
      paths: this.#paths ?? new Set(),
      takes: (listedPath, listing, path) => this.#complete.get(listing)?.(listedPath, path) ?? false,
      listings: this.listings,
      unnamed: this.#unnamed,
      unpack: askedUnpacking(this.request),
    };
  }

  #addIfUnnamed(entry: Entry): boolean {
    const isUnnamed = this.hasServerNames && entry.isNamed === false;
    if (isUnnamed && this.#paths) this.#unnamed.push(entry);
    return isUnnamed;
  }

  /** The files that `--checksums` names and `--include` takes, but no source has. */
  brokenPromises(): UnreadSource[] {
    return this.#promised?.faults() ?? [];
  }
}
