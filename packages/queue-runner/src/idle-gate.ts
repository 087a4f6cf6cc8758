import { addAbortListener } from "node:events";

/** Counts the work in one folder, so that some of it can wait until there is no other. */
export class IdleGate {
  #working = 0;
  readonly #waiting: Array<() => void> = [];

  begin(): void {
    this.#working++;
  }

  end(): void {
    if (--this.#working === 0) this.#waiting[0]?.();
  }

  /** For work that has begun: resolves when it is alone, or has been stopped. */
  wait(signal: AbortSignal, goesFirst: boolean): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        listener[Symbol.dispose]();
        if (!this.#waiting.includes(resume)) return;
        this.#waiting.splice(this.#waiting.indexOf(resume), 1);
        this.#working++;
        resolve();
      };
      const listener = addAbortListener(signal, resume);
      this.#waiting[goesFirst ? "unshift" : "push"](resume);
      this.end();
    });
  }
}
