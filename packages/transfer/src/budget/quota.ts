/** How long a file may be kept waiting at the server's request. */
export const COOLING_MS = 600_000;
/** Replies overtake each other, so a higher count is believed only when the lowest is this old. */
const REORDERING_MS = 1000;
/** Servers name the end of a period in whole seconds, and may round down. */
const ROUNDING_MS = 1000;

/** What a reply says of the requests that its server still allows. */
export interface StatedQuota {
  remaining: number;
  resetMs: number;
}

/** A host's allowance of requests. Running into it could get the user's account blocked for others' work too. */
export class Quota {
  #remaining = Infinity;
  #seenAtMs = -Infinity;
  #refillsAtMs = 0;

  /** One that would take too long to wait for is left to the server's refusal, which fails the file and says why. */
  saw({ remaining, resetMs }: StatedQuota, nowMs: number): void {
    if (resetMs > COOLING_MS || (remaining > this.#remaining && nowMs - this.#seenAtMs < REORDERING_MS)) return;
    this.#remaining = remaining;
    this.#seenAtMs = nowMs;
    this.#refillsAtMs = nowMs + resetMs + ROUNDING_MS;
  }

  /** How many requests may be under way, since each may be one that the server has not counted yet. */
  remainingAt(nowMs: number): number {
    return nowMs < this.#refillsAtMs ? this.#remaining : Infinity;
  }

  get refillsAtMs(): number {
    return this.#refillsAtMs;
  }
}
