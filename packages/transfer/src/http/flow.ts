import type { Pour } from "@dl/part-writer";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { Ask, Fault, Flow, Mismatch, RangeAsk, Reply, Sink } from "../transport.js";
import { BodyCheck } from "./body-check.js";
import type { HttpContext } from "./context.js";
import { Decoding } from "./decoding.js";
import { Exchange } from "./exchange.js";
import { type Head, header } from "./head.js";
import { judgeRange, meaningOf, validatorOf } from "./judge.js";
import { ResponseFacts } from "./offer.js";
import type { UrlQuirks } from "./quirks.js";
import { isLabelledHtml, standInError } from "./stand-in.js";
import { linkedDigest, type StatedDigest } from "./stated-digest.js";
import { statedReason } from "./stated-reason.js";

/** How long a reply waits for the start of its body. */
const HELD_REPLY_MS = 1000;

const MISMATCHES: Record<Mismatch, string> = {
  changed: "The file changed on the server.",
  disputed: "The server's validator is not the one it gave before.",
  unserved: "The server did not send what was asked for.",
};

/** One ask, as HTTP: it makes the request, judges the response and passes on the file's own bytes. */
export class HttpFlow extends Exchange implements Flow {
  #range: string | undefined;
  #ifRange: string | undefined;
  /** The URLs that have redirected the present request. */
  #through: string[] | undefined;
  /** Until a URL that used to redirect has answered by itself. */
  #expectsRedirects = true;
  #hasAsked = false;
  #tookShortcut = false;
  #linked: StatedDigest | undefined;
  #decoding: Decoding | undefined;
  #bodyCheck: BodyCheck | undefined;
  #cancelAlarm: (() => void) | undefined;

