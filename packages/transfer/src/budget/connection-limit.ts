import type { Growth } from "./growth.js";

const FIRST_PROBE_MS = 2000;
const LONGEST_PROBE_MS = 120_000;

/**
 * How many connections a host gets: what the user allows or its growth has found, or fewer once it has refused some. A refusal may have been
 * a passing fault, so one more is tried after a while, and less often each time that is refused too.
 */
export class ConnectionLimit {
  #allowed = 1;
  #growth: Growth | undefined;
  #isConfirmed = false;
  #tolerated = Infinity;
  #probeEveryMs = FIRST_PROBE_MS;
  #probeAtMs = Infinity;
  #probing = false;

  /** By the user. */
  get allowed(): number {
    return this.#allowed;
  }

  /** What finds the number, where the user gave none. */
  get growth(): Growth | undefined {
    return this.#growth;
  }

  allow(connections: number | Growth): void {
    this.#allowed = typeof connections === "number" ? connections : Infinity;
    this.#growth = typeof connections === "number" ? undefined : connections;
  }

  get value(): number {
    return Math.min(this.#wanted, this.#tolerated);
  }

  get #wanted(): number {
    return this.#growth?.count ?? this.#allowed;
  }

  /** Whether a refusal is more likely about the count than about the URL: it has been before, or we are testing it. */
  get explainsRefusals(): boolean {
    return this.#isConfirmed || this.#probing;
  }

  /** The host refused a request while `others` of our connections were in use. */
  stepDown(others: number, nowMs: number): void {
    if (this.#probing) this.#probeEveryMs = Math.min(LONGEST_PROBE_MS, this.#probeEveryMs * 4);
    this.#probing = false;
    this.#tolerated = Math.min(this.#tolerated, others);
    this.#probeAtMs = nowMs + this.#probeEveryMs;
  }

  /** A request that was refused has succeeded with fewer connections open. */
  confirm(): void {
    this.#isConfirmed = true;
  }

  /** A refusal turned out to have another cause. */
  restore(value = Infinity): void {
    this.#tolerated = Math.max(this.#tolerated, value);
  }

  /** True if the limit has just gone up. */
  probe(nowMs: number): boolean {
    if (nowMs < this.#probeAtMs || this.#tolerated >= this.#wanted) return false;
    if (this.#probing) this.#probeEveryMs = Math.max(FIRST_PROBE_MS, this.#probeEveryMs / 4);
    this.#probing = true;
    this.#tolerated++;
    this.#probeAtMs = nowMs + this.#probeEveryMs;
    return true;
  }
}
