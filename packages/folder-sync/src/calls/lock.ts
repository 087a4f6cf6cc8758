import type { LockChanges } from "@dl/manifest";
import { type Given, lockingFlags, readOptions, usageError } from "@dl/options/internal";
import { DownloadError } from "@dl/paths-errors";
import type { RunEvent } from "../run/events.js";
import { lockSources } from "../run/lock-sources.js";
import { checkHooks, inputsOf, type Sources } from "./arguments.js";
import { OptionNames } from "./option-names.js";
import { failureIn, type SyncFailure, throwIfAny } from "./sync-error.js";

export interface LockOptions extends Given<typeof lockingFlags> {
  signal?: AbortSignal | undefined;
}

export interface LockResult {
  /** How it differs from the lock that was there. Undefined if there was none. */
  changes: LockChanges | undefined;
  notes: string[];
}

/**
 * Writes the lock of some sources, with no folder, and fetches only what they give no SHA-256 for. It rejects with a
 * `DownloadError` if a file cannot be pinned, or with `check`, if the lock would change.
 */
export async function lock(sources: Sources, file: string, options: LockOptions = {}): Promise<LockResult> {
  const names = new OptionNames([sources, file, options]);
  const { changes, notes } = await lockWith(sources, file, options).catch(names.rethrow);
  return { changes, notes: notes.map((note) => names.inText(note)) };
}

async function lockWith(sources: Sources, file: string, { signal, ...given }: LockOptions): Promise<LockResult> {
  if (typeof file !== "string" || file === "")
    throw usageError("There is no lock to write.", "Give its path as the second argument.");
  checkHooks({ signal });
  const notes: string[] = [];
  const failures: SyncFailure[] = [];
  const gather = (event: RunEvent): void => {
    if (event.type === "note") notes.push(event.message);
    else failures.push(...failureIn(event));
  };
  const request = { ...readOptions(lockingFlags, given), signal };
  const { isComplete, changes } = await lockSources(inputsOf(sources), file, request, gather);
  throwIfAny(failures);
  if (!isComplete) throw new DownloadError("cancelled", "The run was stopped, so no lock is written.");
  return { changes, notes };
}
