import type { OnReadOpts } from "node:net";
import { Duplex } from "node:stream";
import { Sender, type SimulatedLink } from "./simulated-link.js";
import { virtualTime } from "./time.js";

/** Ten segments (RFC 6928). */
const FIRST_WINDOW_BYTES = 14_600;
/** Linux's largest receive buffer, unless it is tuned. */
const LARGEST_WINDOW_BYTES = 6 * 1024 * 1024;
/** What the buffers hold where there is no distance for a window to cover. */
const NEARBY_WINDOW_BYTES = 256 * 1024;

export function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}

/**
 * One end of a TCP connection in virtual time. Bytes take half a round trip to arrive, the window starts small and
 * doubles with each round trip, and a reader that pauses holds the writer back. What is on its way when the reader
 * hangs up has been sent in vain, as on a real network.
 */
export class SimulatedSocket extends Duplex {
  #peer: SimulatedSocket | undefined;
  #oneWayMs = 0;
  #windowBytes = NEARBY_WINDOW_BYTES;
  #unacknowledgedBytes = 0;
  /** Received, and to be acknowledged once the reader wants more. */
  #heldBytes = 0;
  #sendRest: (() => void) | undefined;
  #isReset = false;
  #sender: Sender | undefined;

  constructor(onread?: OnReadOpts) {
    super({ allowHalfOpen: false });
    if (!onread) return;
    this.on("data", (chunk: Buffer) => {
      const room = typeof onread.buffer === "function" ? onread.buffer() : onread.buffer;
      const count = chunk.copy(room);
      if (onread.callback(count, room) === false) this.pause();
      if (count < chunk.length) this.unshift(chunk.subarray(count));
    });
  }

  static join(one: SimulatedSocket, other: SimulatedSocket, roundTripMs: number): void {
    [one.#peer, other.#peer] = [other, one];
    one.#oneWayMs = other.#oneWayMs = roundTripMs / 2;
    if (roundTripMs > 0) one.#windowBytes = other.#windowBytes = FIRST_WINDOW_BYTES;
  }

  /** What it writes from now on has to cross `link`, which sets its window. */
  sendOver(link: SimulatedLink): void {
    this.#sender = new Sender(link);
    this.#windowBytes = LARGEST_WINDOW_BYTES;
  }

  resetAndDestroy(): void {
    this.#isReset = true;
    this.destroy();
  }

  readonly ref = (): this => this;
  readonly unref = this.ref;
  readonly setNoDelay = this.ref;
  readonly setKeepAlive = this.ref;

  override _read(): void {
    this.#acknowledge();
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    const part = chunk.subarray(0, this.#windowBytes - this.#unacknowledgedBytes);
    this.#unacknowledgedBytes += part.length;
    if (part.length > 0) this.#send(part, (peer, bytes) => peer.#receive(bytes));
    if (part.length === chunk.length) done();
    else this.#sendRest = () => this._write(chunk.subarray(part.length), encoding, done);
  }

  override _final(done: () => void): void {
    this.#send(Buffer.alloc(0), (peer) => peer.push(null));
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#sender?.stop();
    this.#tellPeer((peer) => {
      // A system answers bytes that nobody will read with a reset.
      if (this.#isReset || (peer.#unacknowledgedBytes > 0 && !this.writableFinished))
        peer.destroy(systemError("ECONNRESET"));
      else peer.push(null);
    });
    done(error);
  }

  #receive(bytes: Buffer): void {
    this.#heldBytes += bytes.length;
    if (this.push(bytes)) this.#acknowledge();
  }

  #acknowledge(): void {
    const bytes = this.#heldBytes;
    this.#heldBytes = 0;
    if (bytes > 0) this.#tellPeer((peer) => peer.#takeAcknowledgement(bytes));
  }

  #takeAcknowledgement(bytes: number): void {
    this.#unacknowledgedBytes -= bytes;
    if (this.#oneWayMs > 0) this.#windowBytes = Math.min(LARGEST_WINDOW_BYTES, this.#windowBytes + bytes);
    const sendRest = this.#sendRest;
    this.#sendRest = undefined;
    sendRest?.();
  }

  #send(bytes: Buffer, arrive: (peer: SimulatedSocket, bytes: Buffer) => void): void {
    const peer = this.#peer;
    if (peer && this.#sender) this.#sender.send(bytes, (part) => peer.destroyed || arrive(peer, part));
    else this.#tellPeer((peer) => arrive(peer, bytes));
  }

  #tellPeer(arrive: (peer: SimulatedSocket) => void): void {
    const peer = this.#peer;
    if (peer) virtualTime.setTimer(() => peer.destroyed || arrive(peer), this.#oneWayMs);
  }
}
