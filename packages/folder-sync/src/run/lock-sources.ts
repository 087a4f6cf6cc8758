// A run that wants only a lock. What it has to fetch goes into a folder that is then removed.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { removeFile } from "@dl/file-claim";
import { checkLockPath, compareLock, type Entry, type LockChanges, writeLock } from "@dl/manifest";
import { asksToUnpack, type LockingSettings, readOptions, syncFlags, usageError } from "@dl/options/internal";
import { DownloadError, printable, statOf } from "@dl/paths-errors";
import { formatBytes, plural } from "@dl/progress/internal";
import { type Input, mayBeToUnpack, type ResolveRequest } from "@dl/resolve/internal";
import pLimit from "p-limit";
import { openRun, type RunContext, type RunRequest } from "./context.js";
import type { RunEvent } from "./events.js";
import { fetchAll } from "./fetch-all.js";
import { describeChanges, describeWritten, lockedEntriesOf } from "./lock-file.js";
import { Narrator } from "./narrator.js";
import { prepareJob, statedChecksumOf } from "./prepare-job.js";
import { ResultFiles } from "./result-files.js";

/** The downloader holds these to each host's budget. */
const QUESTIONS_AT_ONCE = 64;

export type LockRequest = LockingSettings & Pick<ResolveRequest, "signal">;

export interface LockReport {
  /** Every file was pinned. Otherwise no lock is written. */
  isComplete: boolean;
  /** Undefined if there was no lock before. */
  changes?: LockChanges;
}

/** Writes the lock of some sources, or with `check`, throws unless it is that already. A file's failure is an event. */
export async function lockSources(
  inputs: readonly Input[],
  file: string,
  request: LockRequest,
  onEvent: (event: RunEvent) => void,
): Promise<LockReport> {
  if (statOf(file)?.isDirectory()) throw usageError(printable(`${file} is a folder.`), "Give the lock's own name.");
  if (!(await checkLockPath(file)) && request.check) throw outOfDate(`There is no lock ${file}.`);
  const out = mkdtempSync(join(tmpdir(), "dropdeck-lock-"));
  const asked = { ...readOptions(syncFlags), ...request, out, writeLock: file, noReuse: true, mayWrite: true };
  const entries = await pinAll(inputs, asked, onEvent).finally(() => rmSync(out, { recursive: true, force: true }));
  if (!entries) return { isComplete: false };
  const changes = await (request.check ? compareLock : writeLock)(file, entries);
  const tell = (lines: string[]): void => {
    for (const line of lines) onEvent({ type: "note", message: printable(line) });
  };
  if (request.check && changes && !changes.isSame) {
    const [summary = "", ...paths] = describeChanges(`The lock ${file} would change`, changes);
    tell(paths);
    throw outOfDate(summary);
  }
  tell(describeWritten(file, changes));
  return { isComplete: true, changes };
}

/** Undefined unless every file could be pinned. */
async function pinAll(
  inputs: readonly Input[],
  asked: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<Entry[] | undefined> {
  const run = await openRun(inputs, asked);
  const { request, resolution, folder } = run;
  const results = new ResultFiles(request, resolution.out);
  const narrator = new Narrator(run, results, (event) => {
    if (event.type !== "file" || event.outcome.path === undefined) return onEvent(event);
    const { path } = event.outcome;
    // The record has all that a lock needs of a file, but an archive's members have to meet what is in their way.
    if (
      event.entry &&
      "verified" in event.outcome &&
      !asksToUnpack(request) &&
      resolution.wanted.archives.length === 0
    ) {
      removeFile(path);
    }
    onEvent({ ...event, outcome: { ...event.outcome, path: resolve(relative(folder.root, path)) } });
  });
  const unfetchedSizes: number[] = [];
  const limit = pLimit(QUESTIONS_AT_ONCE);
  run.pinUnfetched = async (entry) => {
    const pinned = await limit(() => withoutFetching(entry, run));
    if (pinned) narrator.finished(pinned);
    if (pinned) unfetchedSizes.push(pinned.size ?? 0);
    return pinned !== undefined;
  };
  const ending = await fetchAll(inputs, run, narrator).finally(() => {
    folder.close();
    return resolution.close();
  });
  narrator.tellEnding(ending, undefined);
  if (narrator.unfinished > 0 || ending.wasStopped)
    return void narrator.note("No lock is written, since not every file could be pinned.");
  ending.walk.checkChecksumsUsed();
  const bytes = formatBytes(unfetchedSizes.reduce((sum, size) => sum + size, 0));
  if (unfetchedSizes.length > 0)
    narrator.note(`Pinned ${plural(unfetchedSizes.length, "file")} (${bytes}) with no download.`);
  return lockedEntriesOf(results.toLock, run, ending.walk);
}

/** The entry with its SHA-256 and its size, if its source states the one, and that or its first byte tells the other. */
async function withoutFetching(entry: Entry, { request, resolution }: RunContext): Promise<Entry | undefined> {
  const isUnnamed = resolution.serverNames && entry.isNamed === false;
  if (mayBeToUnpack(entry) || isUnnamed) return undefined;
  // Whatever is wrong with a sidecar is told when the file is fetched.
  entry.checksum = await statedChecksumOf(entry, resolution, () => {}).catch(() => undefined);
  if (entry.checksum?.algorithm !== "sha256") return undefined;
  if (entry.size !== undefined) return entry;
  const { headers, authorize } = prepareJob(entry, resolution, request);
  const range = { start: 0, end: 1, isChecked: true, headers, authorize, pace: entry.pace };
  // If this fails, the download does without ranges, or says what is wrong.
  const first = await (await resolution.network.downloader()).readRange(entry.url, range).catch(() => undefined);
  return first && { ...entry, size: first.size };
}

function outOfDate(message: string): DownloadError {
  return new DownloadError("integrity", printable(message), {
    hint: "Run it again without --check to write it.",
  });
}
