import { basename, dirname } from "node:path";
import { isTorrent, type QueueItem, type QueueStore } from "@dl/queue-store";
import { createDownloader, type Downloader, type Transfer, type TransferEvent } from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import { Folders } from "./folders.js";
import { isSynced } from "./is-synced.js";
import { Jobs } from "./jobs.js";
import type { Names } from "./names.js";
import { storedState } from "./order.js";
import { Services } from "./services.js";
import { Torrents } from "./torrents.js";
import type { QueueEvent, QueueJob, QueueLimits, QueueRunnerOptions } from "./types.js";

const DEFAULT_WORKERS = 4;
const LIMIT_NAMES = [
  "connectionsPerHost",
  "maxConnections",
  "maxFiles",
  "rate",
  "totalRate",
  "requestsPerSecond",
  "hostLimits",
] as const;

interface EnginesParts {
  store: QueueStore;
  names: Names;
  signal: AbortSignal;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

/** What moves an item's bytes: the downloader, a synced folder by way of it, or the torrent client. */
export class Engines {
  readonly downloader: Downloader<QueueJob>;
  readonly folders: Folders;
  readonly jobs: Jobs;
  readonly torrents: Torrents;
  readonly hasAction: boolean;
  #limits: QueueLimits;
  readonly #store: QueueStore;
  /** A runner that stays open is asked about torrents that it does not run. */
  readonly #showsAll: boolean;
  readonly #services = new Services((url, options) => this.downloader.read(url, options));

  /** Throws for bad options. */
  constructor(options: QueueRunnerOptions, { store, names, signal, onEvent, emit }: EnginesParts) {
    const { stayOpen, retryFailed, skipExisting, headers, afterDownload, afterFailure, torrents, ...rest } = options;
    const { raisesBulkHosts, adopt, allowHtml, noEtagCheck, noReuse, ownFiles, actionName, ...given } = rest;
    const limits = LIMIT_NAMES.map((name) => [name, given[name]]);
    const connectionsPerHost = given.connectionsPerHost ?? given.usualConnections;
    const maxFiles = given.maxFiles ?? DEFAULT_WORKERS;
    this.#limits = { ...Object.fromEntries(limits), connectionsPerHost, maxFiles, uploadRate: torrents?.uploadRate };
    this.#store = store;
    this.#showsAll = stayOpen === true;
    this.hasAction = afterDownload !== undefined;
    const downloader = createDownloader<QueueJob>({
      usualFiles: DEFAULT_WORKERS,
      ...given,
      ...(raisesBulkHosts && { connectionsPerHost: undefined, usualConnections: connectionsPerHost }),
      signal,
      onEvent: (event) => {
        const whole = this.folders.transferOf(event.transfer.job.context.id);
        if (whole) whole.onPartEvent(event);
        else onEvent(event);
      },
    });
    const jobs = new Jobs(store, options, names, this.#services);
    const { proxy, userAgent } = given;
    this.downloader = downloader;
    this.jobs = jobs;
    this.folders = new Folders({ downloader, jobs, store, options, signal, onEvent, emit });
    this.torrents = new Torrents({ proxy, userAgent, ...torrents, budget: downloader.budget, signal, onEvent });
  }

  get limits(): QueueLimits {
    return this.#limits;
  }

  get workers(): number {
    return this.#limits.maxFiles ?? DEFAULT_WORKERS;
  }

  /** Loads what these items need. One whose needs cannot be met fails when it is started. */
  async prepare(items: readonly QueueItem[]): Promise<void> {
    const isDue = (item: QueueItem): boolean => storedState(item) === "waiting";
    await this.torrents.prepare(items.filter((item) => isTorrent(item) && (this.#showsAll || isDue(item))));
    this.#services.forget();
    this.folders.refreshRecords();
  }

  /** Throws if the item cannot be downloaded as it stands. */
  start(attempt: Attempt): Transfer<QueueJob> {
    const { item } = attempt;
    const { queue } = this.#store;
    if (isSynced(item)) {
      attempt.path = queue.pathOf(item);
      return this.folders.start(item, { root: queue.dirOf(item), path: item.out, isLone: false });
    }
    const job = this.jobs.jobFor(attempt);
    const { path } = attempt;
    if (path && item.listedBy && item.group === undefined && item.keepExisting && !item.wantedName) {
      return this.folders.start(item, { root: dirname(path), path: basename(path), isLone: true });
    }
    return isTorrent(item) ? this.torrents.start(item, job) : this.downloader.add(job);
  }

  setLimits(changes: QueueLimits): void {
    const { uploadRate, ...own } = changes;
    this.downloader.setLimits(own);
    if (uploadRate !== undefined) this.torrents.setUploadRate(uploadRate);
    this.#limits = { ...this.#limits, ...withoutUndefined(changes) };
  }

  /** Waits for seeding too. */
  async close(): Promise<void> {
    this.folders.closeIdle();
    await this.torrents.close();
    await this.downloader.close();
  }
}

function withoutUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
