import type { PathEstimate } from "../budget/path-estimate.js";
import type { Clock } from "../clock.js";
import type { Channel, HttpRequest, ResponseListener } from "./channel.js";
import type { Connection } from "./connection.js";
import { contentLength, type RawHeaders } from "./head.js";
import { MAX_SHARED_BYTES, type Pipelining } from "./sharing.js";

/** A batch is held in memory. */
const MAX_BATCH_BYTES = 2 * MAX_SHARED_BYTES;
const LEAST_PATIENCE_MS = 1000;

class PipelinedChannel implements Channel {
  readonly reused = false;
  readonly connected = true;
  readonly kind = "place";
  listener: ResponseListener | undefined;
  head: [status: number, headers: RawHeaders] | undefined;
  readonly body: Buffer[] = [];

  constructor(
    private readonly onSend: (place: PipelinedChannel, request: HttpRequest) => void,
    private readonly onRelease: () => void,
  ) {}

  send(request: HttpRequest, listener: ResponseListener): void {
    this.listener = listener;
    this.onSend(this, request);
  }

  pause(): void {}

  resume(): void {}

  release(): void {
    this.listener = undefined;
    this.onRelease();
  }

  deliver(): void {
    if (this.head) this.listener?.onHead(...this.head);
    for (const chunk of this.body) this.listener?.onData(chunk);
    this.listener?.onEnd();
  }
}

/**
 * Several requests in flight on one connection.
 *
 * Only their order ties responses to requests, so a server that skips one request, or answers one twice, would put every
 * later file under the wrong name. Responses are therefore held until all have come, and no more. If the batch breaks,
 * each request is given back and none gets a response.
 */
export class Pipeline {
  readonly #places: PipelinedChannel[] = [];
  #answered = 0;
  #bytes = 0;
  #isOver = false;
  #heardAtMs: number;
  #stopWatching: () => void;

  constructor(
    private readonly connection: Connection,
    private readonly pipelining: Pipelining,
    private readonly path: PathEstimate,
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {
    this.#heardAtMs = clock.now();
    this.#stopWatching = this.#watch();
  }

  /** Every place must be used at once, before any response can come. */
  place(): Channel {
    return new PipelinedChannel(
      (place, request) => this.#send(place, request),
      () => this.#endIfUnwanted(),
    );
  }

  #endIfUnwanted(): void {
    if (!this.#isOver && this.#places.every((place) => !place.listener)) this.#end();
  }

  #send(place: PipelinedChannel, request: HttpRequest): void {
    this.#places.push(place);
    this.connection.send(request, {
      onHead: (status, headers) => {
        this.#heardAtMs = this.clock.now();
        place.head = [status, headers];
        // The parser would pass on bytes that are still in another coding.
        if (!/^chunked$/i.test(String(headers["transfer-encoding"] ?? "chunked"))) this.#break("broken");
        else if (request.method === "GET" && (contentLength({ headers }) ?? 0) > MAX_SHARED_BYTES) this.#break("large");
      },
      onData: (chunk) => {
        this.#heardAtMs = this.clock.now();
        place.body.push(chunk);
        this.#bytes += chunk.length;
        if (this.#bytes > MAX_BATCH_BYTES) this.#break("large");
      },
      onEnd: () => {
        // The parser first goes through whatever came with the last response.
        if (++this.#answered === this.#places.length) queueMicrotask(() => this.#isOver || this.#deliver());
      },
      onError: () => queueMicrotask(() => this.connection.closed || this.#break("broken")),
    });
  }

  #deliver(): void {
    if (this.connection.sentSurplus) {
      this.pipelining.giveUp();
      return this.#break("broken");
    }
    this.#end();
    for (const place of this.#places) place.deliver();
  }

  #watch(): () => void {
    return this.clock.alarm(this.clock.now() + LEAST_PATIENCE_MS / 4, () => {
      const patienceMs = this.#answered > 0 ? Math.max(LEAST_PATIENCE_MS, 10 * this.path.roundTripMs) : this.timeoutMs;
      if (this.clock.now() - this.#heardAtMs > patienceMs) this.#break("broken");
      else this.#stopWatching = this.#watch();
    });
  }

  #break(reason: "large" | "broken"): void {
    // Servers limit the requests on one connection, so one that ends after whole batches has done nothing wrong.
    const retired = this.connection.served - this.#answered >= this.#places.length;
    if (reason === "large") this.pipelining.sawOverflow();
    else if (!retired) this.pipelining.giveUp();
    this.connection.close();
    this.#end();
    for (const place of this.#places) place.listener?.onReturned(false);
  }

  #end(): void {
    this.#isOver = true;
    this.#stopWatching();
    this.connection.release();
  }
}
