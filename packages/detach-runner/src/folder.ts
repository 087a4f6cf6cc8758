import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Claim, removeFile, replaceFileSync, waitForClaimSync } from "@dl/file-claim";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import * as z from "zod/mini";
import { attemptOf, isTerminal, type JobStatus, statusSchema } from "./status.js";

/** Where the statuses of one kind of job live, and what is particular to that kind. */
export interface JobFolder<S extends JobStatus = JobStatus> {
  dir: string;
  /** Checks the job's own fields. A status for which it throws counts as absent. */
  parse?: (status: JobStatus) => S;
  /** Called with the last status of a runner that died. True if its work had in fact been completed. */
  recover?: (status: S) => boolean;
  /** Called just before an outcome is recorded on a runner's behalf, to give back what the job had taken. */
  tidy?: (status: S) => void;
}

const ID = /^(?!\.)(?!.*\.\.)[\w.-]{1,200}$/;
const LOCK_WAIT_MS = 5000;
/** So that an action can call functions that lock the same job. */
const locksHeld = new Set<string>();
const leaseSchema = z.lazy(() => z.object({ ownerId: z.optional(z.string()), leaseUntil: z.optional(z.number()) }));

export function fileOf(dir: string, id: string, extension: "json" | "lease" | "cancel" | "lock"): string {
  if (typeof id === "string" && ID.test(id)) return join(dir, `${id}.${extension}`);
  throw new DownloadError("validation", `"${printable(String(id).slice(0, 60))}" is not a valid id.`, {
    hint: 'Use up to 200 letters, digits, ".", "_" and "-", with no leading dot and no "..".',
  });
}

export function statusPath({ dir }: { dir: string }, id: string): string {
  return fileOf(dir, id, "json");
}

/** Undefined when there is no such job, or its file is not a status. */
export function readStatus<S extends JobStatus = JobStatus>(folder: JobFolder<S>, id: string): S | undefined {
  const status = readJson(statusPath(folder, id), (json) => {
    const common = statusSchema.parse(json);
    return folder.parse ? folder.parse(common) : (common as JobStatus as S);
  });
  if (status?.id !== id) return undefined;
  // The lease has a file of its own, which the runner never writes.
  const lease = readJson(fileOf(folder.dir, id, "lease"), (json) => leaseSchema.parse(json));
  if (!lease) return status;
  delete status.ownerId;
  delete status.leaseUntil;
  return { ...status, ...lease };
}

/** Newest first. */
export function listStatuses<S extends JobStatus = JobStatus>(folder: JobFolder<S>): S[] {
  return (unlessAbsent(() => readdirSync(folder.dir, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isFile() && entry.name.endsWith(".json"))
    .map((entry) => entry.name.slice(0, -".json".length))
    .flatMap((id) => (ID.test(id) && readStatus(folder, id)) || [])
    .sort((a, b) => b.startedAt - a.startedAt);
}

/** Atomic, and readable only by the user. Leaves the lease alone. */
export function storeStatus<S extends JobStatus>(folder: JobFolder<S>, status: S): void {
  writePrivately(folder.dir, statusPath(folder, status.id), status);
}

/** Forgets a job. It does not stop one that is running. */
export function clearStatus({ dir }: { dir: string }, id: string): void {
  for (const extension of ["json", "lease", "cancel"] as const) removeFile(fileOf(dir, id, extension));
}

export function writePrivately(dir: string, file: string, json: unknown, impatient = false): void {
  const write = (): void => replaceFileSync(file, `${JSON.stringify(json)}\n`, { mode: 0o600, impatient });
  try {
    write();
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
    makeFolder(dir);
    write();
  }
}

function makeFolder(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

/** Excludes everyone but the job's runner, for a moment's read and write. Throws `conflict` if it stays taken. */
export function lockJob(dir: string, id: string): Claim {
  const file = fileOf(dir, id, "lock");
  makeFolder(dir);
  return waitForClaimSync(file, { timeoutMs: LOCK_WAIT_MS, subject: `The status of "${id}"` });
}

/** Runs `action`, which must not be asynchronous, while no other caller in any process does so for this id. */
export function whileLocked<T>(dir: string, id: string, action: () => T): T {
  const file = fileOf(dir, id, "lock");
  if (locksHeld.has(file)) return action();
  const lock = lockJob(dir, id);
  locksHeld.add(file);
  try {
    return action();
  } finally {
    locksHeld.delete(file);
    lock.release();
  }
}

/** Records an outcome on a runner's behalf, unless it has recorded one or a newer attempt has the id. Returns what stands. */
export function settle<S extends JobStatus>(folder: JobFolder<S>, seen: S, outcome: (last: S) => S): S {
  return whileLocked(folder.dir, seen.id, () => {
    const last = readStatus(folder, seen.id) ?? seen;
    if (isTerminal(last.state) || attemptOf(last) !== attemptOf(seen)) return last;
    const settled = outcome(last);
    if (isTerminal(settled.state)) folder.tidy?.(settled);
    storeStatus(folder, settled);
    return settled;
  });
}

export function readJson<T>(file: string, parse: (json: unknown) => T): T | undefined {
  const text = unlessAbsent(() => readFileSync(file, "utf8"));
  try {
    return text === undefined ? undefined : parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
