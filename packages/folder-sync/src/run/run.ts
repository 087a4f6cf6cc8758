import { writeLock } from "@dl/manifest";
import type { Input, Resolution } from "@dl/resolve";
import { openRun, type RunEnding, type RunRequest } from "./context.js";
import type { RunEvent } from "./events.js";
import { fetchAll } from "./fetch-all.js";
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
  const ending = await fetchAll(inputs, run, narrator).finally(() => {
    folder.close();
    return resolution.close();
  });
  const { walk, wasStopped, checksumsExpected, unfinishedTorrents, otherwise } = ending;
  if (otherwise) return fillFolder(inputs, { ...asked, following: otherwise }, onEvent);

  narrator.tellEnding(ending, recordFailure);
  if (narrator.inPlace > 0 && request.shard === undefined) walk.checkChecksumsUsed();
  const isComplete = narrator.unfinished === 0 && !wasStopped;
  const { faults, problems } = resolution.notices;
  const wholes = [...faults.map(({ from }) => from), ...unfinishedTorrents];
  await results.write({ isComplete, wasStopped, wholes, problems, torrents: walk.torrents });
  if (isComplete && request.writeLock !== undefined) {
    const changes = await writeLock(request.writeLock, await lockedEntriesOf(results.toLock, run, walk));
    for (const line of describeWritten(request.writeLock, changes)) narrator.note(line);
  } else if (request.writeLock !== undefined) narrator.note("No lock is written, since the run did not succeed whole.");
  return { resolution, isComplete, wasStopped, checksumsExpected };
}
