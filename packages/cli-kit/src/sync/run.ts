import { mkdirSync } from "node:fs";
import { type Folder, FolderSync, findUnlisted, type JobExtras, type SyncEvent } from "@dl/folder-sync";
import { usageError } from "@dl/options";
import { Narrator } from "./narrator.js";
import type { Address, SyncArgs, Wanted } from "./request.js";
import type { Selection } from "./selection.js";

const STANDARD_INPUT = 0;
const LARGE_BYTES = 8 * 1024 * 1024;

export interface SyncHooks {
  /** A file is in place. */
  onFinished?(entry: Wanted): void;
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

interface Run {
  selection: Selection;
  args: SyncArgs;
  hooks: SyncHooks;
  folder: Folder;
  narrator: Narrator;
}

export async function runSync(selection: Selection, args: SyncArgs, hooks: SyncHooks): Promise<SyncReport> {
  const { network } = selection.inputs;
  let recordFailure: unknown;
  const folder = selection.openFolder((error) => {
    recordFailure ??= error;
  });
  const narrator = new Narrator(selection, folder, args);
  network.onEvent = (event) => narrator.onTransferEvent(event);
  narrator.tellRemarks();
  const { checksumsExpected, ...ending } = await fetchAll({ selection, args, hooks, folder, narrator }).finally(() => {
    folder.close();
    return network.close();
  });
  selection.checkFlagsMatched();
  narrator.tellEnding(ending.wasStopped, recordFailure);
  const { downloaded, skipped, failed, cancelled } = narrator.reporter.finish({ checksumsExpected });
  if (downloaded + skipped > 0 && selection.checksums.areUnused && args.shard === undefined) {
    throw usageError("No checksum matches a file of this run, so none of them was used.", "Check --checksums.");
  }
  return { ...ending, isComplete: failed + cancelled === 0 && !ending.wasStopped };
}

async function fetchAll(run: Run): Promise<Omit<SyncReport, "isComplete"> & { checksumsExpected: boolean }> {
  const { selection, args, hooks, folder } = run;
  const { reporter } = run.narrator;
  const sync = await openSync(run);
  const estimate = selection.inputs.lists.reduce((sum, { list }) => sum + list.estimatedLength, 0);
  const endListing = reporter.listing(selection.filter || args.shard ? undefined : estimate || undefined);
  let checksumsExpected = args.checksums.length > 0;
  let hasFolder = false;
  await selection.walk((entry) => {
    if (!hasFolder) mkdirSync(folder.root, { recursive: true });
    hasFolder = true;
    checksumsExpected ||= entry.checksum !== undefined;
    reporter.expect(1);
    return sync.add(entry);
  });
  endListing();

  let unfinishedTorrents: Address[] = [];
  if (selection.torrents().length > 0) {
    const { fetchTorrents } = await import("./torrents.js");
    unfinishedTorrents = await fetchTorrents({ selection, folder, sync, reporter, args, onFinished: hooks.onFinished });
  }
  await sync.finish(args.delete ? () => findUnlisted(folder, selection.census()) : undefined);
  return { wasStopped: sync.isStopped, unfinishedTorrents, checksumsExpected };
}

async function openSync({ selection, args, hooks, folder, narrator }: Run): Promise<FolderSync<Wanted>> {
  const { request, inputs } = selection;
  const names = [...request.addresses, ...args.list, ...args.checksums];
  return new FolderSync<Wanted>(folder, {
    downloader: await inputs.network.downloader(),
    prepareJob: (entry) => prepareJob(entry, selection),
    neverReplaces: request.file && !request.force,
    inputs: names.map((name) => (name === "-" ? STANDARD_INPUT : name)),
    action: args.exec === undefined ? undefined : { command: args.exec, stdoutIsTaken: args.json },
    signal: inputs.signal,
    onEvent(event) {
      narrator.onSyncEvent(event);
      if ("entry" in event && event.type !== "waiting")
        hooks[isSuccess(event) ? "onFinished" : "onUnfinished"]?.(event.entry);
    },
  });
}

function isSuccess(event: SyncEvent<Wanted>): boolean {
  return event.type === "kept" || (event.type === "transferred" && !("error" in event.outcome));
}

function prepareJob(entry: Wanted, { listings, inputs, request }: Selection): JobExtras {
  const listing = listings.of(entry);
  const access = listing?.authorize(entry.url);
  const own = access ? { ...access.headers, ...entry.headers } : entry.headers;
  return {
    url: access?.url ?? entry.url,
    headers: inputs.network.headersFor(entry.url, own),
    resume: !!(request.resume || listing?.keepsPartials),
    // A listing's order means nothing. Large files wait on bandwidth and small ones on round trips, so they overlap.
    priority: listing && (entry.size ?? entry.sizeHint ?? 0) >= LARGE_BYTES ? 1 : undefined,
  };
}
