import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { Listing } from "@dl/sources";
import type { CensusTaker } from "./census.js";
import type { Checksums } from "./checksums.js";
import type { Limit } from "./limit.js";
import type { Network } from "./network/network.js";
import type { Notices } from "./notices.js";
import type { Opener } from "./opener.js";
import type { Placer } from "./placer.js";
import type { Address, EarlierPaths, Visit } from "./request.js";
import { unsignedUrl } from "./unsigned-url.js";

// A list may have thousands of addresses of one file each, and opening one takes a round trip or two.
const OPENED_AHEAD = 16;
/** How long after it was asked an address may keep the next ones waiting, so as to have the first choice of paths. */
const HEAD_START_MS = 2000;

/** What is needed of a listing once it has been read. */
export type ReadListing = Omit<Listing, "entries" | "problems" | "notes"> & {
  from: Address;
  /** Some filter may have hidden a file. */
  isFiltered: boolean;
};

interface ListingsOptions {
  opener: Opener;
  network: Network;
  notices: Notices;
  checksums: Checksums;
  census: CensusTaker;
  limit: Limit;
  signal: AbortSignal | undefined;
}

/** Turns addresses into files with paths. */
export class Listings {
  readonly #byId = new Map<string, ReadListing>();
  /** By id, which two addresses may share, as the tags of one repository do. */
  readonly #pastLimit = new Map<string, Set<string>>();

  constructor(private readonly options: ListingsOptions) {}

  /** Those that have answered so far. */
  all(): Iterable<ReadListing> {
    return this.#byId.values();
  }

  /** The listing that a file came from, if any. */
  of({ listing }: Entry): ReadListing | undefined {
    return listing === undefined ? undefined : this.#byId.get(listing);
  }

  async walk(addresses: readonly Address[], placing: Placing, visit: Visit): Promise<void> {
    const { opener, limit, signal } = this.options;
    const headStarts: Array<Promise<void>> = [];
    const walks: Array<Promise<LateFiles | undefined>> = [];
    for (const [index, from] of addresses.entries()) {
      if (limit.endsListing) break;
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
      if (this.options.signal?.aborted) throw new DownloadError("cancelled", "The listing was stopped.");
      return await work();
    } catch (error) {
      return void this.options.notices.faults.push({ error: toDownloadError(error), from });
    }
  }

  async #walkOne(from: Address, placing: Placing, visit: Visit): Promise<LateFiles | undefined> {
    const { opener, network, notices, checksums, census, limit } = this.options;
    const { placer, earlierPaths, hasOwnFolders } = placing;
    const listing = await opener.take(from).catch((error: unknown) => {
      const isNoIndex = ["validation", "not_found"].includes(toDownloadError(error).code);
      return from.mayBeFile && isNoIndex ? undefined : Promise.reject(error);
    });
    if (!listing || (from.mayBeFile && listing.isPlainUrl)) return undefined;
    const { entries, problems, ...service } = listing;
    const { isSingleFile } = service;
    const name = from.out ?? (hasOwnFolders && !isSingleFile ? listing.name : "");
    const prefix = posix.join(from.dir, name, "/").replace(/^\/$/, "");
    const id = `${listing.id}\n${prefix}`;
    const describesFile = (from.checksum ?? from.sidecar ?? from.size ?? from.mirrors?.[0]) !== undefined;
    const filter = opener.filterOf(from);
    this.#byId.set(id, { ...service, from, isFiltered: filter !== undefined });
    census.listings.add(id);
    network.meet(from.address, listing.origin);

