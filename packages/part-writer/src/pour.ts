import fs from "node:fs";

const WRITING = 1;
const STOPPED = 2;

// After the flags, as doubles.
const DESCRIPTOR = 1;
const POSITION = 2;
const LIMIT = 3;
const VOUCHED_AT_MS = 4;

/** Far less than the silence after which a claim can be taken over. */
export const TRUSTED_MS = 2000;

/**
 * Permission to write one range of a file straight to its descriptor, from any thread. Its state is in shared memory, so the
 * thread that decides can see how far it has got, and can stop it at an exact byte, without a message.
 */
export class Pour {
  readonly #flags: Int32Array;
  readonly #numbers: Float64Array;

  /** Takes the `memory` of a pour that another thread has opened. */
  constructor(readonly memory: SharedArrayBuffer) {
    this.#flags = new Int32Array(memory, 0, 1);
    this.#numbers = new Float64Array(memory);
  }

  static open(descriptor: number, position: number, limit: number): Pour {
    const memory = new SharedArrayBuffer(8 * (VOUCHED_AT_MS + 1));
    new Float64Array(memory).set([descriptor, position, limit, Date.now()], DESCRIPTOR);
    return new Pour(memory);
  }

  /** The bytes before this offset are in the file. */
  get position(): number {
    return this.#numbers[POSITION] as number;
  }

  /**
   * Writes what it may of `chunk`, and returns how many bytes that is. Fewer than all means that the pour is over, and
   * that the rest must go to the writer. That meets any fault of the disk's again, and reports it.
   */
  write(chunk: Uint8Array): number {
    const numbers = this.#numbers;
    if (Atomics.compareExchange(this.#flags, 0, 0, WRITING) !== 0) return 0;
    let count = 0;
    try {
      // A process that was suspended may have lost its partial. No clock but the time of day counts the machine's sleep.
      if (Math.abs(Date.now() - (numbers[VOUCHED_AT_MS] as number)) <= TRUSTED_MS) {
        const bytes = chunk.subarray(0, (numbers[LIMIT] as number) - this.position);
        count = fs.writevSync(numbers[DESCRIPTOR] as number, [bytes], this.position);
        numbers[POSITION] = this.position + count;
      }
    } catch {}
    if (Atomics.and(this.#flags, 0, ~WRITING) & STOPPED) Atomics.notify(this.#flags, 0);
    return count;
  }

  /** The partial is still ours. */
  vouch(): void {
    this.#numbers[VOUCHED_AT_MS] = Date.now();
  }

  /** Waits for a write that is under way. None follows, so `position` is final. */
  stop(): void {
    Atomics.or(this.#flags, 0, STOPPED);
    while (Atomics.load(this.#flags, 0) & WRITING) Atomics.wait(this.#flags, 0, STOPPED | WRITING);
  }
}
