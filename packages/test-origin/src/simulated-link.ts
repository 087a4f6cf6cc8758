import { virtualTime } from "./time.js";

const SEGMENT_BYTES = 1448;
/** RFC 6928. */
const FIRST_WINDOW_SEGMENTS = 10;
/** CUBIC's, where it follows Reno (RFC 9438, 4.3 and 4.6). */
const WINDOW = { keptAfterLoss: 0.7, addedEachRoundTrip: 0.53 };

export interface LinkShape {
  roundTripMs: number;
  bytesPerSecond: number;
  /** What would have to wait longer is dropped. */
  queueMs: number;
  /** The share of segments that are lost by chance. */
  loss?: number;
  seed?: number;
}

/** The narrowest stretch of the way from a server to its clients, in virtual time. */
export class SimulatedLink {
  /** Lost and unwanted bytes included. */
  sentBytes = 0;
  #freeAtMs = 0;
  readonly #random: () => number;

  constructor(public shape: LinkShape) {
    this.#random = seededRandom(shape.seed ?? 1);
  }

  /** How long a segment that is sent now waits for its turn. */
  get waitMs(): number {
    return Math.max(0, this.#freeAtMs - virtualTime.now());
  }

  /** Starts someone else's endless download, on one connection. */
  addNeighbour(): { readonly bytes: number; stop(): void } {
    const [sender, bytes] = [new Sender(this), Buffer.alloc(64 * SEGMENT_BYTES)];
    const neighbour = { bytes: 0, stop: () => sender.stop() };
    const sendMore = (): void =>
      sender.send(bytes, (part) => {
        neighbour.bytes += part.length;
        if (neighbour.bytes % bytes.length === 0) sendMore();
      });
    for (let count = 0; count < 64; count++) sendMore();
    return neighbour;
  }

  /** How long it takes to get through, or undefined if it is lost. */
  carry(bytes: number): number | undefined {
    const { bytesPerSecond, queueMs, loss = 0 } = this.shape;
    this.sentBytes += bytes;
    if (this.#random() < loss || this.waitMs > queueMs) return undefined;
    this.#freeAtMs = virtualTime.now() + this.waitMs + (1000 * bytes) / bytesPerSecond;
    return this.waitMs;
  }
}

interface Segment {
  bytes: Buffer;
  deliver(bytes: Buffer): void;
  hasArrived?: boolean;
}

/** TCP's congestion control for one connection. A lost segment is sent again, and holds back those behind it. */
export class Sender {
  readonly #unsent: Segment[] = [];
  readonly #undelivered: Segment[] = [];
  #inFlight = 0;
  #window = FIRST_WINDOW_SEGMENTS;
  #cutAtMs = -Infinity;
  #isStopped = false;

  constructor(private readonly link: SimulatedLink) {}

  /** Calls `deliver` with each part in order, and at least once. */
  send(bytes: Buffer, deliver: (bytes: Buffer) => void): void {
    for (let start = 0; start === 0 || start < bytes.length; start += SEGMENT_BYTES) {
      const segment = { bytes: bytes.subarray(start, start + SEGMENT_BYTES), deliver };
      this.#unsent.push(segment);
      this.#undelivered.push(segment);
    }
    this.#fillWindow();
  }

  stop(): void {
    this.#isStopped = true;
  }

  #fillWindow(): void {
    while (!this.#isStopped && this.#inFlight < this.#window && this.#unsent.length > 0)
      this.#transmit(this.#unsent.shift() as Segment);
  }

  #transmit(segment: Segment): void {
    const [sentAtMs, { roundTripMs }] = [virtualTime.now(), this.link.shape];
    const takesMs = this.link.carry(segment.bytes.length);
    this.#inFlight++;
    if (takesMs !== undefined) virtualTime.setTimer(() => this.#arrive(segment), takesMs + roundTripMs / 2);
    virtualTime.setTimer(
      () => {
        if (takesMs === undefined) this.#sawLoss(segment, sentAtMs);
        else if (this.#unsent.length > 0)
          this.#window += this.#cutAtMs === -Infinity ? 1 : WINDOW.addedEachRoundTrip / this.#window;
        this.#inFlight--;
        this.#fillWindow();
      },
      (takesMs ?? this.link.waitMs) + roundTripMs,
    );
  }

  #sawLoss(segment: Segment, sentAtMs: number): void {
    this.#unsent.unshift(segment);
    if (sentAtMs < this.#cutAtMs) return;
    this.#cutAtMs = virtualTime.now();
    this.#window = Math.max(2, WINDOW.keptAfterLoss * this.#window);
  }

  #arrive(segment: Segment): void {
    segment.hasArrived = true;
    while (this.#undelivered[0]?.hasArrived) {
      const { bytes, deliver } = this.#undelivered.shift() as Segment;
      deliver(bytes);
    }
  }
}

/** From 0 to 1, and the same for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
