import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Folder, unsignedUrl } from "@dl/folder-sync";
import { toDownloadError } from "@dl/paths-errors";
import type { Listing } from "@dl/sources";
import type { Checksums } from "./checksums.js";
import type { Findings } from "./findings.js";
import type { Network } from "./network.js";
import type { Opener } from "./opener.js";
import type { Placer } from "./placer.js";
import type { Address, Wanted } from "./request.js";

// A list may have thousands of addresses of one file each, and opening one takes a round trip or two.
const OPENED_AHEAD = 16;
/** How long after it was asked an address may keep the next ones waiting, so as to have the first choice of paths. */
const HEAD_START_MS = 2000;

/** Gives a promise when it should be waited for before the next file. */
export type Visit = (entry: Wanted) => Promise<void> | undefined;

/** What is needed of a listing once it has been read. */
type Service = Pick<Listing, "authorize" | "keepsPartials" | "accessHint">;

interface ListingsOptions {
  opener: Opener;
  network: Network;
  findings: Findings;
  checksums: Checksums;
  signal: AbortSignal | undefined;
}

/** Turns addresses into files with paths. */
export class Listings {
  readonly #byId = new Map<string, Service>();
  /** The ids of those that were read to the end with no fault, and had files. */
  readonly complete = new Set<string>();

  constructor(private readonly options: ListingsOptions) {}

  /** The listing that a file came from, if any. */
  of({ listing }: Wanted): Service | undefined {
    return listing === undefined ? undefined : this.#byId.get(listing);
  }

  async walk(addresses: readonly Address[], placing: Placing, visit: Visit): Promise<void> {
    const { opener, signal } = this.options;
    const headStarts: Array<Promise<void>> = [];
    const walks: Array<Promise<LateFiles | undefined>> = [];
    for (const [index, from] of addresses.entries()) {
      for (const ahead of signal?.aborted ? [] : addresses.slice(headStarts.length, index + OPENED_AHEAD)) {
        void opener.open(ahead);
        headStarts.push(sleep(HEAD_START_MS, undefined, { ref: false }));
      }
      const walk = this.#noting(from, () => this.#walkOne(from, placing, visit));
      walks.push(walk);
      await (placing.isInOrder ? walk : Promise.race([walk, headStarts[index]]));
    }
    for (const late of await Promise.all(walks)) {
      if (late) await this.#noting(late.from, () => this.#placeLate(late, placing, visit));
    }
  }

  async #noting<T>(from: Address, work: () => Promise<T>): Promise<T | undefined> {
    try {
      this.options.signal?.throwIfAborted();
      return await work();
    } catch (error) {
      return void this.options.findings.faults.push({ error: toDownloadError(error), from });
    }
  }

  async #walkOne(from: Address, placing: Placing, visit: Visit): Promise<LateFiles | undefined> {
    const { opener, network, findings, checksums } = this.options;
    const { placer, hasRivals, hasOwnFolders } = placing;
    const listing = await opener.take(from);
    const { authorize, keepsPartials, accessHint, isSingleFile } = listing;
    const name = from.out ?? (hasOwnFolders && !isSingleFile ? listing.name : "");
    const prefix = posix.join(from.dir, name, "/").replace(/^\/$/, "");
    const id = `${listing.id}\n${prefix}`;
    const own = isSingleFile ? from : undefined;
    this.#byId.set(id, { authorize, keepsPartials, accessHint });
    network.meet(from.address, listing);

    const files: Wanted[] = [];
    let hasFiles = false;
    for await (const found of listing.entries) {
      hasFiles = true;
      const path = isSingleFile && name ? prefix.slice(0, -1) : prefix + found.path;
      const entry: Wanted = {
        ...found,
        path,
        key: unsignedUrl(found.key),
        host: new URL(found.url).host,
        isNamed: true,
        line: from.line,
        mirrors: own?.mirrors?.length ? [...own.mirrors, ...(found.mirrors ?? [])] : found.mirrors,
        size: own?.size ?? found.size,
        checksum: own?.checksum ?? checksums.ofFound(found, isSingleFile),
        headers: found.url.startsWith(`${listing.origin}/`) ? from.headers : undefined,
        listing: id,
        listedAs: path === found.path ? undefined : found.path,
      };
      if (hasRivals && placer.isRepeat(entry)) continue;
      if (!listing.connections) network.keepPolite(entry.host);
      // Some tools mark a bucket's folder with an empty object of its name, which must not take that name.
      const mustYield = found.size === 0 || placer.disk.legalPath(path) !== path || isAnothers(entry, placing);
      if (!mustYield && placer.namer.claimExactly(path)) await visit(entry);
      else files.push(entry);
    }
    for (const note of listing.notes) findings.addNote(note);
    for (const error of listing.problems) findings.faults.push({ error, from });
    if (hasFiles && listing.problems.length === 0) this.complete.add(id);
    return files.length > 0 ? { from, files } : undefined;
  }

  async #placeLate({ from, files }: LateFiles, placing: Placing, visit: Visit): Promise<void> {
    const { findings } = this.options;
    const { disk, namer } = placing.placer;
    // A source that could not be read has not claimed its paths, and may still want them.
    const isInDoubt = findings.faults.some((fault) => fault.from !== from);
    const rankOf = ({ path, key }: Wanted): string => `${Number(disk.legalPath(path) !== path)}${path}\0${key}`;
    const ranked = files.map((entry) => ({ entry, rank: rankOf(entry) }));
    for (const { entry } of ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1))) {
      const { path: wanted, listedAs = wanted } = entry;
      const path = namer.claim(disk.legalPath(wanted), (path) => isInDoubt && isAnothers({ ...entry, path }, placing));
      if (path !== wanted) findings.addRename(wanted, path);
      await visit(path === wanted ? entry : { ...entry, path, listedAs });
    }
  }
}

/** The files of an address that are placed once every address is listed, so that they never take another's path. */
interface LateFiles {
  from: Address;
  files: Wanted[];
}

interface Placing {
  placer: Placer;
  /** Its record keeps each file at the path that it had, whichever address answers first. A plan has none. */
  folder: Folder | undefined;
  /** Whether another list or address may name the same file, or want the same path. */
  hasRivals: boolean;
  /** Each address of many files gets a folder named after it. */
  hasOwnFolders: boolean;
  /** An address waits for the ones before it however long they take, as shards must to agree on paths. */
  isInOrder: boolean;
}

/** Whether an earlier run gave the entry's path to a different file, which may be a rival's. */
function isAnothers(entry: Wanted, { folder, hasRivals }: Placing): boolean {
  const recorded = hasRivals ? folder?.record.get(entry.path) : undefined;
  return recorded !== undefined && recorded.key !== folder?.sight(entry).key;
}
