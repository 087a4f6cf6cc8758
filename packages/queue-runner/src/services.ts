import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { QueueItem } from "@dl/queue-store";
import type { Authorize } from "@dl/sources";
import type { Outcome } from "@dl/transfer";

type ListedBy = NonNullable<QueueItem["listedBy"]>;

/** Finds the tokens of the services that listed the items. A queue stores none of them. */
export class Services {
  readonly #authorizers = new Map<string, Authorize>();

  /** Looks each token up afresh, since the user may have logged in after an item was refused. */
  async prepare(items: readonly QueueItem[]): Promise<void> {
    const listings = new Map<string, ListedBy>();
    for (const { listedBy } of items) if (listedBy) listings.set(keyOf(listedBy), listedBy);
    for (const [key, listedBy] of listings) this.#authorizers.set(key, await find(listedBy));
  }

  authorizerOf({ listedBy }: QueueItem): Authorize | undefined {
    return listedBy && this.#authorizers.get(keyOf(listedBy));
  }
}

/** A service knows better than the engine what to do about a refusal. */
export function withAccessHint({ listedBy }: QueueItem, outcome: Outcome): Outcome {
  const hint = listedBy?.accessHint;
  if (!hint || !("error" in outcome) || !["auth", "forbidden"].includes(outcome.error.code)) return outcome;
  const { code, message, httpStatus } = outcome.error;
  return { ...outcome, error: new DownloadError(code, message, { httpStatus, hint }) };
}

async function find({ address, endpoint }: ListedBy): Promise<Authorize> {
  try {
    return await (await import("@dl/sources")).authorizerFor(address, { endpoint });
  } catch (error) {
    return () => {
      throw toDownloadError(error);
    };
  }
}

function keyOf({ address, endpoint }: ListedBy): string {
  return endpoint === undefined ? address : `${endpoint} ${address}`;
}
