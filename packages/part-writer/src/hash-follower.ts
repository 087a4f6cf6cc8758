import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { Hashing, stopped } from "./hashing.js";
import { areThreadsWanted, threadFor } from "./threads/pool.js";
import type { Thread } from "./threads/thread.js";

/** A file up to this size is kept in memory, and is hashed in one step. */
export const SMALL_FILE_BYTES = 1024 * 1024;
/** Less than this is hashed sooner than a thread could start. */
const WORTH_A_THREAD_BYTES = 16 * 1024 * 1024;

let followers = 0;
/** Those on this thread count together, so that many middling files are worth a thread as one large one is. */
let bytesHashedHere = 0;

/**
 * Hashes the start of an open file, following it as it grows. Files share a thread until it falls behind. Since the
 * bytes are on the disk, a hash can always begin again elsewhere.
 */
export class HashFollower {
  readonly #id = followers++;
  #hashed: Float64Array = new Float64Array(1);
  #place: Thread | Hashing | undefined;
  #isStopped = false;

  constructor(
    private readonly descriptor: number,
    private readonly algorithm: ChecksumAlgorithm,
    private readonly size: number | undefined,
  ) {}

  /** The first `length` bytes are written and will not change. */
  follow(length: number): void {
    const place = this.#placeFor(length);
    if (place instanceof Hashing) place.follow(length);
    else place.tell({ kind: "follow", id: this.#id, length, isLast: false });
  }

  /** The digest of the first `length` bytes, in hex. */
  async finish(length: number): Promise<string> {
    try {
      while (!this.#isStopped) {
        const place = this.#placeFor(length);
        if (place instanceof Hashing) return await place.finish(length);
        const answer = await place.ask({ kind: "follow", id: this.#id, length, isLast: true });
        if (answer?.error) throw answer.error;
        if (answer) return answer.result;
      }
      throw stopped();
    } finally {
      this.#leave();
    }
  }

  /** Gives up, and makes a pending `finish` throw. */
  stop(): void {
    this.#isStopped = true;
    this.#leave();
  }

  #placeFor(length: number): Thread | Hashing {
    const place = this.#place;
    if (place instanceof Hashing) return place;
    const hashed = this.#hashed[0] as number;
    const isBehind = length - hashed > Math.max(2 * WORTH_A_THREAD_BYTES, hashed / 4);
    if (!place || place.isGone) return this.#moveTo(this.#firstThread(isBehind));
    const other = isBehind && place.load.hash > 1 && threadFor("hash", true);
    return other && other.load.hash < place.load.hash - 1 ? this.#moveTo(other) : place;
  }

  #firstThread(isBehind: boolean): Thread | undefined {
    const size = this.size ?? Infinity;
    if (size <= SMALL_FILE_BYTES) return undefined;
    const thread = threadFor("hash", isBehind || areThreadsWanted());
    if (thread) return thread;
    bytesHashedHere += size;
    return bytesHashedHere >= WORTH_A_THREAD_BYTES ? threadFor("hash", true) : undefined;
  }

  #moveTo(thread: Thread | undefined): Thread | Hashing {
    const { descriptor, algorithm, size } = this;
    this.#leave();
    const hashed = new Float64Array(new SharedArrayBuffer(8));
    thread?.count("hash", 1);
    thread?.tell({ kind: "hash", id: this.#id, descriptor, algorithm, size, hashed });
    this.#hashed = hashed;
    this.#place = thread ?? new Hashing(descriptor, algorithm, size, hashed);
    return this.#place;
  }

  #leave(): void {
    const place = this.#place;
    this.#place = undefined;
    if (place instanceof Hashing) return place.stop();
    place?.count("hash", -1);
    place?.tell({ kind: "stop", id: this.#id });
  }
}
