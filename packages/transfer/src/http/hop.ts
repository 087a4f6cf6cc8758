import type { Pour } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import type { TokenBucket } from "@dl/token-bucket";
import { CONNECT_TIMEOUT_MS, connectTimeout } from "../access/dial.js";
import type { Host } from "../budget/host.js";
import { type BodyConsumer, isAnyLimited, MeteredBody } from "../budget/metered-body.js";
import type { Ask, Fault, Phase } from "../transport.js";
import type { Channel, HttpRequest, ResponseListener } from "./channel.js";
import { Connection } from "./connection.js";
import type { HttpContext } from "./context.js";
import { refusesHttp1, socketError } from "./fault.js";
import { contentLength, type Head, type RawHeaders } from "./head.js";
import type { HttpHost, WaitingRequest } from "./http-host.js";
import { CROWDING } from "./judge.js";
import type { UrlQuirks } from "./quirks.js";
import { requestedWaitMs, scarcestQuota } from "./requested-wait.js";
import { VERSION_NOT_SUPPORTED } from "./sharing.js";

/** The body of a redirect or an error is read for its reason and to keep the connection, up to these limits. */
const DISCARD_BYTES = 64 * 1024;
const DISCARD_MS = 1000;
/** Shared hosting says 509 to one download too many. */
const TOO_MANY = [...CROWDING, 509];
/** They ask for a login or for patience, whatever the protocol. */
const DEMANDS = [401, 407, 429];
/** A request that is abandoned after so long with no answer counts against its address. */
const SUSPECT_SILENCE_MS = 1000;

export interface HopListener {
  /** Its host and its job pay for the bytes, besides the host that serves them. */
  readonly link: UrlQuirks;
  readonly ask: Ask;
  /** Whether an answer from another address than the host's usual one could be proved. */
  readonly mayRoam: boolean;
  /** Whether such an answer is proved, and so taken. Nothing else that happens at another address is heard. */
  takesFromElsewhere(head: Head): boolean;
  /** The request has a connection. */
  onSent(url: URL): void;
  wantsBody(head: Head): boolean;
  /** A response whose body is not wanted. Its connection is free again, and nothing follows. */
  onAnswer(head: Head, body: Buffer): void;
  /** A response whose body is. `onData` follows, then `onEnd` or `onFault`. */
  onResponse(head: Head): void;
  onData(chunk: Buffer): void;
  openPour(): Pour | undefined;
  onEnd(): void;
  onFault(fault: Fault): void;
}

/** One request to one URL, within the budgets of its host and of the host that it was listed under. */
export class Hop implements WaitingRequest, ResponseListener, BodyConsumer {
  readonly url: URL;
  readonly host: Host;
  readonly isUrgent: boolean;
  readonly isDocument: boolean;
  mayRoam: boolean;
  #body: MeteredBody | undefined;
  readonly #httpHost: HttpHost;
  #channel: Channel | undefined;
  #head: Head | undefined;
  #cancelAlarm: (() => void) | undefined;
  #openedAtMs = 0;
  /** Put forward by time that it has spent behind other streams. */
  #sentAtMs = 0;
  #reused = false;
  #grantsWhenAlone: number | undefined;
  #inFlightWhenSent = 0;
  #wasInCrowd: (() => boolean) | undefined;
  #hasLeftCrowd = false;
  /** Set from a refusal in a crowd until the answer among few. */
  #endDoubt: ((hasHelped: boolean) => void) | undefined;
  #hasLeftStreams = false;
  /** The present response is a refusal that does not count. It is read only to keep the connection. */
  #asksAgain = false;
  readonly #discarded: Buffer[] = [];
  #discardedBytes = 0;
  /** How long the rates need to make up for those. */
  #debtMs = 0;

  constructor(
    private readonly network: HttpContext,
    readonly request: HttpRequest,
    private readonly listener: HopListener,
    public mayShare: boolean,
  ) {
    this.url = request.url;
    this.mayRoam = listener.mayRoam;
    this.host = network.hosts.of(request.url);
    this.isUrgent = this.isDocument = listener.ask.kind === "document";
    this.#httpHost = network.httpHostOf(this.host);
    this.#httpHost.line.join(this);
  }

