import type { Transform } from "node:stream";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { Host } from "../budget/host.js";
import type { Ask, Fault, Flow, Mismatch, RangeAsk, Reply, Sink, Terms } from "../transport.js";
import { type Coding, codingsToUndo, createDecoder } from "./content-coding.js";
import { Exchange, type ExchangeListener } from "./exchange.js";
import { contentLength, contentRange, type Head, header, offeredFilename } from "./head.js";
import { judgeRange, meaningOf, rangesOf, validatorOf, versionOf } from "./judge.js";
import type { Network } from "./network.js";
import { MAX_SHARED_BYTES } from "./sharing.js";
import { isLabelledHtml, looksLikeHtml, suspectWrongPage } from "./wrong-page.js";

/** Enough to tell what a body is, after any blank lines that were sent ahead of it. */
const INSPECTED_BYTES = 512;

const MISMATCHES: Record<Mismatch, string> = {
  changed: "The file changed on the server.",
  disputed: "The server's validator is not the one it gave before.",
  unserved: "The server did not send what was asked for.",
};

/** What the requests to one URL learn from each other. */
export interface LinkMemory {
  readonly url: URL;
  readonly host: Host;
  readonly terms: Terms;
  /** Where its redirects ended last time. Ranges go straight there, though it may have expired. */
  readonly shortcut: URL | undefined;
  readonly takesIfRange: boolean;
  servedFrom(url: URL): void;
  dropIfRange(): void;
}

/** A reply that is held back until its first bytes show that it is not a web page. */
interface Suspect {
  head: Head;
  reply: Reply;
  error: DownloadError;
  start: Buffer;
  cancelAlarm(): void;
}

/** One ask, as HTTP: it makes the request, judges the response and passes on the file's own bytes. */
export class HttpFlow implements Flow, ExchangeListener {
  #exchange!: Exchange;
  #range: string | undefined;
  #tookShortcut = false;
  #sentIfRange = false;
  #decoder: Transform | undefined;
  #suspect: Suspect | undefined;
  #isStopped = false;

  constructor(
    private readonly network: Network,
    private readonly link: LinkMemory,
    private readonly ask: Ask,
    private readonly sink: Sink,
  ) {
    if (ask.kind === "listing") throw new DownloadError("validation", "HTTP has no folders to list.");
    this.#send();
  }

  get paused(): boolean {
    return this.#exchange.paused || this.#decoder?.isPaused() === true;
  }

  holdUntil(ready: Promise<void>): void {
    const decoder = this.#decoder?.pause();
    if (decoder) void ready.then(() => decoder.resume());
    else this.#exchange.holdUntil(ready);
  }

  stop(): void {
    this.#isStopped = true;
    this.#exchange.stop();
    this.#decoder?.destroy();
    this.#suspect?.cancelAlarm();
  }

