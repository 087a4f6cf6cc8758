import { writeLock } from "@dl/manifest";
import type { Input, Resolution } from "@dl/resolve";
import type { RunEvent } from "./events.js";
import { type Ending, fetchAll } from "./fetch-all.js";
import { describeWritten, lockedEntriesOf } from "./lock-file.js";
import { Narrator } from "./narrator.js";
import { ResultFiles } from "./result-files.js";
import { openSite, type RunRequest } from "./site.js";

export interface RunReport extends Pick<Ending, "wasStopped" | "checksumsExpected"> {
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
  const site = await openSite(inputs, { ...asked, mayWrite: true }, (error) => {
    recordFailure ??= error;
  });
  const { request, resolution, folder } = site;
  const results = new ResultFiles(request, resolution.out);
  const narrator = new Narrator(site, results, onEvent);
  const { unfinishedTorrents, otherwise, ...ending } = await fetchAll(inputs, site, narrator).finally(() => {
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
    const changes = await writeLock(request.writeLock, await lockedEntriesOf(results.toLock, site));
    for (const line of describeWritten(request.writeLock, changes)) narrator.note(line);
  } else if (request.writeLock !== undefined) narrator.note("No lock is written, since the run did not succeed whole.");
  return { resolution, isComplete, ...ending };
}
