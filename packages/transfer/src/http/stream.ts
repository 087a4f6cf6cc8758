import type { Channel, Request, ResponseListener } from "./channel.js";
import { contentLength, type RawHeaders } from "./head.js";
import type { StreamControl, StreamListener } from "./http2-call.js";
import { MAX_SHARED_BYTES } from "./sharing.js";

/** A stream's view of its connection. */
export interface StreamOwner {
  readonly hasConnected: boolean;
  readonly hasAnswered: boolean;
  readonly isGoingAway: boolean;
  readonly windowBytes: number;
  /** Undefined until the connection is up. */
  request(request: Request, listener: StreamListener): StreamControl | undefined;
  sawLife(): void;
  sawHead(status: number): void;
  sawReset(wasRefused: boolean): void;
  sawAbandoned(sentAtMs: number): void;
  release(stream: Stream): void;
}

/** One request over HTTP/2. It keeps its place on the connection until it is released, which a rate may put off. */
export class Stream implements Channel, StreamListener {
  readonly kind = "stream";
  #request: Request | undefined;
  #listener: ResponseListener | undefined;
  #control: StreamControl | undefined;
  #stage: "asking" | "receiving" | "over" = "asking";
  #missingBytes = Infinity;
  #sentAtMs = 0;

  constructor(private readonly owner: StreamOwner) {}

  get connected(): boolean {
    return this.owner.hasConnected;
  }

  get reused(): boolean {
    return this.owner.hasAnswered;
  }

  get isOver(): boolean {
    return this.#stage === "over";
  }

  send(request: Request, listener: ResponseListener): void {
    this.#request = request;
    this.#listener = listener;
    this.start();
  }

  /** Does nothing until the connection is up. */
  start(): void {
    this.#sentAtMs = performance.now();
    this.#control = this.owner.request(this.#request as Request, this);
  }

  /** What fits in the window is on its way anyway, and would be lost in Node's buffer if the connection closed. */
  pause(): void {
    if (this.#missingBytes > this.owner.windowBytes) this.#control?.pause();
  }

  resume(): void {
    this.#control?.resume();
  }

  release(): void {
    if (!this.isOver && this.#control) this.owner.sawAbandoned(this.#sentAtMs);
    this.#stage = "over";
    this.#control?.cancel();
    this.owner.release(this);
  }

  onHead(status: number, headers: RawHeaders): void {
    this.owner.sawHead(status);
    const hasBody = this.#request?.method === "GET" && status !== 304;
    const length = hasBody ? contentLength({ headers }) : 0;
    if ((length ?? 0) > MAX_SHARED_BYTES) return this.giveBack(false);
    this.#missingBytes = length ?? Infinity;
    this.#stage = "receiving";
    this.#listener?.onHead(status, headers);
  }

  onData(chunk: Buffer): void {
    this.owner.sawLife();
    this.#missingBytes -= chunk.length;
    this.#listener?.onData(chunk);
  }

  onEnd(): void {
    if (this.#missingBytes !== 0 && this.#missingBytes !== Infinity) {
      return this.onReset(new Error("the HTTP/2 stream was not of its stated length"), false);
    }
    this.#stage = "over";
    this.#listener?.onEnd();
  }

  onReset(error: Error, wasRefused: boolean): void {
    // A request that crossed a GOAWAY before it had left fails with an error of Node's own.
    const isUntouched = wasRefused || (this.#stage === "asking" && this.owner.isGoingAway);
    if (this.#missingBytes !== 0) this.owner.sawReset(isUntouched);
    this.interrupt(error, isUntouched);
  }

  interrupt(error: Error, mayShareAgain: boolean): void {
    if (this.isOver) return;
    this.#control?.cancel();
    if (this.#missingBytes === 0) return this.onEnd();
    if (this.#stage === "asking" && this.connected) return this.giveBack(mayShareAgain);
    this.#stage = "over";
    this.#listener?.onError(error);
  }

  giveBack(mayShareAgain: boolean): void {
    this.#stage = "over";
    this.#listener?.onReturned(mayShareAgain);
  }
}