  onSent(url: URL): void {
    this.sink.onSent({ method: this.#method, url, range: this.#range });
  }

  onResponse(head: Head): void {
    const { ask } = this;
    try {
      if (ask.kind === "range") this.#takeRange(head, ask);
      else this.#takeWhole(head);
    } catch (error) {
      this.#refuse(toDownloadError(error), head.url);
    }
  }

  onData(chunk: Buffer): void {
    const decoder = this.#decoder;
    if (!decoder) this.#pass(chunk);
    else if (!decoder.write(chunk)) this.#exchange.holdUntil(new Promise((resolve) => decoder.once("drain", resolve)));
  }

  onEnd(): void {
    if (this.#decoder) this.#decoder.end();
    else this.#finish();
  }

  onFault(fault: Fault): void {
    const { ask, link } = this;
    const status = fault.phase === "status" ? (fault.error.httpStatus ?? 0) : 0;
    if (ask.kind === "range" && status === 416) return this.#mismatch("changed", fault.url);
    if (this.#tookShortcut && fault.phase !== "body") {
      link.servedFrom(link.url);
      if (status >= 400 && status < 500 && status !== 429) return this.#send();
    }
    // Many servers refuse HEAD alone, so only a GET can fail a file.
    if (ask.kind === "facts" && fault.phase === "status" && status !== 429 && fault.waitMs === undefined)
      return this.#mismatch("unserved", fault.url);
    this.#fail({ ...fault, ...meaningOf(status) });
  }

  get #method(): "GET" | "HEAD" {
    const { ask } = this;
    return ask.kind === "document" ? ask.method : ask.kind === "facts" ? "HEAD" : "GET";
  }

  #send(): void {
    const { ask, link } = this;
    const { terms } = link;
    const piece = ask.kind === "range" ? ask : undefined;
    const document = ask.kind === "document" ? ask : undefined;
    // A flow that has been let down by the shortcut does not take another, so it asks again at most twice.
    const url = (piece && !this.#range && link.shortcut) || link.url;
    const ifRange = piece && !piece.bySizeOnly && link.takesIfRange ? validatorOf(piece.version) : undefined;
    this.#range = piece && `bytes=${piece.start}-${piece.end === Infinity ? "" : piece.end - 1}`;
    this.#tookShortcut = url !== link.url;
    this.#sentIfRange = ifRange !== undefined;
    const request = {
      method: this.#method,
      url,
      range: this.#range,
      ifRange,
      listedHost: link.host,
      jobUrl: terms.jobUrl,
      jobHeaders: terms.headers,
      jobBucket: terms.bucket,
      timeoutMs: terms.timeoutMs,
      mayShare: ask.kind === "facts" || (ask.kind === "file" && (terms.expectedSize ?? 0) <= MAX_SHARED_BYTES),
      isUrgent: document !== undefined,
      takesAnyStatus: document !== undefined,
      followRedirects: document?.followRedirects,
    };
    this.#exchange = new Exchange(this.network, request, this);
  }

  #takeRange(head: Head, ask: RangeAsk): void {
    const { link } = this;
    const verdict = this.#codingsOf(head).length > 0 ? ({ kind: "ignored" } as const) : judgeRange(head, ask);
    if (verdict.kind === "piece") {
      link.servedFrom(head.url);
      const { version, end } = verdict;
      return this.sink.onReply({ version, end, ranges: "offered", name: () => offeredFilename(head, link.url) });
    }
    const { kind } = verdict;
    const hasExpired = (kind === "unproven" || kind === "disputed") && this.#tookShortcut;
    // The file is unchanged, so it was If-Range itself that turned ranges off.
    const mindsIfRange = kind === "ignored" && head.status !== 206 && this.#sentIfRange;
    if (!hasExpired && !mindsIfRange)
      return this.#mismatch(kind === "changed" || kind === "disputed" ? kind : "unserved", head.url);
    this.#exchange.stop();
    if (hasExpired) link.servedFrom(link.url);
    else link.dropIfRange();
    this.#send();
  }

  #takeWhole(head: Head): void {
    const { ask, link } = this;
    const codings = this.#codingsOf(head);
    const isDecoded = codings.length > 0;
    const range = head.status === 206 ? contentRange(head) : undefined;
    const isPart =
      head.status === 206 && (range?.start !== 0 || (range.end < range.size && (isDecoded || ask.kind !== "file")));
    if (isPart) {
      const message = `${head.url.host} sent part of the file (HTTP 206) when asked for all of it.`;
      throw new DownloadError("http_client", message, { httpStatus: 206 });
    }
    const size = isDecoded ? undefined : (range?.size ?? contentLength(head));
    const reply: Reply = {
      version: versionOf(head, size),
      end: isDecoded ? Infinity : (range?.end ?? size ?? Infinity),
      ranges: isDecoded ? "unrelated" : rangesOf(head),
      name: () => offeredFilename(head, link.url),
      document: ask.kind === "document" ? documentOf(head) : undefined,
    };
    if (isDecoded && this.#method === "GET") this.#decode(codings, head);
    if (ask.kind !== "file") return this.sink.onReply(reply);

    // A link that works once may answer a repeat with a 200 that says so.
    const isPage = isLabelledHtml(head);
    if (ask.isRepeat && (isPage || !validatorOf(reply.version))) return this.#mismatch("unserved", head.url);
    link.servedFrom(head.url);
    const error = isPage && suspectWrongPage(head, link.url, this.#filename(head));
    if (!error) return this.sink.onReply(reply);
    const { clock } = this.network;
    const cancelAlarm = clock.alarm(clock.now() + link.terms.timeoutMs, () => this.#inspect());
    this.#suspect = { head, reply, error, start: Buffer.alloc(0), cancelAlarm };
  }

  #filename(head: Head): string {
    return this.link.terms.filename ?? offeredFilename(head, this.link.url);
  }

  /** The names tell whether a Content-Encoding is the file's own format. */
  #codingsOf(head: Head): Coding[] {
    return header(head, "content-encoding") ? codingsToUndo(head, [this.#filename(head), this.link.url.pathname]) : [];
  }

  #decode(codings: Coding[], { url }: Head): void {
    this.#decoder = createDecoder(codings)
      .on("data", (chunk: Buffer) => this.#pass(chunk))
      .on("end", () => this.#finish())
      .on("error", (cause) => {
        const error = new DownloadError("network", `The compressed body from ${url.host} is damaged or cut short.`, {
          cause,
        });
        this.#fail({ error, phase: "body", url, host: this.network.hosts.of(url) });
      });
  }

  #pass(chunk: Buffer): void {
    const suspect = this.#suspect;
    if (this.#isStopped) return;
    if (!suspect) return this.sink.onData(chunk);
    suspect.start = Buffer.concat([suspect.start, chunk]);
    if (suspect.start.length >= INSPECTED_BYTES) this.#inspect();
  }

  #inspect(): void {
    const suspect = this.#suspect;
    if (!suspect) return;
    this.#suspect = undefined;
    suspect.cancelAlarm();
    if (looksLikeHtml(suspect.start)) return this.#refuse(suspect.error, suspect.head.url);
    this.sink.onReply(suspect.reply);
    if (suspect.start.length > 0) this.#pass(suspect.start);
  }

  #finish(): void {
    if (!this.#isStopped) this.#inspect();
    if (!this.#isStopped) this.sink.onEnd();
  }

  #mismatch(mismatch: Mismatch, url: URL): void {
    this.#refuse(new DownloadError("integrity", MISMATCHES[mismatch]), url, mismatch);
  }

  #refuse(error: DownloadError, url: URL, mismatch?: Mismatch): void {
    this.#fail({ error, phase: "status", url, host: this.network.hosts.of(url), mismatch });
  }

  #fail(fault: Fault): void {
    if (this.#isStopped) return;
    this.stop();
    this.sink.onFault(fault);
  }
}

function documentOf({ url, status, headers: raw }: Head): Reply["document"] {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(raw))
    for (const value of [values].flat()) headers.append(name, value);
  return { url: url.href, status, headers };
}
