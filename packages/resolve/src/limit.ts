import { usageError } from "@dl/options/internal";
import type { ResolveRequest } from "./request.js";

/** `--limit`: how many more files a run takes. It is a last filter, so the files past it are hidden and not dropped. */
export class Limit {
  readonly isSet: boolean;
  #room: number;
  readonly #needsAll: boolean;

  constructor({ limit, takesCensus = false }: Pick<ResolveRequest, "limit" | "takesCensus">) {
    this.isSet = limit !== undefined;
    this.#room = limit ?? Infinity;
    this.#needsAll = takesCensus;
  }

  /** Whether nothing more need be listed. A census has to see the rest, to tell it from what is gone. */
  get endsListing(): boolean {
    return this.#room === 0 && !this.#needsAll;
  }

  /** Whether one more file is taken. */
  admits(): boolean {
    return this.#room > 0 && this.#room-- > 0;
  }

  /** For one that has turned out to be no file. */
  giveBack(): void {
    this.#room++;
  }

  refuseTorrents(count: number): void {
    if (this.isSet && count > 0)
      throw usageError("--limit does not go with a torrent.", "Choose its files with --include.");
  }
}
