import type { Entry } from "@dl/manifest";
import type { Census } from "./census.js";
import type { ReadListing } from "./listings.js";
import { pinTorrents } from "./locks/pinning.js";
import { isInOurShard, type ResolveParts, sourcesSoFar, withdraw } from "./parts.js";
import type { Address, EarlierPaths, Visit } from "./request.js";
import { Layouts, torrentEntries } from "./torrents/layouts.js";
import { type ChosenTorrent, readTorrents } from "./torrents/of-run.js";
import { unsignedUrl } from "./unsigned-url.js";

/** What is known once a run's lists and addresses have been read to their ends. */
export class Walk {
  /** Those on the lists' lines too. */
  readonly addresses: readonly Address[];
  readonly torrents: readonly Address[];
  readonly #parts: ResolveParts;
  readonly #earlierPaths: EarlierPaths;

  /** @internal */
  static async through(parts: ResolveParts, visit: Visit, earlierPaths: EarlierPaths): Promise<Walk> {
    const { readings, followed, archives, limit } = parts;
    const counted = counting(parts, (entry) => {
      if (!isOurs(parts, entry)) return undefined;
      return followed.followAsBefore(entry, earlierPaths) ? void withdraw(parts, entry) : visit(entry);
    });
    await readings.walk({
      listed: ifVouchedFor(parts, (entry) => archives.take(entry, counted)),
      locked: ifVouchedFor(parts, visit),
      leftOut: (entry) => followed.leaveOut(entry, earlierPaths),
    });
    const walk = new Walk(parts, earlierPaths);
    limit.refuseTorrents(walk.torrents.length);
    await walk.#walkAddresses(walk.addresses, counted);
    return walk;
  }

  private constructor(parts: ResolveParts, earlierPaths: EarlierPaths) {
    this.#parts = parts;
    this.#earlierPaths = earlierPaths;
    ({ addresses: this.addresses, torrents: this.torrents } = sourcesSoFar(parts));
  }

  /** How many files have passed the filter, those of other shards included. */
  get count(): number {
    return this.#parts.census.count;
  }

  /** The entries that were not given, since an earlier source had asked for the same file at the same path. */
  get repeats(): readonly Entry[] {
    return this.#parts.census.repeats;
  }

  /** @internal Those that have answered. */
  get listings(): Iterable<ReadListing> {
    return this.#parts.listings.all();
  }

  /** Goes on through the arguments that are addresses though they read as files, or that may be. */
  async walkFollowed(visit: Visit): Promise<void> {
    const parts = this.#parts;
    const { leftOut, found } = parts.followed;
    const shared: Visit = (entry) => (isOurs(parts, entry) ? visit(entry) : undefined);
    await this.#walkAddresses(leftOut.splice(0), counting(parts, shared));
    await this.#walkAddresses(found.splice(0), counting(parts, visit));
  }

  /** In place of `walkFollowed`: the URLs among the arguments that the filter has not taken. */
  urlsLeftOut(): Entry[] {
    const { lists, filter, checksums } = this.#parts;
    const given = filter && lists.find(({ name }) => name === undefined)?.list.read().entries;
    return Array.from(given ?? [])
      .filter(({ path }) => !filter?.takes(path))
      .map((entry) => ({ ...entry, line: undefined, checksum: checksums.ofListed(entry) }));
  }

  /** @internal Those of this shard, each once. One that cannot be read ends up in the notices. */
  readTorrents(addresses = this.torrents): Promise<ChosenTorrent[]> {
    return readTorrents(this.#parts, addresses);
  }

  /** @internal */
  layoutsOf(torrents: readonly ChosenTorrent[]): Layouts {
    return new Layouts(this.#parts, torrents, this.#earlierPaths);
  }

  /** The torrents' files, with no contact with a tracker or a peer. A magnet link stands for all of its own. */
  async torrentEntries(): Promise<Entry[]> {
    const torrents = await this.readTorrents();
    return torrents.length > 0 ? torrentEntries(torrents, this.layoutsOf(torrents)) : [];
  }

  /** By address, what a lock holds for each torrent that can be read. */
  pinTorrents(lock: string, keepsQueries: boolean): Promise<Map<string, string>> {
    return pinTorrents(this.torrents, this.#parts.network, lock, keepsQueries);
  }

  /** @internal Only with `takesCensus`. Undefined if a source or a line could not be read. */
  census(): Census | undefined {
    const { notices, readings, census } = this.#parts;
    const isAllRead = notices.faults.length === 0 && !readings.hasUnusableLine;
    // A filter that takes nothing is a slip.
    return isAllRead && this.count + this.torrents.length > 0 ? census.result() : undefined;
  }

  /** Throws if the filter has taken nothing, which is nearly always a slip. */
  checkFilterMatched(): void {
    const { notices, filter, readings } = this.#parts;
    if (!filter || notices.faults.length + this.count + this.torrents.length > 0) return;
    if (this.addresses.length + readings.head().length > 0) throw filter.nothingMatched();
  }

  /** Call it once. A file that `--checksums` names and `--include` takes, but no source has, is a fault. */
  checkPromises(): void {
    const { notices, census } = this.#parts;
    if (notices.faults.length + this.torrents.length > 0) return;
    for (const fault of census.brokenPromises()) notices.faults.push(fault);
  }

  /** Once every file has its name. Throws if there are checksum files, and none has matched any. */
  checkChecksumsUsed(): void {
    this.#parts.checksums.checkUsed();
  }

  /** Also gives the archives that have waited for all of their parts. */
  async #walkAddresses(addresses: readonly Address[], visit: Visit): Promise<void> {
    const { request, lists, listings, archives, shard, limit, placer } = this.#parts;
    if (addresses.length > 0) {
      const placing = {
        placer: placer(),
        earlierPaths: addresses.length + lists.length > 1 ? this.#earlierPaths : undefined,
        hasListed: this.#earlierPaths.hasListed,
        hasOwnFolders: request.hasOwnFolders ?? request.out === undefined,
        isInOrder: shard !== undefined || limit.isSet,
      };
      const take = ifVouchedFor(this.#parts, (entry) => archives.take(entry, visit));
      await listings.walk(addresses, placing, take);
    }
    await archives.flush(visit);
  }
}

function isOurs(parts: ResolveParts, { key, url }: Entry): boolean {
  return !parts.shard || isInOurShard(parts, key ?? unsignedUrl(url));
}

function ifVouchedFor({ request, checksums, hasServerNames, notices }: ResolveParts, visit: Visit): Visit {
  if (request.signedBy.length === 0) return visit;
  return (entry) => {
    const error = checksums.refusalOf(entry, hasServerNames && entry.isNamed === false);
    return error
      ? void notices.faults.push({ error, from: { address: entry.url, dir: "", line: entry.line, input: entry.input } })
      : visit(entry);
  };
}

function counting({ census }: ResolveParts, visit: Visit): Visit {
  return (entry) => {
    census.add(entry);
    return visit(entry);
  };
}
