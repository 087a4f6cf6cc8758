import { DownloadError, filenameFromUrl, toDownloadError } from "@dl/paths-errors";
import type { Carrier } from "../budget/line.js";
import { mismatchOf } from "../download/version.js";
import { MAX_SHARED_BYTES } from "../http/sharing.js";
import type { Version } from "../job.js";
import { type Diagnosis, type LinkRequest, QueuedRequest } from "../queued-request.js";
import type { Reply, Sink, TransportContext } from "../transport.js";
import { depthAt } from "./depth.js";
import { Login } from "./login.js";
import { describe, list, OpenFile } from "./operations.js";
import { loginKeyOf, SftpSession } from "./session.js";
import { CROWDED, type SshDestination } from "./ssh.js";

/** Under a rate, about so long a time's bytes are asked for ahead. */
const SECONDS_AHEAD = 0.5;
const METHODS = { listing: "READDIR", data: "READ", facts: "STAT" } as const;

/** By `loginKeyOf`. */
export type Logins = Map<string, Login>;

export class SftpRequest extends QueuedRequest<Logins> {
  readonly joinsShared: boolean;
  readonly #destination: SshDestination;
  readonly #login: Login;
  #session: SftpSession | undefined;
  #file: OpenFile | undefined;
  #resume: (() => void) | undefined;
  #isLarge = false;
  #hadCompany = false;
  #hasWaited = false;

