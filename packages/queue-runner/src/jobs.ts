import { dirname, join } from "node:path";
import { Copies } from "@dl/folder-sync";
import { DownloadError, statOf } from "@dl/paths-errors";
import { checkDestination, entryOf, type QueueItem, type QueueStore } from "@dl/queue-store";
import type { Job } from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import { isSynced } from "./is-synced.js";
import type { Names } from "./names.js";
import { rankOf } from "./order.js";
import { isWorthKeeping } from "./partials.js";
import type { Services } from "./services.js";
import type { QueueJob, QueueRunnerOptions } from "./types.js";

/** Turns items into the engine's jobs. */
export class Jobs {
  /** Where this machine may hold the bytes of a file that is in no synced folder. */
  readonly copies: Copies | undefined;

  constructor(
    private readonly store: QueueStore,
    private readonly options: Pick<
      QueueRunnerOptions,
      "headers" | "skipExisting" | "adopt" | "allowHtml" | "noEtagCheck" | "noReuse"
    >,
    private readonly names: Names,
    private readonly services: Services,
  ) {
    this.copies = options.noReuse ? undefined : new Copies();
  }

  /** For an item that is in no synced folder. Throws if it cannot be downloaded as it stands. */
  jobFor(attempt: Attempt): QueueJob {
    const { item } = attempt;
    const { url, mirrors, checksum, size, headers, etagIsMd5 } = entryOf(item);
    const { to, ifExists } = this.#place(attempt);
    const knownVersion = versionAt(item, attempt.path);
    return this.withTermsOf(item, {
      url,
      to,
      mirrors,
      checksum,
      size,
      headers,
      etagIsMd5: etagIsMd5 && !this.options.noEtagCheck,
      adoptExisting: this.options.adopt && ifExists === "confirm" && item.freshName === undefined,
      ifExists: ifExists === "replace" && knownVersion ? "update" : ifExists,
      knownVersion,
      copiesOf: checksum && ((digest) => this.copies?.of(digest, size) ?? []),
      // Nothing else says that a file which is there was ever downloaded, so a sample of its bytes proves too little.
      distrustExisting: ifExists === "confirm" && !knownVersion,
      priority: rankOf(this.store.queue, item.id),
    });
  }

  /** Adds what the item and the run say of how to fetch, whoever has decided what to fetch and where. */
  withTermsOf(item: QueueItem, job: Job & Pick<QueueJob, "checksum">): QueueJob {
    const { id, resumeFrom, rate, connections, retries, timeoutSeconds } = item;
    // Adding fields to a spread object is several times slower, and this runs for every file.
    return Object.assign({}, job, this.accessFor(item, job.headers as QueueItem["headers"]), {
      context: { id },
      allowHtml: item.allowHtml || this.options.allowHtml,
      allowMetalink: item.allowMetalink,
      resumeFrom,
      rate,
      connections,
      retries,
      timeoutSeconds,
      // A new URL that fails says nothing against the bytes that came from the old one.
      keepPartial: resumeFrom ? ({ resumable }: { resumable: boolean }) => resumable : isWorthKeeping,
    });
  }

  /** What any request for the item's bytes needs. */
  accessFor(item: QueueItem, headers: QueueItem["headers"]): Pick<Job, "authorize" | "pace" | "headers"> {
    const authorize = this.services.authorizerOf(item);
    return {
      authorize,
      pace: item.entry?.pace ?? item.listedBy?.entry?.pace,
      headers: merged(this.options.headers, headers),
    };
  }

  /** Gives the attempt its path, if the item has one, and says what becomes of a file that is there. */
  #place(attempt: Attempt): Pick<Job, "to" | "ifExists"> {
    const { item } = attempt;
    const { queue } = this.store;
    const { skipExisting } = this.options;
    const path = queue.pathOf(item);
    if (!path) return this.#named(attempt, queue.dirOf(item), "");
    if (attempt.passesOver && item.freshName !== undefined) return this.#named(attempt, dirname(path), item.freshName);
    attempt.path = path;
    if (!item.keepExisting) {
      checkDestination(queue, path, item.id);
      return { to: path, ifExists: skipExisting ? "skip" : "replace" };
    }
    if (!attempt.passesOver && !item.wantedName && queue.destinations.rivalFor(path, item.id) === undefined) {
      attempt.isConfirming = true;
      return { to: path, ifExists: skipExisting ? "skip" : "confirm" };
    }
    return { to: this.names.choose(attempt, path), ifExists: "fail" };
  }

  /** A free path in the folder, for this name or else the server's. */
  #named(attempt: Attempt, dir: string, name: string): Pick<Job, "to" | "ifExists"> {
    const choose = (filename: string): string => {
      const path = attempt.path ?? this.names.choose(attempt, join(dir, filename));
      attempt.isArchive = isSynced({ ...attempt.item, out: path });
      if (attempt.isArchive) throw new DownloadError("cancelled", "The archive is left to its folder.");
      return path;
    };
    return { to: name ? choose(name) : ({ filename }) => choose(filename), ifExists: "fail" };
  }
}

/** The server's validators for an earlier download of the item, if that is still at the path as it was left. */
function versionAt({ fetchedAs }: QueueItem, path: string | undefined): string | undefined {
  const found = fetchedAs && path ? statOf(path) : undefined;
  return found && found.size === fetchedAs?.size && found.mtimeMs === fetchedAs.mtimeMs ? fetchedAs.version : undefined;
}

/** Of two headers with one name, the later counts. */
function merged(...layers: Array<Record<string, string> | undefined>): Record<string, string> | undefined {
  const given = layers.filter((layer) => layer !== undefined);
  if (given.length < 2) return given[0];
  return Object.fromEntries(given.flatMap(Object.entries).map(([name, value]) => [name.toLowerCase(), value]));
}
