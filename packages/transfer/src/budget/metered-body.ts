import type { TokenBucket } from "@dl/token-bucket";
import type { Platform } from "../platform.js";

/** Shorter waits stay on the bucket as debt, since a timer for each would cost more than it is worth. */
const SHORTEST_WAIT_MS = 10;
/** Waking up is most of what a limited transfer costs. A bucket holds 100 ms, so resting this long loses no bytes. */
const SHORTEST_REST_MS = 60;

export interface BodyConsumer {
  onPassed(chunk: Buffer): void;
  /** `error` is what cut the body short. */
  onDrained(error?: Error): void;
  onThrottled(): void;
}

export function isAnyLimited(buckets: readonly TokenBucket[]): boolean {
  return buckets.some(({ bytesPerSecond }) => bytesPerSecond > 0);
}

/** Passes a body on no faster than its buckets and its consumer allow, and pauses the socket meanwhile. */
export class MeteredBody {
  readonly #backlog: Buffer[] = [];
  #ending: { error?: Error } | undefined;
  #waits = 0;
  #cancelWait: (() => void) | undefined;
  #stopped = false;

  constructor(
    private readonly source: { pause(): void; resume(): void },
    private readonly buckets: readonly TokenBucket[],
    private readonly consumer: BodyConsumer,
    private readonly platform: Platform,
  ) {}

  /** While true, silence is our own doing. */
  get paused(): boolean {
    return this.#waits > 0;
  }

  /** Whether the next bytes would be passed on as they come. */
  get isClear(): boolean {
    return !this.paused && !this.#stopped && this.#backlog.length === 0 && !isAnyLimited(this.buckets);
  }

  push(chunk: Buffer): void {
    if (this.paused || this.#backlog.length > 0) this.#backlog.push(chunk);
    else if (!this.#stopped) this.#spend(chunk);
    this.#drain();
    if (this.paused && !this.#stopped) this.source.pause();
  }

  end(error?: Error): void {
    this.#ending ??= { error };
    this.#drain();
  }

  holdUntil(ready: Promise<void>): void {
    this.#waits++;
    void ready.then(() => this.#waited());
  }

  stop(): void {
    this.#stopped = true;
    this.#backlog.length = 0;
    this.#cancelWait?.();
  }

  #drain(): void {
    while (!this.paused && !this.#stopped) {
      const chunk = this.#backlog.shift();
      if (chunk) this.#spend(chunk);
      else {
        if (this.#ending) this.consumer.onDrained(this.#ending.error);
        return;
      }
    }
  }

  #spend(chunk: Buffer): void {
    let burst = Infinity;
    for (const bucket of this.buckets) burst = Math.min(burst, bucket.burstBytes);
    if (burst === Infinity) return this.consumer.onPassed(chunk);
    const slice = chunk.subarray(0, burst);
    if (slice.length < chunk.length) this.#backlog.unshift(chunk.subarray(burst));
    const nowMs = this.platform.now();
    const waitMs = Math.max(...this.buckets.map((bucket) => bucket.reserve(slice.length, nowMs)));
    if (waitMs > 0) this.consumer.onThrottled();
    if (waitMs < SHORTEST_WAIT_MS) return this.consumer.onPassed(slice);
    this.#waits++;
    // Cancelling gives no refund: the bytes have already crossed the network.
    this.#cancelWait = this.platform.setTimer(
      () => {
        this.consumer.onThrottled();
        this.consumer.onPassed(slice);
        this.#waited();
      },
      Math.max(waitMs, SHORTEST_REST_MS),
    );
  }

  #waited(): void {
    this.#waits--;
    this.#drain();
    if (!this.paused && !this.#stopped && !this.#ending) this.source.resume();
  }
}
