import { readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { createHasher, type Hasher, recipeFor } from "./digests.js";
import { ThreadFollower } from "./hash-thread.js";

/** A file up to this size is kept in memory, and is hashed sooner than a thread could start. */
export const SMALL_FILE_BYTES = 1024 * 1024;

/** Hashes the start of an open file, following it as it grows. */
export interface HashFollower {
  /** The first `length` bytes are written and will not change. */
  follow(length: number): void;
  /** The digest of the first `length` bytes, in hex. */
  finish(length: number): Promise<string>;
  /** Gives up, and makes a pending `finish` throw. */
  stop(): void;
}

export function followHash(descriptor: number, algorithm: ChecksumAlgorithm, size: number | undefined): HashFollower {
  const recipe = (size ?? Infinity) > SMALL_FILE_BYTES && recipeFor(algorithm, size);
  return recipe ? new ThreadFollower(descriptor, recipe) : new LocalFollower(descriptor, createHasher(algorithm, size));
}

let buffer: Buffer | undefined;

/** Hashes on this thread, a MiB at each turn of the event loop. */
class LocalFollower implements HashFollower {
  #position = 0;
  #isStopped = false;

  constructor(
    private readonly descriptor: number,
    private hasher: Promise<Hasher>,
  ) {}

  follow(length: number): void {
    this.hasher = this.hasher.then((hasher) => this.#advance(hasher, length));
    // A failure is for `finish` to report.
    this.hasher.catch(() => {});
  }

  async finish(length: number): Promise<string> {
    this.follow(length);
    return (await this.hasher).digest("hex");
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #advance(hasher: Hasher, length: number): Promise<Hasher> {
    buffer ??= Buffer.allocUnsafeSlow(SMALL_FILE_BYTES);
    while (this.#position < length) {
      if (this.#isStopped) throw new Error("Hashing was stopped.");
      const count = readSync(
        this.descriptor,
        buffer,
        0,
        Math.min(buffer.length, length - this.#position),
        this.#position,
      );
      if (count === 0) throw new Error("The file was cut short while it was being hashed.");
      hasher.update(buffer.subarray(0, count));
      this.#position += count;
      if (this.#position < length) await setImmediate();
    }
    return hasher;
  }
}
