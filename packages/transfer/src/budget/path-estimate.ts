const ASSUMED_ROUND_TRIP_MS = 100;
/** A new connection waits for TCP, TLS and the response. */
const ROUND_TRIPS_WHEN_COLD = 3;
const PAUSE_HALF_LIFE_MS = 60_000;
const LONGEST_PAUSE_MS = 4000;
const SMALL_FILES_REMEMBERED = 32;
/** What answering a request counts for beside bytes, so that small files and large ones have one measure. */
export const REQUEST_BYTES = 64 * 1024;

/** What connections have done, in bytes, and the time that they spent on it, added up. Handshakes are left out. */
export interface Effort {
  work: number;
  connectionMs: number;
}

/** The longest pause seen, fading with time. */
class LongestPause {
  #ms = 0;
  #seenAtMs = 0;

  at(nowMs: number): number {
    return this.#ms * 0.5 ** ((nowMs - this.#seenAtMs) / PAUSE_HALF_LIFE_MS);
  }

  saw(durationMs: number, nowMs: number): void {
    this.#ms = Math.max(this.at(nowMs), Math.min(durationMs, LONGEST_PAUSE_MS));
    this.#seenAtMs = nowMs;
  }
}

/** What we have measured of the way to a host. Every threshold scales with it. */
export class PathEstimate {
  #bytesPerMs: number | undefined;
  #shortestRoundTripMs = ASSUMED_ROUND_TRIP_MS;
  #answeredAtMs = -Infinity;
  #repeatsLinks = false;
  readonly #smallFiles = { count: 0, waitMs: 0, totalMs: 0 };
  readonly #effort: Effort = { work: 0, connectionMs: 0 };
  #receivedBytes = 0;
  #coldMs: number | undefined;
  #warmMs: number | undefined;
  /** How long connections here have stayed silent and come back. */
  readonly pause = new LongestPause();
  /** A connection that we closed cannot show that it would have come back, so we assume that it nearly did. */
  readonly assumedPause = new LongestPause();

  /** The speed of the last connection that finished a long enough read. */
  get bytesPerMs(): number | undefined {
    return this.#bytesPerMs;
  }

  /** Without the time spent queueing behind our own transfers. */
  get shortestRoundTripMs(): number {
    return this.#shortestRoundTripMs;
  }

  get answeredAtMs(): number {
    return this.#answeredAtMs;
  }

  /** Whether it has served some URL a second time, and so does not deal in links that work once. */
  get repeatsLinks(): boolean {
    return this.#repeatsLinks;
  }

  /** How many small files have come, and how long they lately took to begin and to end. */
  get smallFiles(): Readonly<{ count: number; waitMs: number; totalMs: number }> {
    return this.#smallFiles;
  }

  get receivedBytes(): number {
    return this.#receivedBytes;
  }

  get effort(): Readonly<Effort> {
    return this.#effort;
  }

  /** From sending a request on an open connection to its response. */
  get roundTripMs(): number {
    return this.#warmMs ?? (this.#coldMs === undefined ? ASSUMED_ROUND_TRIP_MS : this.#coldMs / ROUND_TRIPS_WHEN_COLD);
  }

  /** The same on a new connection. */
  get setupMs(): number {
    return Math.max(this.#coldMs ?? ROUND_TRIPS_WHEN_COLD * this.roundTripMs, this.roundTripMs);
  }

  sawReply(nowMs: number): void {
    this.#answeredAtMs = nowMs;
  }

  /** One connection has brought `bytes` in the `sinceLastMs` since it was last heard from. */
  sawBytes(bytes: number, sinceLastMs: number): void {
    this.#receivedBytes += bytes;
    this.#effort.work += bytes;
    this.#effort.connectionMs += sinceLastMs;
  }

  sawSpeed(bytesPerMs: number): void {
    this.#bytesPerMs = bytesPerMs;
  }

  sawLinkRepeated(): void {
    this.#repeatsLinks = true;
  }

  sawSmallFile(waitMs: number, totalMs: number): void {
    const files = this.#smallFiles;
    const weight = 1 / Math.min(++files.count, SMALL_FILES_REMEMBERED);
    files.waitMs += weight * (waitMs - files.waitMs);
    files.totalMs += weight * (totalMs - files.totalMs);
  }

  sawResponse(latencyMs: number, reused: boolean): void {
    const roundTripMs = reused ? latencyMs : latencyMs / ROUND_TRIPS_WHEN_COLD;
    const isFirst = this.#coldMs === undefined;
    this.#shortestRoundTripMs = isFirst ? roundTripMs : Math.min(this.#shortestRoundTripMs, roundTripMs);
    if (reused) {
      this.#warmMs = blend(this.#warmMs, latencyMs);
      this.#effort.work += REQUEST_BYTES;
      this.#effort.connectionMs += latencyMs;
    } else this.#coldMs = blend(this.#coldMs, latencyMs);
  }
}

function blend(estimate: number | undefined, sample: number): number {
  return estimate === undefined ? sample : 0.75 * estimate + 0.25 * sample;
}
