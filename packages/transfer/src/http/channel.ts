import type { Pour } from "@dl/part-writer";
import type { RawHeaders } from "./head.js";

export interface HttpRequest {
  method: "GET" | "HEAD";
  url: URL;
  headers: Record<string, string>;
}

export interface ResponseListener {
  onHead(status: number, headers: RawHeaders): void;
  onData(chunk: Buffer): void;
  /** Between two chunks: where the next bytes may go in place of `onData`, for as long as it takes them all. */
  openPour(): Pour | undefined;
  onEnd(): void;
  onError(error: Error): void;
  /** A shared connection has given the request back before its response began. That says nothing about the URL. */
  onReturned(mayShareAgain: boolean): void;
}

/** Carries one request and its response. */
export interface Channel {
  /** A connection of its own, a place in an HTTP/1.1 pipeline, or an HTTP/2 stream. */
  readonly kind: "connection" | "place" | "stream";
  /** Whether its socket has already carried a response. The server may have closed it since. */
  readonly reused: boolean;
  /** False while the socket is being set up. */
  readonly connected: boolean;
  /** Whether its silence is no fault of the server's: its thread is too busy to listen, or other streams are ahead. */
  readonly isHeldUp?: boolean;
  /** If it is a stream, how many its connection has. */
  readonly streams?: number;
  /** Which of the host's addresses it has reached, where we chose that. */
  readonly address?: string;
  send(request: HttpRequest, listener: ResponseListener): void;
  /** Only from `onData`. */
  pause(): void;
  /** Never from a listener of any channel: undici's parser is not re-entrant. */
  resume(): void;
  /** Gives the channel back, and abandons a response that has not ended. The listener hears no more. */
  release(): void;
}

/** Nobody sees it, and a fresh stack trace for every socket shows in a profile. */
export const CLOSED = new Error("closed by the downloader");

/** Routers forget a quiet connection without telling either end. */
export const LONGEST_IDLE_MS = 15_000;
