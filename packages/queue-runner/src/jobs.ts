import { join } from "node:path";
import { checkDestination, checksumOf, type QueueStore } from "@dl/queue-store";
import type { Job } from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import type { Names } from "./names.js";
import { rankOf } from "./order.js";
import { isWorthKeeping } from "./partials.js";
import type { Services } from "./services.js";
import type { QueueJob, QueueRunnerOptions } from "./types.js";

/** Turns items into the engine's jobs. */
export class Jobs {
  constructor(
    private readonly store: QueueStore,
    private readonly options: Pick<QueueRunnerOptions, "headers" | "skipExisting">,
    private readonly names: Names,
    private readonly services: Services,
  ) {}

  /** Throws if the item cannot be downloaded as it stands. */
  jobFor(attempt: Attempt): QueueJob {
    const { item } = attempt;
    const { queue } = this.store;
    const authorized = this.services.authorize(item);
    const ifExists = this.#place(attempt);
    return {
      context: { id: item.id },
      url: authorized?.url ?? item.url,
      to: attempt.path ?? this.#namer(attempt, queue.dirOf(item)),
      mirrors: item.mirrors,
      checksum: checksumOf(item),
      size: item.expectedSize,
      headers: merged(this.options.headers, authorized?.headers, item.headers),
      etagIsMd5: item.listedBy?.etagIsMd5,
      ifExists,
      // Nothing says that a file which is there was ever downloaded, so a sample of its bytes proves too little.
      distrustExisting: ifExists === "confirm",
      resumeFrom: item.resumeFrom,
      rate: item.rate,
      connections: item.connections,
      retries: item.retries,
      timeoutSeconds: item.timeoutSeconds,
      priority: rankOf(queue, item.id),
      keepPartial: isWorthKeeping,
    };
  }

  /** Gives the attempt its path, if the item has one, and says what becomes of a file that is there. */
  #place(attempt: Attempt): Job["ifExists"] {
    const { item } = attempt;
    const { queue } = this.store;
    const { skipExisting } = this.options;
    const path = queue.pathOf(item);
    attempt.path = path;
    if (!path) return "fail";
    if (!item.keepExisting) {
      checkDestination(queue, path, item.id);
      return skipExisting ? "skip" : "replace";
    }
    if (!attempt.passesOver && !item.wantedName && queue.destinations.rivalFor(path, item.id) === undefined) {
      attempt.isConfirming = true;
      return skipExisting ? "skip" : "confirm";
    }
    this.names.choose(attempt, path);
    return "fail";
  }

  #namer(attempt: Attempt, dir: string): Job["to"] {
    return ({ filename }) => attempt.path ?? this.names.choose(attempt, join(dir, filename));
  }
}

/** Of two headers with one name, the later counts. */
function merged(...layers: Array<Record<string, string> | undefined>): Record<string, string> | undefined {
  const given = layers.filter((layer) => layer !== undefined);
  if (given.length < 2) return given[0];
  return Object.fromEntries(given.flatMap(Object.entries).map(([name, value]) => [name.toLowerCase(), value]));
}
