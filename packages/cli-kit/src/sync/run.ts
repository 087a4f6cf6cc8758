import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Folder, FolderSync, findUnlisted, type SyncEvent } from "@dl/folder-sync";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { Job, Outcome, TransferEvent } from "@dl/transfer";
import { usageError } from "../commands/flags.js";
import { createReporter, type Reporter } from "../output/reporter.js";
import { screen } from "../output/screen.js";
import { plural } from "../output/text.js";
import type { Address, SyncArgs, Wanted } from "./request.js";
import type { Selection } from "./selection.js";
import { fetchTorrents } from "./torrents.js";

const WORTH_RESUMING_BYTES = 32 * 1024 * 1024;
const STANDARD_INPUT = 0;

export interface SyncHooks {
  /** A file is in place. Its digest is undefined when nothing has needed it. */
  onFinished?(entry: Wanted, sha256: string | undefined): void;
  /** A file has failed or was stopped, or its command has failed. */
  onUnfinished?(entry: Wanted): void;
}

export interface SyncReport {
  /** Every file that was asked for is in place, and every command has succeeded. */
  isComplete: boolean;
  /** By Ctrl-C or a full disk. */
  wasStopped: boolean;
  unfinishedTorrents: Address[];
}

/** One sync of a selection, as the user is told of it. */
export class Run {
  readonly #reporter: Reporter<Job>;
  readonly #folder: Folder;
  #mayAdviseResume: boolean;
  #hasChecksums: boolean;
  #recordFailure: unknown;
  readonly #counts = { "set-aside": 0, deleted: 0 };

