import type { Entry } from "@dl/manifest";
import { createFilter } from "@dl/sources";
import { noLongerAnIndex } from "./listings.js";
import type { Address, EarlierPaths, Following, ResolveRequest } from "./request.js";

/** Whether a URL reads like a web folder's without its slash. Only asking can tell. */
export function mayBeFolder(url: string): boolean {
  return /^https?:\/\/[^?#]*$/i.test(url) && !/\.[a-z]\w*$/i.test(url);
}

/** The URLs among a run's arguments that are not files after all, but web folders or Metalinks. */
export class Followed {
  /** Only the shard that has such a URL learns what it is, so that one takes all of its files. */
  readonly found: Address[] = [];
  /** No `include` takes these by their own names, which say nothing of the files that they may hold. */
  readonly leftOut: Address[] = [];
  readonly #urls = new Set<string>();

  constructor(private readonly request: ResolveRequest) {}

  has(url: string): boolean {
    return this.#urls.has(url);
  }

  /** For a URL that has answered as an address. Says whether it is taken for one. */
  follow(entry: Entry, following: Following): boolean {
    if (!this.#isOpen(entry)) return false;
    this.#add(this.found, entry, { following });
    return true;
  }

  /** The same, unasked, for a URL that has been a folder before: whatever else it answers is not its files. */
  followAsBefore(entry: Entry, earlierPaths: EarlierPaths): boolean {
    const following = this.#asBefore(entry, earlierPaths);
    return following !== undefined && this.follow(entry, following);
  }

  /** For an entry that the filter does not take. */
  leaveOut(entry: Entry, earlierPaths: EarlierPaths): void {
    if (!this.#isOpen(entry) || !createFilter({ exclude: this.request.exclude }).takes(entry.path)) return;
    const following = this.#asBefore(entry, earlierPaths);
    if (following) this.#add(this.leftOut, entry, { following });
    else if (mayBeFolder(entry.url)) this.#add(this.leftOut, entry, { mayBeFile: true });
  }

  #add(addresses: Address[], { url, input, checksum }: Entry, how: Pick<Address, "following" | "mayBeFile">): void {
    this.#urls.add(url);
    addresses.push({ address: url, input, dir: "", checksum, ...how });
  }

  #isOpen({ line, listing }: Entry): boolean {
    return line === undefined && listing === undefined && !this.request.noFollow && !this.request.following;
  }

  #asBefore(entry: Entry, earlierPaths: EarlierPaths): Following | undefined {
    if (!this.#isOpen(entry) || this.request.file) return undefined;
    const { origin, pathname, search } = new URL(entry.url);
    const wasFolder = search === "" && earlierPaths.hasListed(`${origin}${pathname.replace(/\/?$/, "/")}\n`);
    return wasFolder ? { as: "folder", error: noLongerAnIndex(entry.url) } : undefined;
  }
}
