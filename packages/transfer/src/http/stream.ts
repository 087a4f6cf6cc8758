import type { ClientHttp2Stream } from "node:http2";
import type { Approach } from "../budget/addresses.js";
import type { Clock } from "../clock.js";
import type { Channel, HttpRequest, ResponseListener } from "./channel.js";
import { contentLength, type RawHeaders } from "./head.js";
import { MAX_SHARED_BYTES, type Multiplexing } from "./sharing.js";

// RFC 9113, 7.
const REFUSED_STREAM = 7;
const CANCEL = 8;
const FRAME_BYTES = 16 * 1024;
/** A stream that has been silent for the first of these waits for those ahead, if they were heard within the second. */
const IN_LINE = { silentMs: 200, heardMs: 2000 };

/** A stream's view of its connection. */
export interface StreamOwner {
  readonly hasConnected: boolean;
  readonly hasAnswered: boolean;
  readonly isGoingAway: boolean;
  readonly policy: Multiplexing;
  readonly approach: Approach;
  readonly clock: Clock;
  /** Oldest first. */
  readonly streams: readonly Stream[];
  /** Undefined until the connection is up. */
  request(request: HttpRequest): ClientHttp2Stream | undefined;
  sawLife(): void;
  sawHead(status: number): void;
  /** Returns false if it is the whole connection that has failed, which has then interrupted every stream. */
  sawReset(wasRefused: boolean, error: Error): boolean;
  sawAbandoned(stream: Stream): void;
  release(stream: Stream): void;
}

/** One request over HTTP/2. It keeps its place on the connection until it is released, which a rate may put off. */
export class Stream implements Channel {
  readonly kind = "stream";
  #request: HttpRequest | undefined;
  #listener: ResponseListener | undefined;
  #stream: ClientHttp2Stream | undefined;
  #stage: "asking" | "receiving" | "over" = "asking";
  #missingBytes = Infinity;
  #isPaused = false;
  /** The server has said that the response is whole. */
  #isWhole = false;
  #isLarge = false;
  #heardAtMs = -Infinity;
  /** When the streams ahead of it that have ended since were last heard. */
  #passedAtMs = -Infinity;

  constructor(
    private readonly owner: StreamOwner,
    readonly openedAtMs: number,
  ) {}

  get connected(): boolean {
    return this.owner.hasConnected;
  }

  get reused(): boolean {
    return this.owner.hasAnswered;
  }

  get address(): string | undefined {
    return this.owner.approach.address;
  }

  get streams(): number {
    return this.owner.streams.length;
  }

