import type { ChildProcess } from "node:child_process";
import { resolve } from "node:path";
import { type Claim, childIdentity, claimPath, removeFile } from "@dl/file-claim";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { recordExit } from "./exit.js";
import { fileOf, type JobFolder, lockJob, readStatus, statusPath, storeStatus } from "./folder.js";
import { type RunnerCommand, spawnDetached, spawnFailure } from "./spawn.js";
import { hasRunner, isTerminal, type JobStatus, SCHEMA } from "./status.js";

export interface JobRequest<S extends JobStatus = JobStatus> {
  /** Default: a UUID. May be used again once the job has ended. */
  id?: string;
  /** Any JSON. It reaches the runner through a pipe and is stored nowhere, so it may hold secrets. */
  payload?: unknown;
  /** The job's own fields in its first status. */
  fields?: Omit<S, keyof JobStatus>;
  /** A claim file to take before anything starts. The runner holds it until the job ends. */
  claim?: { file: string; subject?: string };
}

export interface Ticket {
  id: string;
  pid: number;
  statusPath: string;
}

/** What the runner reads from its standard input. */
export interface RunnerInput<Payload = unknown, S extends JobStatus = JobStatus> {
  dir: string;
  jobs: Array<{ status: S; payload: Payload; claim: { file: string; token: string } | undefined }>;
}

/**
 * Starts a runner that outlives this process, and resolves once the job's first status is on disk. Throws `conflict`
 * if the id is still running or the claim is held, and `runner_failed` if the system refuses to start the program.
 */
export async function startJob<S extends JobStatus = JobStatus>(
  folder: JobFolder<S>,
  request: RunnerCommand & JobRequest<S>,
): Promise<Ticket> {
  const [ticket] = await startJobs(folder, request, [request]);
  return ticket as Ticket;
}

/** `startJob` for several jobs in one runner. If any is refused, none starts. */
export async function startJobs<S extends JobStatus = JobStatus>(
  folder: JobFolder<S>,
  runner: RunnerCommand,
  requests: ReadonlyArray<JobRequest<S>>,
): Promise<Ticket[]> {
  if (requests.length === 0) return [];
  const locks = new Map<string, Claim>();
  const claims: Array<Claim | undefined> = [];
  const statuses: S[] = [];
  let child: ChildProcess | undefined;
  let briefed: Promise<unknown>;
  try {
    for (const { id = process.getBuiltinModule("node:crypto").randomUUID(), claim } of requests) {
      if (locks.has(id)) throw new DownloadError("conflict", `The id "${id}" is given twice.`);
      locks.set(id, lockJob(folder.dir, id));
      refuseIfRunning(folder, id);
      claims.push(claim && claimPath(resolve(claim.file), { subject: claim.subject, label: `"${id}"` }));
    }
    child = spawnDetached(runner);
    if (child.pid === undefined) throw await new Promise((report) => child?.once("error", report)).then(spawnFailure);

    const identity = childIdentity(child.pid);
    const now = Date.now();
    const common = { schema: SCHEMA, ...identity, state: "starting", startedAt: now, heartbeatAt: now };
    const sharedRunner = requests.length > 1 || undefined;
    const jobs = [...locks.keys()].map((id, index) => {
      const status = { id, ...common, sharedRunner, ...requests[index]?.fields } as S;
      const claim = claims[index];
      dropSpentLease(folder, id);
      storeStatus(folder, status);
      statuses.push(status);
      claim?.handTo(identity);
      return { status, payload: requests[index]?.payload, claim: claim && { file: claim.file, token: claim.token } };
    });
    recordExit(folder, child, identity, [...locks.keys()]);
    // The runner does nothing until it has read this, so it cannot race with the writes above.
    const input = JSON.stringify({ dir: resolve(folder.dir), jobs } satisfies RunnerInput);
    const { stdin } = child;
    briefed = new Promise((done) => stdin?.on("error", done).on("close", done).end(input));
  } catch (error) {
    child?.kill("SIGKILL");
    for (const claim of claims) claim?.release();
    throw toDownloadError(error);
  } finally {
    for (const lock of locks.values()) lock.release();
  }
  await briefed;
  return statuses.map(({ id, pid }) => ({ id, pid, statusPath: statusPath(folder, id) }));
}

// A lease on a job that has ended is spent. Whoever is preparing one, or has adopted a dead runner's, keeps theirs.
function dropSpentLease({ dir }: { dir: string }, id: string): void {
  const earlier = readStatus({ dir }, id);
  if (!earlier || isTerminal(earlier.state)) removeFile(fileOf(dir, id, "lease"));
}

function refuseIfRunning({ dir }: { dir: string }, id: string): void {
  const earlier = readStatus({ dir }, id);
  if (!earlier || !hasRunner(earlier)) return;
  throw new DownloadError("conflict", `"${id}" is still running, as process ${earlier.pid}.`, {
    hint: "Wait for it to finish, or stop it.",
  });
}
