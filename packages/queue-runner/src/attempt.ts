import { isDeepStrictEqual } from "node:util";
import { type DownloadError, statOf } from "@dl/paths-errors";
import { digestOf, doneFields, type ItemFields, type QueueItem, renamed } from "@dl/queue-store/internal";
import { isToUnpack } from "@dl/resolve/internal";
import { type Outcome, partialIdOf, SMALL_FILE_BYTES, type Success, type Transfer } from "@dl/transfer/internal";
import { restingProgress } from "./partials.js";
import { RemarkTaker } from "./remarks.js";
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

/** One try at an item, from when the engine is given it until its outcome is on disk. */
export class Attempt {
  transfer!: Transfer<QueueJob>;
  /** The destination, once known. */
  path: string | undefined;
  /** The item's `out`, or the one that this attempt has been given. */
  out: string;
  hasStarted = false;
  hasEnded = false;
  isCancelled = false;
  /** It ran out of room part of the way through, and stays queued for the next run. */
  isPutOff = false;
  /** It has found its name taken, and stays queued under a numbered one. */
  isPassedOver = false;
  readonly taker: RemarkTaker;
  #trouble: (Trouble & { fetchedBytes: number }) | undefined;
  #flowingSince: number | undefined;
  #outs: string[] | undefined;

  /**
   * @param item As it stood at the start. Any process may have changed it since.
   * @param chosen Holds the paths that attempts have been given, by id, until they are released.
   */
  constructor(
    readonly item: QueueItem,
    private readonly chosen: Map<string, string>,
  ) {
    this.out = item.out;
    this.taker = new RemarkTaker(item);
  }

  /** Why it is being retried, until a byte arrives. */
  get trouble(): Trouble | undefined {
    if (!this.#trouble || this.#trouble.fetchedBytes !== this.transfer.progress().fetchedBytes) return undefined;
    return { error: this.#trouble.error, retryAtMs: this.#trouble.retryAtMs };
  }

  noteTrouble(error: DownloadError, delayMs: number): void {
    this.#trouble = { error, retryAtMs: Date.now() + delayMs, fetchedBytes: this.transfer.progress().fetchedBytes };
  }

  takePath(path: string): string {
    this.releasePath();
    this.chosen.set(path, this.item.id);
    this.path = path;
    this.out = renamed(this.item.out, path);
    this.#outs = [...(this.#outs ?? []), this.out];
    return path;
  }

  releasePath(): void {
    if (this.#outs && this.chosen.get(this.path as string) === this.item.id) this.chosen.delete(this.path as string);
  }

  /** Whether the file that this attempt makes is the one that the item now asks for. */
  makes(item: QueueItem | undefined): item is QueueItem {
    if (!item || (item.out !== this.item.out && !this.#outs?.includes(item.out))) return false;
    return CONTENT_FIELDS.every((name) => item[name] === this.item[name]);
  }

  /** Whether it also fetches it in the way that the item now says. */
  matches(item: QueueItem | undefined): item is QueueItem {
    return this.makes(item) && SOURCE_FIELDS.every((name) => isDeepStrictEqual(item[name], this.item[name]));
  }

  /** What a later run needs to know of a transfer under way. */
  runningFields(): ItemFields {
    const { size = this.item.size, fetchedBytes, isResumable } = this.transfer.progress();
    const fields: ItemFields = { status: "downloading", out: this.out, size };
    if (this.taker.remarks !== this.item.remarks) fields.remarks = this.taker.remarks;
    // Hundreds of small files may be under way at once, all in memory.
    const mayHavePartial = isResumable !== undefined || (size ?? 0) > SMALL_FILE_BYTES;
    const partialId = mayHavePartial && this.path && partialIdOf(this.path);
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
    if ("verified" in outcome) return this.#doneFields(item, outcome);
    const { size = item.size, bytes, fetchedBytes } = this.transfer.progress();
    // An archive that has come whole is kept, unless it is damaged.
    const isKept =
      outcome.keptBytes > 0 || (item.entry?.unpack && bytes === size && outcome.error.code !== "integrity");
    if (!isKept && this.hasStarted) this.taker.onDiscard(fetchedBytes);
    const held: ItemFields = { out: this.out, size, partialId: undefined, remarks: this.taker.remarks };
    // A partial that gained bytes has been recorded under this attempt's URL.
    if (fetchedBytes > 0) held.resumeFrom = item.url === this.item.url ? undefined : this.item.url;
    // None of these says anything against the item.
    const isInterrupted = outcome.status === "cancelled" || outcome.diskIsFull || this.isPutOff || this.isPassedOver;
    if (isInterrupted || !this.matches(item)) return this.hasStarted ? { ...requeued, ...held } : requeued;
    const { code, message, hint } = outcome.error;
    if (item.lastDone && this.#canGoBack(item, item.lastDone)) {
      const { size = 0, actualSha256: sha256, verified = false, unpacked } = item.lastDone;
      const fields = doneFields(item, { size, sha256, verified });
      return { ...fields, unpacked, remarks: { unchecked: message } };
    }
    const error = { code, message, hint, keptBytes: outcome.keptBytes || undefined };
    return { ...held, status: "failed", paused: undefined, error };
  }

  /** Whether the earlier file is still there, is all that the item asks for, and is not known to be out of date. */
  #canGoBack(item: QueueItem, earlier: NonNullable<QueueItem["lastDone"]>): boolean {
    const { out, size, digest, actualSha256, unpacked } = earlier;
    if (this.taker.hasResponse || item.size !== undefined || out !== this.out) return false;
    if (![undefined, digest, `sha256:${actualSha256}`].includes(digestOf(item))) return false;
    return unpacked === true || (!item.entry?.unpack && statOf(this.path as string)?.size === size);
  }

  #doneFields(item: QueueItem, outcome: Success): ItemFields {
    const { status, size, sha256, verified } = outcome;
    const isUnpacked = isToUnpack({ path: this.out, unpack: item.entry?.unpack });
    const fields = doneFields(item, { size, sha256, verified, saved: savedFilesOf(outcome) });
    if (item.lastDone && item.lastDone.out !== this.out) this.taker.add({ earlierOut: item.lastDone.out });
    return Object.assign(fields, {
      remarks: this.taker.remarks,
      out: this.out,
      alreadyHere: status === "skipped" || undefined,
      unpacked: isUnpacked || undefined,
    });
  }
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
