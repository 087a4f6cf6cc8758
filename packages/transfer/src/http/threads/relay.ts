import { type Pour, SMALL_FILE_BYTES } from "@dl/part-writer";
import { isDownloadError } from "@dl/paths-errors";
import type { Route } from "../../access/route.js";
import { Connection, type ConnectionListener, type ConnectionOwner } from "../connection.js";
import { contentLength, type RawHeaders } from "../head.js";
import type { Failure, Order, Outbox, Report } from "./messages.js";

/** How much of a body goes to the main thread unasked. A small file needs no answer. */
const WINDOW_BYTES = SMALL_FILE_BYTES + 1;
/** Where a pour is likely: enough for a piece's overlap and its first bytes, which the main thread has to see. */
const FIRST_WINDOW_BYTES = 16 * 1024;

/** A connection on its own thread. It reports what the connection hears, and no more of a body than is being taken. */
export class Relay implements ConnectionOwner, ConnectionListener {
  #connection: Connection | undefined;
  #window = 0;
  #isFull = false;
  /** Bytes followed the report of `full`, as the last before a reset do, so a pour would start in the wrong place. */
  #hasOverrun = false;

  constructor(
    private readonly id: number,
    private readonly route: Route,
    private readonly outbox: Outbox<Report>,
  ) {}

  send({ method, url: href, headers }: Extract<Order, { kind: "send" }>): void {
    const { origin, protocol } = this.route;
    this.#isFull = false;
    this.#connection ??= new Connection(this.route, this);
    this.#connection.send({ method, url: { href, origin, protocol }, headers }, this);
  }

  more(pour: Pour | undefined): void {
    if (!this.#isFull) return;
    this.#isFull = false;
    this.#window = pour ? FIRST_WINDOW_BYTES : WINDOW_BYTES;
    this.#connection?.resume(this.#hasOverrun ? undefined : pour);
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  giveBack(): void {}

  drop(connection: Connection): void {
    if (connection !== this.#connection) return;
    this.close();
    this.onConnected(false);
  }

  onConnected(connected: boolean): void {
    this.outbox.post({ kind: "socket", id: this.id, connected });
  }

  onHead(status: number, headers: RawHeaders): void {
    const isLarge = status === 206 || (contentLength({ headers }) ?? 0) > SMALL_FILE_BYTES;
    this.#window = isLarge ? FIRST_WINDOW_BYTES : WINDOW_BYTES;
    this.outbox.post({ kind: "head", id: this.id, status, headers });
  }

  onData(chunk: Buffer): void {
    this.outbox.attach(chunk);
    this.outbox.post({ kind: "data", id: this.id, length: chunk.length });
    this.#hasOverrun = this.#isFull;
    this.#window -= chunk.length;
    if (this.#window > 0 || this.#isFull) return;
    this.#isFull = true;
    this.#connection?.pause();
    this.outbox.post({ kind: "full", id: this.id });
  }

  onEnd(): void {
    this.#isFull = false;
    this.outbox.post({ kind: "end", id: this.id });
  }

  onError(error: Error): void {
    const connected = this.#connection?.connected === true;
    this.close();
    this.outbox.post({ kind: "error", id: this.id, failure: failureOf(error), connected });
  }
}

function failureOf(error: Error): Failure {
  const { message } = error;
  return isDownloadError(error)
    ? { message, code: error.code, hint: error.hint, httpStatus: error.httpStatus }
    : { message };
}
