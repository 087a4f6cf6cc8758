import { rm } from "node:fs/promises";
import { usageError } from "@dl/cli-kit";
import { cancelJob, isAlive, type JobStatus, ownCommand, readStatus, startJob, waitForJob } from "@dl/detach-runner";
import { DownloadError } from "@dl/paths-errors";
import { companionsOf, ownerOf } from "@dl/queue-store/internal";
import type { Payload, WorkContext } from "./session.js";

const JOB_ID = "run";
// Time to flush large partials and a large queue on a slow disk.
const GRACE_MS = 30_000;

export interface DetachedStatus extends JobStatus {
  details?: Parameters<WorkContext["ready"]>[0];
}

const folderOf = (queueFile: string): { dir: string } => ({ dir: companionsOf(queueFile).detached });

/**
 * Runs a task in a new process that outlives this one, and resolves once it is ready or has finished. If it fails
 * before that, its error is thrown here. `input` travels through a pipe, so it may hold secrets.
 */
export async function detach(
  queueFile: string,
  task: Payload["task"],
  input: unknown,
): Promise<Pick<DetachedStatus, "pid" | "details">> {
  const folder = folderOf(queueFile);
  await startJob(folder, { id: JOB_ID, command: ownCommand("background"), payload: { task, input } satisfies Payload });
  const { pid, details, error } = await waitForJob<DetachedStatus>(folder, JOB_ID, {
    until: ({ state }) => state !== "starting",
    intervalMs: 20,
  });
  if (!error) return { pid, details };
  await rm(folder.dir, { recursive: true, force: true });
  throw new DownloadError(error.code, error.message, { hint: error.hint });
}

/** Gives the pid of the process that was stopped, if there was one. */
export async function stopDetached(queueFile: string): Promise<number | undefined> {
  const folder = folderOf(queueFile);
  const status = readStatus(folder, JOB_ID);
  const wasRunning = status !== undefined && isAlive(status);
  if (wasRunning) await cancelJob(folder, JOB_ID, { graceMs: GRACE_MS });
  const owner = ownerOf(queueFile);
  if (!owner) return wasRunning ? status.pid : undefined;
  throw usageError(
    `The queue is being run by process ${owner.pid} on ${owner.hostname}, which cannot be stopped from here.`,
    "Press Ctrl-C where it runs, or send it SIGTERM.",
  );
}

/** Why the last detached run gave up, since it had no terminal to say so on. */
export function detachedFailure(queueFile: string): string | undefined {
  const status = readStatus(folderOf(queueFile), JOB_ID);
  return status?.state === "failed" ? [status.error?.message, status.error?.hint].join(" ").trim() : undefined;
}
