import { DownloadError, filenameFromUrl, toDownloadError } from "@dl/paths-errors";
import type { Host } from "../budget/host.js";
import type { Carrier, Line, Waiter } from "../budget/line.js";
import { MeteredBody } from "../budget/metered-body.js";
import { mismatchOf } from "../download/version.js";
import { MAX_SHARED_BYTES } from "../http/sharing.js";
import type { Version } from "../job.js";
import type { LinkRequest } from "../lazy-transport.js";
import type { Fault, Flow, Reply, Sink, TransportContext } from "../transport.js";
import { depthAt } from "./depth.js";
import { describe, list, OpenFile } from "./operations.js";
import { loginKeyOf, SftpSession } from "./session.js";
import { CROWDED, type SshDestination } from "./ssh.js";

/** Servers ban a client whose logins keep failing, so one refusal answers for all the files that are waiting. */
const REFUSAL_HOLDS_MS = 2000;
/** Under a rate, about so long a time's bytes are asked for ahead. */
const SECONDS_AHEAD = 0.5;

/** By login, why it was last refused. */
export type RefusedLogins = Map<string, { error: DownloadError; untilMs: number }>;

/** One request, from its turn at a session to leaving that. */
export class SftpRequest implements Flow, Waiter {
  readonly isUrgent: boolean;
  readonly joinsShared: boolean;
  readonly #host: Host;
  readonly #line: Line;
  readonly #destination: SshDestination;
  #session: SftpSession | undefined;
  #file: OpenFile | undefined;
  #body: MeteredBody | undefined;
  #resume: (() => void) | undefined;
  #cancelAlarm: (() => void) | undefined;
  #isLarge = false;
  #isStopped = false;
  #hadCompany = false;

  constructor(
    private readonly context: TransportContext,
    private readonly asked: LinkRequest<RefusedLogins>,
    private readonly sink: Sink,
  ) {
    const { url, terms, ask } = asked;
    if (context.access.ways.proxy) {
      throw new DownloadError("validation", "SFTP does not go through the proxy.", {
        hint: "Give --proxy off, and the host a ProxyJump or a ProxyCommand in ~/.ssh/config.",
      });
    }
    this.isUrgent = ask.kind === "listing" || ask.kind === "document";
    this.joinsShared = ask.kind !== "range" && (terms.expectedSize ?? 0) <= MAX_SHARED_BYTES;
    this.#host = context.hosts.of(url);
    this.#line = context.connections.lineOf(this.#host);
    this.#destination = { url, user: context.access.loginFor(url, terms.jobUrl, terms.headers)?.user || undefined };
    this.#line.join(this);
  }

  get paused(): boolean {
    return this.#body?.paused ?? false;
  }

  get streams(): number | undefined {
    const users = this.#session?.users ?? 0;
    return users > 1 ? users : undefined;
  }

  holdUntil(ready: Promise<void>): void {
    this.#body?.holdUntil(ready);
  }

  stop(): void {
    this.#isStopped = true;
    this.#line.leave(this);
    this.#release();
  }

