import type { ChecksumFile, Entry } from "@dl/manifest";
import type { Filter } from "@dl/sources";
import type { Fault } from "./notices.js";
import { PromisedFiles } from "./promised-files.js";
import type { ResolveRequest } from "./request.js";

/** What a run has seen of its listings. */
export interface Census {
  /** The ids of those that had files and no fault. */
  completeListings: Iterable<string>;
  /** The path of every entry, those of other shards included. */
  paths: ReadonlySet<string>;
  /**
   * Whether a listing would have shown a path of its own: no filter hid it, and its folder was listed to the end.
   * `path` is what that file, or its archive, has in the folder.
   */
  takes: (listedPath: string, listing: string, path: string) => boolean;
}

/** Notes every file that passes the filter, those of other shards included, so as to tell afterwards what was not there. */
export class CensusTaker {
  count = 0;
  readonly #paths: Set<string> | undefined;
  readonly #complete = new Map<string, (listedPath: string, path: string) => boolean>();
  readonly #promised: PromisedFiles | undefined;

  constructor({ takesCensus, include }: ResolveRequest, checksumFiles: readonly ChecksumFile[], filter?: Filter) {
    this.#paths = takesCensus ? new Set() : undefined;
    const hasPromises = filter && include.length > 0 && checksumFiles.length > 0;
    this.#promised = hasPromises ? new PromisedFiles(checksumFiles, filter) : undefined;
  }

  add(entry: Entry): void {
    this.count++;
    this.#promised?.see(entry);
    if (this.#paths) for (const { path } of [entry, ...(entry.unpack?.parts ?? [])]) this.#paths.add(path);
  }

  /** For an entry that has turned out to be no file. */
  drop({ path }: Entry): void {
    this.count--;
    this.#paths?.delete(path);
  }

  /** A listing has been read to its end. */
  complete(listing: string, wouldShow: (listedPath: string, path: string) => boolean): void {
    this.#complete.set(listing, wouldShow);
  }

  result(hasFaults: boolean): Census {
    // A source that failed may list what another has dropped, and a filter that takes nothing is a slip.
    const isSound = !hasFaults && this.count > 0;
    return {
      completeListings: isSound ? [...this.#complete.keys()] : [],
      paths: this.#paths ?? new Set(),
      takes: (listedPath, listing, path) => this.#complete.get(listing)?.(listedPath, path) ?? false,
    };
  }

  /** The files that `--checksums` names and `--include` takes, but no source has. */
  brokenPromises(): Fault[] {
    return this.#promised?.faults() ?? [];
  }
}
