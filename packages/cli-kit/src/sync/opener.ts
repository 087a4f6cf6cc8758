import { type Listing, type ListingOptions, openListing } from "@dl/sources";
import type { Network } from "./network.js";
import type { Address } from "./request.js";

/** Asks services about addresses, each once. */
export class Opener {
  readonly #opening = new Map<Address, Promise<Listing>>();

  constructor(
    private readonly network: Network,
    private readonly options: Pick<ListingOptions, "endpoint" | "filter" | "signal">,
  ) {}

  /** May be called ahead of time, and the result left alone. */
  open(from: Address): Promise<Listing> {
    const opening = this.#opening.get(from) ?? this.#ask(from);
    opening.catch(() => {});
    this.#opening.set(from, opening);
    return opening;
  }

  /** For the last use of an address, since a list may have too many to hold. */
  take(from: Address): Promise<Listing> {
    return this.open(from).finally(() => this.#opening.delete(from));
  }

  #ask({ address, headers: own }: Address): Promise<Listing> {
    const { network } = this;
    if (/^(ht|f)tps?:/i.test(address)) network.keepPolite(URL.parse(address)?.host ?? "");
    const headers = { ...network.credentialsFor(address), ...own };
    return openListing(address, { ...this.options, headers, fetch: network.read, list: network.list });
  }
}
