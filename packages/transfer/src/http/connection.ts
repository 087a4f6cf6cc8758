/// <reference path="../undici-client.d.ts" />
import type { Socket } from "node:net";
import type { Pour } from "@dl/part-writer";
import type { buildConnector, Dispatcher } from "undici";
import Client from "undici/lib/dispatcher/client.js";
import type { BulkSocket } from "../access/bulk-socket.js";
import type { ExactUrl, Route } from "../access/route.js";
import type { Approach } from "../budget/addresses.js";
import type { Carrier } from "../budget/line.js";
import { type Channel, CLOSED, type HttpRequest, LONGEST_IDLE_MS, type ResponseListener } from "./channel.js";
import { contentLength, type RawHeaders } from "./head.js";
import { MAX_HEAD_BYTES, ReplyTidier } from "./reply-tidier.js";

/** A chunk of this size shows that the bytes come faster than they are taken, so that a pour is worth its while. */
const FAST_CHUNK_BYTES = 64 * 1024;

/** Only a shared connection gives a request back. */
export type ConnectionListener = Omit<ResponseListener, "onReturned" | "openPour"> &
  Partial<Pick<ResponseListener, "openPour">> & {
    /** Whether it is done with each chunk by the time that `onData` returns, which spares a copy. */
    readonly borrowsChunks?: boolean;
  };

export interface ConnectionOwner {
  giveBack(connection: Connection): void;
  /** Its socket has closed, with no request pending. */
  drop(connection: Connection): void;
  /** A socket is being opened, or is up. */
  onConnected?(connected: boolean): void;
  /** None for a head. */
  sawBytes?(bytes: number): void;
}

/** One HTTP/1.1 socket at a time to one origin. Each has its own undici Client, so that we choose which to reuse. */
export class Connection implements Channel, Carrier {
  readonly kind = "connection";
  readonly protocol: string;
  connected = false;
  closed = false;
  /** Responses that the present socket has completed. */
  served = 0;
  /** Of the requests that are pending, in the order in which they are answered. */
  readonly #listeners: ConnectionListener[] = [];
  /** Whether the requests that are pending were sent with others. */
  #pipelined = false;
  #missingBytes = Infinity;
  #pour: Pour | undefined;
  #socket: BulkSocket | undefined;
  #socketError: Error | undefined;
  #controller: Dispatcher.DispatchController | undefined;
  #connecting: AbortController | undefined;
  /** A socket that was opened for another purpose, until undici asks for it. */
  #inherited: BulkSocket | undefined;
  readonly #client: Client;
  readonly #tidier: ReplyTidier;

