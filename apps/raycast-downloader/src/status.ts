import { mkdirSync } from "node:fs";
import * as jobs from "@dl/detach-runner";
import type { DownloadStatus } from "./download-status.js";
import { discardPartial } from "./leftovers.js";
import { statusFolder } from "./status-folder.js";

export { isAlive, isTerminal, type Watcher } from "@dl/detach-runner";
export type { DownloadState, DownloadStatus } from "./download-status.js";

export type WatchHandlers = jobs.WatchHandlers<DownloadStatus>;

interface InFolder {
  /** The status folder. Default: `downloads` in the extension's support folder. */
  dir?: string;
}

/** The status folder, which is made if it is missing. Only the `.json` files in it are read as statuses. */
export function statusDir(dir?: string): string {
  const path = statusFolder(dir).dir;
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/**
 * Runs `action`, which must be short and synchronous, while no other command does so for this id. The id need not be
 * a download's. Throws `conflict` if the lock stays taken for 5 s.
 */
export function withStatusLock<T>(id: string, dir: string | undefined, action: () => T): T {
  return jobs.whileLocked(statusFolder(dir).dir, id, action);
}

export function statusPath(id: string, dir?: string): string {
  return jobs.statusPath(statusFolder(dir), id);
}

/** Null when there is no such download, or its file is not a status. */
export function readStatus(id: string, dir?: string): DownloadStatus | null {
  return jobs.readStatus(statusFolder(dir), id) ?? null;
}

/** Newest first. */
export function listStatuses(dir?: string): DownloadStatus[] {
  return jobs.listStatuses(statusFolder(dir));
}

/** Atomic, with mode 0600. A lease in it counts, unless it would shorten or take over the one that stands. */
export function writeStatus(status: DownloadStatus<unknown>, dir?: string): void {
  jobs.writeStatus({ dir: statusFolder(dir).dir }, status);
}

/** Forgets a download. It stops nothing, and removes no partial. */
export function clearStatus(id: string, dir?: string): void {
  jobs.clearStatus(statusFolder(dir), id);
}

/** Polls until the download settles or is abandoned, or `stop` is called. Stopping does not cancel it. */
export function watchStatus(
  id: string,
  handlers: WatchHandlers,
  options: jobs.WatchOptions & InFolder = {},
): jobs.Watcher {
  return jobs.watchJob(statusFolder(options.dir), id, handlers, options);
}

/** Forgets downloads that ended long ago, removes their partials, and returns how many. Never a running one. */
export function pruneStatuses(options: jobs.PruneOptions & InFolder = {}): number {
  const folder = statusFolder(options.dir);
  const pruned = jobs.pruneStatuses(folder, options);
  if (pruned.length === 0) return 0;
  // A partial belongs to the latest attempt at its path, which may have another id.
  const stillKnown = new Set(jobs.listStatuses(folder).map(({ outputPath }) => outputPath));
  for (const status of pruned) {
    if (status.state !== "completed" && !stillKnown.has(status.outputPath)) discardPartial(status);
  }
  return pruned.length;
}

/** Whether a download that is under way has had no bytes for this long. One that waits its turn is not stalled. */
export function isStalled(status: DownloadStatus<unknown>, stallAfterMs: number, now: number = Date.now()): boolean {
  return status.state === "downloading" && now - (status.lastByteAt ?? status.startedAt) > stallAfterMs;
}

/** Makes `ownerId` the one window that acts on a download, or renews its lease. Null when another has it. */
export function acquireLease(id: string, options: jobs.LeaseOptions & InFolder): DownloadStatus | null {
  return jobs.acquireLease(statusFolder(options.dir), id, options) ?? null;
}

/** Does nothing unless `ownerId` holds the lease. */
export function releaseLease(id: string, ownerId: string, dir?: string): void {
  jobs.releaseLease(statusFolder(dir), id, ownerId);
}