  /** Servers mostly answer in the order asked, and one reply's bytes keep those of the next off the connection. */
  get isHeldUp(): boolean {
    const { streams, clock } = this.owner;
    const sinceMs = Math.max(this.#heardAtMs, this.openedAtMs);
    const nowMs = clock.now();
    if (nowMs - sinceMs < IN_LINE.silentMs) return false;
    const heardAheadAtMs = streams
      .slice(0, streams.indexOf(this) + 1)
      .reduce((atMs, each) => Math.max(atMs, each.#heardAtMs, each.#passedAtMs), 0);
    return heardAheadAtMs > Math.max(sinceMs, nowMs - IN_LINE.heardMs);
  }

  get isLarge(): boolean {
    return this.#isLarge;
  }

  get isOver(): boolean {
    return this.#stage === "over";
  }

  send(request: HttpRequest, listener: ResponseListener): void {
    this.#request = request;
    this.#listener = listener;
    this.start();
  }

  /** Does nothing until the connection is up. */
  start(): void {
    try {
      this.#stream = this.owner.request(this.#request as HttpRequest);
    } catch (error) {
      // Node throws for a header that HTTP/2 forbids.
      queueMicrotask(() => this.#reset(error as Error));
    }
    this.#stream
      ?.on("response", ({ ":status": status = 0, ...headers }) => this.#takeHead(status, headers))
      .on("readable", () => this.#read())
      .on("error", (error) => this.#reset(error))
      .on("close", () => this.#reset());
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#read();
  }

  release(): void {
    if (!this.isOver && this.#stream) this.owner.sawAbandoned(this);
    this.#end();
    const next = this.owner.streams[this.owner.streams.indexOf(this) + 1];
    if (next) next.#passedAtMs = Math.max(next.#passedAtMs, this.#passedAtMs, this.#heardAtMs);
    this.owner.release(this);
  }

  interrupt(error: Error, mayShareAgain: boolean): void {
    if (this.isOver) return;
    const mayReturn = this.#stage === "asking" && this.connected && this.owner.policy.hasWayOut;
    this.#end();
    if (this.#missingBytes === 0) this.#listener?.onEnd();
    else if (mayReturn) this.#listener?.onReturned(mayShareAgain);
    else this.#listener?.onError(error);
  }

  giveBack(mayShareAgain: boolean): void {
    this.#end();
    this.#listener?.onReturned(mayShareAgain);
  }

  #takeHead(status: number, headers: RawHeaders): void {
    if (this.isOver) return;
    this.owner.sawHead(status);
    const hasBody = this.#request?.method === "GET" && status !== 304;
    const length = hasBody ? contentLength({ headers }) : 0;
    this.#heardAtMs = this.owner.clock.now();
    this.#isLarge = (length ?? 0) > MAX_SHARED_BYTES;
    this.#missingBytes = length ?? Infinity;
    this.#stage = "receiving";
    this.#listener?.onHead(status, headers);
    this.#read();
  }

  // What is left unread holds the server back. Once it has sent everything, the rest is taken in any case, since it
  // would be lost with Node's buffer if the connection closed.
  #read(): void {
    const stream = this.#stream as ClientHttp2Stream;
    // Node ends a stream's data however the stream ends, but only for END_STREAM does it do so before closing it. Its
    // "end" event comes too late to tell.
    const hasEnded: boolean = Reflect.get(stream, "_readableState").ended;
    this.#isWhole ||= hasEnded && !stream.closed && !stream.destroyed;
    while (this.#stage === "receiving" && (hasEnded || !this.#isPaused)) {
      // A frame at a time, so that a pause leaves the rest where it holds the server back.
      const chunk: Buffer | null = stream.read(stream.readableLength > FRAME_BYTES ? FRAME_BYTES : undefined);
      if (!chunk) break;
      this.owner.sawLife();
      this.owner.approach.sawBytes(chunk.length);
      this.#heardAtMs = this.owner.clock.now();
      this.#missingBytes -= chunk.length;
      this.#listener?.onData(chunk);
    }
    if (!hasEnded || this.isOver) return;
    if (!this.#isWhole) return void setImmediate(() => this.#reset());
    if (this.#stage === "asking") return;
    if (this.#missingBytes !== 0 && this.#missingBytes !== Infinity)
      return this.#reset(new Error("the HTTP/2 stream was not of its stated length"));
    this.#end();
    this.owner.policy.sawEnd(this.owner.clock.now() - this.openedAtMs);
    this.#listener?.onEnd();
  }

  #reset(error?: Error): void {
    if (this.isOver) return;
    const cause = error ?? new Error("the server reset the HTTP/2 stream");
    // A request that crossed a GOAWAY before it had left fails with an error of Node's own.
    const isUntouched =
      this.#stream?.rstCode === REFUSED_STREAM || (this.#stage === "asking" && this.owner.isGoingAway);
    if (this.#missingBytes === 0 || this.owner.sawReset(isUntouched, cause)) this.interrupt(cause, isUntouched);
  }

  #end(): void {
    if (this.isOver) return;
    this.#stage = "over";
    // Servers count resets against a client, so a stream that has ended gets none.
    if (this.#isWhole) this.#stream?.removeAllListeners("readable").resume();
    else {
      this.#stream?.close(CANCEL);
      this.#stream?.destroy();
    }
  }
}
