import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import type { QueueStore } from "@dl/queue-store";
import { ItemActions } from "./actions.js";
import { Engines } from "./engines.js";
import { QueueFollower } from "./follower.js";
import { Trash } from "./trash.js";
import type { QueueEvent, QueueRunnerOptions, RunSummary } from "./types.js";

const TICK_MS = 250;

/** The life of one run: it starts the engine, watches the file, and decides when to end. */
export class QueueRun {
  readonly follower: QueueFollower;
  readonly listeners = new Set<(event: QueueEvent) => void>();
  readonly finished: Promise<RunSummary>;
  readonly engines: Engines;
  readonly trash: Trash;
  readonly #actions: ItemActions;
  readonly #stopping = new AbortController();
  readonly #summary: RunSummary = { done: 0, failed: 0, remaining: 0, error: undefined };
  #wake = (): void => {};

  /** Throws for bad options. Nothing happens before the next turn of the event loop, so listeners miss nothing. */
  constructor(
    private readonly store: QueueStore,
    private readonly options: QueueRunnerOptions,
  ) {
    const { signal } = this.#stopping;
    const engines = new Engines(options, {
      store,
      signal,
      emit: this.#emit,
      onEvent: (event) => this.follower.onTransferEvent(event),
    });
    const parts = { store, emit: this.#emit, onIdle: () => this.#wake(), onFatal: this.#fail };
    this.engines = engines;
    this.trash = new Trash(store);
    this.follower = new QueueFollower({
      ...parts,
      engines,
      trash: this.trash,
      staysOpen: options.stayOpen === true,
    });
    this.#actions = new ItemActions({ ...parts, ...options, folders: engines.folders, signal });
    store.onChange = (before) => this.follower.onQueueChange(before);
    this.finished = this.#live();
  }

  readonly stop = (): void => {
    this.follower.feeder.isOpen = false;
    this.#stopping.abort();
    this.#wake();
  };

  readonly #fail = (error: DownloadError): void => {
    this.#summary.error ??= error;
    this.stop();
  };

  async #live(): Promise<RunSummary> {
    const { store, trash } = this;
    const { feeder } = this.follower;
    const isIdle = (): boolean => feeder.isIdle && this.#actions.isIdle;
    const { signal, stayOpen } = this.options;
    signal?.addEventListener("abort", this.stop);
    if (signal?.aborted) this.stop();
    await new Promise(setImmediate);
    const timer = setInterval(() => this.#tick(), TICK_MS);
    trash.sweep();
    if (this.engines.hasAction) for (const item of store.queue.items) this.#actions.consider(item);
    feeder.rearrange();
    // The last look at the file may find that somebody has just added an item.
    do {
      while (!isIdle() || (stayOpen && feeder.isOpen)) await new Promise<void>((wake) => (this.#wake = wake));
      await store.flush().catch(this.#fail);
    } while (!isIdle());
    feeder.isOpen = false;
    store.onChange = undefined;
    clearInterval(timer);
    await trash.empty();
    await this.engines.close();
    if (this.#summary.error) await this.#actions.tellOfEnd(this.#summary.error);
    signal?.removeEventListener("abort", this.stop);
    const { queued, downloading } = store.queue.counts();
    return { ...this.#summary, remaining: queued + downloading };
  }

  #tick(): void {
    try {
      this.follower.markStarted();
      this.engines.folders.closeIdle();
      // An editor may be halfway through saving. Damage that lasts stops the run when it next has to write.
      if (this.store.isStale()) this.store.update(() => {}, "paced").catch(() => {});
    } catch (error) {
      this.#fail(toDownloadError(error));
    }
  }

  readonly #emit = (event: QueueEvent): void => {
    if (event.type === "done" || event.type === "failed") this.#summary[event.type]++;
    if (event.type === "done") this.#actions.consider(event.item);
    if (event.type === "failed") this.#actions.tellOf(event.item);
    if (event.type === "removed") this.engines.torrents.forget(event.item);
    try {
      for (const listener of this.listeners) listener(event);
    } catch (error) {
      // The engine fails the one transfer concerned. Anywhere else, a listener that throws ends the run.
      if (event.type === "transfer" && event.event.type !== "end") throw error;
      this.#fail(toDownloadError(error));
    }
  };
}
