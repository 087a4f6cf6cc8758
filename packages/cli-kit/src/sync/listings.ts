import { posix } from "node:path";
import { toDownloadError } from "@dl/paths-errors";
import { type Listing, type ListingOptions, openListing, type SourceEntry } from "@dl/sources";
import type { Checksums } from "./checksums.js";
import type { Findings } from "./findings.js";
import type { Network } from "./network.js";
import type { Placer } from "./placer.js";
import type { Address, Wanted } from "./request.js";

// A list may have thousands of addresses of one file each, and opening one takes a round trip or two.
const OPENED_AHEAD = 16;

/** Gives a promise when it should be waited for before the next file. */
export type Visit = (entry: Wanted) => Promise<void> | undefined;

/** Asks services about addresses, each once. */
export class Opener {
  readonly #opening = new Map<Address, Promise<Listing>>();

  constructor(
    private readonly network: Network,
    private readonly options: Pick<ListingOptions, "endpoint" | "filter" | "signal">,
  ) {}

  /** May be called ahead of time, and the result left alone. */
  open(from: Address): Promise<Listing> {
    const { read: fetch, list } = this.network;
    if (/^(ht|f)tps?:/i.test(from.address) && !this.#opening.has(from)) {
      this.network.keepPolite(URL.parse(from.address)?.host ?? "");
    }
    const opening = this.#opening.get(from) ?? openListing(from.address, { ...this.options, fetch, list });
    opening.catch(() => {});
    this.#opening.set(from, opening);
    return opening;
  }

  /** For the last use of an address, since a list may have too many to hold. */
  take(from: Address): Promise<Listing> {
    return this.open(from).finally(() => this.#opening.delete(from));
  }
}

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

  /** One address after another, so that a path which two of them want always goes to the same one. */
  async walk(addresses: readonly Address[], placing: Placing, visit: Visit): Promise<void> {
    const { opener, findings, signal } = this.options;
    for (const [index, from] of addresses.entries()) {
      try {
        signal?.throwIfAborted();
        for (const each of addresses.slice(index, index + OPENED_AHEAD)) void opener.open(each);
        const listing = await opener.take(from);
        await this.#walkOne(from, listing, placing, visit);
        for (const note of listing.notes) findings.addNote(note);
        for (const error of listing.problems) findings.faults.push({ error, from });
      } catch (error) {
        findings.faults.push({ error: toDownloadError(error), from });
      }
    }
  }

  async #walkOne(from: Address, listing: Listing, placing: Placing, visit: Visit): Promise<void> {
    const { network, findings, checksums } = this.options;
    const { placer, mayRepeat, hasOwnFolders } = placing;
    const name = from.out ?? (hasOwnFolders && !listing.isSingleFile ? listing.name : "");
    const prefix = posix.join(from.dir, name, "/").replace(/^\/$/, "");
    const id = `${listing.id}\n${prefix}`;
    const { authorize, keepsPartials, accessHint } = listing;
    this.#byId.set(id, { authorize, keepsPartials, accessHint });
    network.meet(listing);

    const wantedPathOf = ({ path }: SourceEntry): string =>
      listing.isSingleFile && name ? prefix.slice(0, -1) : prefix + path;
    const give = (found: SourceEntry, path: string): ReturnType<Visit> => {
      const own = listing.isSingleFile ? from : undefined;
      const { host } = new URL(found.url);
      if (!listing.connections) network.keepPolite(host);
      return visit({
        ...found,
        path,
        host,
        isNamed: true,
        line: from.line,
        mirrors: own?.mirrors?.length ? [...own.mirrors, ...(found.mirrors ?? [])] : found.mirrors,
        size: own?.size ?? found.size,
        checksum: own?.checksum ?? checksums.ofFound(found, listing.isSingleFile),
        headers: found.url.startsWith(`${listing.origin}/`) ? from.headers : undefined,
        listing: id,
        listedAs: path === found.path ? undefined : found.path,
      });
    };

    // Those that cannot have their own path come last, so that they never take another's.
    const displaced: SourceEntry[] = [];
    let hasFiles = false;
    for await (const found of listing.entries) {
      hasFiles = true;
      const path = wantedPathOf(found);
      if (mayRepeat && placer.isRepeat({ ...found, path })) continue;
      if (placer.disk.legalPath(path) === path && placer.namer.claimExactly(path)) await give(found, path);
      else displaced.push(found);
    }
    for (const found of displaced.sort((a, b) => (`${a.path}\0${a.key}` < `${b.path}\0${b.key}` ? -1 : 1))) {
      const path = placer.namer.claim(placer.disk.legalPath(wantedPathOf(found)));
      findings.addRename(wantedPathOf(found), path);
      await give(found, path);
    }
    if (hasFiles && listing.problems.length === 0) this.complete.add(id);
  }
}

interface Placing {
  placer: Placer;
  /** Whether another list or address may have named the same file. */
  mayRepeat: boolean;
  /** Each address of many files gets a folder named after it. */
  hasOwnFolders: boolean;
}
