import type { Pour } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import type { Addresses } from "../../budget/addresses.js";
import type { Line, SharedCarrier } from "../../budget/line.js";
import type { Channel, HttpRequest, ResponseListener } from "../channel.js";
import type { ConnectionCommand, Report, ThreadError } from "./messages.js";

/** The thread that a connection is on. */
export interface ConnectionThread {
  readonly isHeldUp: boolean;
  /** Whether it is one of the few that small files should keep to. */
  readonly isAmongFirst: boolean;
  post(command: ConnectionCommand, pour?: Pour): void;
}

export interface RemoteOwner {
  readonly line: Line;
  readonly addresses: Addresses;
  /** How many requests one connection may be given at once, to make one after another. */
  readonly burstLength: number;
  /** How long a response took on its thread. Infinity for one that would break a burst. */
  sawTurnaround(ms: number): void;
}

/** One request on a `RemoteConnection`. */
class Call implements Channel {
  readonly kind = "connection";
  listener: ResponseListener | undefined;
  isPaused = false;
  /** Present while the thread sends no more of the body until it is asked. */
  fullTurn: number | undefined;

  constructor(private readonly connection: RemoteConnection) {}

  get connected(): boolean {
    return this.connection.connected;
  }

  get reused(): boolean {
    return this.connection.reused;
  }

  get isHeldUp(): boolean {
    return this.connection.connectionThread.isHeldUp;
  }

  send(request: HttpRequest, listener: ResponseListener): void {
    this.listener = listener;
    this.connection.send(this, request);
  }

  pause(): void {
    this.isPaused = true;
  }

  resume(): void {
    this.isPaused = false;
    this.connection.askForMore(this);
  }

  release(): void {
    this.listener = undefined;
    this.connection.release();
  }
}

/**
 * The main thread's end of a `Connection` that is on another.
 *
 * Where a response takes less time than the messages about it, the thread is given a burst of requests. That is no
 * pipelining: each goes out when the last has been answered, and the rest come back if one is slow, large or refused.
 */
export class RemoteConnection implements SharedCarrier {
  connected = false;
  isRetiring = false;
  #hasServed = false;
  #isClosed = false;
  #address: string | undefined;
  /** Those that the thread has yet to finish or to give back, in order. */
  readonly #pending: Call[] = [];
  #unreleased = 0;

  /** `gate` is present until the connection may be opened. */
  constructor(
    private readonly id: number,
    readonly protocol: string,
    private readonly owner: RemoteOwner,
    readonly connectionThread: ConnectionThread,
    private gate: Promise<void> | undefined,
  ) {}

  get reused(): boolean {
    return this.connected && this.#hasServed;
  }

  /** False once the host's usual address has moved away from it. */
  get isWanted(): boolean {
    return this.#address === undefined || this.#address === this.owner.addresses.usual;
  }

  /** How many requests it has, or Infinity if it takes no more. */
  get load(): number {
    const takesMore = this.reused && this.isWanted && !this.isRetiring && this.connectionThread.isAmongFirst;
    return takesMore ? this.#unreleased : Infinity;
  }

  get room(): number {
    return Math.max(0, this.owner.burstLength - this.load);
  }

  /** The channel must be used or released at once. */
  open(): Channel {
    this.#unreleased++;
    return new Call(this);
  }

  send(call: Call, { method, url, headers }: HttpRequest): void {
    const isFirst = this.#pending.push(call) === 1;
    const command: ConnectionCommand = { kind: "send", id: this.id, method, url: url.href, headers, isFirst };
    if (this.gate) void this.gate.then(() => this.#isClosed || this.connectionThread.post(command));
    else this.connectionThread.post(command);
    this.gate = undefined;
  }

  // Every byte so far has been taken and none is on its way, which is the moment at which a pour can begin.
  askForMore(call: Call): void {
    const turn = call.fullTurn;
    if (turn === undefined || call.isPaused || !call.listener || call !== this.#pending[0]) return;
    call.fullTurn = undefined;
    const pour = call.listener.openPour();
    if (!this.#isClosed)
      this.connectionThread.post({ kind: "more", id: this.id, turn, hasPour: pour !== undefined }, pour);
  }

  release(): void {
    this.#unreleased--;
    this.#closeIfUnwanted();
    if (this.#unreleased > 0) return this.owner.line.serveSoon();
    if (!this.connected) this.close();
    this.isRetiring = false;
    this.owner.line.giveBack(this);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.connected = false;
    this.connectionThread.post({ kind: "close", id: this.id });
  }

  /** `chunk` comes with a report of data. */
  hear(report: Report, chunk?: Buffer): void {
    const call = this.#pending[0];
    if (this.#isClosed) return;
    switch (report.kind) {
      case "socket":
        this.connected = report.connected;
        this.#hasServed = false;
        return void (call || this.owner.line.drop(this));
      case "address":
        this.#address = this.owner.addresses.usual = report.address;
        return;
      case "head":
        return call?.listener?.onHead(report.status, report.headers);
      case "data":
        return call?.listener?.onData(chunk as Buffer);
      case "full":
        if (call) call.fullTurn = report.turn;
        return call && this.askForMore(call);
      case "end":
        this.#pending.shift();
        this.#hasServed = true;
        this.owner.sawTurnaround(report.ms ?? Infinity);
        call?.listener?.onEnd();
        return this.#closeIfUnwanted();
      case "returned":
        this.owner.sawTurnaround(Infinity);
        return this.#giveBack(this.#pending.splice(report.after, report.count));
      case "error": {
        const others = this.#pending.splice(1);
        this.connected = report.connected;
        this.isRetiring = true;
        if (call) call.listener?.onError(errorOf(report.failure));
        else this.owner.line.drop(this);
        return this.#giveBack(others);
      }
    }
  }

  #giveBack(calls: readonly Call[]): void {
    this.isRetiring = true;
    for (const { listener } of calls) listener?.onReturned(true);
    this.#closeIfUnwanted();
  }

  /** A response that has been abandoned is still read while others wait behind it. */
  #closeIfUnwanted(): void {
    if (this.#pending.length > 0 && !this.#pending.some(({ listener }) => listener)) this.close();
  }
}

function errorOf({ message, code, hint, httpStatus }: ThreadError): Error {
  return code ? new DownloadError(code, message, { hint, httpStatus }) : new Error(message);
}
