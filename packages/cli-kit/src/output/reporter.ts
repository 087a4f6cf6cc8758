import type { Problem } from "@dl/manifest";
import { type Args, inGroup, switchFlag, usageError } from "@dl/options";
import { type DownloadError, printable } from "@dl/paths-errors";
import type { Failure, Job, Outcome, Success, Transfer, TransferEvent } from "@dl/transfer";
import { nameOf, renderBars } from "./bars.js";
import { Failures } from "./failures.js";
import { fileJson, progressJson, summaryJson } from "./json-lines.js";
import { type Identity, subjectOf, successLine, summaryLine, totalLine, verboseLine } from "./lines.js";
import { screen } from "./screen.js";
import { Tally, type Totals } from "./tally.js";
import { type Colour, describeError, paletteOf } from "./text.js";

export const outputFlags = inGroup("Output", {
  json: switchFlag("Print one JSON object a line"),
  quiet: switchFlag("Print only failures"),
  verbose: switchFlag("Also show requests, retries and splits, with secrets hidden"),
});

interface ReporterOptions<J extends Job> {
  /** How many files the run has so far. */
  total?: number;
  identify?: (job: J) => Identity;
  /** Stdout carries a file, so the whole report goes to stderr. */
  stdoutIsData?: boolean;
  /** The run may never finish, so each failure is told as it happens. */
  isEndless?: boolean;
}

/** Tells the user how a run goes. Results go to stdout; progress, notes and the list of failures to stderr. */
export interface Reporter<J extends Job> {
  onEvent(event: TransferEvent<J>): void;
  /** Adds to the total. */
  expect(moreFiles: number): void;
  /** Shows the total as unfinished until the result is called. `estimate` is what the listing should come to. */
  listing(estimate?: number): () => void;
  /** A file that was kept with no transfer. */
  settled(
    file: { url: string } & Pick<Success, "path" | "size" | "verified"> & Partial<Success>,
    identity?: Identity,
  ): void;
  /** A failure that belongs to no transfer. */
  failure(error: DownloadError, subject: { url?: string; path?: string; identity?: Identity }): void;
  /** A line of a list that asks for a file and cannot be used. It counts as a failure. */
  unusable(problem: Problem): void;
  /** Files that never began because the run was stopped. */
  stopped(count: number): void;
  /** Forgets a transfer that will be tried again, in place of its `end` event. */
  withdraw(transfer: Transfer<J>): void;
  /** One more result: `fields` with `--json`, and otherwise `text`. Even `--quiet` shows an urgent one. */
  event(fields: { event: string } & Record<string, unknown>, text: string, isUrgent?: boolean): void;
  /** A remark that `--quiet` leaves out. */
  note(text: string): void;
  /** Prints the failures and the summary. `checksumsExpected` has it count the unverified files. */
  finish(options?: { checksumsExpected?: boolean }): Totals;
}

const LABELS: Record<Outcome["status"], [Colour, string]> = {
  downloaded: ["green", "done   "],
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
  { total = 0, identify = () => ({}), stdoutIsData = false, isEndless = false }: ReporterOptions<J> = {},
): Reporter<J> {
  const results = stdoutIsData ? "stderr" : "stdout";
  const paint = paletteOf(process[results]);
  const startMs = performance.now();
  const failures = new Failures();
  const tally = new Tally<J>();
  tally.expectedFiles = total;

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
      for (const each of tally.active) screen.print(results, progressJson(each, each.progress(), identify(each.job)));
  }

  function report(url: string | undefined, outcome: Outcome, identity: Identity): void {
    tally.count(outcome);
    if (quiet && outcome.status !== "failed") return;
    const label = paint(...LABELS[outcome.status]);
    if (json) screen.print(results, fileJson(url, outcome, identity));
    else if ("verified" in outcome) screen.print(results, `${label} ${successLine(url ?? "", outcome)}`);
    else if (outcome.status === "cancelled") screen.print(results, `${label} ${subjectOf(url, outcome, identity)}`);
    else if (!quiet && !isEndless) failures.add(url, subjectOf(url, outcome, identity), outcome.error);
    else {
      const cause = `[${outcome.error.code}] ${printable(describeError(outcome.error))}`;
      screen.print("stderr", `failed ${subjectOf(url, outcome, identity)} ${cause}`);
    }
  }

  function reportEnd(transfer: Transfer<J>, outcome: Outcome): void {
    const hadStarted = tally.end(transfer, outcome);
    // Ctrl-C on a long list would otherwise print a line for each file that never began.
    if (outcome.status === "cancelled" && !hadStarted) tally.count(outcome);
    else report(transfer.url, outcome, identify(transfer.job));
  }

  return {
    onEvent(event) {
      if (event.type === "start") tally.active.add(event.transfer);
      if (event.type === "end") reportEnd(event.transfer, event.outcome);
      const detail = verbose && verboseLine(event);
      if (!detail) return;
      const seconds = ((performance.now() - startMs) / 1000).toFixed(3);
      screen.print("stderr", `[${seconds}] ${nameOf(event.transfer)}: ${detail}`);
    },
    expect(moreFiles) {
      tally.expectedFiles += moreFiles;
    },
    listing(estimate) {
      const listing = { estimate };
      tally.listings.add(listing);
      return () => void tally.listings.delete(listing);
    },
    settled({ url, path, size, sha256, verified }, identity = {}) {
      report(url, { status: "skipped", path, size, sha256, verified, fetchedBytes: 0 }, identity);
    },
    failure(error, { url, path, identity = {} }) {
      report(url, failureOf(error, path), identity);
    },
    unusable({ line, message }) {
      report(undefined, failureOf(usageError(message)), { line });
    },
    stopped(count) {
      tally.totals.cancelled += count;
    },
    withdraw(transfer) {
      tally.active.delete(transfer);
    },
    event(fields, text, isUrgent = false) {
      if (quiet && !isUrgent) return;
      if (json) screen.print(results, JSON.stringify(fields));
      else screen.print(isUrgent ? "stderr" : results, printable(text));
    },
    note(text) {
      if (!quiet) screen.print("stderr", printable(text));
    },
    finish({ checksumsExpected = false } = {}) {
      clearInterval(progressTimer);
      clearInterval(failureTimer);
      const { totals } = tally;
      const seconds = (performance.now() - startMs) / 1000;
      for (const line of failures.lines()) screen.print("stderr", line);
      if (!quiet) {
        screen.print(results, json ? summaryJson(totals, seconds) : summaryLine(totals, seconds, checksumsExpected));
      }
      screen.settle();
      return totals;
    },
  };
}

function failureOf(error: DownloadError, path?: string): Failure {
  return { status: "failed", error, path, keptBytes: 0, partialUnsafe: false };
}
