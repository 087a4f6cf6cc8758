import { addAbortListener } from "node:events";
import { REUSED_FROM_BYTES } from "./copies.js";

/** Has files with one digest go one at a time, so that only the first is fetched. */
export class Turns {
  /** By digest, those that wait behind the one at work. */
  readonly #waiting = new Map<string, Set<() => void>>();

  /** Undefined if it is the caller's turn at once. Unless it rejects, call `end` when the work is over. */
  begin(digest: string, signal: AbortSignal | undefined): Promise<void> | undefined {
    const line = this.#waiting.get(digest);
    if (!line) return void this.#waiting.set(digest, new Set());
    return new Promise((resolve, reject) => {
      const wake = (): void => {
        listener?.[Symbol.dispose]();
        resolve();
      };
      const listener = signal && addAbortListener(signal, () => line.delete(wake) && reject(signal.reason));
      line.add(wake);
    });
  }

  /** Once the file is seen to be small, the rest need not wait for each other. */
  end(digest: string, size = Infinity): void {
    const line = this.#waiting.get(digest);
    const isOver = !line?.size || size < REUSED_FROM_BYTES;
    if (isOver) this.#waiting.delete(digest);
    for (const wake of line ?? []) {
      line?.delete(wake);
      wake();
      if (!isOver) return;
    }
  }
}
