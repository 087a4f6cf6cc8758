import { etaSeconds, SpeedMeter } from "@dl/progress";
import type { Progress } from "../job.js";

/** The bytes that one attempt has added to a file, and how fast. */
export class Tally {
  readonly #meter = new SpeedMeter(performance.now());
  #fetchedBytes = 0;

  get fetchedBytes(): number {
    return this.#fetchedBytes;
  }

  get bytesPerSecond(): number {
    return this.#meter.bytesPerSecond(performance.now());
  }

  add(bytes: number): void {
    this.#fetchedBytes += bytes;
    this.#meter.record(bytes, performance.now());
  }

  progress(held: Omit<Progress, "fetchedBytes" | "bytesPerSecond" | "etaSeconds">): Progress {
    const { bytesPerSecond, fetchedBytes } = this;
    const left = held.size === undefined ? undefined : held.size - held.bytes;
    return { ...held, fetchedBytes, bytesPerSecond, etaSeconds: etaSeconds(left, bytesPerSecond) };
  }
}
