import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import type { Route } from "../access/access.js";
import { BulkSocket } from "../access/bulk-socket.js";
import type { Approach } from "../budget/addresses.js";
import type { Line, SharedCarrier } from "../budget/line.js";
import type { Clock } from "../clock.js";
import { type Channel, CLOSED, type HttpRequest, LONGEST_IDLE_MS } from "./channel.js";
import { watchForReset } from "./reset-watch.js";
import { type Multiplexing, VERSION_NOT_SUPPORTED } from "./sharing.js";
import { Stream, type StreamOwner } from "./stream.js";

/** A request that is abandoned after this long with no sign of life on its connection puts the connection in doubt. */
const SUSPECT_SILENCE_MS = 1000;
const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;

export interface MultiplexerOwner {
  readonly line: Line;
  readonly multiplexing: Multiplexing;
  /** The most streams that we would open on one connection. */
  readonly streamDepth: number;
  /** How much of each response the server may send ahead of what has been taken. */
  readonly windowBytes: number;
  /** Takes a socket whose server speaks only HTTP/1.1. */
  adopt(route: Route, approach: Approach, socket: BulkSocket): void;
}

/** A connection that offers HTTP/2. It takes one request until the server has agreed and said how many it takes. */
export class Multiplexer implements SharedCarrier, StreamOwner {
  readonly windowBytes: number;
  readonly policy: Multiplexing;
  hasConnected = false;
  hasAnswered = false;
  isRetiring = false;
  #streamLimit = 1;
  #heardAtMs: number;
  #socket: Socket | undefined;
  #session: ClientHttp2Session | undefined;
  #hasEnded = false;
  #streams: readonly Stream[] = [];
  readonly #connecting = new AbortController();

  constructor(
    private readonly route: Route,
    private readonly owner: MultiplexerOwner,
    readonly approach: Approach,
    readonly clock: Clock,
  ) {
    this.#heardAtMs = clock.now();
    this.windowBytes = owner.windowBytes;
    this.policy = owner.multiplexing;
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
    const isStale = this.#streams.length === 0 && this.clock.now() - this.#heardAtMs > LONGEST_IDLE_MS;
    const isWanted = !this.isRetiring && this.approach.isWanted && this.windowBytes === this.owner.windowBytes;
    return this.#isUsable && isWanted && !isStale;
  }

  get isGoingAway(): boolean {
    return this.#streamLimit === 0;
  }

  get room(): number {
    return this.connected ? Math.min(this.owner.streamDepth, this.#streamLimit) - this.#streams.length : 0;
  }

  get streams(): readonly Stream[] {
    return this.#streams;
  }

  /** The channel must be used or released at once. */
  open(): Channel {
    const stream = new Stream(this, this.clock.now());
    if (this.#streams.length > 0) {
      this.owner.line.host.extraStreams++;
      this.owner.line.host.grants++;
    } else this.approach.sawRequest();
    this.#streams = [...this.#streams, stream];
    return stream;
  }

  close(): void {
    this.isRetiring = true;
    if (!this.hasConnected) this.#connecting.abort(CLOSED);
    this.#hasEnded = true;
    this.#session?.destroy();
    this.#socket?.destroy();
  }

  request({ method, url, headers: { host = url.host, ...headers } }: HttpRequest): ClientHttp2Stream | undefined {
    return this.#session?.request({
      ":method": method,
      ":authority": host,
      ":path": this.route.target(url),
      ...headers,
    });
  }

  release(stream: Stream): void {
    this.#streams = this.#streams.filter((each) => each !== stream);
    if (this.#streams.length === 0) return this.owner.line.giveBack(this);
    this.owner.line.host.extraStreams--;
    this.owner.line.serveSoon();
  }

  sawLife(): void {
    this.#heardAtMs = this.clock.now();
  }

  sawHead(status: number): void {
    this.sawLife();
    this.hasAnswered = true;
    if (status === VERSION_NOT_SUPPORTED) this.policy.giveUp();
    else if (status < 400) this.policy.sawSuccess();
  }

  sawReset(wasRefused: boolean, error: Error): boolean {
    if (this.#socket?.destroyed || this.#session?.destroyed) {
      this.#end(error);
      return false;
    }
    this.sawLife();
    const others = this.#streams.length - 1;
    const { isGoingAway } = this;
    // A server that is going away refuses what it has not begun, which is no fault unless it has begun nothing.
    if (!wasRefused || (others === 0 && !(isGoingAway && this.hasAnswered))) this.policy.sawFailure();
    else if (!isGoingAway) this.policy.sawRefusal(others);
    return true;
  }

  sawAbandoned({ openedAtMs, isLarge }: Stream): void {
    // What the server has already handed to its system would come all the same, unless the connection closes.
    if (isLarge) this.isRetiring = true;
    const silentMs = this.clock.now() - Math.max(openedAtMs, this.#heardAtMs);
    if (silentMs < SUSPECT_SILENCE_MS || this.isRetiring) return;
    this.isRetiring = true;
    this.policy.sawFailure();
  }

  /** False from the moment that the connection starts to go. */
  get #isUsable(): boolean {
    return this.#session?.closed === false && !this.#session.destroyed && this.#socket?.destroyed === false;
  }

  #start(socket: Socket): void {
    this.hasConnected = this.policy.isOffered = true;
    this.#socket = socket;
    if (socket.destroyed) return this.#end(socket.errored);
    this.sawLife();
    const session = process.getBuiltinModule("node:http2").connect(this.route.origin, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: this.windowBytes },
    });
    this.#session = session;
    session.on("connect", () => session.destroyed || session.setLocalWindowSize(CONNECTION_WINDOW_BYTES));
    session.on("remoteSettings", ({ maxConcurrentStreams = Infinity }) => this.#setLimit(maxConcurrentStreams));
    session.on("goaway", () => this.#setLimit(0));
    session.on("error", (error) => this.#end(error)).on("close", () => this.#end(socket.errored));
    // The clock keeps the process alive for as long as there is work.
    session.unref();
    watchForReset(socket, () => this.#end(new Error("write ECONNRESET")));
    for (const stream of this.#streams) stream.start();
  }

  #setLimit(streams: number): void {
    this.#streamLimit = streams;
    this.isRetiring ||= streams === 0;
    if (this.isRetiring) this.owner.line.drop(this);
    this.owner.line.serveSoon();
  }

  #end(error: Error | null): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    const isCutShort = this.#streams.some((stream) => !stream.isOver);
    if (isCutShort && this.hasAnswered) this.policy.sawFailure();
    else if (isCutShort) this.policy.giveUp();
    this.#interruptAll(error ?? new Error("other side closed"));
    this.close();
    this.owner.line.drop(this);
  }

  /** The server speaks only HTTP/1.1, and the socket is as good for that as a new one. */
  #stepAside(socket: BulkSocket): void {
    this.policy.sawDeclined();
    for (const stream of this.#streams) stream.giveBack(true);
    this.owner.adopt(this.route, this.approach, socket);
  }

  #interruptAll(error: Error): void {
    this.isRetiring = true;
    for (const stream of this.#streams) stream.interrupt(error, true);
  }
}
