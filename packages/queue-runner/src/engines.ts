import { isMagnet } from "@dl/paths-errors";
import type { QueueItem, QueueStore } from "@dl/queue-store";
import { createDownloader, type Downloader, type Transfer, type TransferEvent } from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import { widenedLimits } from "./bulk-hosts.js";
import { Jobs } from "./jobs.js";
import type { Names } from "./names.js";
import { storedState } from "./order.js";
import { Services } from "./services.js";
import { Torrents } from "./torrents.js";
import type { QueueJob, QueueLimits, QueueRunnerOptions } from "./types.js";

const LIMIT_NAMES = [
  "connectionsPerHost",
  "maxConnections",
  "maxFiles",
  "rate",
  "totalRate",
  "requestsPerSecond",
  "hostLimits",
] as const;

interface Surroundings {
  store: QueueStore;
  names: Names;
  signal: AbortSignal;
  onEvent(event: TransferEvent<QueueJob>): void;
}

/** What moves an item's bytes: the downloader, or the torrent client. */
export class Engines {
  readonly downloader: Downloader<QueueJob>;
  readonly torrents: Torrents;
  readonly hasAction: boolean;
  #limits: QueueLimits;
  readonly #jobs: Jobs;
  /** A runner that stays open is asked about torrents that it does not run. */
  readonly #showsAll: boolean;
  readonly #services = new Services();
  /** False once the user has chosen a number of connections. */
  #mayWiden: boolean;

  /** Throws for bad options. */
  constructor(options: QueueRunnerOptions, { store, names, signal, onEvent }: Surroundings) {
    const { stayOpen, retryFailed, skipExisting, headers, afterDownload, torrents, raisesBulkHosts, ...given } =
      options;
    const limits = LIMIT_NAMES.map((name) => [name, given[name]]);
    this.#limits = { ...Object.fromEntries(limits), uploadRate: torrents?.uploadRate };
    this.#mayWiden = raisesBulkHosts === true;
    this.#showsAll = stayOpen === true;
    this.hasAction = afterDownload !== undefined;
    this.downloader = createDownloader<QueueJob>({ ...given, signal, onEvent });
    const { proxy, userAgent } = given;
    this.torrents = new Torrents({ proxy, userAgent, ...torrents, budget: this.downloader.budget, signal, onEvent });
    this.#jobs = new Jobs(store, options, names, this.#services);
  }

  get limits(): QueueLimits {
    return this.#limits;
  }

  /** Loads what these items need. One whose needs cannot be met fails when it is started. */
  async prepare(items: readonly QueueItem[]): Promise<void> {
    const isDue = (item: QueueItem): boolean => storedState(item) === "waiting";
    await this.torrents.prepare(items.filter((item) => isMagnet(item.url) && (this.#showsAll || isDue(item))));
    await this.#services.prepare(items.filter((item) => item.listedBy && isDue(item)));
  }

  /** Sets the hosts' connections for these items, which are all that wait. */
  fitLimits(waiting: readonly QueueItem[]): void {
    if (this.#mayWiden) this.downloader.setLimits(widenedLimits(this.#limits, waiting));
  }

  /** Throws if the item cannot be downloaded as it stands. */
  start(attempt: Attempt): Transfer<QueueJob> {
    const job = this.#jobs.jobFor(attempt);
    return isMagnet(attempt.item.url) ? this.torrents.start(attempt.item, job) : this.downloader.add(job);
  }

  setLimits(changes: QueueLimits): void {
    const { uploadRate, ...own } = changes;
    this.downloader.setLimits(own);
    if (uploadRate !== undefined) this.torrents.setUploadRate(uploadRate);
    this.#limits = { ...this.#limits, ...withoutUndefined(changes) };
    if (changes.connectionsPerHost === undefined) return;
    this.#mayWiden = false;
    this.downloader.setLimits({ hostLimits: this.#limits.hostLimits ?? {} });
  }

  /** Waits for seeding too. */
  async close(): Promise<void> {
    await this.torrents.close();
    await this.downloader.close();
  }
}

function withoutUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}