  constructor(
    private readonly route: Route,
    private readonly owner: ConnectionOwner,
    private readonly approach?: Approach,
    socket?: BulkSocket,
  ) {
    this.protocol = route.protocol;
    this.#tidier = new ReplyTidier(route.host);
    this.#client = new Client(route.origin, {
      connect: (_options, callback) => this.#connect(callback),
      maxHeaderSize: 2 * MAX_HEAD_BYTES,
      // Our own clock does the timing, since it knows about throttling and sleep.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: LONGEST_IDLE_MS,
    });
    this.#inherited = socket && this.#watch(socket);
    // It is idle, which must not keep the process alive.
    socket?.unref();
  }

  get reused(): boolean {
    return this.connected && (this.served > 0 || this.#inherited !== undefined);
  }

  get address(): string | undefined {
    return this.approach?.address;
  }

  /** Whether it is at an address that suits a request which may go to any, or one which may not. */
  isPlacedFor(mayRoam: boolean): boolean {
    return (mayRoam ? this.approach?.isGoodForRanges : this.approach?.isWanted) !== false;
  }

  /** Right after the last response: whether undici has found more behind it. Its own hanging up has another name. */
  get sentSurplus(): boolean {
    const error = this.#socket?.errored;
    return error?.name === "HTTPParserError" || error?.message === "bad response";
  }

  /** A second request before the first has ended is pipelined. */
  send({ method, url, headers }: Omit<HttpRequest, "url"> & { url: ExactUrl }, listener: ConnectionListener): void {
    const pending = this.#listeners.push(listener);
    if (pending > this.#client.pipelining) this.#client.pipelining = pending;
    this.#pipelined = pending > 1;
    this.#tidier.expect(pending);
    if (pending === 1) this.approach?.sawRequest();
    this.#client.dispatch(
      // Without `reset: false`, undici closes the socket after every HEAD.
      {
        method,
        path: this.route.target(url),
        headers: Object.assign(headers, this.route.headers),
        reset: false,
        blocking: false,
      },
      this.#handler,
    );
  }

  pause(): void {
    this.#controller?.pause();
  }

  /** The bytes that follow go to `pour`, if there is one. */
  resume(pour?: Pour): void {
    this.#pour = pour ?? this.#pour;
    if (!this.closed) this.#controller?.resume();
  }

  release(): void {
    const isWanted = this.isPlacedFor(false) || this.isPlacedFor(true);
    if (this.#listeners.length > 0 || !this.connected || !isWanted) this.close();
    this.owner.giveBack(this);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#listeners.length = 0;
    if (!this.connected) this.#connecting?.abort(CLOSED);
    this.connected = false;
    this.#inherited?.destroy();
    this.#client.destroy(CLOSED, () => {});
  }

  #connect(callback: buildConnector.Callback): void {
    // undici would reconnect by itself and send the unanswered requests again; retrying is decided elsewhere.
    if (this.#pipelined && this.#connecting) {
      queueMicrotask(() => callback(new Error("the server closed the pipeline"), null));
      return;
    }
    const inherited = this.#inherited;
    this.#inherited = undefined;
    inherited?.ref();
    this.connected = inherited !== undefined;
    this.owner.onConnected?.(this.connected);
    this.#connecting = new AbortController();
    const opening = inherited
      ? Promise.resolve(inherited)
      : this.route.connect(this.#connecting.signal).then((socket) => this.#watch(socket));
    opening.then(
      // undici is typed for a `net.Socket`, but uses only a stream with `ref` and `unref`.
      (socket) => callback(null, socket as unknown as Socket),
      (error: Error) => callback(error, null),
    );
  }

  #watch(socket: BulkSocket): BulkSocket {
    this.connected = !this.closed;
    if (this.connected) this.owner.onConnected?.(true);
    this.served = 0;
    this.#socket = socket;
    this.#socketError = undefined;
    // The parser holds on to the start of a head that is split between reads, which the tidier joins for a lone reply.
    socket.rewrite = (bytes) => this.#tidier.tidy(this.#pipelined ? socket.keep(bytes) : bytes);
    socket.on("error", (error) => {
      this.#socketError = error;
    });
    socket.on("end", () => {
      if (socket.wasReset) this.#socketError = new Error("read ECONNRESET");
    });
    return socket.on("close", () => {
      // A request that is still pending needs to know that it had been connected.
      if (this.#listeners.length > 0) return;
      this.connected = false;
      this.owner.drop(this);
    });
  }

  readonly #handler: Dispatcher.DispatchHandler = {
    onRequestStart: () => {},
    onResponseStart: (controller, status, headers: RawHeaders) => {
      if (status < 200) return;
      this.#controller = controller;
      this.#pour = undefined;
      this.owner.sawBytes?.(0);
      this.#missingBytes = contentLength({ headers }) ?? Infinity;
      this.#listeners[0]?.onHead(status, headers);
    },
    onResponseData: (_controller, chunk) => {
      if (chunk.length === 0) return;
      this.#missingBytes -= chunk.length;
      // Pausing on the last chunk would let a FIN overtake the end of the message.
      if (this.#missingBytes === 0) this.#controller = undefined;
      this.owner.sawBytes?.(chunk.length);
      this.approach?.sawBytes(chunk.length);
      const rest = this.#pour ? chunk.subarray(this.#pour.write(chunk)) : chunk;
      if (rest.length === 0) return;
      this.#pour = undefined;
      const listener = this.#listeners[0];
      listener?.onData(listener.borrowsChunks ? rest : (this.#socket as BulkSocket).keep(rest));
      if (chunk.length >= FAST_CHUNK_BYTES && this.#missingBytes > 0) this.#pour = this.#listeners[0]?.openPour?.();
    },
    onResponseEnd: () => {
      // undici takes a reset for the end of a body that has no length.
      if (this.#socketError && this.#missingBytes > 0) return this.#listeners[0]?.onError(this.#socketError);
      this.#controller = undefined;
      this.served++;
      this.#listeners.shift()?.onEnd();
    },
    onResponseError: (_controller, error) => this.#listeners[0]?.onError(error),
  };
}
