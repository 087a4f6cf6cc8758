import type { Socket } from "node:net";
import type { Route } from "../access/access.js";
import { BulkSocket } from "../access/bulk-socket.js";
import type { Line, SharedCarrier } from "../budget/line.js";
import { type Channel, CLOSED, LONGEST_IDLE_MS, type Request } from "./channel.js";
import { Connection } from "./connection.js";
import type { StreamControl, StreamListener } from "./http2-call.js";
import { Http2Client } from "./http2-client.js";
import type { Multiplexing } from "./sharing.js";
import { Stream, type StreamOwner } from "./stream.js";

/** A request that is abandoned after this long with no sign of life on its connection puts the connection in doubt. */
const SUSPECT_SILENCE_MS = 1000;
const VERSION_NOT_SUPPORTED = 505;

export interface MultiplexerOwner {
  readonly line: Line;
  readonly multiplexing: Multiplexing;
  /** The most streams that we would open on one connection. */
  readonly streamDepth: number;
  /** How much of each response the server may send ahead of what has been taken. */
  readonly windowBytes: number;
}

/** A connection that offers HTTP/2. It takes one request until the server has agreed and said how many it takes. */
export class Multiplexer implements SharedCarrier, StreamOwner {
  readonly windowBytes: number;
  hasConnected = false;
  hasAnswered = false;
  isRetiring = false;
  #streamLimit = 1;
  #heardAtMs = performance.now();
  #client: Http2Client | undefined;
  readonly #policy: Multiplexing;
  #streams: readonly Stream[] = [];
  readonly #connecting = new AbortController();

  constructor(
    private readonly route: Route,
    private readonly owner: MultiplexerOwner,
  ) {
    this.windowBytes = owner.windowBytes;
    this.#policy = owner.multiplexing;
    route.negotiate(this.#connecting.signal).then(
      (socket) => {
        if (this.#connecting.signal.aborted) socket.destroy();
        else if (socket instanceof BulkSocket) this.#stepAside(socket);
        else this.#start(socket);
      },
      (error: Error) => this.#interruptAll(error),
    );
  }

  /** Its window is fixed, so a change of rate calls for another connection. */
  get connected(): boolean {
    const isStale = this.#streams.length === 0 && performance.now() - this.#heardAtMs > LONGEST_IDLE_MS;
    const isWanted = !this.isRetiring && this.windowBytes === this.owner.windowBytes;
    return this.#client?.isUsable === true && isWanted && !isStale;
  }

  get isGoingAway(): boolean {
    return this.#streamLimit === 0;
  }

  get room(): number {
    return this.connected ? Math.min(this.owner.streamDepth, this.#streamLimit) - this.#streams.length : 0;
  }

  /** The channel must be used or released at once. */
  open(): Channel {
    const stream = new Stream(this);
    this.#streams = [...this.#streams, stream];
    return stream;
  }

  close(): void {
    this.isRetiring = true;
    if (!this.hasConnected) this.#connecting.abort(CLOSED);
    this.#client?.close();
  }

  request(request: Request, listener: StreamListener): StreamControl | undefined {
    return this.#client?.request(request, this.route.target(request.url), listener);
  }

  release(stream: Stream): void {
    this.#streams = this.#streams.filter((each) => each !== stream);
    if (this.#streams.length === 0) this.owner.line.giveBack(this);
    else this.owner.line.serveSoon();
  }

  sawLife(): void {
    this.#heardAtMs = performance.now();
  }

  sawHead(status: number): void {
    this.sawLife();
    this.hasAnswered = true;
    if (status === VERSION_NOT_SUPPORTED) this.#policy.giveUp();
    // Servers that limit a client's connections count each stream as one.
    else if (status === 429 || status === 503) this.#policy.sawRefusal(this.#streams.length - 1);
    else this.#policy.sawSuccess();
  }

  sawReset(wasRefused: boolean): void {
    this.sawLife();
    const others = this.#streams.length - 1;
    const { isGoingAway } = this;
    // A server that is going away refuses what it has not begun, which is no fault unless it has begun nothing.
    if (!wasRefused || (others === 0 && !(isGoingAway && this.hasAnswered))) this.#policy.sawFailure();
    else if (!isGoingAway) this.#policy.sawRefusal(others);
  }

  sawAbandoned(sentAtMs: number): void {
    const silentMs = performance.now() - Math.max(sentAtMs, this.#heardAtMs);
    if (silentMs < SUSPECT_SILENCE_MS || this.isRetiring) return;
    this.isRetiring = true;
    this.#policy.sawFailure();
  }

  #start(socket: Socket): void {
    const { line } = this.owner;
    this.hasConnected = this.#policy.isOffered = true;
    this.#client = new Http2Client(this.route.origin, socket, this.windowBytes, {
      onStreamLimit: (limit) => {
        this.#streamLimit = limit;
        this.isRetiring ||= limit === 0;
        if (this.isRetiring) line.drop(this);
        line.serveSoon();
      },
      onClose: (error) => {
        const isCutShort = this.#streams.some((stream) => !stream.isOver);
        if (isCutShort && this.hasAnswered) this.#policy.sawFailure();
        else if (isCutShort) this.#policy.giveUp();
        this.#interruptAll(error ?? new Error("other side closed"));
        this.close();
        line.drop(this);
      },
    });
    for (const stream of this.#streams) stream.start();
  }

  /** The server speaks only HTTP/1.1, and the socket is as good for that as a new one. */
  #stepAside(socket: BulkSocket): void {
    this.#policy.giveUp();
    for (const stream of this.#streams) stream.giveBack(true);
    this.owner.line.keep(new Connection(this.route, this.owner.line, socket));
  }

  #interruptAll(error: Error): void {
    this.isRetiring = true;
    for (const stream of this.#streams) stream.interrupt(error, true);
  }
}
