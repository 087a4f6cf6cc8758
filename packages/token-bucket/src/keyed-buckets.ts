import { isPausedAt, type Rate, rateAt } from "./rate.js";
import { TokenBucket } from "./token-bucket.js";

/** One bucket for each key, such as a host. A bucket is made on first use, and follows its timetable at each `get`. */
export class KeyedBuckets<Key = string> {
  readonly #buckets = new Map<Key, TokenBucket>();
  readonly #rateOf: (key: Key) => Rate;

  /** Takes one rate for every key, or a function that is asked at each `get`. */
  constructor(rate: Rate | ((key: Key) => Rate)) {
    this.#rateOf = typeof rate === "function" ? rate : () => rate;
  }

  get(key: Key, nowMs = performance.now(), date = new Date()): TokenBucket {
    const rate = this.#rateOf(key);
    const bytesPerSecond = rateAt(rate, date);
    const bucket = this.#buckets.get(key) ?? new TokenBucket(bytesPerSecond, nowMs);
    this.#buckets.set(key, bucket);
    if (bucket.bytesPerSecond !== bytesPerSecond) bucket.setRate(bytesPerSecond, nowMs);
    bucket.isPaused = isPausedAt(rate, date);
    return bucket;
  }
}
