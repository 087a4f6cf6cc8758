import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { TestFile } from "./content.js";
import { bytesBeforeFault, type Faults, Meter, type Wire } from "./wire.js";

/** One request, as it arrived. */
export interface LoggedRequest {
  method: string;
  /** The request target, exactly as sent. */
  target: string;
  /** The target without its query. */
  path: string;
  headers: IncomingHttpHeaders;
  /** From `bytes=a-b`: `end` is `b + 1`, or infinite when open. */
  range: { start: number; end: number } | undefined;
  /** Which connection carried it, from 0. */
  connection: number;
  /** By the origin's time: `performance.now()`, or `virtualTime.now()`. */
  atMs: number;
  /** The bytes of a file sent in answer so far. */
  sentBytes: number;
}

/** How one response departs from a correct server's. Faults count the bytes of this body. */
export interface Quirks extends Faults {
  bytesPerSecond?: number;
  /** Sends the first `afterBytes`, then waits for `until`. Holds a transfer at a known point without a race. */
  hold?: { afterBytes: number; until: Promise<unknown> };
  /** Answers 200 with the whole file. */
  ignoreRange?: boolean;
  /** Honours the range although If-Range does not match. */
  ignoreIfRange?: boolean;
  /** Sends no more than this of a range, and says so. */
  maxRangeBytes?: number;
  /** Sends the bytes from offset 0, while Content-Range claims those that were asked for. */
  bodyFromStart?: boolean;
  /** Sends no Content-Length. */
  chunked?: boolean;
  /** Added to the usual headers, in lower case. `undefined` removes one. */
  headers?: OutgoingHttpHeaders;
}

/** A request and the means to answer it. `request` and `response` are there for whatever the methods cannot do. */
export interface Exchange extends Readonly<Omit<LoggedRequest, "sentBytes">> {
  /** How many requests this route had before this one. */
  readonly index: number;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Answers as a correct static server does (HEAD, Range, If-Range, 304, 416), but for the quirks. */
  send(file: TestFile, quirks?: Quirks): Promise<void>;
  reply(status: number, headers?: OutgoingHttpHeaders, body?: string | Buffer): void;
  redirect(location: string, headers?: OutgoingHttpHeaders): void;
}

interface Call {
  logged: LoggedRequest;
  wire: Wire;
  request: IncomingMessage;
  response: ServerResponse;
  index: number;
}

export function createExchange(call: Call): Exchange {
  const { logged, request, response, index } = call;
  const reply: Exchange["reply"] = (status, headers = {}, body = "") => {
    response.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers }).end(body);
  };
  return {
    ...logged,
    index,
    request,
    response,
    reply,
    redirect: (location, headers) => reply(302, { location, ...headers }),
    async send(file, quirks = {}) {
      const { status, headers, start, end } = answerFor(logged, file, quirks);
      const present = Object.entries({ ...headers, ...quirks.headers }).filter(([, value]) => value !== undefined);
      response.writeHead(status, Object.fromEntries(present));
      if (logged.method === "HEAD") response.end();
      else await sendBody(call, (from, length) => file.bytes(start + from, start + from + length), end - start, quirks);
    },
  };
}

interface Answer {
  status: number;
  headers: OutgoingHttpHeaders;
  start: number;
  end: number;
}

function answerFor({ headers: asked, range }: LoggedRequest, file: TestFile, quirks: Quirks): Answer {
  const validators = { etag: file.etag, "last-modified": file.lastModified };
  const unchanged = asked["if-none-match"]
    ? asked["if-none-match"] === file.etag
    : Date.parse(file.lastModified ?? "") <= Date.parse(asked["if-modified-since"] ?? "");
  if (unchanged) return { status: 304, headers: validators, start: 0, end: 0 };

  const describe = (length: number): OutgoingHttpHeaders => ({
    ...validators,
    "content-type": "application/octet-stream",
    "accept-ranges": quirks.ignoreRange ? undefined : "bytes",
    "content-length": quirks.chunked ? undefined : length,
  });
  // RFC 9110, 13.1.5: If-Range compares strongly, so a weak tag never matches.
  const condition = asked["if-range"] as string | undefined;
  const matches = !condition || condition === file.lastModified || (condition === file.etag && condition[0] === '"');
  if (!range || quirks.ignoreRange || !(matches || quirks.ignoreIfRange)) {
    return { status: 200, headers: describe(file.size), start: 0, end: file.size };
  }
  if (range.start >= file.size) {
    const headers = { ...validators, "content-range": `bytes */${file.size}`, "content-length": 0 };
    return { status: 416, headers, start: 0, end: 0 };
  }
  const length = Math.min(Math.min(range.end, file.size) - range.start, quirks.maxRangeBytes ?? Infinity);
  const contentRange = `bytes ${range.start}-${range.start + length - 1}/${file.size}`;
  const start = quirks.bodyFromStart ? 0 : range.start;
  return { status: 206, headers: { ...describe(length), "content-range": contentRange }, start, end: start + length };
}

async function sendBody(
  { logged, wire, response }: Call,
  read: (from: number, length: number) => Buffer,
  length: number,
  quirks: Quirks,
): Promise<void> {
  const meters = [...wire.meters, new Meter(wire.time, quirks.bytesPerSecond)];
  const writeBytes = Math.min(...meters.map((meter) => meter.writeBytes));
  for (let sent = 0; sent < length; ) {
    const beforeHold = (quirks.hold?.afterBytes ?? Infinity) - sent;
    const beforeFault = Math.min(bytesBeforeFault(quirks, sent), bytesBeforeFault(wire.shape, wire.sentBytes));
    if (sent === 0 && (beforeHold === 0 || beforeFault <= 0)) response.flushHeaders();
    if (beforeHold === 0) await quirks.hold?.until;
    if (beforeFault <= 0) {
      wire.strike(quirks, sent);
      wire.strike(wire.shape, wire.sentBytes);
      return;
    }
    const chunk = read(sent, Math.min(writeBytes, length - sent, beforeFault, beforeHold > 0 ? beforeHold : Infinity));
    await wire.carry(chunk.length, meters);
    if (!wire.socket.writable) return;
    sent += chunk.length;
    wire.sentBytes += chunk.length;
    logged.sentBytes = sent;
    // The callback also runs when the connection is lost, which a `drain` event does not.
    await new Promise((resolve) => response.write(chunk, resolve));
  }
  response.end();
}
