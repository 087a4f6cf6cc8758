import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type DownloadError, lstatOf } from "@dl/paths-errors";
import { doneFields, type ItemFields, type QueueItem, renamed } from "@dl/queue-store";
import { type Outcome, partialIdOf, type Success, type Transfer } from "@dl/transfer";
import { isSynced } from "./is-synced.js";
import { restingProgress } from "./partials.js";
import { savedFilesOf } from "./torrents.js";
import type { QueueJob, Trouble } from "./types.js";

const CONTENT_FIELDS = ["base", "sha256", "checksum", "expectedSize"] as const;
const SOURCE_FIELDS = [
  "url",
  "mirrors",
  "headers",
  "rate",
  "connections",
  "retries",
  "timeoutSeconds",
  "torrent",
  "keepExisting",
  "synced",
  "entry",
  "allowHtml",
] as const;

// By then the engine has recorded the partial under the present URL, and the earlier one is of no more use.
const CHECKPOINTED_AFTER_MS = 3000;

/** A smaller file is checked by fetching it, which is one request too. */
const SMALL_FILE_BYTES = 1024 * 1024;

/** One try at an item, from when the engine is given it until its outcome is on disk. */
export class Attempt {
  transfer!: Transfer<QueueJob>;
  /** The destination, once known. */
  path: string | undefined;
  /** The path that the item wanted, when it took a numbered one and what is in the way may prove to be the same file. */
  wantedPath: string | undefined;
  hasStarted = false;
  hasEnded = false;
  isCancelled = false;
  /** It keeps its name only if whatever may be at its path proves to be the server's file. */
  isConfirming = false;
  /** It ran out of room part of the way through, and stays queued for the next run. */
  isPutOff = false;
  /** Its server has named it as an archive to unpack, so it gives way to an attempt by its folder. */
  isArchive = false;
  #trouble: (Trouble & { fetchedBytes: number }) | undefined;
  /** The `out` that this attempt chose, or else the item's own. */
  #out: string;
  #flowingSince: number | undefined;
  #chosen: string[] | undefined;

  /** `item` is as it stood at the start. Any process may have changed it since. With `passesOver`, its name is taken. */
  constructor(
    readonly item: QueueItem,
    readonly passesOver = false,
  ) {
    this.#out = item.out;
  }

  /** Why it is being retried, until a byte arrives. */
  get trouble(): Trouble | undefined {
    if (!this.#trouble || this.#trouble.fetchedBytes !== this.transfer.progress().fetchedBytes) return undefined;
    return { error: this.#trouble.error, retryAtMs: this.#trouble.retryAtMs };
  }

  noteTrouble(error: DownloadError, delayMs: number): void {
    this.#trouble = { error, retryAtMs: Date.now() + delayMs, fetchedBytes: this.transfer.progress().fetchedBytes };
  }

  /** Whether it failed for a file or a folder at its path that is not the server's. */
  foundNameTaken(outcome: Outcome): boolean {
    if (!this.isConfirming || this.isCancelled || outcome.status !== "failed") return false;
    const { code } = outcome.error;
    const there = code === "conflict" || code === "validation" ? lstatOf(this.path as string) : undefined;
    return there !== undefined && (code === "conflict" || !there.isFile());
  }

  takePath(path: string): void {
    this.path = path;
    this.#out = renamed(this.item.out, path);
    this.#chosen = [...(this.#chosen ?? []), this.#out];
  }

  /** Whether the file that this attempt makes is the one that the item now asks for. */
  makes(item: QueueItem | undefined): item is QueueItem {
    if (!item || (item.out !== this.item.out && !this.#chosen?.includes(item.out))) return false;
    return CONTENT_FIELDS.every((name) => item[name] === this.item[name]);
  }

  /** Whether it also fetches it in the way that the item now says. */
  matches(item: QueueItem | undefined): item is QueueItem {
    return this.makes(item) && SOURCE_FIELDS.every((name) => isDeepStrictEqual(item[name], this.item[name]));
  }

  /** What a later run needs to know of a transfer under way. */
  runningFields(): ItemFields {
    const { size = this.item.size, fetchedBytes } = this.transfer.progress();
    const fields: ItemFields = { status: "downloading", ...this.#nameFields(), size };
    const partialId = this.path && partialIdOf(this.path);
    if (partialId) fields.partialId = partialId;
    if (fetchedBytes > 0) this.#flowingSince ??= performance.now();
    if (performance.now() - (this.#flowingSince ?? Infinity) > CHECKPOINTED_AFTER_MS) fields.resumeFrom = undefined;
    return fields;
  }

  /** What an outcome changes in the item as it is now, if anything. */
  finalFields(item: QueueItem | undefined, outcome: Outcome): ItemFields | undefined {
    if (!item || item.status === "done") return undefined;
    const requeued: ItemFields | undefined =
      item.status === "downloading" ? { status: "queued", partialId: undefined } : undefined;
    if (!this.makes(item)) return requeued;
    if ("verified" in outcome)
      return {
        out: this.#out,
        ...doneFields(item, { ...outcome, saved: savedFilesOf(outcome) }),
        ...recheckFields(item, outcome),
      };
    const { size = item.size, fetchedBytes } = this.transfer.progress();
    const held: ItemFields = { ...this.#nameFields(), size, partialId: undefined };
    // A partial that gained bytes has been recorded under this attempt's URL.
    if (fetchedBytes > 0) held.resumeFrom = item.url === this.item.url ? undefined : this.item.url;
    // None of these says anything against the item.
    const isInterrupted =
      outcome.status === "cancelled" ||
      outcome.diskIsFull ||
      this.isPutOff ||
      this.isArchive ||
      this.foundNameTaken(outcome);
    if (isInterrupted || !this.matches(item)) return this.hasStarted ? { ...requeued, ...held } : requeued;
    const { code, message, hint } = outcome.error;
    const error = { code, message, hint, keptBytes: outcome.keptBytes || undefined };
    return { ...held, status: "failed", paused: undefined, error };
  }

  #nameFields(): ItemFields {
    return { out: this.#out, wantedName: this.wantedPath ? basename(this.wantedPath) : this.item.wantedName };
  }
}

/** Whether the file was there already, and what a later check of it can go by. A synced folder has its record for that. */
function recheckFields(item: QueueItem, { status, version, written, size }: Success): ItemFields {
  const alreadyHere = status === "skipped" || undefined;
  if (item.entry?.unpack && isSynced(item)) return { alreadyHere, unpacked: true, fetchedAs: undefined };
  if (item.synced || size <= SMALL_FILE_BYTES || !version)
    return { alreadyHere, unpacked: undefined, fetchedAs: undefined };
  return { alreadyHere, fetchedAs: written ? { version, ...written } : item.fetchedAs };
}

/** Stands for an item that cannot be given to the engine, so that it is reported like any other failure. */
export function refusedTransfer(attempt: Attempt, error: DownloadError): Transfer<QueueJob> {
  const { item, path } = attempt;
  return {
    job: { context: { id: item.id }, url: item.url, to: path ?? "" },
    url: item.url,
    path,
    outcome: Promise.resolve(failureOf("failed", error, path)),
    progress: () => restingProgress(item, undefined),
    cancel() {},
    setPriority() {},
  };
}

export function failureOf(status: "failed" | "cancelled", error: DownloadError, path: string | undefined): Outcome {
  return { status, path, error, keptBytes: 0, partialUnsafe: false };
}
