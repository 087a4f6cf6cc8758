import type { DownloadError } from "@dl/paths-errors";
import type { Host } from "./budget/host.js";
import type { Line, Waiter } from "./budget/line.js";
import { type BodyConsumer, MeteredBody } from "./budget/metered-body.js";
import type { Ask, Fault, Flow, Sink, Terms, TransportContext } from "./transport.js";

export interface LinkRequest<Quirks> {
  url: URL;
  terms: Terms;
  /** What is remembered of the URL's origin. */
  quirks: Quirks;
  ask: Ask;
}

/** What the state of a session says of an error. */
export type Diagnosis = Pick<Fault, "phase"> & Partial<Fault>;

/** A request of a protocol that has sessions and no redirects, from its place in the host's line to its end. */
export abstract class QueuedRequest<Quirks> implements Flow, Waiter {
  readonly isUrgent: boolean;
  readonly host: Host;
  protected readonly line: Line;
  protected body: MeteredBody | undefined;
  protected cancelAlarm: (() => void) | undefined;
  protected isStopped = false;

  constructor(
    protected readonly context: TransportContext,
    protected readonly asked: LinkRequest<Quirks>,
    protected readonly sink: Sink,
  ) {
    this.isUrgent = asked.ask.kind === "listing" || asked.ask.kind === "document";
    this.host = context.hosts.of(asked.url);
    this.line = context.connections.lineOf(this.host);
  }

  /** Its turn has come, and the line has `free` connections to give. */
  protected abstract begin(free: number): void;
  /** Does nothing if it has none. */
  protected abstract leaveSession(): void;
  /** Called before the session is left. */
  protected abstract diagnose(error: DownloadError): Diagnosis;

  get paused(): boolean {
    return this.body?.paused ?? false;
  }

  holdUntil(ready: Promise<void>): void {
    this.body?.holdUntil(ready);
  }

  enqueue(): void {
    this.line.join(this);
  }

  stop(): void {
    this.isStopped = true;
    this.line.leave(this);
    this.release();
  }

  onTurn(free: number): void {
    const verdict = this.host.reach.verdictFor(this.asked.url, this.context.clock.now());
    if (verdict) this.fail({ error: verdict, phase: "verdict" });
    else this.begin(free);
  }

  protected get wants(): "listing" | "facts" | "data" {
    const { ask } = this.asked;
    if (ask.kind === "listing" || ask.kind === "facts") return ask.kind;
    return ask.kind === "document" && ask.method === "HEAD" ? "facts" : "data";
  }

  protected get buckets(): Array<Host["bucket"]> {
    const { bucket } = this.asked.terms;
    return [this.host.bucket, this.context.hosts.totalBucket, ...(bucket ? [bucket] : [])];
  }

  protected reportSent(method: string): void {
    const { ask, url } = this.asked;
    this.sink.onSent({ method, url, range: ask.kind === "range" ? `from byte ${ask.start}` : undefined });
  }

  /** A file has begun, so long after it was asked for on a session that `sharers` requests were using. */
  protected reportResponse(waitedMs: number, isReused: boolean, sharers = 1): void {
    this.host.path.sawResponse(waitedMs, isReused);
    if (isReused && this.asked.ask.kind !== "range") this.host.sawTurnaround(waitedMs / sharers);
  }

  /** Starts the body, which is held to the host's, the total and the job's own rate. */
  protected meter(source: { pause(): void; resume(): void }, consumer: Omit<BodyConsumer, "onThrottled">): MeteredBody {
    const { clock } = this.context;
    const onThrottled = (): void => {
      this.host.throttledAtMs = clock.now();
    };
    this.body = new MeteredBody(source, this.buckets, { ...consumer, onThrottled }, clock.platform);
    return this.body;
  }

  protected release(): void {
    this.cancelAlarm?.();
    this.body?.stop();
    this.leaveSession();
  }

  protected fail(fault: Pick<Fault, "error"> & Partial<Fault>): void {
    if (this.isStopped) return;
    const diagnosis = this.diagnose(fault.error);
    this.stop();
    this.sink.onFault({ url: this.asked.url, host: this.host, ...diagnosis, ...fault });
  }
}
