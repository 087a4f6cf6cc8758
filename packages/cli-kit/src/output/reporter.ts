import { existsSync } from "node:fs";
import type { FileEvent, RunEvent } from "@dl/folder-sync";
import { type Args, inGroup, switchFlag } from "@dl/options/internal";
import { type DownloadError, printable } from "@dl/paths-errors";
import { Tally, type Totals } from "@dl/progress/internal";
import type { Failure, Job, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import { nameOf, renderBars } from "./bars.js";
import { Failures } from "./failures.js";
import { fileJson, progressJson, type Revision, summaryJson } from "./json-lines.js";
import { adviceLine, type Identity, subjectOf, successLine, summaryLine, totalLine, verboseLine } from "./lines.js";
import { screen } from "./screen.js";
import { type Colour, describeError, paletteOf, shortPath } from "./text.js";

export const outputFlags = inGroup("Output", {
  json: switchFlag("Print one JSON object a line"),
  quiet: switchFlag("Print only failures"),
  verbose: switchFlag("Also show requests, retries and splits, with secrets hidden"),
});

interface ReporterOptions<J extends Job> {
  identify?: (job: J) => Identity;
  /** Stdout carries a file, so the whole report goes to stderr. */
  stdoutIsData?: boolean;
  /** The run may never finish, so each failure is told as it happens. */
  isEndless?: boolean;
}

/** Tells the user how a run goes. Results go to stdout; progress, notes and the list of failures to stderr. */
export interface Reporter<J extends Job = Job> {
  take(event: RunEvent): void;
  /** For a run that has no folder to accept its files first. */
  onEvent(event: TransferEvent<J>): void;
  /** Adds to the total. */
  expect(moreFiles: number): void;
  /** A failure that belongs to no transfer. */
  failure(error: DownloadError, subject: { url?: string; path?: string; identity?: Identity }): void;
  /** Forgets a transfer that will be tried again, in place of its `end` event. */
  withdraw(transfer: Transfer<J>): void;
  /** A remark that `--quiet` leaves out. */
  note(text: string): void;
  /** Prints the failures and the summary. `checksumsExpected` has it count the unverified files. */
  finish(options?: { checksumsExpected?: boolean }): Totals;
}

const LABELS: Record<Outcome["status"] | "reused", [Colour, string]> = {
  downloaded: ["green", "done   "],
  reused: ["green", "reused "],
  skipped: ["cyan", "skipped"],
  failed: ["red", "failed "],
  cancelled: ["yellow", "stopped"],
};

const JSON_PROGRESS_MS = 1000;
const LOG_PROGRESS_MS = 5000;
/** A run that ends sooner needs only its list of failures. */
const ANNOUNCE_FAILURES_MS = 2000;

export function createReporter<J extends Job>(
  { json, quiet, verbose }: Partial<Args<typeof outputFlags>>,
  {
    identify = ({ context }) => lineOf(context as Pick<FileEvent, "line">),
    stdoutIsData = false,
    isEndless = false,
  }: ReporterOptions<J> = {},
): Reporter<J> {
  const results = stdoutIsData ? "stderr" : "stdout";
  const paint = paletteOf(process[results]);
  const startMs = performance.now();
  const failures = new Failures();
  const revisions: Revision[] = [];
  const snapshots: string[] = [];
  const tally = new Tally<Transfer>();

  const isLive = !json && process.stderr.isTTY && process.env.TERM !== "dumb";
  if (isLive && !quiet) screen.showLive(describeProgress);
  const progressTimer =
    quiet || isLive ? undefined : setInterval(reportProgress, json ? JSON_PROGRESS_MS : LOG_PROGRESS_MS).unref();
  const failureTimer = setInterval(announceFailures, ANNOUNCE_FAILURES_MS).unref();

  function announceFailures(): void {
    for (const line of failures.announce())
      screen.print("stderr", `${paletteOf(process.stderr)("red", "failing")} ${line}`);
  }

  function describeProgress(): string[] {
    const snapshot = tally.snapshot(performance.now());
    if (snapshot.endedFiles === snapshot.expectedFiles && snapshot.total === "exact") return [];
    const bars = isLive ? renderBars(snapshot, process.stderr) : [];
    return [...bars, totalLine(snapshot, failures.latest, paletteOf(process.stderr))];
  }

  function reportProgress(): void {
    if (!json) for (const line of describeProgress()) screen.print("stderr", line);
    else
      for (const each of tally.active)
        screen.print(results, progressJson(each, each.progress(), identify(each.job as J)));
  }

  function report({ url, outcome, entry }: FileEvent, identity: Identity): void {
    if (quiet && outcome.status !== "failed") return;
    const isUnpacked = entry?.unpack && !existsSync(outcome.path ?? "");
    const label = paint(...LABELS["reused" in outcome && outcome.reused ? "reused" : outcome.status]);
    if (json) screen.print(results, fileJson(url, outcome, identity));
    else if ("verified" in outcome) screen.print(results, `${label} ${successLine(url ?? "", outcome, isUnpacked)}`);
    else if (outcome.status === "cancelled") screen.print(results, `${label} ${subjectOf(url, outcome, identity)}`);
    else if (!quiet && !isEndless) failures.add(url, subjectOf(url, outcome, identity), outcome.error);
    else {
      const cause = `[${outcome.error.code}] ${printable(describeError(outcome.error))}`;
      screen.print("stderr", `failed ${subjectOf(url, outcome, identity)} ${cause}`);
    }
  }

  function reportChange(event: { type: "set-aside" | "deleted"; path: string; to?: string }): void {
    const { type, path, to } = event;
    const isUrgent = type === "set-aside";
    if (quiet && !isUrgent) return;
    const text = to ? `set aside ${shortPath(path)} -> ${shortPath(to)}` : `deleted ${shortPath(path)}`;
    if (json) screen.print(results, JSON.stringify({ event: type, path, to }));
    else screen.print(isUrgent ? "stderr" : results, text);
  }

  function reportDetail(event: TransferEvent): void {
    const detail = verboseLine(event);
    const seconds = ((performance.now() - startMs) / 1000).toFixed(3);
    if (detail) screen.print("stderr", `[${seconds}] ${nameOf(event.transfer)}: ${detail}`);
  }

  function take(event: RunEvent, identity?: Identity): void {
    // Ctrl-C on a long list would otherwise print a line for each file that never began.
    const isUnbegun =
      event.type === "file" && event.outcome.status === "cancelled" && !tally.active.has(event.transfer as Transfer);
    tally.take(event);
    switch (event.type) {
      case "file":
        return isUnbegun ? undefined : report(event, identity ?? lineOf(event));
      case "transfer":
        return verbose ? reportDetail(event.event) : undefined;
      case "set-aside":
      case "deleted":
        return reportChange(event);
      case "revision":
        return void revisions.push({ address: event.address, commit: event.commit });
      case "snapshot":
        return json
          ? screen.print(results, JSON.stringify({ event: event.type, path: event.path }))
          : void snapshots.push(event.path);
      case "advice":
        return take({ type: "note", message: adviceLine(event.advice) });
      case "note":
        if (event.isUrgent || !quiet) screen.print("stderr", printable(event.message));
    }
  }

  return {
    take,
    onEvent(event) {
      if (event.type !== "end") return take({ type: "transfer", event });
      const { transfer, outcome } = event;
      take({ type: "file", url: transfer.url, line: undefined, transfer, outcome }, identify(transfer.job));
    },
    expect: (count) => take({ type: "expected", count }),
    failure: (error, { url, path, identity }) =>
      take({ type: "file", url, line: undefined, outcome: failureOf(error, path) }, identity),
    withdraw: (transfer) => take({ type: "withdrawn", transfer }),
    note: (message) => take({ type: "note", message }),
    finish({ checksumsExpected = false } = {}) {
      clearInterval(progressTimer);
      clearInterval(failureTimer);
      const { totals } = tally;
      const seconds = (performance.now() - startMs) / 1000;
      for (const line of failures.lines()) screen.print("stderr", line);
      if (!quiet) {
        for (const { address, commit } of json ? [] : revisions) {
          screen.print(results, printable(`${address} is at commit ${commit}.`));
        }
        screen.print(
          results,
          json ? summaryJson(totals, seconds, revisions) : summaryLine(totals, seconds, checksumsExpected),
        );
      }
      // Last, and even in a quiet run, for a script to take.
      for (const path of snapshots) screen.print(results, printable(path));
      screen.settle();
      return totals;
    },
  };
}

function failureOf(error: DownloadError, path?: string): Failure {
  return { status: "failed", error, path, keptBytes: 0, partialUnsafe: false };
}

function lineOf({ line }: Pick<FileEvent, "line"> = { line: undefined }): Identity {
  return line === undefined ? {} : { line };
}
