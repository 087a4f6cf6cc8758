import { existsSync } from "node:fs";
import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import type { QueueItem, QueueStore } from "@dl/queue-store";
import type { QueueEvent, QueueRunnerOptions } from "./types.js";

/** More would only wait in the caller's own line, at a cost in memory. */
const MOST_AT_ONCE = 64;

interface Surroundings {
  store: QueueStore;
  act: NonNullable<QueueRunnerOptions["afterDownload"]>;
  signal: AbortSignal;
  emit(event: QueueEvent): void;
  onIdle(): void;
  onFatal(error: DownloadError): void;
}

/** Runs the caller's action on each finished item, once in a run, and stores how it went. */
export class Actions {
  readonly #waiting: string[] = [];
  #next = 0;
  #runningCount = 0;
  #unstoredCount = 0;

  constructor(private readonly around: Surroundings) {}

  get isIdle(): boolean {
    return this.#unstoredCount === 0;
  }

  consider({ id, status, execStatus }: QueueItem): void {
    if (status !== "done" || (execStatus !== "due" && execStatus !== "failed")) return;
    this.#waiting.push(id);
    this.#startMore();
  }

  #startMore(): void {
    while (this.#runningCount < MOST_AT_ONCE && this.#next < this.#waiting.length && !this.around.signal.aborted) {
      this.#unstoredCount++;
      this.#run(this.#waiting[this.#next++] as string)
        .catch(this.around.onFatal)
        .finally(() => --this.#unstoredCount === 0 && this.around.onIdle());
    }
  }

  async #run(id: string): Promise<void> {
    const { store, signal, emit } = this.around;
    const item = store.queue.get(id);
    const path = item && store.queue.pathOf(item);
    if (!path) return;
    this.#runningCount++;
    const error = await this.#act(item, path);
    this.#runningCount--;
    this.#startMore();
    if (error && signal.aborted) return;
    const execStatus = error ? "failed" : "done";
    await store.update((queue) => queue.get(id) && queue.set(id, { execStatus }), "paced");
    emit({ type: "action", id, url: item.url, path, error });
  }

  async #act({ execStatus }: QueueItem, path: string): Promise<DownloadError | undefined> {
    try {
      // An action that moves or deletes its file may have finished just before a crash.
      if (execStatus === "failed" || existsSync(path)) await this.around.act(path, this.around.signal);
      return undefined;
    } catch (error) {
      return toDownloadError(error);
    }
  }
}
