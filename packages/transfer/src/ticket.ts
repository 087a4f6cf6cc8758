import { DownloadError, parseHttpUrl, toDownloadError } from "@dl/paths-errors";
import { checkHeaders } from "./access/check-headers.js";
import type { Host } from "./budget/host.js";
import { Download } from "./download/download.js";
import type { Network } from "./http/network.js";
import type { Job, Outcome, Progress, Transfer, TransferEvent } from "./job.js";
import type { Scheduler, Turn } from "./scheduling/scheduler.js";
import type { Place } from "./scheduling/waiting-room.js";

export interface Office<J extends Job> {
  readonly network: Network;
  readonly scheduler: Scheduler;
  readonly onEvent: ((event: TransferEvent<J>) => void) | undefined;
  onEnd(ticket: Ticket<J>, outcome: Outcome): void;
}

export const cancellation = (): DownloadError => new DownloadError("cancelled", "The download was cancelled.");

const NO_PROGRESS = { bytes: 0, fetchedBytes: 0, bytesPerSecond: 0, etaSeconds: undefined, connections: 0, ranges: [] };

/** The caller's handle on a job. It holds little while the job waits or once it is over, so that a million fit. */
export class Ticket<J extends Job> implements Transfer<J>, Turn {
  #priority: number;
  #place: Place<Turn> | undefined;
  #download: Download | undefined;
  #result: Outcome | undefined;
  #outcome: Promise<Outcome> | undefined;
  #resolve: ((outcome: Outcome) => void) | undefined;
  #refused = false;

  constructor(
    readonly job: J,
    private readonly order: number,
    private readonly office: Office<J>,
  ) {
    this.#priority = job.priority ?? 0;
    try {
      if (job.headers) checkHeaders(job.headers);
      this.#queue(office.network.hosts.of(this.#urls()[0] as URL));
    } catch (error) {
      this.#refuse(toDownloadError(error));
    }
  }

  get url(): string {
    return this.job.url;
  }

  get path(): string | undefined {
    const { to } = this.job;
    return typeof to === "string" ? to : (this.#result ?? this.#download?.target)?.path;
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
    if (!result || !("size" in result))
      return this.#download?.intake.progress() ?? { ...NO_PROGRESS, size: this.job.size };
    const { size, fetchedBytes } = result;
    return { ...NO_PROGRESS, bytes: size, size, fetchedBytes, etaSeconds: 0, ranges: [[0, size]] };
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
    this.#priority = priority;
    const place = this.#place;
    if (!place?.item) return;
    this.#leaveLine();
    this.#queue(place.host);
  }

  takeTurn(): void {
    this.#place = undefined;
    try {
      this.#download ??= this.#createDownload();
    } catch (error) {
      return this.#refuse(toDownloadError(error));
    }
    this.#download.takeTurn();
  }

  #createDownload(): Download {
    const { network, scheduler, onEvent } = this.office;
    const download: Download = new Download(this.job, this.#urls(), network, {
      takeLane: (host) => scheduler.takeLane(download, host),
      returnLane: (host) => scheduler.returnLane(download, host),
      queue: (host) => this.#queue(host),
      onDisk: (work) => scheduler.onDisk(work),
      reconsider: () => scheduler.reconsider(),
      emit: (event) => onEvent?.(Object.assign(event, { transfer: this })),
      end: (outcome) => this.#end(outcome),
    });
    return download;
  }

  #urls(): URL[] {
    const { url, mirrors } = this.job;
    return mirrors ? [...new Set([url, ...mirrors])].map((text) => parseHttpUrl(text)) : [parseHttpUrl(url)];
  }

  #queue(host: Host): void {
    this.#place = { item: this, host, priority: this.#priority, order: this.order };
    this.office.scheduler.queue(this.#place);
  }

  #leaveLine(): void {
    if (this.#place) this.#place.item = undefined;
    this.#place = undefined;
  }

  #refuse(error: DownloadError): void {
    if (this.#refused) return;
    this.#refused = true;
    const status = error.code === "cancelled" ? "cancelled" : "failed";
    queueMicrotask(() => this.#end({ status, path: this.path, error, keptBytes: 0, partialUnsafe: false }));
  }

  #end(outcome: Outcome): void {
    this.#leaveLine();
    this.#result = outcome;
    this.office.onEnd(this, outcome);
    if ("size" in outcome) this.#download = undefined;
    this.#resolve?.(outcome);
  }
}