    const files: Entry[] = [];
    const pastLimit = this.#pastLimit.get(id) ?? new Set<string>();
    if (limit.isSet) this.#pastLimit.set(id, pastLimit);
    let hasFiles = false;
    for await (const found of describesFile ? onlyFileOf(entries, from) : entries) {
      if (limit.endsListing) break;
      hasFiles = true;
      const path = isSingleFile && name ? prefix.slice(0, -1) : prefix + found.path;
      const entry: Entry = {
        ...found,
        path,
        key: unsignedUrl(found.key ?? found.url),
        host: new URL(found.url).host,
        isNamed: true,
        line: from.line,
        input: from.input,
        mirrors: from.mirrors?.length ? [...from.mirrors, ...(found.mirrors ?? [])] : found.mirrors,
        size: from.size ?? found.size,
        checksum: checksums.ofFound(found, isSingleFile, from),
        headers: found.url.startsWith(`${listing.origin}/`) ? from.headers : undefined,
        unpack: from.staysPacked ? undefined : (from.unpack ?? found.unpack),
        staysPacked: from.staysPacked,
        executable: from.executable,
        source: from.source,
        listing: id,
        listedAs: path === found.path ? undefined : found.path,
      };
      if (from.sidecar) entry.sidecar = from.sidecar;
      checksums.settleSidecar(entry);
      if (listing.isPlainUrl && placing.hasListed(id, entry)) throw noLongerAnIndex(from.address);
      if (earlierPaths && placer.isRepeat(entry, describesFile) && census.repeats.push(entry)) continue;
      if (!limit.admits() && pastLimit.add(found.path)) continue;
      // Some tools mark a bucket's folder with an empty object of its name, which must not take that name.
      const mustYield = found.size === 0 || placer.disk.legalPath(path) !== path || earlierPaths?.isAnothers(entry);
      if (!mustYield && placer.namer.claimExactly(path)) await visit(entry);
      else files.push(entry);
    }
    for (const error of problems) notices.faults.push({ error, from });
    const wouldShow = (path: string): boolean =>
      (filter?.takes(path) ?? true) &&
      !pastLimit.has(path) &&
      service.isListed(path.slice(0, Math.max(0, path.lastIndexOf("/"))));
    if (hasFiles && problems.length === 0) census.complete(id, wouldShow);
    return files.length > 0 ? { from, files } : undefined;
  }

  async #placeLate({ from, files }: LateFiles, placing: Placing, visit: Visit): Promise<void> {
    const { notices } = this.options;
    const { disk, namer } = placing.placer;
    // A source that could not be read has not claimed its paths, and may still want them.
    const isInDoubt = notices.faults.some((fault) => fault.from !== from);
    const rankOf = ({ path, key }: Entry): string => `${Number(disk.legalPath(path) !== path)}${path}\0${key}`;
    const ranked = files.map((entry) => ({ entry, rank: rankOf(entry) }));
    for (const { entry } of ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1))) {
      const { path: wanted, listedAs = wanted } = entry;
      const isAnothers = (path: string): boolean => isInDoubt && !!placing.earlierPaths?.isAnothers({ ...entry, path });
      const path = namer.claim(disk.legalPath(wanted), isAnothers);
      if (path !== wanted) notices.addRename(wanted, path);
      await visit(path === wanted ? entry : { ...entry, path, listedAs });
    }
  }
}

/** For an address that has been given a digest, a size or a mirror, which can only be one file's. */
async function* onlyFileOf<E extends Entry>(entries: AsyncIterable<E>, { address }: Address): AsyncIterable<E> {
  let only: E | undefined;
  for await (const entry of entries) {
    if (only) {
      throw new DownloadError(
        "validation",
        printable(
          `A digest, a size or a mirror is for one file, but ${redactUrl(address)} has ${only.path}, ${entry.path} and maybe more.`,
        ),
        {
          hint: "Name one file, or choose one with include=. For many, give --checksums.",
        },
      );
    }
    only = entry;
  }
  if (only) yield only;
}

export function noLongerAnIndex(address: string): DownloadError {
  const message = `${redactUrl(address)} was a folder, but has answered with something other than an index.`;
  return new DownloadError("integrity", message, { hint: "If it is now one file, give --no-follow." });
}

/** The files of an address that are placed once every address is listed, so that they never take another's path. */
interface LateFiles {
  from: Address;
  files: Entry[];
}

interface Placing {
  placer: Placer;
  /** Undefined unless another list or address may name the same file, or want the same path. */
  earlierPaths: EarlierPaths | undefined;
  hasListed: EarlierPaths["hasListed"];
  /** Each address of many files gets a folder named after it. */
  hasOwnFolders: boolean;
  /** An address waits for the ones before it however long they take, as shards and a limit need. */
  isInOrder: boolean;
}
