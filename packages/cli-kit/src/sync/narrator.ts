import { join } from "node:path";
import type { Folder, SyncEvent } from "@dl/folder-sync";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { Job, Outcome, TransferEvent } from "@dl/transfer";
import { createReporter, type Reporter } from "../output/reporter.js";
import { screen } from "../output/screen.js";
import { plural } from "../output/text.js";
import { type SyncArgs, TORRENT_HOST, type Wanted } from "./request.js";
import type { Selection } from "./selection.js";

const WORTH_RESUMING_BYTES = 32 * 1024 * 1024;
const LABELS = { "set-aside": "set aside", deleted: "deleted" };

/** Tells the user what a sync does. */
export class Narrator {
  readonly reporter: Reporter<Job>;
  readonly #counts = { "set-aside": 0, deleted: 0 };
  #hasAdvisedResume = false;

  constructor(
    private readonly selection: Selection,
    private readonly folder: Folder,
    private readonly args: SyncArgs,
  ) {
    this.reporter = createReporter(args, { identify: ({ context }) => identityOf(context as Wanted) });
  }

  onTransferEvent(event: TransferEvent): void {
    // An ending is told once the folder has accepted it.
    if (event.type !== "end") this.reporter.onEvent(event);
    if (event.type !== "response" || this.#hasAdvisedResume || (event.size ?? 0) < WORTH_RESUMING_BYTES) return;
    const { resume, context } = event.transfer.job;
    if (resume !== false) return;
    this.#hasAdvisedResume = true;
    this.reporter.note(`${(context as Wanted).path} is large. With --resume, an interrupted download is continued.`);
  }

  onSyncEvent(event: SyncEvent<Wanted>): void {
    const { reporter, folder } = this;
    switch (event.type) {
      case "transferred":
        return reporter.onEvent({ type: "end", transfer: event.transfer, outcome: this.#withAccessHint(event) });
      case "kept": {
        const { entry, size, sha256 } = event;
        const verified = event.verified || (entry.host === TORRENT_HOST && sha256 !== undefined);
        const path = folder.absolute(entry.path);
        return reporter.settled({ url: entry.url, path, size, sha256, verified }, identityOf(entry));
      }
      case "refused":
      case "action-failed": {
        const { entry, error } = event;
        const path = folder.absolute(entry.path);
        return reporter.failure(error, { url: entry.url, path, identity: identityOf(entry) });
      }
      case "stopped":
        return reporter.stopped(1);
      case "withdrawn":
        return reporter.withdraw(event.transfer);
      case "note":
        return reporter.note(event.message);
      case "waiting":
        return reporter.note(`Another run is writing ${event.entry.path}. Waiting for it.`);
      case "delete-failed":
        return reporter.failure(event.error, { path: folder.absolute(event.path) });
      default:
        return this.#tellChange(event);
    }
  }

  tellRemarks(): void {
    const remarks = this.selection.findings.takeRemarks({ quiet: this.args.quiet, withFailures: false });
    for (const remark of remarks) screen.print("stderr", remark);
  }

  /** All that is left to say before the summary. */
  tellEnding(wasStopped: boolean, recordFailure: unknown): void {
    const { reporter, selection } = this;
    const { problems, faults } = selection.findings;
    this.tellRemarks();
    for (const problem of problems) if (problem.isDownload) reporter.unusable(problem);
    for (const { error, from } of selection.inputs.signal?.aborted ? [] : faults) {
      reporter.failure(error, { url: from.address, identity: identityOf(from) });
    }
    const strays = problems.filter(({ isDownload }) => !isDownload).length;
    if (strays > 0) reporter.note(`The list has ${plural(strays, "unusable line")}, shown above.`);
    const { deleted, "set-aside": setAside } = this.#counts;
    if (deleted > 0) reporter.note(`Deleted ${plural(deleted, "file")} that the source no longer lists.`);
    if (setAside > 0) reporter.note(`Set aside ${plural(setAside, "file")} that may be your own work, as shown above.`);
    if (this.args.delete && deleted === 0 && (wasStopped || faults.length > 0)) {
      reporter.note("Nothing was deleted, since the run was stopped or a source was not read to its end.");
    }
    if (recordFailure === undefined) return;
    const { message } = toDownloadError(recordFailure);
    reporter.note(`The folder's record could not be written, so the next run will be slower: ${message}`);
  }

  #tellChange({ type, path, to }: { type: keyof typeof LABELS; path: string; to?: string }): void {
    const shown = (relative: string): string => join(this.selection.out, relative);
    const fields = { event: type, path: this.folder.absolute(path), to: to && this.folder.absolute(to) };
    this.#counts[type]++;
    this.reporter.event(fields, `${LABELS[type]} ${shown(path)}${to ? ` -> ${shown(to)}` : ""}`, type === "set-aside");
  }

  #withAccessHint({ entry, outcome }: { entry: Wanted; outcome: Outcome }): Outcome {
    if (!("error" in outcome) || !["auth", "forbidden"].includes(outcome.error.code)) return outcome;
    const { code, message, httpStatus, hint: usual } = outcome.error;
    const hint = this.selection.listings.of(entry)?.accessHint ?? usual;
    return { ...outcome, error: new DownloadError(code, message, { httpStatus, hint }) };
  }
}

function identityOf({ line }: { line?: number }): Record<string, number> {
  return line === undefined ? {} : { line };
}
