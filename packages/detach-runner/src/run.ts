import { claimPath } from "@dl/file-claim";
import { toDownloadError } from "@dl/paths-errors";
import { CANCELLED } from "./cancel.js";
import { JobReporter, type RunningJob } from "./running-job.js";
import type { RunnerInput } from "./start.js";
import type { JobStatus } from "./status.js";

/** Does one job. What it returns goes into the `completed` status; what it throws, redacted, into the `failed` one. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that returns nothing must be accepted.
export type Work<Payload, S extends JobStatus> = (payload: Payload, job: RunningJob<S>) => Promise<Partial<S> | void>;

const TICK_MS = 100;
const TICKS_PER_WAITING_CHECK = 5;
const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/**
 * The runner's side of `startJob` and `startJobs`: calls `work` for every job at once, keeps their statuses, and
 * resolves with the final ones. A throw after `job.signal` is aborted counts as `cancelled`. `tidy` is called before
 * each outcome is written, also for a job that was cancelled before its work began.
 */
export async function runJobs<Payload = unknown, S extends JobStatus = JobStatus>(
  work: Work<Payload, S>,
  onSettled?: (status: S, payload: Payload) => void,
  tidy?: (status: S) => void,
): Promise<S[]> {
  const { json } = process.getBuiltinModule("node:stream/consumers");
  const { dir, jobs } = (await json(process.stdin)) as RunnerInput<Payload, S>;
  const unfinished = new Set<JobReporter<S>>();
  const unsupervise = supervise(unfinished);

  async function run({ status, payload, claim }: (typeof jobs)[number]): Promise<S> {
    const job = new JobReporter(dir, status);
    unfinished.add(job);
    let outcome: Parameters<typeof job.finish>;
    try {
      job.claim = claim && claimPath(claim.file, { token: claim.token, label: `"${status.id}"` });
      job.tick(0);
      job.signal.throwIfAborted();
      outcome = ["completed", (await work(payload, job)) ?? undefined];
    } catch (error) {
      outcome = job.signal.aborted
        ? ["cancelled", undefined, CANCELLED]
        : ["failed", undefined, toDownloadError(error)];
    }
    job.claim?.release();
    tidy?.(job.status);
    unfinished.delete(job);
    await job.finish(...outcome);
    onSettled?.(job.status, payload);
    return job.status;
  }

  return Promise.all(jobs.map(run)).finally(unsupervise);
}

/** Beats for the jobs, passes signals on to them, and speaks for them if the process crashes. Returns how to stop. */
function supervise<S extends JobStatus>(jobs: ReadonlySet<JobReporter<S>>): () => void {
  let ticks = 0;
  const timer = setInterval(() => {
    const includeWaiting = ++ticks % TICKS_PER_WAITING_CHECK === 0;
    for (const job of jobs) if (includeWaiting || !job.isWaiting) job.tick(TICK_MS / 2);
  }, TICK_MS);

  let cause = "it exited early.";
  const noteCrash = (error: unknown): void => {
    cause = toDownloadError(error).message;
  };
  const failAll = (): void => {
    const message = `The background process failed: ${cause}`;
    for (const job of jobs) void job.finish("failed", undefined, { code: "runner_failed", message });
  };
  const cancelAll = (): void => {
    for (const job of jobs) job.cancel();
  };
  process.on("uncaughtExceptionMonitor", noteCrash).on("exit", failAll);
  for (const signal of STOP_SIGNALS) process.on(signal, cancelAll);

  return (): void => {
    clearInterval(timer);
    process.off("uncaughtExceptionMonitor", noteCrash).off("exit", failAll);
    for (const signal of STOP_SIGNALS) process.off(signal, cancelAll);
  };
}
