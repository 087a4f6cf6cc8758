import type { EngineSettings } from "../settings.js";

const MAX_BYTES = 32 * 1024 * 1024;
const LEAST_FILES = 64;

/** Files that are being hashed or published. While there are too many, no more should be fetched. */
export class DiskQueue {
  #due: Array<() => void> = [];
  #isStarting = false;
  #files = 0;
  #bytes = 0;

  constructor(
    private readonly settings: EngineSettings,
    private readonly onRoom: () => void,
  ) {}

  /** Each may have a descriptor open, so their number follows the connections', which is set with that limit in mind. */
  get isFull(): boolean {
    return this.#bytes >= MAX_BYTES || this.#files >= Math.max(LEAST_FILES, 1.5 * this.settings.maxConnections);
  }

  /** `work` must not reject. It holds `bytes` of memory. */
  add(work: () => Promise<void>, bytes: number): void {
    this.#files++;
    this.#bytes += bytes;
    const done = (): void => {
      if (this.isFull) this.onRoom();
      this.#files--;
      this.#bytes -= bytes;
    };
    this.#due.push(() => void work().then(done));
  }

  /** On the event loop's next turn, since work that ends at once would otherwise keep the sockets waiting. */
  start(): void {
    if (this.#isStarting || this.#due.length === 0) return;
    this.#isStarting = true;
    setImmediate(() => {
      const due = this.#due;
      this.#due = [];
      this.#isStarting = false;
      for (const run of due) run();
    });
  }
}
