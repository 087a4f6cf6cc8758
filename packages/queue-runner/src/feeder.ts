import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import type { QueueStore } from "@dl/queue-store";
import { Attempt, refusedTransfer } from "./attempt.js";
import { Backlog } from "./backlog.js";
import type { Engines } from "./engines.js";
import { byStartingOrder, rankOf, storedState } from "./order.js";
import type { QueueEvent } from "./types.js";

interface Surroundings {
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
  readonly #backlog = new Backlog();
  /** Ids that stay queued, but are not tried again in this run. */
  readonly #putOff = new Set<string>();
  #unendedCount = 0;
  #isStale = false;
  #isArranging = false;
  /** How many transfers the listeners have been told to expect, less those that have ended. */
  #expectedCount = 0;

  constructor(private readonly around: Surroundings) {}

  get isIdle(): boolean {
    return this.#attempts.size === 0 && !this.#isArranging;
  }

  /** Whether the engines have nothing left, though outcomes may still wait to be written. */
  get isDrained(): boolean {
    return this.#unendedCount === 0;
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
    this.#retire(attempt);
    this.#expectedCount--;
    if (attempt.isPutOff) this.#putOff.add(attempt.item.id);
    if (this.#isStale || !this.isOpen) return;
    this.#refill(attempt.item.url);
  }

  /** Starts the attempt's item again at once, under a numbered name. */
  passOver(attempt: Attempt): void {
    this.#retire(attempt);
    this.#start(new Attempt(attempt.item, true));
  }

  /** Its outcome is on disk. */
  forget(attempt: Attempt): void {
    const { id } = attempt.item;
    this.#attempts.delete(id);
    const item = this.around.store.queue.get(id);
    this.#leaving.delete(attempt);
    if (this.#isStale || (item && storedState(item) === "waiting")) this.rearrange();
    if (this.isIdle) this.around.onIdle();
  }

  async #arrangeOnceReady(): Promise<void> {
    const { store, engines, onIdle, onFatal } = this.around;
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
    const { store, engines, emit } = this.around;
    // One that has ended still waits in the file, until its outcome is written.
    const waiting = store.queue.items
      .filter(
        (item) =>
          storedState(item) === "waiting" && !this.#attempts.get(item.id)?.hasEnded && !this.#putOff.has(item.id),
      )
      .sort(byStartingOrder);
    this.#isStale = false;
    engines.fitLimits(waiting);
    for (const { item, hasStarted, hasEnded, transfer } of this.#attempts.values()) {
      if (!hasStarted && !hasEnded) transfer.setPriority(rankOf(store.queue, item.id));
    }
    const due = this.#backlog.arrange(waiting, (id) => this.#attempts.has(id));
    const count = this.#unendedCount + due.length + this.#backlog.size - this.#expectedCount;
    this.#expectedCount += count;
    if (count !== 0) emit({ type: "expected", count });
    for (const id of due) this.#give(id);
    this.#refill("magnet:?");
  }

  #refill(url: string): void {
    const { maxFiles = Infinity } = this.around.engines.limits;
    for (let id = this.#backlog.next(url, maxFiles); id; id = this.#backlog.next(url, maxFiles)) this.#give(id);
  }

  #give(id: string): void {
    const item = this.around.store.queue.get(id);
    if (item && storedState(item) === "waiting") this.#start(new Attempt(item));
  }

  #start(attempt: Attempt): void {
    const { engines, emit, onRefused } = this.around;
    this.#attempts.set(attempt.item.id, attempt);
    this.#unendedCount++;
    this.#backlog.count(attempt.item.url, 1);
    try {
      attempt.transfer = engines.start(attempt);
    } catch (error) {
      attempt.transfer = refusedTransfer(attempt, toDownloadError(error));
      onRefused(attempt);
    }
    emit({ type: "scheduled", job: attempt.transfer.job });
  }

  #retire(attempt: Attempt): void {
    attempt.hasEnded = true;
    this.#unendedCount--;
    this.#backlog.count(attempt.item.url, -1);
  }
}
