import { join } from "node:path";
import { lstatOf } from "@dl/paths-errors";
import { checkDestination, isTorrent, type QueueItem, type QueueStore } from "@dl/queue-store/internal";
import {
  createDownloader,
  type Downloader,
  type Offer,
  type Outcome,
  type Transfer,
  type TransferEvent,
} from "@dl/transfer";
import type { Attempt } from "./attempt.js";
import { Folders } from "./folders.js";
import { rankOf, storedState } from "./order.js";
import { Services } from "./services.js";
import { ItemTerms } from "./terms.js";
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
  signal: AbortSignal;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

/** What moves an item's bytes: its folder, by way of the downloader, or the torrent client. */
export class Engines {
  readonly downloader: Downloader<QueueJob>;
  readonly folders: Folders;
  /** Ids by the paths that attempts have been given, and that may not be in the queue file yet. */
  readonly chosen = new Map<string, string>();
  readonly torrents: Torrents;
  readonly hasAction: boolean;
  #limits: QueueLimits;
  readonly #store: QueueStore;
  /** A runner that stays open is asked about torrents that it does not run. */
  readonly #showsAll: boolean;
  readonly #services = new Services((url, options) => this.downloader.read(url, options));

  /** Throws for bad options. */
  constructor(options: QueueRunnerOptions, { store, signal, onEvent, emit }: EnginesParts) {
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
      onEvent: (event) => this.folders.transferOf(event.transfer.job.context.id)?.onPartEvent(event),
    });
    const terms = new ItemTerms(options, this.#services);
    const { proxy, userAgent } = given;
    this.downloader = downloader;
    this.folders = new Folders({ downloader, terms, store, options, chosen: this.chosen, signal, onEvent, emit });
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
    this.folders.reconsider();
  }

  /** Throws if the item cannot be downloaded as it stands. */
  start(attempt: Attempt): Transfer<QueueJob> {
    const { item } = attempt;
    const { queue } = this.#store;
    const path = queue.pathOf(item);
    attempt.path = path;
    // Only a queue that was written by hand has two items with one path.
    if (path && !item.keepExisting) checkDestination(queue, path, item.id);
    else if (path && queue.destinations.rivalFor(path, item.id) !== undefined) this.#number(attempt, path);
    if (!isTorrent(item)) return this.folders.start(attempt);
    const to = attempt.path ?? (({ filename }: Offer) => this.#number(attempt, join(queue.dirOf(item), filename)));
    return this.torrents.start(item, to, rankOf(queue, item.id));
  }

  /** A torrent is many files, so it cannot take a number as it lands. It starts again under one. */
  passOverIfTaken(attempt: Attempt, outcome: Outcome): void {
    const { item, path, isCancelled } = attempt;
    if (outcome.status !== "failed" || !isTorrent(item) || !item.keepExisting || !path || isCancelled) return;
    const { code } = outcome.error;
    const there = lstatOf(path);
    attempt.isPassedOver = !!there && (code === "conflict" || (code === "validation" && !there.isFile()));
    if (attempt.isPassedOver) this.#number(attempt, path);
  }

  #number(attempt: Attempt, wanted: string): string {
    return attempt.takePath(
      this.#store.queue.destinations.free(wanted, attempt.item.id, (path) => this.chosen.has(path)),
    );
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
