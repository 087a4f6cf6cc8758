import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { CONNECT_TIMEOUT_MS, connectTimeout } from "../access/dial.js";
import type { Login } from "../access/login.js";
import type { Host } from "../budget/host.js";
import type { Carrier, Line, Waiter } from "../budget/line.js";
import { MeteredBody } from "../budget/metered-body.js";
import type { LinkRequest } from "../lazy-transport.js";
import type { Fault, Flow, Phase, Sink, TransportContext } from "../transport.js";
import { isFarewell, refusal, TlsRefusal } from "./answers.js";
import type { Answer } from "./control.js";
import type { Conversation, FtpResult } from "./conversation.js";
import { type DataStream, type Extent, pipeData } from "./data-stream.js";
import { list } from "./listing.js";
import { pathOf } from "./path.js";
import type { FtpQuirks } from "./quirks.js";
import { describe, retrieve } from "./retrieve.js";
import { FtpSession } from "./session.js";

/** One request, from its turn at a connection to giving that back. */
export class FtpRequest implements Flow, Waiter {
  readonly isUrgent: boolean;
  readonly #host: Host;
  readonly #line: Line;
  readonly #login: Login | undefined;
  #session: FtpSession | undefined;
  #body: MeteredBody | undefined;
  #cancelAlarm: (() => void) | undefined;
  #phase: Phase = "headers";
  #grantsWhenAlone: number | undefined;
  #isStopped = false;

  constructor(
    private readonly context: TransportContext,
    private readonly asked: LinkRequest<FtpQuirks>,
    private readonly sink: Sink,
  ) {
    const { url, terms, ask } = asked;
    this.isUrgent = ask.kind === "listing" || ask.kind === "document";
    this.#host = context.hosts.of(url);
    this.#line = context.connections.lineOf(this.#host);
    this.#login = context.access.loginFor(url, terms.jobUrl, terms.headers);
    this.#line.join(this);
  }

  get paused(): boolean {
    return this.#body?.paused ?? false;
  }

  holdUntil(ready: Promise<void>): void {
    this.#body?.holdUntil(ready);
  }

  stop(): void {
    this.#isStopped = true;
    this.#line.leave(this);
    this.#release();
  }