  constructor(
    network: HttpContext,
    link: UrlQuirks,
    ask: Ask,
    private readonly sink: Sink,
  ) {
    super(network, link, ask);
    if (ask.kind === "listing") throw new DownloadError("validation", "HTTP has no folders to list.");
    if (ask.kind !== "facts" || network.httpHostOf(link.host).heads.isWorthAsking()) this.#send();
    else queueMicrotask(() => this.#mismatch("unserved", link.url));
  }

  override get paused(): boolean {
    return super.paused || this.#decoding?.paused === true;
  }

  get mayRoam(): boolean {
    return this.#range !== undefined && this.ask.kind === "range" && this.link.provingVersion !== undefined;
  }

  takesFromElsewhere(head: Head): boolean {
    const { ask, link } = this;
    const version = link.provingVersion;
    if (ask.kind !== "range" || !version) return false;
    // Even under a checksum, which would find a stale piece only by failing the file.
    const isProved = [ask, { ...ask, version, bySizeOnly: false }].every(
      (each) => judgeRange(head, each, this.#ifRange) === "piece",
    );
    if (!isProved || new ResponseFacts(head, link.url, link.terms).codings.length > 0) return false;
    link.sawServedElsewhere(ask);
    return true;
  }

  override holdUntil(ready: Promise<void>): void {
    if (this.#decoding) this.#decoding.holdUntil(ready);
    else super.holdUntil(ready);
  }

  override stop(): void {
    super.stop();
    this.#decoding?.stop();
    this.#cancelAlarm?.();
  }

  override onSent(url: URL): void {
    super.onSent(url);
    this.sink.onSent({ method: this.method, url, range: this.#range });
  }

  protected headersFor(url: URL): Record<string, string> {
    const headers = this.link.headersFor(this.ask, !(this.#expectsRedirects && this.link.isRedirector(url)));
    this.#range = headers.range;
    this.#ifRange = headers["if-range"];
    return headers;
  }

  protected onRedirect(head: Head): void {
    this.#through = [...(this.#through ?? []), this.url.href];
    this.#linked ??= linkedDigest(head);
    this.link.sawLinkedSize(Number(header(head, "x-linked-size")));
  }

  protected takeResponse(head: Head): void {
    const { ask, link } = this;
    try {
      if (head.headers.age) link.sawCache();
      if (ask.kind === "range" && !this.#range) return this.#sendWithRange();
      this.#noteWay();
      const offer = new ResponseFacts(head, link.url, link.terms);
      if (offer.isUnpacked && offer.wantsStoredBytes && link.askForGzip()) this.#send();
      else if (ask.kind === "range") this.#takeRange(offer, ask);
      else this.#takeWhole(offer);
    } catch (error) {
      this.#refuse(toDownloadError(error), head.url);
    }
  }

  onData(chunk: Buffer): void {
    if (!this.#decoding) return this.#pass(chunk);
    const drained = this.#decoding.write(chunk);
    if (drained) super.holdUntil(drained);
  }

  openPour(): Pour | undefined {
    return this.#decoding || this.#bodyCheck ? undefined : this.sink.openPour?.();
  }

  onEnd(): void {
    if (this.#decoding) this.#decoding.end();
    else this.#finish();
  }

  protected takeFault(fault: Fault): void {
    const { ask, link } = this;
    const status = fault.phase === "status" ? (fault.error.httpStatus ?? 0) : 0;
    const meaning = meaningOf(status, fault.waitMs);
    const isRefusal = fault.phase === "status" && status !== 429 && fault.waitMs === undefined;
    if (fault.phase === "headers") link.stopSharing();
    if (ask.kind === "range" && status === 416) return this.#mismatch("changed", fault.url);
    if (this.#tookShortcut && fault.phase !== "body") {
      link.servedFrom(link.url);
      if (isRefusal && status >= 400 && status < 500) return this.#send();
    }
    if (ask.kind === "facts" && isRefusal) {
      this.network.httpHostOf(link.host).heads.saw(status);
      // Many servers refuse HEAD alone, so only a GET can fail a file.
      return this.#mismatch("unserved", fault.url);
    }
    if (ask.kind === "file" && isRefusal && status === 400 && link.askForLess()) {
      this.#noteWay();
      return this.#send();
    }
    this.#fail({ ...meaning, ...fault });
  }

  #send(): void {
    const { ask, link } = this;
    // A flow that has been let down by the shortcut does not take another.
    const url = (ask.kind === "range" && !this.#hasAsked && link.shortcut) || link.url;
    this.#hasAsked = true;
    this.#tookShortcut = url !== link.url;
    this.#linked = this.#through = undefined;
    this.begin(url);
  }

  #sendWithRange(): void {
    this.#noteWay();
    this.#expectsRedirects = false;
    this.#send();
  }

  #noteWay(): void {
    if (!this.#tookShortcut) this.link.sawWay(this.#through, this.url);
  }

  #takeRange(offer: ResponseFacts, ask: RangeAsk): void {
    const { link } = this;
    const { head } = offer;
    const ifRange = this.#ifRange;
    const verdict = offer.codings.length > 0 ? "ignored" : judgeRange(head, ask, ifRange);
    if (verdict === "piece") {
      link.servedFrom(head.url);
      const reply = offer.reply(true, this.#linked);
      if (!link.wasServedElsewhere(ask)) link.sawVersion(reply.version);
      return this.sink.onReply(reply);
    }
    // The shortcut has expired.
    if ((verdict === "unproven" || verdict === "disputed") && this.#tookShortcut) link.servedFrom(link.url);
    // The file is unchanged, so it was If-Range itself that turned ranges off.
    else if (verdict === "ignored" && head.status !== 206 && ifRange) link.dropIfRange();
    else return this.#mismatch(verdict === "changed" || verdict === "disputed" ? verdict : "unserved", head.url);
    this.#send();
  }

  #takeWhole(offer: ResponseFacts): void {
    const { ask, link } = this;
    const { head, codings } = offer;
    const hasBody = this.method === "GET";
    const reply = offer.reply(hasBody, this.#linked);
    const isStart = ask.kind === "file" && offer.range?.start === 0 && codings.length === 0;
    if (!offer.isWhole && !isStart) throw offer.partError;
    if (hasBody && codings.length > 0) this.#decode(offer);
    if (ask.kind === "facts") this.network.httpHostOf(link.host).heads.saw(head.status);
    if (ask.kind === "document") reply.document = offer.document;
    if (head.status >= 400) reply.reasonIn = (body) => statedReason(head, body, this.request);
    if (head.status === 401) reply.loginAdvice = this.network.access.loginAdvice(head.url);
    if (ask.kind !== "file") return this.sink.onReply(reply);

    // A link that works once may answer a repeat with a 200 that says so.
    const isPage = isLabelledHtml(head);
    if (ask.isRepeat && (isPage || !validatorOf(reply.version))) return this.#mismatch("unserved", head.url);
    link.servedFrom(head.url);
    link.sawVersion(reply.version);
    // It will be asked again only if this body breaks or stalls.
    link.stopSharing();
    this.#checkBody(offer, reply);
  }

  #decode(offer: ResponseFacts): void {
    const { url } = offer.head;
    // The caller's own checksum outranks the server's.
    const stated = this.link.terms.checksum ? undefined : offer.digest(true);
    this.#decoding = new Decoding(offer.codings, url.host, stated, {
      onData: (chunk) => this.#pass(chunk),
      onEnd: () => this.#finish(),
      onError: (error) => this.#fail({ error, phase: "body", url, host: this.network.hosts.of(url) }),
    });
  }

  /** A suspect reply waits for the verdict, since passing it on names the file and ends any partial. */
  #checkBody(offer: ResponseFacts, reply: Reply): void {
    const { clock } = this.network;
    const { checksum = this.#linked, expectedSize: size } = this.link.terms;
    let isHeld = true;
    const release = (): void => {
      this.#cancelAlarm?.();
      if (isHeld && !this.isStopped) this.sink.onReply(reply);
      isHeld = false;
    };
    this.#bodyCheck = new BodyCheck(
      { checksum, size, refuses: (standIn) => offer.refuses(standIn) },
      {
        onStandIn: (standIn) => this.#refuse(standInError(standIn, offer.head, offer.filename), offer.head.url),
        onFile: (chunks, isAll) => {
          this.#bodyCheck = undefined;
          release();
          for (const chunk of chunks) this.#pass(chunk);
          if (isAll) this.#finish();
        },
      },
    );
    const limitMs = isLabelledHtml(offer.head) ? this.link.terms.timeoutMs : HELD_REPLY_MS;
    if (offer.isSuspect) this.#cancelAlarm = clock.alarm(clock.now() + limitMs, release);
    else release();
  }

  #pass(chunk: Buffer): void {
    if (this.isStopped) return;
    if (this.#bodyCheck) this.#bodyCheck.push(chunk);
    else this.sink.onData(chunk);
  }

  #finish(): void {
    if (this.isStopped) return;
    if (!this.#bodyCheck) return this.sink.onEnd();
    this.#bodyCheck.end()?.catch((error) => this.#refuse(toDownloadError(error), this.link.url));
  }

  #mismatch(mismatch: Mismatch, url: URL): void {
    this.#refuse(new DownloadError("integrity", MISMATCHES[mismatch]), url, mismatch);
  }

  #refuse(error: DownloadError, url: URL, mismatch?: Mismatch): void {
    this.#fail({ error, phase: "status", url, host: this.network.hosts.of(url), mismatch });
  }

  #fail(fault: Fault): void {
    if (this.isStopped) return;
    this.stop();
    this.sink.onFault(fault);
  }
}
