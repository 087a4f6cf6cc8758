import { isLockListing } from "@dl/manifest/internal";
import { DownloadError } from "@dl/paths-errors";
import type { QueueItem } from "@dl/queue-store";
import { authorizerFor, createLinkAuthorizers } from "@dl/resolve/internal";
import type { Authorize, Downloader, Outcome } from "@dl/transfer";

/** Finds the tokens of the services that the items belong to. A queue stores none of them. */
export class Services {
  readonly #authorizers = new Map<string, Promise<Authorize>>();
  #ofLink: ReturnType<typeof createLinkAuthorizers> | undefined;

  constructor(private readonly fetch: Downloader["read"]) {}

  /** Has each token looked up afresh, since the user may have logged in after an item was refused. */
  forget(): void {
    this.#authorizers.clear();
    this.#ofLink = undefined;
  }

  /** Undefined for a URL that needs none. Keys that cannot be read fail the item's request. */
  authorizerOf({ url, listedBy, entry }: QueueItem): Authorize | undefined {
    const { fetch } = this;
    const { address, endpoint, profile, noSignRequest } = listedBy ?? {};
    if (address === undefined) {
      this.#ofLink ??= createLinkAuthorizers({ fetch });
      const loading = this.#ofLink(url);
      return loading && (async (each) => (await loading)(each));
    }
    const options = { endpoint, profile, noSignRequest, isFromLock: isLockListing(entry?.listing) };
    const key = JSON.stringify([address, options]);
    return async (each) => {
      const loading = this.#authorizers.get(key) ?? authorizerFor(address, { ...options, fetch });
      this.#authorizers.set(key, loading);
      return (await loading)(each);
    };
  }
}

/** A service knows better than the engine what to do about a refusal. */
export function withAccessHint({ listedBy }: QueueItem, outcome: Outcome): Outcome {
  const hint = listedBy?.accessHint;
  if (!hint || !("error" in outcome) || !["auth", "forbidden"].includes(outcome.error.code)) return outcome;
  const { code, message, httpStatus } = outcome.error;
  return { ...outcome, error: new DownloadError(code, message, { httpStatus, hint }) };
}