  constructor(
    private readonly selection: Selection,
    private readonly args: SyncArgs,
    private readonly hooks: SyncHooks,
  ) {
    this.#folder = selection.openFolder((error) => {
      this.#recordFailure ??= error;
    });
    this.#reporter = createReporter(args, { identify: ({ context }) => identityOf(context as Wanted) });
    this.#mayAdviseResume = !selection.request.resume;
    this.#hasChecksums = args.checksums.length > 0;
  }

  async complete(): Promise<SyncReport> {
    const { selection, args } = this;
    const { network } = selection.inputs;
    const reporter = this.#reporter;
    network.onEvent = (event) => this.#onTransferEvent(event);
    let report: Omit<SyncReport, "isComplete">;
    try {
      this.#tellRemarks();
      report = await this.#sync();
    } finally {
      this.#folder.close();
      await network.close();
    }
    selection.checkFlagsMatched();
    this.#tellEnding(report.wasStopped);
    const { downloaded, skipped, failed, cancelled } = reporter.finish({ checksumsExpected: this.#hasChecksums });
    if (downloaded + skipped > 0 && selection.checksums.areUnused && args.shard === undefined) {
      throw usageError("No checksum matches a file of this run, so none of them was used.", "Check --checksums.");
    }
    return { ...report, isComplete: failed + cancelled === 0 && !report.wasStopped };
  }

  async #sync(): Promise<Omit<SyncReport, "isComplete">> {
    const { selection, args, hooks } = this;
    const { request } = selection;
    const { network, signal, lists } = selection.inputs;
    const [folder, reporter] = [this.#folder, this.#reporter];
    const sync = new FolderSync<Wanted>(folder, {
      downloader: await network.downloader(),
      prepareJob: (entry) => this.#prepareJob(entry),
      neverReplaces: request.file && !request.force,
      inputs: [...request.addresses, ...args.list, ...args.checksums].map((name) =>
        name === "-" ? STANDARD_INPUT : name,
      ),
      action: args.exec === undefined ? undefined : { command: args.exec, stdoutIsTaken: args.json },
      signal,
      onEvent: (event) => this.#onEvent(event),
    });

    const estimate = lists.reduce((sum, { list }) => sum + list.estimatedLength, 0);
    const endListing = reporter.listing(selection.filter || args.shard ? undefined : estimate || undefined);
    let isFirst = true;
    await selection.walk((entry) => {
      if (isFirst) mkdirSync(folder.root, { recursive: true });
      isFirst = false;
      reporter.expect(1);
      this.#hasChecksums ||= entry.checksum !== undefined;
      return sync.add(entry);
    });
    endListing();
    const onFinished = (entry: Wanted): void => hooks.onFinished?.(entry, undefined);
    const unfinishedTorrents = await fetchTorrents({ selection, folder, sync, reporter, args, onFinished });
    await sync.finish(args.delete ? () => findUnlisted(folder, selection.census()) : undefined);
    return { wasStopped: sync.isStopped, unfinishedTorrents };
  }

  #prepareJob(entry: Wanted): Pick<Job, "url" | "headers" | "resume"> {
    const listing = this.selection.listings.byId.get(entry.listing ?? "");
    const access = listing?.authorize(entry.url);
    const own = access ? { ...access.headers, ...entry.headers } : entry.headers;
    return {
      url: access?.url ?? entry.url,
      headers: this.selection.inputs.network.headersFor(entry.url, own),
      resume: !!(this.selection.request.resume || listing?.keepsPartials),
    };
  }

  #onTransferEvent(event: TransferEvent): void {
    // An ending is told once the folder has accepted it.
    if (event.type !== "end") this.#reporter.onEvent(event);
    if (event.type !== "response" || !this.#mayAdviseResume || (event.size ?? 0) < WORTH_RESUMING_BYTES) return;
    const { resume, context } = event.transfer.job;
    if (resume !== false) return;
    this.#mayAdviseResume = false;
    this.#reporter.note(`${(context as Wanted).path} is large. With --resume, an interrupted download is continued.`);
  }

  #onEvent(event: SyncEvent<Wanted>): void {
    const [reporter, folder] = [this.#reporter, this.#folder];
    const { onFinished, onUnfinished } = this.hooks;
    switch (event.type) {
      case "transferred": {
        const { entry, transfer, outcome } = event;
        reporter.onEvent({ type: "end", transfer, outcome: this.#withAccessHint(entry, outcome) });
        return "error" in outcome ? onUnfinished?.(entry) : onFinished?.(entry, outcome.sha256);
      }
      case "kept": {
        const { entry, size, sha256, verified } = event;
        reporter.settled(
          { url: entry.url, path: folder.absolute(entry.path), size, sha256, verified },
          identityOf(entry),
        );
        return onFinished?.(entry, sha256);
      }
      case "refused":
      case "action-failed": {
        const { entry, error } = event;
        reporter.failure(error, { url: entry.url, path: folder.absolute(entry.path), identity: identityOf(entry) });
        return onUnfinished?.(entry);
      }
      case "stopped":
        reporter.stopped(1);
        return onUnfinished?.(event.entry);
      case "withdrawn":
        return reporter.withdraw(event.transfer);
      case "waiting":
        return reporter.note(`Another run is writing ${event.entry.path}. Waiting for it.`);
      case "delete-failed":
        return reporter.failure(event.error, { path: folder.absolute(event.path) });
      default:
        return this.#tellChange(event);
    }
  }

  #tellChange({ type, path, to }: { type: "set-aside" | "moved" | "deleted"; path: string; to?: string }): void {
    const shown = (relative: string): string => join(this.selection.out, relative);
    const fields = { event: type, path: this.#folder.absolute(path), to: to && this.#folder.absolute(to) };
    const label = { "set-aside": "set aside", moved: "moved  ", deleted: "deleted" }[type];
    if (type !== "moved") this.#counts[type]++;
    this.#reporter.event(fields, `${label} ${shown(path)}${to ? ` -> ${shown(to)}` : ""}`, type === "set-aside");
  }

  #withAccessHint(entry: Wanted, outcome: Outcome): Outcome {
    if (!("error" in outcome) || !["auth", "forbidden"].includes(outcome.error.code)) return outcome;
    const { code, message, httpStatus, hint: usual } = outcome.error;
    const hint = this.selection.listings.byId.get(entry.listing ?? "")?.accessHint ?? usual;
    return { ...outcome, error: new DownloadError(code, message, { httpStatus, hint }) };
  }

  #tellRemarks(): void {
    const remarks = this.selection.findings.takeRemarks({ quiet: this.args.quiet, withFailures: false });
    for (const remark of remarks) screen.print("stderr", remark);
  }

  #tellEnding(wasStopped: boolean): void {
    const { problems, faults } = this.selection.findings;
    const reporter = this.#reporter;
    const wasInterrupted = this.selection.inputs.signal?.aborted;
    this.#tellRemarks();
    for (const problem of problems) if (problem.isDownload) reporter.unusable(problem);
    for (const { error, from } of wasInterrupted ? [] : faults) {
      reporter.failure(error, { url: from.address, identity: identityOf(from) });
    }
    const strays = problems.filter(({ isDownload }) => !isDownload).length;
    if (strays > 0) reporter.note(`The list has ${plural(strays, "unusable line")}, shown above.`);
    const { deleted, "set-aside": setAside } = this.#counts;
    if (deleted > 0) reporter.note(`Deleted ${plural(deleted, "file")} that the source no longer lists.`);
    if (setAside > 0) reporter.note(`Set aside ${plural(setAside, "file")} that may be your own work, as shown above.`);
    if (this.args.delete && (wasStopped || faults.length > 0)) {
      reporter.note("Nothing is deleted for a listing that was not read to its end, or by a run that was stopped.");
    }
    if (this.#recordFailure) {
      reporter.note(
        `The folder's record could not be written, so the next run will be slower: ${toDownloadError(this.#recordFailure).message}`,
      );
    }
  }
}

function identityOf({ line }: { line?: number }): Record<string, number> {
  return line === undefined ? {} : { line };
}
