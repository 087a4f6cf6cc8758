import { readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { createHasher, type Hasher } from "./digests.js";

/** Small enough to stay in the processor's cache between the read and the hash. */
const READ_BYTES = 256 * 1024;
const READS_PER_TURN = 8;

let buffer: Buffer | undefined;

export const stopped = (): Error => new Error("Hashing was stopped.");

/** Hashes the start of an open file on this thread, a little at each turn of the event loop. */
export class Hashing {
  #hasher: Promise<Hasher>;
  #isStopped = false;

  /** `hashed[0]` counts the bytes taken in. */
  constructor(
    private readonly descriptor: number,
    algorithm: ChecksumAlgorithm,
    size: number | undefined,
    private readonly hashed: Float64Array,
  ) {
    this.#hasher = createHasher(algorithm, size);
    this.follow(0);
  }

  follow(length: number): void {
    this.#hasher = this.#hasher.then((hasher) => this.#advance(hasher, length));
    // A failure is for `finish` to report.
    this.#hasher.catch(() => {});
  }

  async finish(length: number): Promise<string> {
    this.follow(length);
    return (await this.#hasher).digest("hex");
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #advance(hasher: Hasher, length: number): Promise<Hasher> {
    buffer ??= Buffer.allocUnsafeSlow(READ_BYTES);
    for (let position = this.hashed[0] as number, reads = 1; position < length; reads++) {
      if (reads % READS_PER_TURN === 0) await setImmediate();
      if (this.#isStopped) throw stopped();
      const count = readSync(this.descriptor, buffer, 0, Math.min(READ_BYTES, length - position), position);
      if (count === 0) throw new Error("The file was cut short while it was being hashed.");
      hasher.update(buffer.subarray(0, count));
      position += count;
      this.hashed[0] = position;
    }
    return hasher;
  }
}
