const BACK_OFF = 4;

/**
 * How much a host has shown that it tolerates. A refusal may have been a passing fault, so one more is tried after a
 * while: less often each time that is refused too, and more often each time that it is not. Time may be in any unit.
 */
export class Ceiling {
  value = Infinity;
  /** Whether the last one that was added has yet to be refused. */
  isProbing = false;
  #every: number;
  #probeAt = Infinity;

  constructor(private readonly waits: { first: number; shortest: number; longest: number }) {
    this.#every = waits.first;
  }

  lower(value: number, now: number): void {
    if (this.isProbing) this.#every = Math.min(this.waits.longest, this.#every * BACK_OFF);
    this.isProbing = false;
    this.value = Math.min(this.value, value);
    this.#probeAt = now + this.#every;
  }

  probe(now: number): void {
    if (now < this.#probeAt) return;
    if (this.isProbing) this.#every = Math.max(this.waits.shortest, this.#every / BACK_OFF);
    this.isProbing = true;
    this.value++;
    this.#probeAt = now + this.#every;
  }
}
