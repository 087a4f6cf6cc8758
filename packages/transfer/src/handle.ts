import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { Host } from "./budget/host.js";
import { type CheckedJob, checkJob, type Urls, urlsOf } from "./check-job.js";
import { Download, type FileEngine } from "./download/download.js";
import type { Job, Outcome, Progress, Transfer, TransferEvent } from "./job.js";
import { cancellation } from "./read.js";
import type { Scheduler } from "./scheduling/scheduler.js";
import type { PlaceInLine, Turn } from "./scheduling/waiting-room.js";

const PROGRESS_EVERY_MS = 200;
/** A parsed URL takes more memory than the rest of a waiting job, so in a long line it is parsed again instead. */
const MOST_KEPT_PARSED = 20_000;
const NO_PROGRESS = { bytes: 0, fetchedBytes: 0, bytesPerSecond: 0, etaSeconds: undefined, connections: 0, ranges: [] };

/** What all the handles of one downloader share. */
export interface HandleContext<J extends Job> {
  readonly engine: FileEngine;
  readonly scheduler: Scheduler;
  readonly unfinished: ReadonlySet<unknown>;
  readonly onEvent: ((event: TransferEvent<J>) => void) | undefined;
  onEnd(handle: Handle<J>, outcome: Outcome): void;
}

/** The caller's handle on a job. It holds little while the job waits or once it is over, so that a million fit. */
export class Handle<J extends Job> implements Transfer<J>, Turn {
  #checked: CheckedJob | undefined;
  #urls: Urls | undefined;
  #priority = 0;
  #place: PlaceInLine | undefined;
  #download: Download | undefined;
  #lastProgress: Progress | undefined;
  #result: Outcome | undefined;
  #outcome: Promise<Outcome> | undefined;
  #resolve: ((outcome: Outcome) => void) | undefined;
  #isRefused = false;

  constructor(
    readonly job: J,
    private readonly order: number,
    private readonly context: HandleContext<J>,
  ) {
    try {
      this.#checked = checkJob(job);
      this.#priority = this.#checked.priority ?? 0;
      const urls = urlsOf(this.#checked);
      if (context.unfinished.size < MOST_KEPT_PARSED) this.#urls = urls;
      for (const { protocol } of urls) context.engine.transports.for(protocol);
      const { hosts } = context.engine;
      if (this.#checked.pace) for (const url of urls) hosts.setPace(hosts.of(url), this.#checked.pace);
      this.#queue(hosts.of(urls[0]));
    } catch (error) {
      this.#refuse(toDownloadError(error));
    }
  }

  get url(): string {
    return String((this.#checked ?? this.job)?.url);
  }

  get path(): string | undefined {
    const known = this.#result ?? this.#download;
    if (known) return known.path;
    const to = (this.#checked ?? this.job)?.to;
    return typeof to === "string" ? to : undefined;
  }

  get outcome(): Promise<Outcome> {
    this.#outcome ??= new Promise((resolve) => {
      if (this.#result) resolve(this.#result);
      else this.#resolve = resolve;
    });
    return this.#outcome;
  }

  progress(): Progress {
    const result = this.#result;
    if (result && "size" in result) return whole(result);
    return this.#download?.progress() ?? this.#lastProgress ?? { ...NO_PROGRESS, size: this.#checked?.size };
  }

  cancel(): void {
    this.abort(cancellation());
  }

  abort(error: DownloadError): void {
    if (this.#result) return;
    this.#leaveLine();
    if (this.#download) this.#download.fail(error);
    else this.#refuse(error);
  }

  setPriority(priority: number): void {
    if (typeof priority !== "number" || Number.isNaN(priority))
      throw new DownloadError("validation", "A priority must be a number.");
    this.#priority = priority;
    const place = this.#place;
    if (!place) return;
    this.#leaveLine();
    this.#queue(place.host);
  }

  takeTurn(): void {
    this.#place = undefined;
    try {
      this.#download ??= this.#createDownload(this.#checked as CheckedJob);
    } catch (error) {
      return this.#refuse(toDownloadError(error));
    }
    this.#download.takeTurn();
  }

  #createDownload(job: CheckedJob): Download {
    const { engine, onEvent } = this.context;
    if (job.onProgress) this.#reportProgress(job.onProgress, 0);
    const urls = this.#urls ?? urlsOf(job);
    this.#urls = undefined;
    return new Download(job, urls, engine, {
      queue: (host, goesLast) => this.#queue(host, goesLast),
      emit: (event) => onEvent?.(Object.assign(event, { transfer: this })),
      end: (outcome) => this.#end(outcome),
    });
  }

  #reportProgress(onProgress: (progress: Progress) => void, reportedBytes: number): void {
    const { clock } = this.context.engine;
    clock.alarm(clock.now() + PROGRESS_EVERY_MS, () => {
      if (this.#result) return;
      const progress = this.progress();
      this.#reportProgress(onProgress, progress.fetchedBytes);
      try {
        if (progress.fetchedBytes > reportedBytes) onProgress(progress);
      } catch (error) {
        this.abort(toDownloadError(error));
      }
    });
  }

  #queue(host: Host, goesLast = false): void {
    const order = goesLast ? undefined : this.order;
    this.#place = this.context.scheduler.queueFile(this, host, this.#priority, order);
  }

  #leaveLine(): void {
    this.#place?.withdraw();
    this.#place = undefined;
  }

  #refuse(error: DownloadError): void {
    if (this.#isRefused) return;
    this.#isRefused = true;
    const status = error.code === "cancelled" ? "cancelled" : "failed";
    queueMicrotask(() => this.#end({ status, path: this.path, error, keptBytes: 0, partialUnsafe: false }));
  }

  #end(outcome: Outcome): void {
    this.#leaveLine();
    if ("error" in outcome) this.#lastProgress = this.#download?.progress();
    this.#result = outcome;
    this.#download = undefined;
    this.context.onEnd(this, outcome);
    this.#resolve?.(outcome);
  }

  /** The last call of the job's `onProgress`. Throws what that throws. */
  reportEnd(): void {
    const result = this.#result;
    if (result && "size" in result) this.#checked?.onProgress?.(whole(result));
  }
}

function whole({ size, fetchedBytes }: { size: number; fetchedBytes: number }): Progress {
  return { bytes: size, size, fetchedBytes, bytesPerSecond: 0, etaSeconds: 0, connections: 0, ranges: [[0, size]] };
}