  onTurn(free: number): void {
    const { url, quirks } = this.asked;
    const nowMs = this.context.clock.now();
    const verdict = this.#host.reach.verdictFor(url, nowMs);
    if (verdict) return this.#fail({ error: verdict, phase: "verdict" });
    const refusal = quirks.get(loginKeyOf(this.#destination));
    if (refusal && nowMs < refusal.untilMs) return this.#fail({ error: refusal.error, phase: "status" });
    this.#run(free).catch((error) => this.#fail({ error: toDownloadError(error) }));
  }

  /** A login would take longer than a place beside others, but a session that is open should not stay idle. */
  #takeSession(free: number): SftpSession {
    const { context } = this;
    const [host, line, key] = [this.#host, this.#line, loginKeyOf(this.#destination)];
    const fits = (each: Carrier): each is SftpSession => each instanceof SftpSession && each.key === key;
    const mayJoin = this.joinsShared && (free === 0 || host.idleConnections === 0);
    const [roomiest] = [...(mayJoin ? line.shared : [])].filter(fits).sort((a, b) => b.room - a.room);
    if (roomiest && roomiest.room > 0) return roomiest;
    return line.take(fits, () => new SftpSession(this.#destination, line, context.clock, () => depthAt(host, context)));
  }

  async #run(free: number): Promise<void> {
    const { ask, url } = this.asked;
    const { clock } = this.context;
    const session = this.#takeSession(free);
    const [sentAtMs, isReused] = [clock.now(), session.isReady];
    this.#session = session;
    this.#hadCompany = this.#host.busyConnections > 1;
    session.enter();
    this.#watch(session);
    const wantsData = ask.kind !== "facts" && !(ask.kind === "document" && ask.method === "HEAD");
    const method = ask.kind === "listing" ? "READDIR" : wantsData ? "READ" : "STAT";
    const range = ask.kind === "range" ? ask : undefined;
    this.sink.onSent({ method, url, range: range && `from byte ${range.start}` });
    await session.ready;
    if (this.#isStopped) return;
    if (method === "READDIR") return this.#answer({ ...this.#replyOf({}, 0), entries: await list(session, url) });
    if (method === "STAT") return this.#answer(this.#replyOf(await describe(session, url), 0));

    const file = await OpenFile.open(session, url, clock);
    if (this.#isStopped) return file.close();
    this.#file = file;
    this.#host.path.sawResponse(clock.now() - sentAtMs, isReused);
    const mismatch = range && mismatchOf(range, file.version);
    if (mismatch)
      return this.#fail({ error: new DownloadError("network", `The file has changed on ${url.host}.`), mismatch });
    const [start, end] = [range?.start ?? 0, Math.min(range?.end ?? Infinity, file.version.size ?? Infinity)];
    this.#isLarge = end - start > MAX_SHARED_BYTES;
    if (this.#isLarge) session.largeUsers++;
    this.sink.onReply(this.#replyOf(file.version, end));
    if (!this.#isStopped) await this.#receive(session, file, start, end);
  }

  #replyOf(version: Version, end: number): Reply {
    const name = (): string => filenameFromUrl(this.asked.url);
    return { version, end, ranges: version.size === undefined ? "refused" : "offered", name };
  }

  #answer(reply: Reply): void {
    this.#release();
    if (!this.#isStopped) this.sink.onReply(reply);
    if (!this.#isStopped) this.sink.onEnd();
  }

  async #receive(session: SftpSession, file: OpenFile, start: number, end: number): Promise<void> {
    const { hosts, clock } = this.context;
    const { bucket } = this.asked.terms;
    const host = this.#host;
    const buckets = [host.bucket, hosts.totalBucket, ...(bucket ? [bucket] : [])];
    const body = new MeteredBody(
      { pause() {}, resume: () => this.#resume?.() },
      buckets,
      {
        onPassed: (chunk) => this.sink.onData(chunk),
        onDrained: (error) => {
          if (error) return this.#fail({ error: toDownloadError(error) });
          this.#release();
          this.sink.onEnd();
        },
        onThrottled() {
          host.throttledAtMs = clock.now();
        },
      },
      clock.platform,
    );
    this.#body = body;
    const room = async (): Promise<number> => {
      if (body.paused && !this.#isStopped) {
        await new Promise<void>((resolve) => {
          this.#resume = resolve;
        });
      }
      const rate = Math.min(...buckets.map(({ bytesPerSecond }) => bytesPerSecond || Infinity));
      const share = Math.min((rate * SECONDS_AHEAD) / host.busyConnections, session.window.bytes) / session.users;
      return this.#isStopped ? 0 : share;
    };
    await file.read(start, end, { push: (chunk) => body.push(chunk), room }, clock).then(
      () => body.end(),
      (error) => body.end(error),
    );
  }

  #watch(session: SftpSession): void {
    const { clock } = this.context;
    const { url, terms } = this.asked;
    this.#cancelAlarm = clock.alarm(clock.now() + terms.timeoutMs - session.silentMs, () => {
      if (session.silentMs < terms.timeoutMs) return this.#watch(session);
      session.close(new DownloadError("timeout", `${url.host} did not answer within ${terms.timeoutMs / 1000} s.`));
    });
  }

  #release(): void {
    const session = this.#session;
    this.#cancelAlarm?.();
    this.#body?.stop();
    this.#resume?.();
    if (!session) return;
    this.#session = undefined;
    this.#file?.close();
    if (this.#isLarge) session.largeUsers--;
    session.leave();
  }

  #fail(fault: Pick<Fault, "error"> & Partial<Fault>): void {
    if (this.#isStopped) return;
    const { error } = fault;
    const { url, quirks } = this.asked;
    const session = this.#session;
    const isLogin = session !== undefined && !session.isReady;
    if (isLogin && !error.retryable)
      quirks.set(session.key, { error, untilMs: this.context.clock.now() + REFUSAL_HOLDS_MS });
    const mayBeCrowding = isLogin && error.retryable && CROWDED.test(error.message);
    const isSilence = error.retryable && !mayBeCrowding && session?.connected === false;
    const phase = this.#body ? "body" : !isSilence ? "status" : isLogin ? "connect" : "headers";
    const hadCompany = this.#hadCompany || this.#host.busyConnections > 1;
    this.stop();
    this.sink.onFault({ phase, url, host: this.#host, mayBeCrowding, hadCompany, ...fault });
  }
}
