import { livenessOf, type ProcessIdentity } from "@dl/file-claim";
import type { DownloadErrorCode } from "@dl/paths-errors";
import * as z from "zod/mini";

export const SCHEMA = 1;

export interface JobError {
  code: DownloadErrorCode;
  message: string;
  /** What the user can do about it. */
  hint?: string;
  httpStatus?: number;
}

/** What every status file holds. Extend it with a job's own fields. Times are milliseconds since the epoch. */
export interface JobStatus extends ProcessIdentity {
  schema: number;
  id: string;
  /**
   * `starting` at first; then any name that the job chooses; at last `completed`, `failed` or `cancelled`.
   * `generating` is for a caller to write while it prepares a job that has no runner yet.
   */
  state: string;
  startedAt: number;
  /** Advances for as long as the runner lives, whether or not the job gets anywhere. */
  heartbeatAt: number;
  finishedAt?: number;
  error?: JobError;
  /** The runner has other jobs too, so cancelling this one never kills it. */
  sharedRunner?: boolean;
  /** Who holds the lease, and until when. */
  ownerId?: string;
  leaseUntil?: number;
}

// Loose, and with any schema number, so that a later release's job can be followed and rewritten without loss.
export const statusSchema = z.lazy(() =>
  z.looseObject({
    schema: z.number(),
    id: z.string(),
    pid: z.number(),
    startedAtMs: z.number(),
    state: z.string(),
    startedAt: z.number(),
    heartbeatAt: z.number(),
  }),
);

const SILENCE_LIMIT_MS = 30_000;

export function isTerminal(state: string): boolean {
  return state === "completed" || state === "failed" || state === "cancelled";
}

/** Whether the job is unfinished and its process runs. Where that cannot be proved, a heartbeat in the last 30 s will do. */
export function isAlive(status: JobStatus, now: number = Date.now()): boolean {
  if (isTerminal(status.state)) return false;
  const liveness = livenessOf(status, { heardFromAtMs: status.heartbeatAt });
  return liveness === "unknown" ? now - status.heartbeatAt <= SILENCE_LIMIT_MS : liveness === "alive";
}

/** Whether a live runner has the job. A status that a caller wrote names the caller, which is no runner. */
export function hasRunner(status: JobStatus): boolean {
  if (status.state === "generating" || status.pid === process.pid) return false;
  return isAlive(status) && livenessOf(status, { fresh: true }) !== "dead";
}

/** Tells one attempt at a job from another with the same id. */
export function attemptOf({ pid, startedAt }: JobStatus): string {
  return `${pid} ${startedAt}`;
}

/** The status as it ends. */
export function finished<S extends JobStatus>(status: S, state: string, error?: JobError): S {
  // Copied by name, because an Error's own fields would not serialise and its cause may hold a secret.
  const stored = error && { code: error.code, message: error.message, hint: error.hint, httpStatus: error.httpStatus };
  return { ...status, state, error: stored, finishedAt: Date.now() };
}
