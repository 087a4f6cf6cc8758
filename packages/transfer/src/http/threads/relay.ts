import { type Pour, SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import { isDownloadError } from "@dl/paths-errors";
import type { Route } from "../../access/route.js";
import { Connection, type ConnectionListener, type ConnectionOwner } from "../connection.js";
import { contentLength, type RawHeaders } from "../head.js";
import type { ConnectionCommand, Outbox, Report, ThreadError } from "./messages.js";

/** How much of a body goes to the main thread unasked. A small file needs no answer. */
const WINDOW_BYTES = SMALL_FILE_BYTES + 1;
/** Where a pour is likely: enough for a piece's overlap and its first bytes, which the main thread has to see. */
const FIRST_WINDOW_BYTES = 16 * 1024;
/** A response that is larger or slower than this breaks a burst. */
const LARGEST_IN_BURST = 128 * 1024;
const SLOWEST_IN_BURST_MS = 50;

type Sending = Extract<ConnectionCommand, { kind: "send" }>;

/** A connection on its own thread. It reports what the connection hears, and no more of a body than is being taken. */
export class Relay implements ConnectionOwner, ConnectionListener {
  readonly borrowsChunks = true;
  #connection: Connection | undefined;
  /** The request that is out, and then those that wait their turn. */
  readonly #burst: Sending[] = [];
  /** Until the main thread has heard of it and begins another, what it adds to the burst goes back. */
  #isBurstBroken = false;
  #hasFailed = false;
  #sentAtMs = 0;
  #window = 0;
  #isFull = false;
  #turn = 0;
  /** Bytes followed the report of `full`, as the last before a reset do, so a pour would start in the wrong place. */
  #hasOverrun = false;

  constructor(
    private readonly id: number,
    private readonly route: Route,
    private readonly outbox: Outbox<Report>,
    /** All that are on this thread, itself included. */
    private readonly relays: ReadonlyMap<number, Relay>,
  ) {}

  send(sending: Sending): void {
    if (this.#hasFailed) return;
    if (sending.isFirst) this.#isBurstBroken = false;
    if (this.#isBurstBroken) this.#post({ kind: "returned", id: this.id, after: this.#burst.length, count: 1 });
    else if (this.#burst.push(sending) === 1) this.#sendFirst();
  }

  /** Reads on, into `pour` if there is one. A message for a response that has since ended must not resume the next. */
  more(turn: number, pour: Pour | undefined): void {
    if (!this.#isFull || turn !== this.#turn) return;
    this.#isFull = false;
    this.#window = pour ? FIRST_WINDOW_BYTES : WINDOW_BYTES;
    this.#connection?.resume(this.#hasOverrun ? undefined : pour);
  }

  /** Call now and then. */
  watch(): void {
    if (this.#burst.length > 0 && performance.now() - this.#sentAtMs > SLOWEST_IN_BURST_MS) this.#breakBurst();
  }

  close(): void {
    this.#burst.length = 0;
    this.#connection?.close();
    this.#connection = undefined;
  }

  giveBack(): void {}

  drop(connection: Connection): void {
    if (connection !== this.#connection) return;
    this.#connection = undefined;
    connection.close();
    this.onConnected(false);
  }

  onConnected(connected: boolean): void {
    this.#post({ kind: "socket", id: this.id, connected });
  }

  onHead(status: number, headers: RawHeaders): void {
    const length = this.#burst[0]?.method === "HEAD" ? 0 : contentLength({ headers });
    if ((length ?? Infinity) > LARGEST_IN_BURST) this.#breakBurst();
    // A refusal may be one that all the host's requests have to heed.
    if (status >= 400 && status !== 404) {
      for (const relay of this.relays.values()) if (relay.route.host === this.route.host) relay.#breakBurst();
    }
    this.#window = status === 206 || (length ?? 0) > SMALL_FILE_BYTES ? FIRST_WINDOW_BYTES : WINDOW_BYTES;
    this.#post({ kind: "head", id: this.id, status, headers });
  }

  onData(chunk: Buffer): void {
    this.outbox.attach(chunk);
    this.#post({ kind: "data", id: this.id, length: chunk.length });
    this.#hasOverrun = this.#isFull;
    this.#window -= chunk.length;
    if (this.#window > 0 || this.#isFull) return;
    this.#isFull = true;
    this.#connection?.pause();
    this.#post({ kind: "full", id: this.id, turn: ++this.#turn });
  }

  onEnd(): void {
    const ms = this.#isBurstBroken ? undefined : Math.round(performance.now() - this.#sentAtMs);
    this.#isFull = false;
    this.#burst.shift();
    this.#post({ kind: "end", id: this.id, ms });
    // The parser first goes through whatever came with this response.
    if (this.#burst.length > 0) queueMicrotask(() => this.#sendFirst());
  }

  /** The main thread takes back the rest of the burst by itself, what is still on its way here too, and closes the connection. */
  onError(error: Error): void {
    const connected = this.#connection?.connected === true;
    this.close();
    this.#hasFailed = true;
    this.#post({ kind: "error", id: this.id, failure: failureOf(error), connected });
  }

  #sendFirst(): void {
    if (!this.#burst[0]) return;
    const { method, url: href, headers } = this.#burst[0];
    const { origin, protocol } = this.route;
    this.#sentAtMs = performance.now();
    this.#connection ??= new Connection(this.route, this);
    this.#connection.send({ method, url: { href, origin, protocol }, headers }, this);
  }

  #breakBurst(): void {
    this.#isBurstBroken = true;
    const count = this.#burst.splice(1).length;
    if (count > 0) this.#post({ kind: "returned", id: this.id, after: 1, count });
  }

  /** While there is more to do, reports can gather. */
  #post(report: Report): void {
    this.outbox.post(report, this.#burst.length > 1);
  }
}

function failureOf(error: Error): ThreadError {
  const { message } = error;
  return isDownloadError(error)
    ? { message, code: error.code, hint: error.hint, httpStatus: error.httpStatus }
    : { message };
}
