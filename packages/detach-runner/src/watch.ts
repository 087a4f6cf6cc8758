import { livenessOf } from "@dl/file-claim";
import { isExitAwaited } from "./exit.js";
import { type JobFolder, readStatus, settle, statusPath } from "./folder.js";
import { attemptOf, finished, isAlive, isTerminal, type JobStatus } from "./status.js";

export interface WatchHandlers<S> {
  /** The first status seen and each that differs from the one before, heartbeats and the outcome included. */
  onChange?: (status: S) => void;
  /** The job has ended. So does the watch. */
  onSettled?: (status: S) => void;
  /** The runner died without recording an outcome. The watch ends. */
  onAbandoned?: (status: S) => void;
  /** There is no readable status. Called once; the watch ends unless one appears within 10 s. */
  onMissing?: () => void;
}

export interface WatchOptions {
  /** Default 400. */
  intervalMs?: number;
}

export interface Watcher {
  stop(): void;
}

const MISSING_GRACE_MS = 10_000;
// Time for a parent other than us to record why it failed.
const DEAD_GRACE_MS = 50;
// Time for a runner known only by its heartbeat to beat again after the machine wakes.
const SILENT_GRACE_MS = 5000;

/** Polls a job's status, first as soon as the caller yields. Polled, because each write replaces the file. */
export function watchJob<S extends JobStatus = JobStatus>(
  folder: JobFolder<S>,
  id: string,
  handlers: WatchHandlers<S>,
  { intervalMs = 400 }: WatchOptions = {},
): Watcher {
  statusPath(folder, id);
  let stopped = false;
  let timer: NodeJS.Timeout | undefined;
  let lastStatus: S | undefined;
  let lastSeen: string | undefined;
  // A sum of intervals rather than a difference of clocks, so that time asleep does not count.
  let troubleMs = 0;

  function stop(): void {
    stopped = true;
    clearTimeout(timer);
  }

  function pollAgain(delayMs: number, inTrouble: boolean): void {
    troubleMs = inTrouble ? troubleMs + Math.max(1, delayMs) : 0;
    timer = setTimeout(poll, delayMs);
  }

  // The next poll is set before any handler runs, so that one which throws does not end the watch.
  function poll(): void {
    if (stopped) return;
    let status = readOr(lastStatus, folder, id);
    // Not on any change, since a handler that renews a lease makes one at every poll.
    if ((status && attemptOf(status)) !== (lastStatus && attemptOf(lastStatus))) troubleMs = 0;
    lastStatus = status;
    const seen = JSON.stringify(status ?? null);
    let changed = seen !== lastSeen;
    lastSeen = seen;
    if (!status) {
      if (troubleMs < MISSING_GRACE_MS) pollAgain(intervalMs, true);
      if (changed) handlers.onMissing?.();
      return;
    }
    let ended = isTerminal(status.state);
    if (!ended && (isAlive(status) || isExitAwaited(status))) pollAgain(intervalMs, false);
    else if (!ended) {
      const graceMs = livenessOf(status) === "dead" ? DEAD_GRACE_MS : SILENT_GRACE_MS;
      ended = troubleMs >= graceMs;
      if (!ended) pollAgain(Math.min(intervalMs, graceMs), true);
      else if (folder.recover?.(status)) {
        status = recordCompleted(folder, status);
        changed = true;
      }
    }
    try {
      if (changed) handlers.onChange?.(status);
    } finally {
      if (ended && !stopped) (isTerminal(status.state) ? handlers.onSettled : handlers.onAbandoned)?.(status);
    }
  }

  queueMicrotask(poll);
  return { stop };
}

// A poll has no caller to throw to, and Windows refuses a read that meets a rename.
function readOr<S extends JobStatus>(fallback: S | undefined, folder: JobFolder<S>, id: string): S | undefined {
  try {
    return readStatus(folder, id);
  } catch {
    return fallback;
  }
}

function recordCompleted<S extends JobStatus>(folder: JobFolder<S>, status: S): S {
  const completed = finished(status, "completed");
  try {
    return settle(folder, status, () => completed);
  } catch {
    return completed;
  }
}
