import { Transform } from "node:stream";
import type { TokenBucket } from "./token-bucket.js";

const PAUSE_CHECK_MS = 1000;

/**
 * A stream that passes bytes on no faster than a bucket allows, one burst at a time. Streams may share a bucket.
 * A function is asked before each burst, so `() => buckets.get(host)` follows a timetable.
 */
export function throttle(budget: TokenBucket | (() => TokenBucket)): Transform {
  let abandonWait: (() => void) | undefined;

  function release(rest: Buffer, done: () => void): void {
    if (rest.length === 0 || stream.destroyed) {
      done();
      return;
    }
    const bucket = typeof budget === "function" ? budget() : budget;
    if (bucket.isPaused) {
      const timer = setTimeout(release, PAUSE_CHECK_MS, rest, done);
      abandonWait = () => clearTimeout(timer);
      return;
    }
    const burst = rest.subarray(0, Math.min(rest.length, bucket.burstBytes));
    const pass = (): void => {
      abandonWait = undefined;
      stream.push(burst);
      release(rest.subarray(burst.length), done);
    };
    const waitMs = bucket.reserve(burst.length, performance.now());
    if (waitMs === 0) {
      pass();
      return;
    }
    const timer = setTimeout(pass, waitMs);
    abandonWait = () => {
      clearTimeout(timer);
      bucket.refund(burst.length, performance.now());
    };
  }

  const stream = new Transform({
    transform: (chunk: Buffer, _encoding, done) => release(chunk, done),
    destroy(error, done) {
      abandonWait?.();
      done(error);
    },
  });
  return stream;
}
