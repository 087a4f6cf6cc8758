import type { Pour } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import type { Carrier, Line } from "../../budget/line.js";
import type { Channel, Request, ResponseListener } from "../channel.js";
import type { Failure, Order, Report } from "./messages.js";

/** The thread that a connection is on. */
export interface Carriage {
  readonly isHeldUp: boolean;
  post(order: Order, pour?: Pour): void;
}

/** The main thread's end of a `Connection` that is on another. */
export class RemoteConnection implements Channel, Carrier {
  readonly kind = "connection";
  connected = false;
  #hasServed = false;
  #isClosed = false;
  #listener: ResponseListener | undefined;
  #isPaused = false;
  #isFull = false;
  /** Present until the connection may be opened. */
  #gate: Promise<void> | undefined;

  constructor(
    private readonly id: number,
    readonly protocol: string,
    private readonly line: Line,
    private readonly carriage: Carriage,
    gate: Promise<void> | undefined,
  ) {
    this.#gate = gate;
  }

  get reused(): boolean {
    return this.connected && this.#hasServed;
  }

  get isHeldUp(): boolean {
    return this.carriage.isHeldUp;
  }

  send({ method, url, headers }: Request, listener: ResponseListener): void {
    const post = (): unknown =>
      this.#isClosed || this.carriage.post({ kind: "send", id: this.id, method, url: url.href, headers });
    this.#listener = listener;
    this.#isPaused = this.#isFull = false;
    if (this.#gate) void this.#gate.then(post);
    else post();
    this.#gate = undefined;
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#askForMore();
  }

  release(): void {
    if (this.#listener || !this.connected) this.close();
    this.line.giveBack(this);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.connected = false;
    this.#listener = undefined;
    this.carriage.post({ kind: "close", id: this.id });
  }

  /** `chunk` comes with a report of data. */
  hear(report: Report, chunk?: Buffer): void {
    const listener = this.#listener;
    if (this.#isClosed) return;
    switch (report.kind) {
      case "socket":
        this.connected = report.connected;
        this.#hasServed = false;
        return void (listener || this.line.drop(this));
      case "head":
        return listener?.onHead(report.status, report.headers);
      case "data":
        return listener?.onData(chunk as Buffer);
      case "full":
        this.#isFull = true;
        return this.#askForMore();
      case "end":
        this.#listener = undefined;
        this.#hasServed = true;
        return listener?.onEnd();
      case "error":
        this.connected = report.connected;
        return listener ? listener.onError(errorOf(report.failure)) : this.line.drop(this);
    }
  }

  // Every byte so far has been taken and none is on its way, which is the moment at which a pour can begin.
  #askForMore(): void {
    if (!this.#isFull || this.#isPaused || !this.#listener) return;
    this.#isFull = false;
    const pour = this.#listener.openPour();
    if (!this.#isClosed) this.carriage.post({ kind: "more", id: this.id, hasPour: pour !== undefined }, pour);
  }
}

function errorOf({ message, code, hint, httpStatus }: Failure): Error {
  return code ? new DownloadError(code, message, { hint, httpStatus }) : new Error(message);
}