  /** Whether we, and not the server, are holding it up. */
  get paused(): boolean {
    return (this.#body?.paused ?? this.#debtMs > 0) || this.#channel?.isHeldUp === true;
  }

  get isMetered(): boolean {
    return isAnyLimited(this.#buckets());
  }

  /** Whether it is on the main thread, and would not be if it were made now. */
  get isBetterMoved(): boolean {
    const isHere = this.#channel instanceof Connection || this.#channel?.kind === "stream";
    return isHere && this.#httpHost.prefersThread(this) && !this.#httpHost.multiplexing.isOnly;
  }

  get streams(): number | undefined {
    return this.#channel?.streams;
  }

  get hadCompany(): boolean {
    return this.#grantsWhenAlone !== this.host.grants;
  }

  holdUntil(ready: Promise<void>): void {
    this.#body?.holdUntil(ready);
  }

  /** The listener hears no more. */
  stop(): void {
    const elsewhere = this.#elsewhere;
    if (elsewhere && !this.#head && this.network.clock.now() - this.#sentAtMs > SUSPECT_SILENCE_MS)
      this.#httpHost.addresses.sawFailure(elsewhere);
    this.#settleDoubt(false);
    this.#release();
  }

  get joinsShared(): boolean {
    return this.#httpHost.mayJoin(this);
  }

  onTurn(free: number): void {
    this.#httpHost.assign(this, free);
  }

  grant(channel: Channel): void {
    this.#channel = channel;
    this.#openedAtMs = this.#sentAtMs = this.network.clock.now();
    this.#reused = channel.reused;
    this.#inFlightWhenSent = this.host.requestsInFlight;
    this.#grantsWhenAlone = this.#inFlightWhenSent === 1 ? this.host.grants : undefined;
    this.#wasInCrowd = this.host.limit.sawRequest(this.#inFlightWhenSent);
    // A pipeline keeps its own time, and its latency says nothing about the host.
    if (channel.kind !== "place") {
      const verdict = this.host.reach.verdictFor(this.url, this.#sentAtMs);
      if (verdict) return this.#fail(verdict, "verdict");
      this.#expectHeadWithin(Math.min(this.#timeoutMs, CONNECT_TIMEOUT_MS));
    }
    channel.send(this.request, this);
    if (this.#channel === channel) this.listener.onSent(this.url);
  }

  onHead(status: number, headers: RawHeaders): void {
    const { clock, access } = this.network;
    const { url } = this;
    const channel = this.#channel as Channel;
    const head = { status, headers, url };
    if (this.#elsewhere && !this.listener.takesFromElsewhere(head)) return void this.#turnsToUsualAddress();
    if (status === VERSION_NOT_SUPPORTED && this.#turnsToHttp2()) return;
    this.#head = head;
    this.#cancelAlarm?.();
    this.host.reach.sawAnswer();
    if (channel.kind === "stream") this.#httpHost.multiplexing.sawAnswer(this.#openedAtMs, clock.now());
    const waitedMs = clock.now() - this.#sentAtMs;
    if (channel.kind !== "place") this.host.path.sawResponse(waitedMs, this.#reused);
    if (this.#reused && this.listener.ask.kind !== "range")
      this.listener.link.host.sawTurnaround(waitedMs / (channel.streams ?? 1));
    // A service counts its listings apart from its files.
    const quota = this.host.pace === "bulk" && !this.isUrgent && scarcestQuota(head);
    if (quota) this.host.quota.saw(quota, clock.now());
    if (headers["set-cookie"]) access.remember(url, [headers["set-cookie"]].flat());
    this.#settleDoubt(!TOO_MANY.includes(status));
    if (status < 400) this.#sawService();
    else this.#asksAgain = (TOO_MANY.includes(status) && this.#leavesCrowd()) || this.#leavesStreams(head);
    if (this.#asksAgain || this.request.method === "HEAD" || !this.listener.wantsBody(head)) {
      this.#cancelAlarm = clock.alarm(clock.now() + DISCARD_MS, () => this.onEnd());
      return;
    }
    if (status === 200) this.#httpHost.sawFile(contentLength(head));
    this.#body = new MeteredBody(channel, this.#buckets(), this, clock.platform);
    this.listener.onResponse(head);
  }

  onData(chunk: Buffer): void {
    if (this.#body) return this.#body.push(chunk);
    this.#debtMs = Math.max(
      ...this.#buckets().map((bucket) => bucket.reserve(chunk.length, this.network.clock.platform.now())),
    );
    this.#discarded.push(Buffer.from(chunk));
    this.#discardedBytes += chunk.length;
    if (this.#discardedBytes > DISCARD_BYTES) this.onEnd();
  }

  openPour(): Pour | undefined {
    return this.#body?.isClear ? this.listener.openPour() : undefined;
  }

  onEnd(): void {
    if (this.#body) return this.#body.end();
    if (this.#asksAgain) return this.onReturned(this.mayShare);
    this.stop();
    const { clock } = this.network;
    const answer = (): void => this.listener.onAnswer(this.#head as Head, Buffer.concat(this.#discarded));
    if (this.#debtMs === 0) answer();
    else this.#cancelAlarm = clock.alarm(clock.now() + this.#debtMs, answer);
  }

  onError(error: Error): void {
    if (this.#body) return this.#body.end(error);
    if (this.#head) return this.onEnd();
    if (!this.#elsewhere && refusesHttp1(error) && this.#turnsToHttp2()) return;
    const { connected, kind } = this.#channel as Channel;
    // A kept-alive socket that the server had dropped says nothing about this URL.
    if (this.#reused && connected && kind !== "stream") return this.onReturned(false);
    if (this.#turnsToUsualAddress()) return;
    if (connected && this.#leavesCrowd()) return this.onReturned(this.mayShare);
    const phase = connected ? "headers" : "connect";
    this.#fail(socketError(error, this.url, phase), phase);
  }

  onReturned(mayShareAgain: boolean): void {
    this.#release();
    this.#head = undefined;
    this.#asksAgain = false;
    this.#discarded.length = this.#discardedBytes = this.#debtMs = 0;
    this.mayShare = mayShareAgain;
    this.#httpHost.line.join(this);
  }

  onPassed(chunk: Buffer): void {
    this.listener.onData(chunk);
  }

  onThrottled(): void {
    this.host.throttledAtMs = this.listener.link.host.throttledAtMs = this.network.clock.now();
  }

  onDrained(error?: Error): void {
    if (error) return this.#fail(socketError(error, this.url, "body"), "body");
    this.stop();
    this.listener.onEnd();
  }

  #release(): void {
    this.#cancelAlarm?.();
    this.#body?.stop();
    const channel = this.#channel;
    this.#channel = undefined;
    if (channel) channel.release();
    else this.#httpHost.line.leave(this);
  }

  #sawService(): void {
    this.host.limit.sawService();
    if (this.#hasLeftStreams && this.#httpHost.multiplexing.isUnproven) this.#httpHost.multiplexing.giveUp();
  }

  /** Our own growth must fail no file. A piece is not held back for this, since the file's others can take it over. */
  #leavesCrowd(): boolean {
    if (this.#hasLeftCrowd || this.listener.ask.kind === "range" || !this.#wasInCrowd?.()) return false;
    this.#hasLeftCrowd = true;
    this.#endDoubt = this.host.limit.doubt(this.#inFlightWhenSent);
    return true;
  }

  #settleDoubt(hasHelped: boolean): void {
    if (!this.#endDoubt) return;
    this.#endDoubt(hasHelped);
    this.#endDoubt = undefined;
    this.#httpHost.line.serveSoon();
  }

  /** Nor must our choice of HTTP/2, which some hosts offer and cannot serve. */
  #leavesStreams(head: Head): boolean {
    if (this.#channel?.kind !== "stream" || !this.#httpHost.multiplexing.isUnproven) return false;
    if (DEMANDS.includes(head.status) || requestedWaitMs(head, Date.now()) !== undefined) return false;
    this.#hasLeftStreams = true;
    this.mayShare = false;
    return true;
  }

  #turnsToHttp2(): boolean {
    const turns =
      this.#channel?.kind !== "stream" && this.url.protocol === "https:" && this.#httpHost.multiplexing.insist();
    if (turns) this.onReturned(this.mayShare);
    return turns;
  }

  /** The address that it has roamed to, unless that is the usual one. */
  get #elsewhere(): string | undefined {
    const address = this.mayRoam ? this.#channel?.address : undefined;
    return address === this.#httpHost.addresses.usual ? undefined : address;
  }

  /** Using other addresses must fail no file, so only what happens at the usual one counts. */
  #turnsToUsualAddress(): boolean {
    const address = this.#elsewhere;
    if (!address) return false;
    this.#httpHost.addresses.sawFailure(address);
    this.mayRoam = false;
    this.onReturned(this.mayShare);
    return true;
  }

  #expectHeadWithin(limitMs: number): void {
    this.#cancelAlarm = this.network.clock.alarm(this.#sentAtMs + limitMs, () => {
      const { connected, kind, reused, isHeldUp } = this.#channel as Channel;
      if (isHeldUp) {
        this.#sentAtMs = this.network.clock.now();
        return this.#expectHeadWithin(limitMs);
      }
      const movedUpAtMs =
        kind === "stream" && connected ? this.#httpHost.multiplexing.movedUpAtMs(this.#openedAtMs) : 0;
      if (movedUpAtMs > this.#sentAtMs) {
        this.#sentAtMs = movedUpAtMs;
        return this.#expectHeadWithin(limitMs);
      }
      if (connected && limitMs < this.#timeoutMs) return this.#expectHeadWithin(this.#timeoutMs);
      if (connected && kind === "stream" && !reused && !this.#httpHost.multiplexing.isOnly) {
        // It may be only the host's HTTP/2 that never answers.
        this.#httpHost.multiplexing.giveUp();
        return this.onReturned(false);
      }
      if (this.#turnsToUsualAddress()) return;
      if (!connected) return this.#fail(connectTimeout(this.url, limitMs), "connect");
      const message = `${this.host.name} did not answer within ${limitMs / 1000} s.`;
      const hint = "If the server is slow to start, raise the timeout.";
      this.#fail(new DownloadError("timeout", message, { hint }), "headers");
    });
  }

  get #timeoutMs(): number {
    return this.listener.link.terms.timeoutMs;
  }

  #buckets(): TokenBucket[] {
    const { host: listedHost, terms } = this.listener.link;
    const buckets = [this.host.bucket, this.network.hosts.totalBucket];
    if (listedHost !== this.host) buckets.push(listedHost.bucket);
    if (terms.bucket) buckets.push(terms.bucket);
    return buckets;
  }

  #fail(error: DownloadError, phase: Phase): void {
    this.stop();
    this.listener.onFault({ error, phase, url: this.url, host: this.host });
  }
}
