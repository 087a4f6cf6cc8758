import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { CONNECT_TIMEOUT_MS, connectTimeout } from "../access/dial.js";
import type { Carrier } from "../budget/line.js";
import { type Diagnosis, QueuedRequest } from "../queued-request.js";
import type { Phase } from "../transport.js";
import { isFarewell, refusal, TlsRefusal } from "./answers.js";
import type { Answer } from "./control.js";
import type { Conversation, FtpResult } from "./conversation.js";
import { type DataStream, type Extent, pipeData } from "./data-stream.js";
import { list } from "./listing.js";
import { pathOf } from "./path.js";
import type { FtpQuirks } from "./quirks.js";
import { describe, retrieve } from "./retrieve.js";
import { FtpSession } from "./session.js";

const METHODS = { listing: "LIST", data: "RETR", facts: "SIZE" } as const;

export class FtpRequest extends QueuedRequest<FtpQuirks> {
  readonly #login = this.context.access.loginFor(this.asked.url, this.asked.terms.jobUrl, this.asked.terms.headers);
  #session: FtpSession | undefined;
  #phase: Phase = "headers";
  #grantsWhenAlone: number | undefined;

  protected begin(): void {
    const { url, quirks } = this.asked;
    const { access } = this.context;
    const { host, line } = this;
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
        return this.fail({ error: toDownloadError(error) });
      // The server had dropped it while it was idle, which says nothing about this URL.
      this.release();
      this.enqueue();
    });
  }

  async #run(session: FtpSession): Promise<void> {
    const { ask, url, terms } = this.asked;
    const { clock } = this.context;
    const [sentAtMs, isReused] = [clock.now(), session.connected];
    const relative = pathOf(url);
    const range = ask.kind === "range" ? ask : undefined;
    const method = METHODS[this.wants];
    const wantsData = this.wants !== "facts";
    session.wake();
    this.#expectWithin(isReused ? terms.timeoutMs : Math.min(terms.timeoutMs, CONNECT_TIMEOUT_MS));
    this.reportSent(method);
    if (this.isStopped) return;
    if (!isReused) await session.logIn(wantsData);

    const conversation = this.#conversationOn(session, relative);
    const result: FtpResult = await (method === "LIST"
      ? list(conversation)
      : wantsData
        ? retrieve(conversation, range)
        : describe(conversation));
    if (this.isStopped) return;
    if ("error" in result) return this.fail(ask.kind === "document" ? { error: result.error } : result);
    const { reply, body } = result;
    this.cancelAlarm?.();
    this.#phase = "body";
    if (method === "RETR") this.reportResponse(clock.now() - sentAtMs, isReused);
    if (!body) this.release();
    this.sink.onReply(reply);
    if (body && !this.isStopped) await this.#receive(body.stream, body.extent, (chunk) => this.sink.onData(chunk));
    this.release();
    if (!this.isStopped) this.sink.onEnd();
  }

  #conversationOn(session: FtpSession, relative: string): Conversation {
    const { url, terms } = this.asked;
    const { home } = session.features;
    const allowTime = (): void => this.#expectWithin(terms.timeoutMs);
    const hear = (answers: Answer[]): Answer[] => {
      const last = answers.at(-1) as Answer;
      if (isFarewell(last)) throw refusal(last, { host: url.host, step: "other" });
      this.#phase = "status";
      this.host.reach.sawAnswer();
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
    return new Promise((resolve, reject) => {
      const body = this.meter(stream.socket, { onPassed, onDrained: (error) => (error ? reject(error) : resolve()) });
      pipeData(stream, extent, body, this.asked.url.host);
    });
  }

  #expectWithin(limitMs: number, sinceMs = this.context.clock.now()): void {
    const { url, terms, quirks } = this.asked;
    const session = this.#session;
    this.cancelAlarm?.();
    if (!session) return;
    this.cancelAlarm = this.context.clock.alarm(sinceMs + limitMs, () => {
      const isConnecting = session.stage === "connecting";
      if (this.paused) return this.#expectWithin(terms.timeoutMs);
      if (!isConnecting && limitMs < terms.timeoutMs) return this.#expectWithin(terms.timeoutMs, sinceMs);
      if (isConnecting) return this.fail({ error: connectTimeout(url, limitMs) });
      if (session.isAhead) quirks.needsLockstep = true;
      // Data ports are what firewalls drop, and some know only the older way of naming one.
      if (session.isDialing) quirks.needsPasv = !quirks.needsPasv;
      const message = `${url.host} did not ${session.isDialing ? "accept a data connection" : "answer"} within ${limitMs / 1000} s.`;
      const hint = "Check that the network lets FTP through, passive data connections included.";
      this.fail({ error: new DownloadError("timeout", message, { hint }) });
    });
  }

  protected leaveSession(): void {
    this.#session?.giveBack();
    this.#session = undefined;
  }

  protected diagnose(error: DownloadError): Diagnosis {
    const { code } = error;
    const isCrowded = code === "rate_limited";
    const isFinal = error instanceof TlsRefusal;
    const isVerdict = isFinal || ["rate_limited", "auth", "validation", "http_client"].includes(code);
    const isConnecting = this.#session?.stage === "connecting" || code === "tls";
    return {
      phase: isVerdict ? "status" : isConnecting ? "connect" : this.#phase,
      isBusy: isCrowded,
      mayBeCrowding: isCrowded,
      hadCompany: this.#grantsWhenAlone !== this.host.grants,
      ...(isFinal && { isRetryable: false }),
    };
  }
}