  onTurn(): void {
    const { url, quirks } = this.asked;
    const { access, clock } = this.context;
    const [host, line] = [this.#host, this.#line];
    const verdict = host.reach.verdictFor(url, clock.now());
    if (verdict) return this.#fail({ error: verdict, phase: "verdict" });
    const session = line.take(
      (idle: Carrier): idle is FtpSession => idle instanceof FtpSession && idle.serves(url, this.#login),
      () => new FtpSession(url, this.#login, access, quirks, line),
    );
    const isReused = session.connected;
    this.#session = session;
    this.#grantsWhenAlone = host.busyConnections === 1 ? host.grants : undefined;
    this.#run(session).catch((error) => {
      if (this.#session !== session) return;
      if (!isReused || session.connected || this.#phase !== "headers")
        return this.#fail({ error: toDownloadError(error) });
      // The server had dropped it while it was idle, which says nothing about this URL.
      this.#release();
      line.join(this);
    });
  }

  async #run(session: FtpSession): Promise<void> {
    const { ask, url, terms } = this.asked;
    const { clock } = this.context;
    const [sentAtMs, isReused] = [clock.now(), session.connected];
    const relative = pathOf(url);
    const range = ask.kind === "range" ? ask : undefined;
    const wantsData = ask.kind !== "facts" && !(ask.kind === "document" && ask.method === "HEAD");
    const method = ask.kind === "listing" ? "LIST" : wantsData ? "RETR" : "SIZE";
    session.wake();
    this.#expectWithin(isReused ? terms.timeoutMs : Math.min(terms.timeoutMs, CONNECT_TIMEOUT_MS));
    this.sink.onSent({ method, url, range: range && `from byte ${range.start}` });
    if (this.#isStopped) return;
    if (!isReused) await session.logIn(wantsData);

    const conversation = this.#conversationOn(session, relative);
    const result: FtpResult = await (method === "LIST"
      ? list(conversation)
      : wantsData
        ? retrieve(conversation, range)
        : describe(conversation));
    if (this.#isStopped) return;
    if ("error" in result) return this.#fail(ask.kind === "document" ? { error: result.error } : result);
    const { reply, body } = result;
    this.#cancelAlarm?.();
    this.#phase = "body";
    if (method === "RETR") this.#host.path.sawResponse(clock.now() - sentAtMs, isReused);
    if (method === "RETR" && isReused && this.asked.ask.kind !== "range")
      this.#host.sawTurnaround(clock.now() - sentAtMs);
    if (!body) this.#release();
    this.sink.onReply(reply);
    if (body && !this.#isStopped) await this.#receive(body.stream, body.extent, (chunk) => this.sink.onData(chunk));
    this.#release();
    if (!this.#isStopped) this.sink.onEnd();
  }

  #conversationOn(session: FtpSession, relative: string): Conversation {
    const { url, terms } = this.asked;
    const { home } = session.features;
    const allowTime = (): void => this.#expectWithin(terms.timeoutMs);
    const hear = (answers: Answer[]): Answer[] => {
      const last = answers.at(-1) as Answer;
      if (isFarewell(last)) throw refusal(last, { host: url.host, step: "other" });
      this.#phase = "status";
      this.#host.reach.sawAnswer();
      return answers;
    };
    return {
      session,
      url,
      path: home && !relative.startsWith("/") ? `${home.replace(/\/$/, "")}/${relative}` : relative,
      ask(...commands) {
        allowTime();
        return session.ask(commands).then(hear);
      },
      async begin(...commands) {
        allowTime();
        const { answers, stream } = await session.begin(commands);
        return { answers: hear(answers), stream };
      },
      // A listing has no reply until it is whole, so nothing above us sees it stall.
      receive: (stream, extent, onData) =>
        this.#receive(stream, extent, (chunk) => {
          allowTime();
          onData(chunk);
        }),
    };
  }

  #receive(stream: DataStream, extent: Extent, onPassed: (chunk: Buffer) => void): Promise<void> {
    const { hosts, clock } = this.context;
    const { url, terms } = this.asked;
    const host = this.#host;
    return new Promise((resolve, reject) => {
      const buckets = [host.bucket, hosts.totalBucket, ...(terms.bucket ? [terms.bucket] : [])];
      this.#body = new MeteredBody(
        stream.socket,
        buckets,
        {
          onPassed,
          onDrained: (error) => (error ? reject(error) : resolve()),
          onThrottled() {
            host.throttledAtMs = clock.now();
          },
        },
        clock.platform,
      );
      pipeData(stream, extent, this.#body, url.host);
    });
  }

  #expectWithin(limitMs: number, sinceMs = this.context.clock.now()): void {
    const { url, terms, quirks } = this.asked;
    const session = this.#session;
    this.#cancelAlarm?.();
    if (!session) return;
    this.#cancelAlarm = this.context.clock.alarm(sinceMs + limitMs, () => {
      const isConnecting = session.stage === "connecting";
      if (this.paused) return this.#expectWithin(terms.timeoutMs);
      if (!isConnecting && limitMs < terms.timeoutMs) return this.#expectWithin(terms.timeoutMs, sinceMs);
      if (isConnecting) return this.#fail({ error: connectTimeout(url, limitMs) });
      if (session.isAhead) quirks.needsLockstep = true;
      // Data ports are what firewalls drop, and some know only the older way of naming one.
      if (session.isDialing) quirks.needsPasv = !quirks.needsPasv;
      const message = `${url.host} did not ${session.isDialing ? "accept a data connection" : "answer"} within ${limitMs / 1000} s.`;
      const hint = "Check that the network lets FTP through, passive data connections included.";
      this.#fail({ error: new DownloadError("timeout", message, { hint }) });
    });
  }

  #release(): void {
    this.#cancelAlarm?.();
    this.#body?.stop();
    this.#session?.giveBack();
    this.#session = undefined;
  }

  #fail(fault: Pick<Fault, "error"> & Partial<Fault>): void {
    if (this.#isStopped) return;
    const { code } = fault.error;
    const host = this.#host;
    const stage = this.#session?.stage;
    const isCrowded = code === "rate_limited";
    const isFinal = fault.error instanceof TlsRefusal;
    const isVerdict = isFinal || ["rate_limited", "auth", "validation", "http_client"].includes(code);
    const phase = isVerdict ? "status" : stage === "connecting" || code === "tls" ? "connect" : this.#phase;
    const hadCompany = this.#grantsWhenAlone !== host.grants;
    this.stop();
    this.sink.onFault({
      phase,
      url: this.asked.url,
      host,
      isBusy: isCrowded,
      mayBeCrowding: isCrowded,
      hadCompany,
      ...(isFinal && { isRetryable: false }),
      ...fault,
    });
  }
}
