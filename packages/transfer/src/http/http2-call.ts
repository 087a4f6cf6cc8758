import type { ClientHttp2Stream } from "node:http2";
import type { Dispatcher } from "undici";
import { CLOSED } from "./channel.js";
import type { RawHeaders } from "./head.js";

// RFC 9113, 7.
const REFUSED_STREAM = 7;
const CANCEL = 8;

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

export interface CallOwner {
  /** undici is about to open its stream. */
  onStarting(call: Call): void;
  /** Returns whether the whole connection has failed, and not only this stream. */
  onFailed(error: Error): boolean;
}

/** undici's handler for one HTTP/2 request. It also sees Node's stream, which alone knows how the response ended. */
export class Call implements Dispatcher.DispatchHandler, StreamControl {
  #controller: Dispatcher.DispatchController | undefined;
  #stream: ClientHttp2Stream | undefined;
  #isWhole = false;

  constructor(
    private readonly owner: CallOwner,
    private listener: StreamListener | undefined,
  ) {}

  /** Node ends a stream's data however the stream ends, but only for END_STREAM does it do so before closing it. */
  take(stream: ClientHttp2Stream): void {
    const { push } = stream;
    this.#stream = stream;
    stream.push = (chunk) => {
      this.#isWhole ||= chunk === null && !stream.closed && !stream.destroyed;
      return push.call(stream, chunk);
    };
  }

  pause(): void {
    this.#controller?.pause();
  }

  resume(): void {
    this.#controller?.resume();
  }

  cancel(): void {
    if (!this.#detach()) return;
    this.#stream?.close(CANCEL);
    this.#controller?.abort(CLOSED);
    this.#stream?.destroy();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.listener) this.owner.onStarting(this);
    else controller.abort(CLOSED);
  }

  onResponseStart(_controller: unknown, status: number, headers: RawHeaders): void {
    // undici would end the response at its trailers, ahead of data that is still held back.
    this.#stream?.removeAllListeners("trailers");
    this.listener?.onHead(status, asSent(headers));
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    this.listener?.onData(chunk);
  }

  onResponseEnd(): void {
    if (this.#isWhole && !this.#stream?.readableLength) this.#detach()?.onEnd();
    else this.onResponseError(undefined, new Error("the server reset the HTTP/2 stream"));
  }

  onResponseError(_controller: unknown, error: Error): void {
    if (!this.listener || this.owner.onFailed(error)) return;
    this.#detach()?.onReset(error, this.#stream?.rstCode === REFUSED_STREAM);
  }

  #detach(): StreamListener | undefined {
    const { listener } = this;
    this.listener = undefined;
    return listener;
  }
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
