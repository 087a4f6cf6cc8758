import type { Socket } from "node:net";
import type { Time } from "./time.js";

/** What goes wrong after so many body bytes. */
export interface Faults {
  /** The connection is closed in good order. */
  dropAfterBytes?: number;
  /** The connection is reset, so the last bytes may never arrive. */
  resetAfterBytes?: number;
  /** The connection stays open and sends nothing more. */
  stallAfterBytes?: number;
}

/** How one connection behaves. Bytes are counted over all its responses. */
export interface ConnectionShape extends Faults {
  bytesPerSecond?: number;
  /** A healthy connection that goes quiet now and then. */
  pause?: { everyBytes: number; ms: number };
}

const LARGEST_WRITE_BYTES = 64 * 1024;
const WRITES_PER_SECOND = 100;
// Timers fire late. A meter may make up for this much of it, and saves up no more while it is idle.
const CATCH_UP_MS = 15;

/** A stretch of network that carries so many bytes a second. */
export class Meter {
  #freeAt = 0;
  readonly writeBytes: number;

  constructor(
    private readonly time: Time,
    private readonly bytesPerSecond = Number.POSITIVE_INFINITY,
  ) {
    this.writeBytes = Math.min(LARGEST_WRITE_BYTES, Math.ceil(bytesPerSecond / WRITES_PER_SECOND));
  }

  /** Books the bytes, and returns the milliseconds until they have passed. */
  book(bytes: number): number {
    const now = this.time.now();
    this.#freeAt = Math.max(this.#freeAt, now - CATCH_UP_MS) + (1000 * bytes) / this.bytesPerSecond;
    return this.#freeAt - now;
  }
}

/** The bytes that may still be sent before one of the faults strikes. */
export function bytesBeforeFault(faults: Faults, sentBytes: number): number {
  const { dropAfterBytes = Infinity, resetAfterBytes = Infinity, stallAfterBytes = Infinity } = faults;
  return Math.min(dropAfterBytes, resetAfterBytes, stallAfterBytes) - sentBytes;
}

/** The server's end of one connection. */
export class Wire {
  sentBytes = 0;
  /** Requests received and not yet answered in full. */
  unanswered = 0;
  readonly openedAt: number;
  readonly meters: Meter[];

  constructor(
    readonly socket: Socket,
    readonly index: number,
    readonly shape: ConnectionShape,
    link: Meter,
    readonly time: Time,
  ) {
    this.openedAt = time.now();
    this.meters = [new Meter(time, shape.bytesPerSecond), link];
  }

  /** Waits until `bytes` more would have crossed the network. */
  async carry(bytes: number, meters: Meter[]): Promise<void> {
    const { pause } = this.shape;
    if (pause && (this.sentBytes % pause.everyBytes) + bytes >= pause.everyBytes) await this.time.sleep(pause.ms);
    const waitMs = Math.max(...meters.map((meter) => meter.book(bytes)));
    if (waitMs >= 1) await this.time.sleep(waitMs);
  }

  /** Carries out whichever of the faults is due. */
  strike({ dropAfterBytes = Infinity, resetAfterBytes = Infinity }: Faults, sentBytes: number): void {
    if (sentBytes >= resetAfterBytes) this.socket.resetAndDestroy();
    else if (sentBytes >= dropAfterBytes) this.socket.end();
  }
}
