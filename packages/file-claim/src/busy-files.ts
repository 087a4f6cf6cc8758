import fs from "node:fs";
import { errnoOf } from "@dl/paths-errors";

// On Windows and SMB, a file cannot be renamed or removed while a reader or a virus scanner has it open.
const BUSY = ["EBUSY", "EPERM", "EACCES"];
const BRIEFLY_MS = 1000;
/** A scanner can take a minute over a large file. */
const SCAN_MS = 90_000;

/**
 * Runs `action` until no other program is in its way, for up to 90 s, without blocking. Rejects with the last refusal
 * once that time is up or `signal` has aborted.
 */
export async function whenNotBusy<T>(action: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let waitedMs = 0; ; ) {
    try {
      return await action();
    } catch (error) {
      if (signal?.aborted) throw error;
      // Elsewhere, the other two codes nearly always mean what they say.
      const mayBeScanner = process.platform === "win32" || errnoOf(error) === "EBUSY";
      const waitMs = nextWait(error, waitedMs, mayBeScanner ? SCAN_MS : BRIEFLY_MS);
      await sleep(waitMs);
      waitedMs += waitMs;
    }
  }
}

/** `whenNotBusy` for a caller that cannot yield. It gives up after a second. */
export function whenNotBusySync<T>(action: () => T): T {
  for (let waitedMs = 0; ; ) {
    try {
      return action();
    } catch (error) {
      const waitMs = nextWait(error, waitedMs, BRIEFLY_MS);
      sleepSync(waitMs);
      waitedMs += waitMs;
    }
  }
}

/** A rename that waits up to a second for whoever has either file open. */
export function renameSyncPatiently(from: string, to: string): void {
  whenNotBusySync(() => fs.renameSync(from, to));
}

/** Whether a rename or a removal may have failed only because another program has the file open. */
export function isBusy(error: unknown): boolean {
  return BUSY.includes(errnoOf(error) ?? "");
}

function nextWait(error: unknown, waitedMs: number, patienceMs: number): number {
  if (!isBusy(error) || waitedMs >= patienceMs) throw error;
  return Math.min(5 + waitedMs, 250);
}

/** Removes a file if it is there. On Windows, the `rmSync` of Node 23 to 24.13 fails on any name that is not ASCII. */
export function removeFile(path: string): void {
  try {
    fs.unlinkSync(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
  }
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
