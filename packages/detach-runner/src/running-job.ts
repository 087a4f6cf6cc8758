import { statSync, writeFileSync } from "node:fs";
import { type Claim, removeFile, whenNotBusy } from "@dl/file-claim";
import { isCancelRequested } from "./cancel.js";
import { fileOf, writePrivately } from "./folder.js";
import { finished, type JobError, type JobStatus } from "./status.js";

/** A job, as its runner sees it. */
export interface RunningJob<S extends JobStatus = JobStatus> {
  readonly status: Readonly<S>;
  /** Aborted when the job is cancelled, or the runner gets SIGTERM, SIGINT or SIGHUP. */
  readonly signal: AbortSignal;
  /** The claim that the request asked for. It is released for you. */
  readonly claim: Claim | undefined;
  /** Changes the status, and writes it before returning. */
  update(changes: Partial<S>): void;
  /** Changes the status, and leaves the writing to the next update or heartbeat. */
  note(changes: Partial<S>): void;
  /** Sets a function whose result goes into each write, heartbeats included. For figures that change all the time. */
  track(sample: () => Partial<S>): void;
}

const HEARTBEAT_MS = 500;
// Thousands of jobs may be waiting their turn in one runner, with nothing to report.
const WAITING_HEARTBEAT_MS = 10_000;

/** Keeps one job's status file true. */
export class JobReporter<S extends JobStatus> implements RunningJob<S> {
  status: S;
  claim: Claim | undefined;
  readonly #dir: string;
  readonly #cancellation = new AbortController();
  #sample: (() => Partial<S>) | undefined;

  constructor(dir: string, status: S) {
    this.#dir = dir;
    this.status = status;
  }

  get signal(): AbortSignal {
    return this.#cancellation.signal;
  }

  get isWaiting(): boolean {
    return this.status.sharedRunner === true && this.status.state === "starting" && !this.#sample;
  }

  update(changes: Partial<S>): void {
    if (this.status.finishedAt !== undefined) return;
    this.status = { ...this.status, ...this.#sample?.(), ...changes, heartbeatAt: Date.now() };
    try {
      this.#store();
    } catch {
      // The work matters more than news of it, and the next beat tries again.
    }
  }

  note(changes: Partial<S>): void {
    if (this.status.finishedAt === undefined) this.status = { ...this.status, ...changes };
  }

  track(sample: () => Partial<S>): void {
    this.#sample = sample;
  }

  cancel(): void {
    this.#cancellation.abort();
  }

  /** Looks for a request to cancel, and beats if it is time, give or take `slackMs`. */
  tick(slackMs: number): void {
    if (!this.signal.aborted && isCancelRequested(this.#dir, this.status)) this.cancel();
    // The clock may have been set back.
    const sinceMs = Math.abs(Date.now() - this.status.heartbeatAt);
    if (sinceMs + slackMs >= (this.isWaiting ? WAITING_HEARTBEAT_MS : HEARTBEAT_MS)) this.update({});
  }

  /** Tidies up first, so that whoever sees the outcome can start the job again at once. */
  finish(state: string, changes?: Partial<S>, error?: JobError): Promise<void> {
    this.claim?.release();
    if (this.signal.aborted) removeFile(fileOf(this.#dir, this.status.id, "cancel"));
    const last = { ...this.status, ...this.#sample?.(), ...changes, heartbeatAt: Date.now() };
    this.status = finished(last, state, error);
    // No later beat will make up for this one. If it is lost all the same, that shows as abandonment.
    return whenNotBusy(() => this.#store())
      .catch(() => this.#overwrite())
      .catch(() => {});
  }

  #store(): void {
    writePrivately(this.#dir, fileOf(this.#dir, this.status.id, "json"), this.status, true);
  }

  /** A full disk has no room for another file, but may have some left in this one's block. JSON may end in spaces. */
  #overwrite(): void {
    const file = fileOf(this.#dir, this.status.id, "json");
    writeFileSync(file, JSON.stringify(this.status).padEnd(statSync(file).size), { flag: "r+" });
  }
}
