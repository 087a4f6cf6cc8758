/// <reference path="../undici-client.d.ts" />
import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import symbols from "undici/lib/core/symbols.js";
import Client from "undici/lib/dispatcher/client.js";
import { CLOSED, type Request } from "./channel.js";
import type { RawHeaders } from "./head.js";

// RFC 9113, 7.
const REFUSED_STREAM = 7;
const CANCEL = 8;
const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;

export interface SessionListener {
  /** How many streams the server takes at once. It is 0 once the server has said that it is going away. */
  onStreamLimit(limit: number): void;
  /** The connection has ended, and no stream hears any more. */
  onClose(error: Error | undefined): void;
}

export interface StreamListener {
  onHead(status: number, headers: RawHeaders): void;
  onData(chunk: Buffer): void;
  /** The server has said that the response is whole. */
  onEnd(): void;
  /** The stream alone has failed. `wasRefused` is the server's promise that it did nothing with the request. */
  onReset(error: Error, wasRefused: boolean): void;
}

export interface StreamControl {
  pause(): void;
  resume(): void;
  /** The listener hears no more. */
  cancel(): void;
}

/**
 * undici's HTTP/2 on one socket, with what its interface leaves out taken from Node's session underneath.
 *
 * By itself undici hides the server's stream limit, cuts every stream short at a polite GOAWAY, and reports a stream
 * that was reset as a whole response. HTTP/2 is unsafe without this reach, and 3,000 files from a host that takes 40 ms
 * over each need over 45 s without HTTP/2, against about 2 s with it.
 */
export class Http2Client {
  #session: ClientHttp2Session | undefined;
  /** Takes the stream that undici is about to open. */
  #onOpened: ((stream: ClientHttp2Stream) => void) | undefined;
  readonly #open = new Set<StreamControl>();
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
  }

  /** False from the moment that the connection starts to go, which is before `onClose`. */
  get isUsable(): boolean {
    return !this.socket.destroyed && !this.#session?.closed && !this.#session?.destroyed;
  }

  request({ method, headers }: Request, path: string, listener: StreamListener): StreamControl {
    let controller: Dispatcher.DispatchController | undefined;
    let stream: ClientHttp2Stream | undefined;
    let isWhole = false;
    const control: StreamControl = {
      pause: () => controller?.pause(),
      resume: () => controller?.resume(),
      cancel: () => {
        if (!this.#open.delete(control)) return;
        stream?.close(CANCEL);
        controller?.abort(CLOSED);
        stream?.destroy();
      },
    };
    const isOpen = (): boolean => this.#open.has(control);
    const fail = (error: Error): void => {
      if (!isOpen()) return;
      if (this.socket.destroyed || this.#session?.destroyed) return this.#end(error);
      this.#open.delete(control);
      listener.onReset(error, stream?.rstCode === REFUSED_STREAM);
    };
    this.#open.add(control);
    this.#client.dispatch(
      { method, path, headers },
      {
        onRequestStart: (started) => {
          controller = started;
          if (!isOpen()) return started.abort(CLOSED);
          this.#onOpened = (opened) => {
            stream = opened;
            onEndStream(opened, () => {
              isWhole = true;
            });
          };
        },
        onResponseStart: (_controller, status, responseHeaders) => {
          // undici would end the response at its trailers, ahead of data that is still held back.
          stream?.removeAllListeners("trailers");
          if (isOpen()) listener.onHead(status, asSent(responseHeaders));
        },
        onResponseData: (_controller, chunk) => isOpen() && listener.onData(chunk),
        onResponseEnd: () => {
          if (!isWhole || stream?.readableLength) fail(new Error("the server reset the HTTP/2 stream"));
          else if (this.#open.delete(control)) listener.onEnd();
        },
        onResponseError: (_controller, error) => fail(error),
      },
    );
    return control;
  }

  close(): void {
    for (const control of this.#open) control.cancel();
    this.#client.destroy(CLOSED, () => {});
    this.socket.destroy();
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
    session.removeAllListeners("goaway");
    session.on("goaway", () => this.listener.onStreamLimit(0));
    session.on("remoteSettings", ({ maxConcurrentStreams = Infinity }) =>
      this.listener.onStreamLimit(maxConcurrentStreams),
    );
    const open = session.request.bind(session);
    session.request = (headers, options) => {
      const stream = open(headers, options);
      this.#onOpened?.(stream);
      return stream;
    };
  }

  #end(error: Error | undefined): void {
    if (this.#client.destroyed) return;
    this.close();
    this.listener.onClose(error);
  }
}

/** Node ends a stream's data however the stream ends, but only for END_STREAM does it do so before closing it. */
function onEndStream(stream: ClientHttp2Stream, notify: () => void): void {
  const push = stream.push;
  stream.push = (chunk) => {
    if (chunk === null && !stream.closed && !stream.destroyed) notify();
    return push.call(stream, chunk);
  };
}

/** Over HTTP/2, undici encodes each byte of a value as UTF-8 once more. */
function asSent(headers: RawHeaders): RawHeaders {
  const undo = (value: string): string => (/[\x80-\xff]/.test(value) ? Buffer.from(value, "latin1").toString() : value);
  for (const name in headers) {
    const value = headers[name] ?? "";
    headers[name] = typeof value === "string" ? undo(value) : value.map(undo);
  }
  return headers;
}
