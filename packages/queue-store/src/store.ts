import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { replaceFile } from "@dl/file-claim";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { parseQueue } from "./format.js";
import { lockForWriting } from "./locks.js";
import { Queue, type QueueView } from "./queue.js";
import { holdsBytes, inPieces, readBytes, realPathOf, stampOf } from "./queue-file.js";
import { createSerializer } from "./serialize.js";
import { type Urgency, WriteBatches } from "./write-batches.js";

// Resting nine times as long as a write took leaves writing a tenth of the time.
const REST_PER_WRITE = 9;
// Spacing is for long queues: a short one whose write met a busy disk must not then hold its results back.
const MAX_REST_MS_PER_ITEM = 0.2;
// Each waiting update holds on to its download. The second bound keeps the writes that this forces to fifty.
const MOST_WAITING = 10_000;
const MOST_WAITING_PER_ITEM = 0.02;

interface Update {
  change(queue: Queue): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** One queue file, shared safely with any number of other processes. It holds no lock or handle between updates. */
export class QueueStore {
  /** Called when `queue` has been replaced, by our write or by reading another's, before any update resolves. */
  onChange: ((before: QueueView) => void) | undefined;
  #queue: Queue;
  #serialize = createSerializer();
  /** The file as last read or written. */
  #bytes: readonly Buffer[] | undefined;
  #stamp = "";
  readonly #batches = new WriteBatches<Update>((batch) => this.#commit(batch));

  private constructor(file: string) {
    this.#queue = new Queue(file);
  }

  /** Reads the file, without writing or waiting for a lock. With `create`, a missing one is made by the first update. */
  static async open(file: string, { create = false } = {}): Promise<QueueStore> {
    try {
      const store = new QueueStore(realPathOf(file));
      const { queue, exists } = await store.#read();
      store.#queue = queue;
      if (exists) return store;
      if (!create) {
        throw new DownloadError("not_found", `There is no queue in ${printable(file)}: it is missing or empty.`, {
          hint: "Check the path. Adding an item creates the queue.",
        });
      }
      await mkdir(dirname(queue.file), { recursive: true });
      return store;
    } catch (error) {
      throw toDownloadError(error);
    }
  }

  /** What was on disk at the last read or write. */
  get queue(): QueueView {
    return this.#queue;
  }

  /** Whether another process seems to have written since. `flush` reads what it wrote. */
  isStale(): boolean {
    return stampOf(this.#queue.file) !== this.#stamp;
  }

  /**
   * Runs `change` on the latest queue, under the lock, and resolves with its result once that is on disk.
   * A change that throws must do so before it alters anything, since others share its write.
   * A `paced` one may wait, so that the writes of a long queue take about a tenth of the time.
   */
  update<T>(change: (queue: Queue) => T, urgency: Urgency = "now"): Promise<T> {
    const isCrowded = this.#batches.size >= Math.max(MOST_WAITING, this.#queue.items.length * MOST_WAITING_PER_ITEM);
    return new Promise((resolve, reject) =>
      this.#batches.add({ change, resolve, reject }, isCrowded ? "now" : urgency),
    );
  }

  /** Reads what other processes have written, without a lock. Only for a store that makes no updates. */
  async refresh(): Promise<void> {
    if (this.isStale()) this.#queue = (await this.#read()).queue;
  }

  /** Writes every waiting update, and reads what other processes have written. */
  flush(): Promise<void> {
    return this.update(() => {});
  }

  async #commit(batch: Update[]): Promise<number> {
    let began = performance.now();
    try {
      const lock = await lockForWriting(this.#queue.file);
      began = performance.now();
      const results = await this.#apply(batch).finally(() => lock.release());
      for (const [update, result] of results) update.resolve(result);
    } catch (error) {
      for (const update of batch) update.reject(toDownloadError(error));
    }
    return Math.min((performance.now() - began) * REST_PER_WRITE, this.#queue.items.length * MAX_REST_MS_PER_ITEM);
  }

  async #apply(batch: Update[]): Promise<Map<Update, unknown>> {
    const before = this.#queue;
    const results = new Map<Update, unknown>();
    try {
      const { queue, exists } = await this.#read();
      this.#queue = queue;
      const draft = queue.copy();
      for (const update of batch) {
        try {
          results.set(update, update.change(draft));
        } catch (error) {
          update.reject(toDownloadError(error));
        }
      }
      if (results.size > 0 && (draft.isChanged || !exists)) await this.#write(draft);
      return results;
    } finally {
      if (this.#queue !== before) this.onChange?.(before);
    }
  }

  /** A file that has vanished leaves the queue as we knew it, and the next write restores it. */
  async #read(): Promise<{ queue: Queue; exists: boolean }> {
    const { file } = this.#queue;
    this.#stamp = stampOf(file);
    if (this.#bytes && holdsBytes(file, this.#bytes)) return { queue: this.#queue, exists: true };
    const bytes = await readBytes(file);
    if (!bytes) return { queue: this.#queue, exists: false };
    const { document, serialize } = parseQueue(bytes, file);
    this.#bytes = inPieces(bytes);
    this.#serialize = serialize;
    return { queue: new Queue(file, document), exists: true };
  }

  async #write(queue: Queue): Promise<void> {
    // A long queue has no room for its old bytes beside its new ones.
    this.#bytes = undefined;
    const bytes = this.#serialize(queue.toDocument());
    await replaceFile(queue.file, bytes, { mode: 0o600, fsync: true, soleWriter: true });
    this.#stamp = stampOf(queue.file);
    this.#bytes = bytes;
    this.#queue = queue;
  }
}
