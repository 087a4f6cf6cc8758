const SLOT_MS = 250;
const SLOTS = 12;

/**
 * Speed over the last three seconds, or since the start if that is sooner. It falls to 0 in silence.
 * Times are milliseconds on a clock such as `performance.now()`.
 */
export class SpeedMeter {
  readonly #startMs: number;
  /** A ring of byte counts, one for each quarter of a second that has passed. */
  readonly #bytesBySlot: number[] = [];
  #slot = 0;
  #slotEndMs: number;
  #bytesInSlot = 0;

  constructor(nowMs: number) {
    this.#startMs = nowMs;
    this.#slotEndMs = nowMs + SLOT_MS;
  }

  /** A comparison and an addition, so it can be called for every chunk. */
  record(bytes: number, nowMs: number): void {
    if (nowMs >= this.#slotEndMs) this.#advance(nowMs);
    this.#bytesInSlot += bytes;
  }

  bytesPerSecond(nowMs: number): number {
    if (nowMs >= this.#slotEndMs) this.#advance(nowMs);
    const elapsedMs = nowMs - this.#startMs - Math.max(0, this.#slot - SLOTS) * SLOT_MS;
    const bytes = this.#bytesBySlot.reduce((sum, each) => sum + each, this.#bytesInSlot);
    return elapsedMs > 0 ? (bytes * 1000) / elapsedMs : 0;
  }

  #advance(nowMs: number): void {
    const slot = Math.max(this.#slot + 1, Math.floor((nowMs - this.#startMs) / SLOT_MS));
    for (let closed = Math.max(this.#slot, slot - SLOTS); closed < slot; closed++) {
      this.#bytesBySlot[closed % SLOTS] = closed === this.#slot ? this.#bytesInSlot : 0;
    }
    this.#slot = slot;
    this.#slotEndMs = this.#startMs + (slot + 1) * SLOT_MS;
    this.#bytesInSlot = 0;
  }
}

/** Seconds left at this speed. Undefined when the size is unknown or nothing is moving. */
export function etaSeconds(remainingBytes: number | undefined, bytesPerSecond: number): number | undefined {
  if (remainingBytes === undefined) return undefined;
  if (remainingBytes <= 0) return 0;
  return bytesPerSecond > 0 ? remainingBytes / bytesPerSecond : undefined;
}
