import { Backlog } from "@dl/folder-sync/internal";
import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import { isTorrent, type QueueItem, type QueueStore } from "@dl/queue-store/internal";
import { Attempt, refusedTransfer } from "./attempt.js";
import type { Engines } from "./engines.js";
import { byStartingOrder, rankOf, storedState } from "./order.js";
import type { QueueEvent } from "./types.js";

interface FeederParts {
  store: QueueStore;
  engines: Engines;
  emit(event: QueueEvent): void;
  /** An attempt that could not be started. Its transfer has only an outcome. */
  onRefused(attempt: Attempt): void;
  onIdle(): void;
  onFatal(error: DownloadError): void;
}

/** Decides which waiting items the engines are given, and when. It holds each attempt until its outcome is on disk. */
export class Feeder {
  /** Once false, nothing more is given. */
  isOpen = true;
  readonly #attempts = new Map<string, Attempt>();
  /** A cancelled transfer still holds its destination, so new ones wait until all such have ended. */
  readonly #leaving = new Set<Attempt>();
  /** Ids that stay queued, but are not tried again in this run. */
  readonly #putOff = new Set<string>();
  /** An id costs far less memory here than a job does in the engine. Each arrangement makes a new one. */
  #backlog: Backlog<string> | undefined;
  #backlogCount = 0;
  /** By id, what gives an attempt's place in the backlog's window to the next. */
  readonly #releases = new Map<string, () => void>();
  /** Last first. Torrents start when they are given, so none is given ahead of its turn. */
  #waitingTorrents: string[] = [];
  #torrentCount = 0;
  #unendedCount = 0;
  #isStale = false;
  #isArranging = false;
  /** How many transfers the listeners have been told to expect, less those that have ended. */
  #expectedCount = 0;

  constructor(private readonly parts: FeederParts) {}

  get isIdle(): boolean {
    return this.#attempts.size === 0 && !this.#isArranging && this.isDrained;
  }

  /** Whether the engines have nothing left, though outcomes may still wait to be written. */
  get isDrained(): boolean {
    return this.#unendedCount === 0 && (this.#backlogCount === 0 || !this.isOpen);
  }

  attemptAt(id: string): Attempt | undefined {
    return this.#attempts.get(id);
  }

  /** The waiting items or their order have changed. Changes that come together are looked at once. */
  rearrange(): void {
    this.#isStale = true;
    if (this.#isArranging || this.#leaving.size > 0 || !this.isOpen) return;
    this.#isArranging = true;
    void this.#arrangeOnceReady();
  }

  cancel(attempt: Attempt): void {
    attempt.isCancelled = true;
    if (attempt.hasStarted) this.#leaving.add(attempt);
    attempt.transfer.cancel();
  }

  /** Gives the attempt's place in the engine to the next item. */
  onEnd(attempt: Attempt): void {
    const { id } = attempt.item;
    attempt.hasEnded = true;
    this.#unendedCount--;
    if (isTorrent(attempt.item)) this.#torrentCount--;
    this.#expectedCount--;
    if (attempt.isPutOff) this.#putOff.add(id);
    this.#releases.get(id)?.();
    this.#releases.delete(id);
    this.#startTorrents();
  }

  /** Its outcome is on disk. */
  forget(attempt: Attempt): void {
    const { id } = attempt.item;
    this.#attempts.delete(id);
    attempt.releasePath();
    const item = this.parts.store.queue.get(id);
    this.#leaving.delete(attempt);
    if (this.#isStale || (item && storedState(item) === "waiting")) this.rearrange();
    if (this.isIdle) this.parts.onIdle();
  }

  async #arrangeOnceReady(): Promise<void> {
    const { store, engines, onIdle, onFatal } = this.parts;
    let seen: unknown;
    // The engine calls back in the midst of its own steps, and must have finished the one under way.
    await new Promise(setImmediate);
    do {
      seen = store.queue;
      await engines.prepare(store.queue.items).catch((error: unknown) => onFatal(toDownloadError(error)));
    } while (seen !== store.queue && this.isOpen);
    this.#isArranging = false;
    if (this.isOpen && this.#leaving.size === 0) this.#arrange();
    if (this.isIdle) onIdle();
  }

  #arrange(): void {
    const { store, emit } = this.parts;
    // One that has ended still waits in the file, until its outcome is written.
    const waiting = store.queue.items
      .filter((item) => this.#isDue(item) && !this.#attempts.get(item.id)?.hasEnded)
      .sort(byStartingOrder);
    this.#isStale = false;
    for (const { item, hasStarted, hasEnded, transfer } of this.#attempts.values()) {
      if (!hasStarted && !hasEnded) transfer.setPriority(rankOf(store.queue, item.id));
    }
    const ungivenCount = waiting.reduce((sum, { id }) => sum + Number(!this.#attempts.has(id)), 0);
    const count = this.#unendedCount + ungivenCount - this.#expectedCount;
    this.#expectedCount += count;
    if (count !== 0) emit({ type: "expected", count });

    this.#waitingTorrents = waiting
      .filter(isTorrent)
      .map(({ id }) => id)
      .reverse();
    const backlog: Backlog<string> = new Backlog((id) => this.#work(backlog, id));
    this.#backlog = backlog;
    this.#backlogCount = waiting.length - this.#waitingTorrents.length;
    this.#releases.clear();
    void backlog.pushAll(filesByHost(waiting));
    this.#startTorrents();
  }

  /** Resolves once the item has had its attempt. For a backlog that is out of date it never does, which ends that. */
  #work(backlog: Backlog<string>, id: string): Promise<void> {
    return new Promise((release) => {
      if (backlog !== this.#backlog || this.#isStale || !this.isOpen) return;
      this.#backlogCount--;
      this.#give(id);
      if (this.#attempts.get(id)?.hasEnded === false) this.#releases.set(id, release);
      else release();
      if (this.isIdle) this.parts.onIdle();
    });
  }

  #startTorrents(): void {
    if (this.#isStale || !this.isOpen) return;
    while (this.#waitingTorrents.length > 0 && this.#torrentCount < this.parts.engines.workers) {
      this.#give(this.#waitingTorrents.pop() as string);
    }
  }

  #isDue(item: QueueItem): boolean {
    return storedState(item) === "waiting" && !this.#putOff.has(item.id);
  }

  #give(id: string): void {
    const item = this.parts.store.queue.get(id);
    if (item && this.#isDue(item) && !this.#attempts.has(id)) this.#start(new Attempt(item, this.parts.engines.chosen));
  }

  #start(attempt: Attempt): void {
    const { engines, emit, onRefused } = this.parts;
    this.#attempts.set(attempt.item.id, attempt);
    this.#unendedCount++;
    if (isTorrent(attempt.item)) this.#torrentCount++;
    try {
      attempt.transfer = engines.start(attempt);
    } catch (error) {
      attempt.transfer = refusedTransfer(attempt, toDownloadError(error));
      onRefused(attempt);
    }
    emit({ type: "scheduled", job: attempt.transfer.job });
  }
}

// Only lines are told apart by the host, so it need not be exact, and parsing half a million URLs would be slow.
function* filesByHost(items: readonly QueueItem[]): Iterable<[host: string, id: string]> {
  for (const item of items) {
    if (!isTorrent(item)) yield [item.url.slice(0, item.url.indexOf("/", "https://".length)), item.id];
  }
}
