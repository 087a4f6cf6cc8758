import { type Pour, SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { Host } from "../budget/host.js";
import type { Clock } from "../clock.js";
import type { Ask, Fault, Flow, Reply, Sink } from "../transport.js";
import { Gauge } from "./gauge.js";
import type { Mirror } from "./mirror.js";

/** Gaps shorter than this are part of ordinary flow. */
const SHORTEST_PAUSE_MS = 100;

export type Sent = Parameters<Sink["onSent"]>[0];

/** The task that a request is for. Once that is over, it hears no more. */
export interface RequestListener {
  readonly isOver: boolean;
  sawBytes(bytes: number): void;
  onSent(sent: Sent): void;
  onReply(request: Request, reply: Reply): void;
  onData(request: Request, chunk: Buffer): void;
  openPour(request: Request): Pour | undefined;
  onEnd(request: Request): void;
  recover(request: Request, fault: Fault): void;
  /** One of the calls above threw. */
  fail(error: unknown): void;
}

/** What the scheduler knew of a request when it was made. */
export interface RequestEstimate {
  /** How many requests in a row were replaced at this place before it. Each doubles our patience. */
  strikes: number;
  /** How long its reply should take, if that is known to be less than on a new connection. */
  waitMs?: number;
  /** Whether a connection is waiting for it, which is past slow start. */
  isWarm?: boolean;
}

/** One request to one mirror, and how it is coming along. */
export class Request implements Sink {
  readonly gauge: Gauge;
  readonly #flow: Flow;
  #stage: "queued" | "sent" | "answered" | "stopped" = "queued";
  #sentAtMs = 0;
  #waitedMs = 0;
  #reportedAtMs = 0;
  #hasServed = false;

  constructor(
    readonly mirror: Mirror,
    readonly ask: Ask,
    readonly estimate: Readonly<RequestEstimate>,
    private readonly clock: Clock,
    private readonly listener: RequestListener,
  ) {
    this.gauge = new Gauge(clock.now());
    this.#flow = mirror.link.open(ask, this);
  }

  get stage(): "queued" | "sent" | "answered" | "stopped" {
    return this.#stage;
  }

  get isStopped(): boolean {
    return this.#stage === "stopped";
  }

  /** The one that it is waiting for or reading from now. */
  get host(): Host {
    return this.#flow.host ?? this.mirror.host;
  }

  /** From sending it to its reply, redirects included. */
  get waitedMs(): number {
    return this.#waitedMs;
  }

  /** Whether anything has come beyond a reply's promise of a body. */
  get hasServed(): boolean {
    return this.#hasServed;
  }

  /** Whether we, and not the server, are holding it up. */
  get paused(): boolean {
    return this.#stage === "queued" || this.#flow.paused;
  }

  get isStream(): boolean {
    return this.#flow.streams !== undefined;
  }

  /** How many requests have a share of its connection, itself included. */
  get sharers(): number {
    return this.#flow.streams ?? 1;
  }

  get isBetterMoved(): boolean {
    return this.#flow.isBetterMoved === true;
  }

  holdUntil(ready: Promise<void>): void {
    this.#flow.holdUntil(ready);
  }

  stop(): void {
    this.#stage = "stopped";
    this.#flow.stop();
  }

  onSent(sent: Sent): void {
    const nowMs = this.clock.now();
    if (this.#stage === "queued") this.#sentAtMs = nowMs;
    this.#stage = "sent";
    this.gauge.excuse(nowMs);
    this.#guard(() => this.listener.onSent(sent));
  }

  onReply(reply: Reply): void {
    const nowMs = this.clock.now();
    this.#stage = "answered";
    this.#waitedMs = nowMs - this.#sentAtMs;
    if (this.ask.kind === "file")
      this.mirror.host.path.sawFile({ isSmall: (reply.version.size ?? Infinity) <= SMALL_FILE_BYTES });
    this.gauge.excuse(nowMs);
    this.#guard(() => this.listener.onReply(this, reply));
  }

  onData(chunk: Buffer): void {
    this.sawBytes(chunk.length);
    this.#guard(() => this.listener.onData(this, chunk));
  }

  /** For a chunk, and for what a pour has taken. */
  sawBytes(bytes: number): void {
    const nowMs = this.clock.now();
    const { path, refusals } = this.mirror.servingHost;
    const silentMs = this.gauge.silentMs(nowMs);
    // The first bytes come with the reply, in no time, and a listing's are no sample of the files'.
    if (this.#hasServed && this.ask.kind !== "document") {
      path.sawBytes(bytes);
      this.reportWork(nowMs, bytes);
    } else if (this.ask.kind === "range") this.mirror.host.sawWork(bytes, silentMs);
    this.#reportedAtMs = nowMs;
    refusals.sawWillingness();
    this.#noteService();
    this.listener.sawBytes(bytes);
    if (silentMs > SHORTEST_PAUSE_MS && this.gauge.ageMs > 0) path.pause.saw(silentMs, nowMs);
    this.gauge.record(bytes, nowMs, Math.max(SHORTEST_PAUSE_MS, 2 * path.roundTripMs));
  }

  /** Tells its host how long its body has taken since the last call, and what came in that time. */
  reportWork(nowMs: number, bytes = 0): void {
    if (!this.#hasServed) return;
    this.mirror.host.sawWork(bytes, (nowMs - this.#reportedAtMs) / this.sharers);
    this.#reportedAtMs = nowMs;
  }

  openPour(): Pour | undefined {
    return this.#guard(() => this.listener.openPour(this));
  }

  onEnd(): void {
    this.#noteService();
    this.#guard(() => this.listener.onEnd(this));
  }

  onFault(fault: Fault): void {
    this.#guard(() => this.listener.recover(this, fault));
  }

  #noteService(): void {
    if (this.#hasServed) return;
    this.#hasServed = true;
    const nowMs = this.clock.now();
    this.mirror.host.sawService(nowMs);
    this.mirror.servingHost.sawService(nowMs);
    if (this.ask.kind === "document") return;
    this.mirror.refusalWait.sawServed();
    this.mirror.host.refusals.sawFileServed(this.#sentAtMs);
    this.mirror.servingHost.refusals.sawFileServed(this.#sentAtMs);
  }

  #guard<T>(step: () => T): T | undefined {
    try {
      return this.isStopped || this.listener.isOver ? undefined : step();
    } catch (error) {
      this.listener.fail(error);
      return undefined;
    }
  }
}
