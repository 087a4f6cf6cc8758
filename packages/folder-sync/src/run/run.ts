import { writeLock } from "@dl/manifest";
import type { Input, Resolution } from "@dl/resolve";
import { openRun, type RunRequest } from "./context.js";
import type { RunEvent } from "./events.js";
import { fetchAll, type RunEnding } from "./fetch-all.js";
import { describeWritten, lockedEntriesOf } from "./lock-file.js";
import { Narrator } from "./narrator.js";
import { ResultFiles } from "./result-files.js";

export interface RunReport extends Pick<RunEnding, "wasStopped" | "checksumsExpected"> {
  /** Undefined for the cache, which takes one for each repository. */
  resolution?: Resolution;
  /** Every file that was asked for is in place, and every command has succeeded. */
  isComplete: boolean;
}

/** One run into a folder, from its options to its result files. */
export async function fillFolder(
  inputs: readonly Input[],
  asked: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<RunReport> {
  let recordFailure: unknown;
  const run = await openRun(inputs, { ...asked, mayWrite: true }, (error) => {
    recordFailure ??= error;
  });
  const { request, resolution, folder } = run;
  const results = new ResultFiles(request, resolution.out);
  const narrator = new Narrator(run, results, onEvent);
  const { unfinishedTorrents, otherwise, ...ending } = await fetchAll(inputs, run, narrator).finally(() => {
    folder.close();
    return resolution.close();
  });
  if (otherwise) return fillFolder(inputs, { ...asked, following: otherwise }, onEvent);

  narrator.tellEnding(ending.wasStopped, recordFailure);
  if (narrator.inPlace > 0 && resolution.checksums.areUnused && request.shard === undefined) {
    throw resolution.checksums.noneMatched();
  }
  const isComplete = narrator.unfinished === 0 && !ending.wasStopped;
  const { faults, problems } = resolution.notices;
  const wholes = [...faults.map(({ from }) => from), ...unfinishedTorrents];
  await results.write({ isComplete, wasStopped: ending.wasStopped, wholes, problems, torrents: resolution.torrents() });
  if (isComplete && request.writeLock !== undefined) {
    const changes = await writeLock(request.writeLock, await lockedEntriesOf(results.toLock, run));
    for (const line of describeWritten(request.writeLock, changes)) narrator.note(line);
  } else if (request.writeLock !== undefined) narrator.note("No lock is written, since the run did not succeed whole.");
  return { resolution, isComplete, ...ending };
}
