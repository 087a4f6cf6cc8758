/// <reference path="../undici-client.d.ts" />
import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import symbols from "undici/lib/core/symbols.js";
import Client from "undici/lib/dispatcher/client.js";
import { CLOSED, type Request } from "./channel.js";
import { Call, type CallOwner, type StreamControl, type StreamListener } from "./http2-call.js";
import { watchForReset } from "./reset-watch.js";

const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;

export interface SessionListener {
  /** How many streams the server takes at once. It is 0 once the server has said that it is going away. */
  onStreamLimit(limit: number): void;
  /** The connection has ended. The listener must cancel the streams, and then close the client. */
  onClose(error: Error | undefined): void;
}

/**
 * undici's HTTP/2 on one socket, with what its interface leaves out taken from Node's session underneath.
 *
 * By itself undici hides the server's stream limit, cuts every stream short at a polite GOAWAY, and reports a stream
 * that was reset as a whole response. HTTP/2 is unsafe without this reach, and 3,000 files from a host that takes 40 ms
 * over each need over 45 s without HTTP/2, against about 2 s with it.
 */
export class Http2Client implements CallOwner {
  #session: ClientHttp2Session | undefined;
  /** The one whose stream undici is about to open. */
  #starting: Call | undefined;
  #hasEnded = false;
  readonly #client: Client;

  constructor(
    origin: string,
    private readonly socket: Socket,
    windowBytes: number,
    private readonly listener: SessionListener,
  ) {
    this.#client = new Client(origin, {
      // Only once: on a second socket undici would repeat requests whose responses had already begun.
      connect: (_options, callback) => this.#session || queueMicrotask(() => this.#start(() => callback(null, socket))),
      pipelining: Infinity,
      headersTimeout: 0,
      bodyTimeout: 0,
      pingInterval: 0,
      initialWindowSize: windowBytes,
      connectionWindowSize: CONNECTION_WINDOW_BYTES,
    });
    this.#client.once("connect", () => this.#adopt(Reflect.get(this.#client, symbols.kHTTP2Session)));
    socket.once("close", () => this.#end(socket.errored ?? undefined));
    watchForReset(socket, () => this.#end(new Error("write ECONNRESET")));
  }

  /** False from the moment that the connection starts to go, which is before `onClose`. */
  get isUsable(): boolean {
    return !this.socket.destroyed && !this.#session?.closed && !this.#session?.destroyed;
  }

  request({ method, headers }: Request, path: string, listener: StreamListener): StreamControl {
    const call = new Call(this, listener);
    this.#client.dispatch({ method, path, headers }, call);
    return call;
  }

  /** Cancel the streams first: undici fails an assertion if it is destroyed while any is running. */
  close(): void {
    this.#hasEnded = true;
    this.#client.destroy(CLOSED, () => {});
    this.socket.destroy();
  }

  onStarting(call: Call): void {
    this.#starting = call;
  }

  onFailed(error: Error): boolean {
    const hasEnded = this.socket.destroyed || this.#session?.destroyed === true;
    if (hasEnded) this.#end(error);
    return hasEnded;
  }

  #start(handOver: () => void): void {
    try {
      handOver();
    } catch (error) {
      // Node throws for a header that HTTP/2 forbids.
      this.#end(error as Error);
    }
  }

  #adopt(session: ClientHttp2Session): void {
    this.#session = session;
    // Node ends a session in good order. undici's listeners would destroy it with frames still to come or to be parsed.
    session.removeAllListeners("goaway").removeAllListeners("close");
    this.socket.off("end", this.socket.listeners("end").at(-1) as () => void);
    session.on("goaway", () => this.listener.onStreamLimit(0));
    session.on("remoteSettings", ({ maxConcurrentStreams = Infinity }) =>
      this.listener.onStreamLimit(maxConcurrentStreams),
    );
    const open = session.request.bind(session);
    session.request = (headers, options) => {
      const stream = open(headers, options);
      this.#starting?.take(stream);
      return stream;
    };
  }

  #end(error: Error | undefined): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.listener.onClose(error);
  }
}
