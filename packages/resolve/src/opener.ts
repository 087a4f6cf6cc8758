import type { ResolveSettings } from "@dl/options/internal";
import { createFilter, type Filter, type Listing, openListing, openMetalink } from "@dl/sources";
import type { Network } from "./network/network.js";
import type { Address } from "./request.js";

/** Asks services about addresses, each once. */
export class Opener {
  readonly #opening = new Map<Address, Promise<Listing>>();

  constructor(
    private readonly network: Network,
    private readonly settings: ResolveSettings & { pins?: boolean; takesCensus?: boolean },
    private readonly run: { filter: Filter | undefined; signal: AbortSignal | undefined },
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

  /** The run's filter, narrowed by a line's own. */
  filterOf({ include, exclude, pinned }: Address): Filter | undefined {
    if (pinned) return { takes: (path) => pinned.has(path), entersFolder: () => true };
    const { filter } = this.run;
    if (!include?.length && !exclude?.length) return filter;
    const own = createFilter({ include, exclude });
    if (!filter) return own;
    return {
      ...filter,
      takes: (path) => filter.takes(path) && own.takes(path),
      entersFolder: (path) => filter.entersFolder(path) && own.entersFolder(path),
    };
  }

  async #ask(from: Address): Promise<Listing> {
    const { network, settings, run } = this;
    const { address, bytes, follow, following, mayBeFile } = from;
    const filter = this.filterOf(from);
    if (bytes) return openMetalink(bytes, { filter, onNote: network.serviceOptions.onNote });
    return openListing(address, {
      ...network.serviceOptions,
      revision: settings.revision,
      pins: settings.pins,
      isInOrder: settings.limit !== undefined,
      deletes: settings.takesCensus,
      followLinks: settings.followLinks,
      as: following?.as ?? (follow || mayBeFile ? "folder" : undefined),
      filter,
      signal: run.signal,
      headers: { ...network.credentialsFor(address), ...from.headers },
      list: network.list,
      onServer: (origin) => network.approach(address, origin),
    }).catch((error: unknown) => {
      // Most pages are no index, and then what matters is that the file did not come.
      throw following?.as === "folder" ? following.error : error;
    });
  }
}