  constructor(context: TransportContext, asked: LinkRequest<Logins>, sink: Sink) {
    super(context, asked, sink);
    const { url, terms, ask } = asked;
    if (context.access.ways.proxy) {
      throw new DownloadError("validation", "SFTP does not go through the proxy.", {
        hint: "Give --proxy off, and the host a ProxyJump or a ProxyCommand in ~/.ssh/config.",
      });
    }
    this.joinsShared = ask.kind !== "range" && (terms.expectedSize ?? 0) <= MAX_SHARED_BYTES;
    this.#destination = { url, user: context.access.loginFor(url, terms.jobUrl, terms.headers)?.user || undefined };
    const key = loginKeyOf(this.#destination);
    this.#login = asked.quirks.get(key) ?? new Login(context.clock);
    asked.quirks.set(key, this.#login);
  }

  get streams(): number | undefined {
    const users = this.#session?.users ?? 0;
    return users > 1 ? users : undefined;
  }

  protected begin(free: number): void {
    const { refusal, ahead, isOpen } = this.#login;
    if (refusal) return this.fail({ error: refusal, phase: "status" });
    // Only once for a first login, or a dead host would be timed out file by file.
    if (ahead && (isOpen || !this.#hasWaited)) {
      this.#hasWaited = true;
      const again = (): unknown => this.isStopped || this.enqueue();
      return void ahead.ready.then(again, again);
    }
    if (!isOpen) this.host.limit.cap = Infinity;
    this.#run(free).catch((error) => this.#recover(toDownloadError(error)));
  }

  /** A session that is one too many is no fault of the file's, which waits for one of the others. */
  #recover(error: DownloadError): void {
    const { host } = this;
    if (!this.#session?.wasTurnedAway || !this.#login.isOpen) return this.fail({ error });
    this.release();
    host.limit.cap = Math.min(host.limit.cap, host.busyConnections + host.idleConnections);
    this.enqueue();
  }

  /** A login would take longer than a place beside others, but a session that is open should not stay idle. */
  #takeSession(free: number): SftpSession {
    const { context, host, line } = this;
    const key = loginKeyOf(this.#destination);
    const fits = (each: Carrier): each is SftpSession => each instanceof SftpSession && each.key === key;
    const mayJoin = this.joinsShared && (free === 0 || host.idleConnections === 0);
    const [roomiest] = [...(mayJoin ? line.shared : [])].filter(fits).sort((a, b) => b.room - a.room);
    if (roomiest && roomiest.room > 0) return roomiest;
    const login = this.#login;
    const depth = (): number => depthAt(host, context);
    return line.take(fits, () => login.add(new SftpSession(this.#destination, line, context.clock, depth, login)));
  }

  async #run(free: number): Promise<void> {
    const { ask, url } = this.asked;
    const { clock } = this.context;
    const session = this.#takeSession(free);
    const [sentAtMs, isReused] = [clock.now(), session.isReady];
    this.#session = session;
    this.#hadCompany = this.host.busyConnections > 1;
    session.enter();
    this.#watch(session);
    const method = METHODS[this.wants];
    const range = ask.kind === "range" ? ask : undefined;
    this.reportSent(method);
    await session.ready;
    if (this.isStopped) return;
    if (method === "READDIR") return this.#answer({ ...this.#replyOf({}, 0), entries: await list(session, url) });
    if (method === "STAT") return this.#answer(this.#replyOf(await describe(session, url), 0));

    const openedAtMs = clock.now();
    const file = await OpenFile.open(session, url, clock);
    if (this.isStopped) return file.close();
    this.#file = file;
    // A login takes many round trips, so only the time since then tells the distance.
    if (!isReused) this.host.path.sawResponse(clock.now() - sentAtMs, false);
    this.reportResponse(clock.now() - openedAtMs, true, session.users);
    const mismatch = range && mismatchOf(range, file.version);
    if (mismatch)
      return this.fail({ error: new DownloadError("network", `The file has changed on ${url.host}.`), mismatch });
    const [start, end] = [range?.start ?? 0, Math.min(range?.end ?? Infinity, file.version.size ?? Infinity)];
    this.#isLarge = end - start > MAX_SHARED_BYTES;
    if (this.#isLarge) session.largeUsers++;
    this.sink.onReply(this.#replyOf(file.version, end));
    if (!this.isStopped) await this.#receive(session, file, start, end);
  }

  #replyOf(version: Version, end: number): Reply {
    const name = (): string => filenameFromUrl(this.asked.url);
    return { version, end, ranges: version.size === undefined ? "refused" : "offered", name };
  }

  #answer(reply: Reply): void {
    this.release();
    if (!this.isStopped) this.sink.onReply(reply);
    if (!this.isStopped) this.sink.onEnd();
  }

  async #receive(session: SftpSession, file: OpenFile, start: number, end: number): Promise<void> {
    const { buckets, host } = this;
    const { clock } = this.context;
    const body = this.meter(
      { pause() {}, resume: () => this.#resume?.() },
      {
        onPassed: (chunk) => this.sink.onData(chunk),
        onDrained: (error) => {
          if (error) return this.fail({ error: toDownloadError(error) });
          this.release();
          this.sink.onEnd();
        },
      },
    );
    const room = async (): Promise<number> => {
      if (body.paused && !this.isStopped) {
        await new Promise<void>((resolve) => {
          this.#resume = resolve;
        });
      }
      const rate = Math.min(...buckets.map(({ bytesPerSecond }) => bytesPerSecond || Infinity));
      const share = Math.min((rate * SECONDS_AHEAD) / host.busyConnections, session.window.bytes) / session.users;
      return this.isStopped ? 0 : share;
    };
    await file.read(start, end, { push: (chunk) => body.push(chunk), room }, clock).then(
      () => body.end(),
      (error) => body.end(error),
    );
  }

  #watch(session: SftpSession): void {
    const { clock } = this.context;
    const { url, terms } = this.asked;
    this.cancelAlarm = clock.alarm(clock.now() + terms.timeoutMs - session.silentMs, () => {
      if (session.silentMs < terms.timeoutMs) return this.#watch(session);
      session.close(new DownloadError("timeout", `${url.host} did not answer within ${terms.timeoutMs / 1000} s.`));
    });
  }

  protected leaveSession(): void {
    const session = this.#session;
    this.#resume?.();
    if (!session) return;
    this.#session = undefined;
    this.#file?.close();
    if (this.#isLarge) session.largeUsers--;
    session.leave();
  }

  protected diagnose(error: DownloadError): Diagnosis {
    const session = this.#session;
    const isLogin = session !== undefined && !session.isReady;
    const mayBeCrowding = isLogin && error.retryable && CROWDED.test(error.message);
    const isSilence = error.retryable && !mayBeCrowding && session?.connected === false;
    const phase = this.body ? "body" : !isSilence ? "status" : isLogin ? "connect" : "headers";
    return { phase, mayBeCrowding, hadCompany: this.#hadCompany || this.host.busyConnections > 1 };
  }
}
