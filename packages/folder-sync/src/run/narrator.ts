import { type Entry, isLockListing } from "@dl/manifest/internal";
import { usageError } from "@dl/options/internal";
import { DownloadError, printable, redactUrl, toDownloadError } from "@dl/paths-errors";
import { plural } from "@dl/progress/internal";
import { type Address, TORRENT_HOST } from "@dl/resolve/internal";
import type { Failure, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import type { SyncEvent } from "../events.js";
import type { RunContext, RunEnding } from "./context.js";
import type { FileEvent, RunEvent } from "./events.js";
import type { ResultFiles } from "./result-files.js";

const WORTH_RESUMING_BYTES = 32 * 1024 * 1024;

/** Turns what the engine, the folder and the sources say into a run's one stream of events. */
export class Narrator {
  /** How many files are in place, and how many things failed or were stopped. */
  inPlace = 0;
  unfinished = 0;
  readonly #counts = { "set-aside": 0, deleted: 0 };
  #hasAdvisedResume = false;

  constructor(
    private readonly run: RunContext,
    private readonly results: ResultFiles,
    private readonly emit: (event: RunEvent) => void,
  ) {
    const { network } = run.resolution;
    network.onEvent = (event) => this.#onTransferEvent(event);
    network.onAdvice = (advice) => emit({ type: "advice", advice });
    network.onWait = ({ message }) => this.note(message);
  }

  expect(count: number): void {
    this.emit({ type: "expected", count });
  }

  expectFiles(entries: Iterable<Entry>): void {
    for (const { size, sizeHint } of entries) this.emit({ type: "expected", count: 1, bytes: size ?? sizeHint });
  }

  note(message: string): void {
    this.emit({ type: "note", message: printable(message) });
  }

  async whileListing<T>(estimate: number | undefined, list: () => Promise<T>): Promise<T> {
    this.emit({ type: "listing", estimate });
    const result = await list();
    this.emit({ type: "listed" });
    return result;
  }

  onSyncEvent(event: SyncEvent<Entry>): void {
    const { folder } = this.run;
    switch (event.type) {
      case "transferred":
        return this.#conclude(event.entry, this.#explained(event), { transfer: event.transfer });
      case "kept": {
        const { entry, size, sha256 } = event;
        const verified = event.verified || (entry.host === TORRENT_HOST && sha256 !== undefined);
        const path = folder.absolute(entry.path);
        return this.#conclude(entry, { status: "skipped", path, size, sha256, verified, fetchedBytes: 0 });
      }
      case "refused":
      case "action-failed":
        return this.#conclude(event.entry, failureOf(event.error, folder.absolute(event.entry.path)), {
          isOfAction: event.type === "action-failed",
        });
      case "stopped":
        this.unfinished++;
        this.results.unfinished(event.entry);
        return this.emit({ type: "stopped" });
      case "waiting":
        return this.note(`Another run is writing ${event.entry.path}. Waiting for it.`);
      case "delete-failed":
        return this.#tellFile({}, failureOf(event.error, folder.absolute(event.path)));
      case "set-aside":
        this.#counts[event.type]++;
        return this.emit({ ...event, path: folder.absolute(event.path), to: folder.absolute(event.to) });
      case "deleted":
        this.#counts[event.type]++;
        return this.emit({ ...event, path: folder.absolute(event.path) });
      default:
        return this.emit(event);
    }
  }

  /** A torrent is told as one file. */
  torrentEnded({ address, line, input }: Address, transfer: Transfer, outcome: Outcome): void {
    this.#tellFile({ url: address, line, input, transfer }, outcome);
  }

  /** For each of its files that is in place. */
  finished(entry: Entry): void {
    this.results.finished(entry);
  }

  tellNotices({ withFailures = false } = {}): void {
    for (const notice of this.run.resolution.notices.take({ withFailures })) this.emit({ type: "note", ...notice });
  }

  /** All that is left to say once the work is over. */
  tellEnding({ walk, wasStopped, couldDelete }: RunEnding, recordFailure: unknown): void {
    const { resolution, request } = this.run;
    const { problems, faults } = resolution.notices;
    for (const { from, revision } of walk.listings) {
      if (revision) this.emit({ type: "revision", address: redactUrl(from.address), commit: revision });
    }
    this.tellNotices();
    for (const { line, input, message, isDownload } of problems) {
      if (isDownload) this.#tellFile({ line, input }, failureOf(usageError(message)));
    }
    for (const { error, from } of wasStopped && resolution.signal?.aborted ? [] : faults) {
      this.#tellFile({ url: from.address, line: from.line, input: from.input }, failureOf(error));
    }
    const strays = problems.filter(({ isDownload }) => !isDownload).length;
    if (strays > 0) this.note(`The list has ${plural(strays, "unusable line")}.`);
    const { deleted, "set-aside": setAside } = this.#counts;
    if (deleted > 0) this.note(`Deleted ${plural(deleted, "file")} that the source no longer lists.`);
    if (setAside > 0) this.note(`Set aside ${plural(setAside, "file")} that may be your own work.`);
    if (request.delete && !couldDelete) {
      const message = "Nothing was deleted: that takes a run in which no source is empty, and nothing fails.";
      this.emit({ type: "note", message, isUrgent: strays > 0 });
    }
    if (recordFailure === undefined) return;
    const { message } = toDownloadError(recordFailure);
    this.note(`The folder's record could not be written, so the next run will be slower: ${message}`);
  }

  #onTransferEvent(event: TransferEvent): void {
    if (event.type !== "end") this.emit({ type: "transfer", event });
    if (event.type !== "response" || this.#hasAdvisedResume || (event.size ?? 0) < WORTH_RESUMING_BYTES) return;
    const { resume, context } = event.transfer.job;
    if (resume !== false) return;
    this.#hasAdvisedResume = true;
    this.note(`${(context as Entry).path} is large. With --resume, an interrupted download is continued.`);
  }

  #conclude(entry: Entry, outcome: Outcome, more?: Partial<FileEvent>): void {
    if ("error" in outcome) this.results.unfinished(entry);
    else this.results.finished(entry);
    this.#tellFile({ url: entry.url, line: entry.line, input: entry.input, entry, ...more }, outcome);
  }

  #tellFile({ url, line, ...more }: Partial<FileEvent>, outcome: Outcome): void {
    if ("error" in outcome) this.unfinished++;
    else this.inPlace++;
    this.emit({ type: "file", outcome, url, line, ...more });
  }

  /** Adds what the entry's lock or service knows of a failure. */
  #explained({ entry, outcome }: { entry: Entry; outcome: Outcome }): Outcome {
    if (!("error" in outcome)) return outcome;
    const { code, message, httpStatus, hint: usual } = outcome.error;
    if ((code === "integrity" || code === "not_found") && isLockListing(entry.listing)) {
      const hint = "To take what the source has now, write the lock again.";
      const text = `${printable(entry.path)} is no longer as it was locked. ${message}`;
      return { ...outcome, error: new DownloadError(code, text, { httpStatus, hint }) };
    }
    if (code !== "auth" && code !== "forbidden") return outcome;
    const hint = this.run.resolution.listingOf(entry)?.accessHint ?? usual;
    return { ...outcome, error: new DownloadError(code, message, { httpStatus, hint }) };
  }
}

export function failureOf(error: DownloadError, path?: string): Failure {
  return { status: "failed", error, path, keptBytes: 0, partialUnsafe: false };
}
