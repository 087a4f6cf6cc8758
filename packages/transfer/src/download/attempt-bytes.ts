import { etaSeconds, SpeedMeter } from "@dl/progress";
import type { Progress } from "../job.js";
import type { Platform } from "../platform.js";

/** The bytes that one attempt has added to a file, and how fast. */
export class AttemptBytes {
  readonly #meter: SpeedMeter;
  #fetchedBytes = 0;

  constructor(private readonly platform: Platform) {
    this.#meter = new SpeedMeter(platform.now());
  }

  get fetchedBytes(): number {
    return this.#fetchedBytes;
  }

  get bytesPerSecond(): number {
    return this.#meter.bytesPerSecond(this.platform.now());
  }

  add(bytes: number): void {
    this.#fetchedBytes += bytes;
    this.#meter.record(bytes, this.platform.now());
  }

  /** Fills in the rest of `held`. */
  progress(held: Omit<Progress, "fetchedBytes" | "bytesPerSecond" | "etaSeconds">): Progress {
    const { bytesPerSecond, fetchedBytes } = this;
    const left = held.size === undefined ? undefined : held.size - held.bytes;
    return Object.assign(held, { fetchedBytes, bytesPerSecond, etaSeconds: etaSeconds(left, bytesPerSecond) });
  }
}
