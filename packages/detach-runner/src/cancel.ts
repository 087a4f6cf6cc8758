import { existsSync } from "node:fs";
import { killProcessTree, livenessOf, removeFile } from "@dl/file-claim";
import { fileOf, type JobFolder, readJson, readStatus, settle, writePrivately } from "./folder.js";
import { attemptOf, finished, hasRunner, isAlive, isTerminal, type JobError, type JobStatus } from "./status.js";

export interface CancelOptions {
  /** Cancel only if this is the runner's pid, and so not a later attempt with the same id. */
  pid?: number;
  /** How long the runner has to stop by itself before it is killed. Default 2,000. */
  graceMs?: number;
}

export const CANCELLED: JobError = { code: "cancelled", message: "Cancelled." };
const POLL_MS = 20;
const DEATH_WAIT_MS = 2000;

/**
 * Asks through a file, since on Windows every signal is a hard kill. A runner that does not answer is killed, but only
 * if its identity is proved and it has no other jobs. True when a running job was stopped. Otherwise an unfinished job
 * is still recorded as cancelled, and the request stands for its runner to find.
 */
export async function cancelJob<S extends JobStatus = JobStatus>(
  folder: JobFolder<S>,
  id: string,
  { pid, graceMs = 2000 }: CancelOptions = {},
): Promise<boolean> {
  const status = readStatus(folder, id);
  if (!status || isTerminal(status.state) || (pid !== undefined && pid !== status.pid)) return false;

  let stopped = false;
  if (hasRunner(status)) {
    const request = fileOf(folder.dir, id, "cancel");
    writePrivately(folder.dir, request, attemptOf(status));
    stopped = await waitUntil(graceMs, () => {
      const now = readStatus(folder, id);
      return !now || attemptOf(now) !== attemptOf(status) || !isAlive(now);
    });
    if (!stopped && !status.sharedRunner && livenessOf(status, { fresh: true }) === "alive") {
      killProcessTree(status.pid);
      stopped = await waitUntil(DEATH_WAIT_MS, () => livenessOf(status, { fresh: true }) === "dead");
      removeFile(request);
    }
  }
  const { state } = settle(folder, status, (last) =>
    folder.recover?.(last) ? finished(last, "completed") : finished(last, "cancelled", CANCELLED),
  );
  return stopped && state !== "completed";
}

/** Whether somebody has asked for this attempt to end. */
export function isCancelRequested(dir: string, status: JobStatus): boolean {
  const file = fileOf(dir, status.id, "cancel");
  return existsSync(file) && readJson(file, String) === attemptOf(status);
}

async function waitUntil(limitMs: number, condition: () => boolean): Promise<boolean> {
  for (let waitedMs = 0; !condition(); waitedMs += POLL_MS) {
    if (waitedMs >= limitMs) return false;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return true;
}
