import { existsSync } from "node:fs";
import { type DownloadError, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { QueueItem, QueueStore } from "@dl/queue-store";
import type { Folders } from "./folders.js";
import { filesOf } from "./members.js";
import type { FailureNotice, QueueEvent, QueueRunnerOptions } from "./types.js";

/** More would only wait in the caller's own line, at a cost in memory. */
const MOST_AT_ONCE = 64;

interface ActionsParts extends Pick<QueueRunnerOptions, "afterDownload" | "afterFailure"> {
  store: QueueStore;
  folders: Folders;
  signal: AbortSignal;
  emit(event: QueueEvent): void;
  onIdle(): void;
  onFatal(error: DownloadError): void;
}

/** Runs the caller's action on each finished item, once in a run, and stores how it went. Tells of failures too. */
export class ItemActions {
  readonly #waiting: string[] = [];
  #next = 0;
  #runningCount = 0;
  #unstoredCount = 0;

  constructor(private readonly parts: ActionsParts) {}

  get isIdle(): boolean {
    return this.#unstoredCount === 0;
  }

  consider({ id, status, execStatus }: QueueItem): void {
    if (!this.parts.afterDownload) return;
    if (status !== "done" || (execStatus !== "due" && execStatus !== "failed")) return;
    this.#waiting.push(id);
    this.#startMore();
  }

  tellOf(item: QueueItem): void {
    const { afterFailure, store, onIdle } = this.parts;
    if (!afterFailure) return;
    const { code = "unknown", message = "" } = item.error ?? {};
    this.#unstoredCount++;
    const notice = { path: store.queue.pathOf(item), url: redactUrl(item.url), code, message };
    void this.#tell(notice).then(() => --this.#unstoredCount === 0 && onIdle());
  }

  /** The run itself has failed. */
  tellOfEnd({ code, message }: DownloadError): Promise<void> {
    return this.#tell({ path: this.parts.store.queue.file, url: undefined, code, message });
  }

  async #tell(notice: FailureNotice): Promise<void> {
    try {
      await this.parts.afterFailure?.(notice);
    } catch (error) {
      this.parts.emit({ type: "note", message: `A failure could not be told. ${toDownloadError(error).message}` });
    }
  }

  #startMore(): void {
    while (this.#runningCount < MOST_AT_ONCE && this.#next < this.#waiting.length && !this.parts.signal.aborted) {
      this.#unstoredCount++;
      this.#run(this.#waiting[this.#next++] as string)
        .catch(this.parts.onFatal)
        .finally(() => --this.#unstoredCount === 0 && this.parts.onIdle());
    }
  }

  async #run(id: string): Promise<void> {
    const { store, signal, emit } = this.parts;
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

  async #act(item: QueueItem, itemPath: string): Promise<DownloadError | undefined> {
    const { store, folders, signal, afterDownload } = this.parts;
    try {
      for (const path of item.unpacked ? filesOf(store.queue, item) : [itemPath]) {
        // An action that moves or deletes its file may have finished just before a crash.
        if (!existsSync(path) && (item.execStatus !== "failed" || item.unpacked)) continue;
        const act = async (): Promise<void> => afterDownload?.(path, signal, item.id);
        await (item.synced || item.unpacked ? folders.actOnce(store.queue.dirOf(item), path, act) : act());
      }
      return undefined;
    } catch (error) {
      return toDownloadError(error);
    }
  }
}
