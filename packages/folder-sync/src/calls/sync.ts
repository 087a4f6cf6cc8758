import { resolve } from "node:path";
import type { Entry } from "@dl/manifest";
import { type Given, readOptions, type SyncSettings, syncFlags, usageError } from "@dl/options/internal";
import { DownloadError, redactUrl } from "@dl/paths-errors";
import type { Input } from "@dl/resolve";
import type { Preview } from "../preview.js";
import { dryRun, runSync } from "../run/destination.js";
import type { RunEvent } from "../run/events.js";
import { checkHooks, inputsOf, type Sources } from "./arguments.js";
import { OptionNames } from "./option-names.js";
import { ProgressCounter, type SyncProgress } from "./progress.js";
import { failureIn, type SyncFailure, throwIfAny } from "./sync-error.js";
import { SyncedFiles, type SyncResult } from "./synced-files.js";

const PROGRESS_MS = 250;

export interface PlanOptions extends Given<typeof syncFlags> {
  signal?: AbortSignal | undefined;
}

export interface SyncOptions extends PlanOptions {
  /** Called a few times a second, and once at the end. */
  onProgress?: ((progress: SyncProgress) => void) | undefined;
  /** Everything that the commands show. If it throws, the run stops and rejects with that. */
  onEvent?: ((event: RunEvent) => void) | undefined;
}

/** Makes a folder match some sources, and prints nothing. It rejects with a `DownloadError` unless the folder is whole. */
export async function sync(
  sources: Sources,
  folder: string | undefined,
  options: SyncOptions = {},
): Promise<SyncResult> {
  const listenerFault = new AbortController();
  const names = new OptionNames([sources, folder, options]);
  return syncWith(sources, folder, options, names, listenerFault)
    .catch(names.rethrow)
    .finally(() => listenerFault.signal.throwIfAborted());
}

/** @param listenerFault Aborted with whatever a listener throws. */
async function syncWith(
  sources: Sources,
  folder: string | undefined,
  { signal, onProgress, onEvent, ...given }: SyncOptions,
  names: OptionNames,
  listenerFault: AbortController,
): Promise<SyncResult> {
  checkHooks({ signal, onProgress, onEvent });
  const settings = settingsFor(folder, given);
  const result: SyncResult = {
    folder: resolve(folder ?? ""),
    files: [],
    revisions: [],
    deleted: [],
    setAside: [],
    notes: [],
  };
  const failures: SyncFailure[] = [];
  const files = new SyncedFiles(result.folder);
  const counter = new ProgressCounter();
  const guarded = (listen: () => void): void => {
    try {
      if (!listenerFault.signal.aborted) listen();
    } catch (error) {
      listenerFault.abort(error);
    }
  };
  const tellProgress = (): void => guarded(() => onProgress?.(counter.now()));
  const stop = AbortSignal.any([listenerFault.signal, ...(signal ? [signal] : [])]);
  const request = { ...settings, signal: stop };
  const timer = onProgress && setInterval(tellProgress, PROGRESS_MS);
  try {
    const { wasStopped } = await runSync(inputsOrNone(sources, settings), request, (told) => {
      const event = names.inEvent(told);
      counter.take(event);
      gather(event, result, failures);
      if (event.type === "file") files.add(event);
      guarded(() => onEvent?.(event));
    });
    tellProgress();
    if (wasStopped && (signal?.aborted || failures.length === 0)) {
      failures.unshift({ error: new DownloadError("cancelled", "The sync was stopped.") });
    }
  } finally {
    clearInterval(timer);
  }
  result.files = files.all();
  throwIfAny(failures, result);
  return result;
}

function settingsFor(
  folder: string | undefined,
  given: Given<typeof syncFlags>,
): SyncSettings & { out: string | undefined } {
  const settings = readOptions(syncFlags, given);
  if (settings.hfCache || (typeof folder === "string" && folder !== "")) return { ...settings, out: folder };
  throw usageError("There is no folder to download into.", "Give its path as the second argument.");
}

/** A program's array may well be empty. A lock of nothing would more likely be a slip, so that is still refused. */
function inputsOrNone(sources: Sources, { list, writeLock }: SyncSettings): Input[] {
  const inputs = inputsOf(sources);
  const isEmpty = inputs.length + list.length === 0 && writeLock === undefined;
  return isEmpty ? [{ name: "the sources", bytes: new Uint8Array() }] : inputs;
}

function gather(event: RunEvent, result: SyncResult, failures: SyncFailure[]): void {
  if (event.type === "note") result.notes.push(event.message);
  else if (event.type === "revision") result.revisions.push({ address: event.address, commit: event.commit });
  else if (event.type === "snapshot") result.folder = event.path;
  else if (event.type === "deleted") result.deleted.push(event.path);
  else if (event.type === "set-aside") result.setAside.push({ path: event.path, to: event.to });
  else failures.push(...failureIn(event));
}

export interface PlanResult {
  /** `path` is absolute, and undefined while only the server knows it. `url` is without its secrets. */
  files: Array<
    Pick<Entry, "url" | "size" | "checksum" | "line"> & {
      input: number;
      path: string | undefined;
      state: Preview["fate"];
    }
  >;
  /** What `delete` would remove. */
  toDelete: string[];
  notes: string[];
}

/** What `sync` would do with the same arguments. It writes nothing, and rejects if a source cannot be read whole. */
export async function plan(
  sources: Sources,
  folder: string | undefined,
  options: PlanOptions = {},
): Promise<PlanResult> {
  const names = new OptionNames([sources, folder, options]);
  const planned = await planWith(sources, folder, options).catch(names.rethrow);
  return { ...planned, notes: planned.notes.map((note) => names.inText(note)) };
}

async function planWith(
  sources: Sources,
  folder: string | undefined,
  // A program may give one object to both calls, and a plan has nothing to tell its listeners.
  { signal, onProgress, onEvent, ...given }: SyncOptions,
): Promise<PlanResult> {
  checkHooks({ signal, onProgress, onEvent });
  const files: PlanResult["files"] = [];
  const request = { ...settingsFor(folder, given), signal };
  const { resolution, doomed } = await dryRun(
    inputsOrNone(sources, request),
    request,
    ({ url, input = 0, line, size, checksum }, { path, fate }) => {
      return void files.push({
        url: redactUrl(url),
        path: path && resolve(folder ?? "", path),
        input,
        line,
        size,
        checksum,
        state: fate,
      });
    },
  );
  if (signal?.aborted) throw new DownloadError("cancelled", "The plan was stopped.");
  const { notices } = resolution;
  throwIfAny([
    ...notices.faults.map(({ error, from }) => ({ error, url: from.address, input: from.input, line: from.line })),
    ...notices.problems
      .filter(({ isDownload }) => isDownload)
      .map(({ input, line, message }) => ({ error: new DownloadError("validation", message), input, line })),
  ]);
  const notes = notices.take().map(({ message }) => message);
  return { files, toDelete: doomed.map(({ path }) => resolve(folder ?? "", path)), notes };
}
