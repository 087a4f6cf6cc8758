import { DownloadError } from "@dl/paths-errors";
import type { EngineSettings } from "../settings.js";

/** Notices a body that stays under the minimum speed for a whole window. */
export class StallWatch {
  #bytesAtStart = 0;
  #elapsedMs = 0;

  constructor(private readonly settings: EngineSettings) {}

  /** Call while a body is expected. `heldUp` is for when our own limit or a slow destination is the brake. */
  check(bytes: number, heldUp: boolean, sinceLastMs: number): DownloadError | undefined {
    const { stallMs, stallBytesPerSecond } = this.settings;
    const gained = bytes - this.#bytesAtStart;
    this.#elapsedMs += sinceLastMs;
    const isHealthy = heldUp || gained >= Math.max(1, (stallBytesPerSecond * stallMs) / 1000);
    if (!isHealthy && this.#elapsedMs < stallMs) return undefined;
    this.#bytesAtStart = bytes;
    this.#elapsedMs = 0;
    return isHealthy
      ? undefined
      : new DownloadError("stalled", `The download stalled: ${gained} bytes in ${stallMs / 1000} s.`);
  }
}
