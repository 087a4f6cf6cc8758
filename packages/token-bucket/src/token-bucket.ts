const BURST_SECONDS = 0.1;

/**
 * A budget of bytes. Tokens, one for each byte, accrue at a steady rate, and the bucket holds 100 ms of them.
 * It starts full.
 *
 * `reserve` always takes the tokens, and goes into debt if it must; the time to repay the debt is the caller's wait.
 * Callers that share a bucket are therefore served in order, and together never beat the rate by more than one burst.
 * The bucket keeps no timer: every method takes the time, in milliseconds on a clock such as `performance.now()`.
 */
export class TokenBucket {
  /** Its timetable says to ask for nothing now. It still meters what is under way, so heeding this is the caller's job. */
  isPaused = false;
  #bytesPerSecond: number;
  #tokens: number;
  #settledAtMs: number;

  /** A rate of 0 is unlimited. */
  constructor(bytesPerSecond: number, nowMs = performance.now()) {
    this.#bytesPerSecond = checked(bytesPerSecond);
    this.#tokens = this.burstBytes;
    this.#settledAtMs = nowMs;
  }

  get bytesPerSecond(): number {
    return this.#bytesPerSecond;
  }

  /** The most that the bucket holds: at least 1, and Infinity when it is unlimited. */
  get burstBytes(): number {
    return this.#bytesPerSecond === 0 ? Infinity : Math.max(1, Math.floor(this.#bytesPerSecond * BURST_SECONDS));
  }

  /** Takes `bytes`, and returns how many milliseconds to wait before using them. */
  reserve(bytes: number, nowMs: number): number {
    if (this.#bytesPerSecond === 0) return 0;
    this.#settle(nowMs);
    this.#tokens -= bytes;
    return this.#tokens >= 0 ? 0 : (-this.#tokens * 1000) / this.#bytesPerSecond;
  }

  /** Gives back bytes that were reserved and never used. */
  refund(bytes: number, nowMs: number): void {
    this.#settle(nowMs);
    this.#tokens = Math.min(this.burstBytes, this.#tokens + bytes);
  }

  /** Time until now counts at the old rate. A debt is repaid at the new one, or forgiven if that is unlimited. */
  setRate(bytesPerSecond: number, nowMs: number): void {
    this.#settle(nowMs);
    this.#bytesPerSecond = checked(bytesPerSecond);
    this.#tokens = bytesPerSecond === 0 ? Infinity : Math.min(this.burstBytes, this.#tokens);
  }

  #settle(nowMs: number): void {
    if (nowMs <= this.#settledAtMs) return;
    const earned = ((nowMs - this.#settledAtMs) * this.#bytesPerSecond) / 1000;
    this.#tokens = Math.min(this.burstBytes, this.#tokens + earned);
    this.#settledAtMs = nowMs;
  }
}

function checked(bytesPerSecond: number): number {
  if (Number.isFinite(bytesPerSecond) && bytesPerSecond >= 0) return bytesPerSecond;
  throw new RangeError(`A rate is a number of bytes a second, or 0 for no limit, not ${bytesPerSecond}.`);
}
