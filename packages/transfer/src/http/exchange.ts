import { DownloadError, parseHttpUrl, toDownloadError } from "@dl/paths-errors";
import { checkHeaders } from "../access/check-headers.js";
import type { Host } from "../budget/host.js";
import type { Authorization, Authorize } from "../job.js";
import type { Fault } from "../transport.js";
import type { Request } from "./channel.js";
import { statusError } from "./fault.js";
import { type Head, redirectTarget } from "./head.js";
import { Hop, type HopListener, type HopTerms } from "./hop.js";
import type { Network } from "./network.js";
import { requestedWaitMs } from "./requested-wait.js";
import { SignIn } from "./sign-in.js";
import { statedReason } from "./stated-reason.js";

const MAX_REDIRECTS = 20;
/** A signed target that has waited so long for a connection may have expired meanwhile. */
const LONG_QUEUE_MS = 1000;
const EXPIRY_STATUSES = [400, 401, 403, 410];
/** S3 answers an expired token with a 400. */
const CREDENTIAL_STATUSES = [400, 401, 403];

export interface ExchangeRequest extends HopTerms {
  method: Request["method"];
  url: URL;
  /** The job's own URL and headers. Its credentials go to that origin only. */
  jobUrl: URL;
  jobHeaders: Readonly<Record<string, string>> | undefined;
  authorize: Authorize | undefined;
  /** Ours, for every hop, in lower case. They win over the job's. */
  headers: Readonly<Record<string, string>>;
  /** Whether it may share a connection, as a small response may. */
  mayShare: boolean;
  followRedirects: boolean;
  /** Takes any final status under 500 as a response, unless it says to try again later. */
  takesAnyStatus: boolean;
}

export interface ExchangeListener {
  /** For each hop. */
  onSent(url: URL): void;
  onRedirect(head: Head): void;
  /** A 2xx that stands for the file. `onData` follows for any body. Then `onEnd` or `onFault`. */
  onResponse(head: Head): void;
  onData(chunk: Buffer): void;
  onEnd(): void;
  onFault(fault: Fault): void;
}

/** A request followed through its redirects. The listener is never called from the constructor. */
export class Exchange implements HopListener {
  #hop: Hop | undefined;
  /** Set while the present URL is sent a user and password. */
  #signIn: SignIn | undefined;
  /** The present URL, before it was authorized. */
  #url!: URL;
  #onRefused: Authorization["onRefused"];
  #wasRefused = false;
  #redirects = 0;
  #redirectedAtMs = 0;
  /** From the last redirect until its target was asked. */
  #queuedMs = 0;
  #stopped = false;
  #waitedForLogin = false;
  #cameBack = false;
  #endLogin: (() => void) | undefined;

  constructor(
    private readonly network: Network,
    private readonly request: ExchangeRequest,
    private readonly listener: ExchangeListener,
  ) {
    this.#visit(request.url);
  }

  /** Whether we, and not the server, are holding the body up. */
  get paused(): boolean {
    return this.#hop?.paused ?? false;
  }

  get host(): Host | undefined {
    return this.#hop?.host;
  }

  holdUntil(ready: Promise<void>): void {
    this.#hop?.body?.holdUntil(ready);
  }

  /** The listener hears no more. */
  stop(): void {
    this.#stopped = true;
    this.#hop?.stop();
    this.#endLogin?.();
  }

  onSent(url: URL): void {
    if (this.#redirects > 0) this.#queuedMs = this.network.clock.platform.now() - this.#redirectedAtMs;
    this.listener.onSent(url);
  }

  wantsBody(head: Head): boolean {
    const { status } = head;
    if (status === 200 || status === 203 || status === 206) return true;
    if (this.request.followRedirects && redirectTarget(head)) return false;
    return !(status === 401 && this.#signIn) && !this.#hearsRefusal(status) && this.#isFinal(head);
  }

  onAnswer(head: Head, body: Buffer): void {
    const { status, url } = head;
    const location = this.request.followRedirects && redirectTarget(head);
    if (location) {
      this.listener.onRedirect(head);
      return this.#follow(location, head);
    }
    if (status === 401 && this.#signIn?.takeRefusal(head)) return this.#ask();
    const reason = status === 200 ? undefined : statedReason(head, body, (this.#hop as Hop).request);
    if (!this.#hearsRefusal(status)) return this.#conclude(head, body, reason);
    this.#wasRefused = true;
    Promise.resolve({ status, reason })
      .then(this.#onRefused)
      .then((asksAgain) => (asksAgain ? this.#ask() : this.#conclude(head, body, reason)))
      .catch((error) => this.#refuse(toDownloadError(error), url));
  }

  onResponse(head: Head): void {
    this.#endLogin?.();
    this.listener.onResponse(head.url === this.#url ? head : { ...head, url: this.#url });
  }

  onData(chunk: Buffer): void {
    this.listener.onData(chunk);
  }

  onEnd(): void {
    this.listener.onEnd();
  }

  onFault(fault: Fault): void {
    if (this.#stopped) return;
    this.stop();
    this.listener.onFault(fault);
  }

  /** Whether it is an answer that the request takes, though it is not the file. */
  #isFinal(head: Head): boolean {
    const { status } = head;
    if (!this.request.takesAnyStatus || status >= 500 || status === 408 || status === 429) return false;
    return requestedWaitMs(head, Date.now()) === undefined;
  }

  #hearsRefusal(status: number): boolean {
    return this.#onRefused !== undefined && !this.#wasRefused && CREDENTIAL_STATUSES.includes(status);
  }

  #conclude(head: Head, body: Buffer, reason: string | undefined): void {
    if (this.#stopped) return;
    if (head.status === 200 || this.#isFinal(head)) {
      this.onResponse(head);
      if (body.length > 0 && !this.#stopped) this.onData(body);
      return this.#stopped ? undefined : this.onEnd();
    }
    const { followRedirects } = this.request;
    const waitMs = requestedWaitMs(head, Date.now());
    const loginAdvice = this.network.access.loginAdvice(head.url);
    this.#refuse(statusError(head, { followRedirects, waitMs, loginAdvice, reason }), head.url, waitMs);
  }

  #visit(url: URL): void {
    this.#url = url;
    this.#signIn = undefined;
    this.#wasRefused = false;
    this.#ask();
  }

  #ask(): void {
    const { jobUrl, jobHeaders, authorize } = this.request;
    const url = this.#url;
    const fail = (error: unknown): void => this.#refuse(toDownloadError(error), url);
    const andThen = <T>(value: T | Promise<T>, next: (value: T) => void): void =>
      value instanceof Promise ? void value.then(next).catch(fail) : next(value);
    try {
      andThen(authorize?.(url.href), (given) => {
        const target = given && given.url !== url.href ? parseHttpUrl(given.url) : url;
        if (given) checkHeaders(given.headers);
        this.#onRefused = given?.onRefused;
        const headers = this.network.access.headersFor(target, jobUrl, jobHeaders, given?.headers);
        andThen(headers, (loaded) => this.#send(target, loaded));
      });
    } catch (error) {
      queueMicrotask(() => fail(error));
    }
  }

  #send(url: URL, headers: Record<string, string>): void {
    if (this.#stopped) return;
    const { network, request: terms } = this;
    headers["accept-encoding"] ??= "identity";
    // A cache may still serve its copy, but only once the origin has said that it is current (RFC 9111, 5.2.1.1).
    headers["cache-control"] ??= "max-age=0";
    const request = { method: terms.method, url, headers: Object.assign(headers, terms.headers) };
    if (headers.authorization && /^basic /i.test(headers.authorization)) {
      this.#signIn ??= new SignIn(network.pool.siteOf(network.hosts.of(url)));
      this.#signIn.sign(request);
    }
    // A connection has one pace, and undici gives it one Host.
    const mayShare = terms.mayShare && !terms.jobBucket && !headers.host;
    this.#hop = new Hop(network, request, terms, this, mayShare);
  }

  #follow(location: string, { url: from, status: httpStatus }: Head): void {
    let target: URL;
    try {
      target = parseHttpUrl(location, from);
    } catch {
      const message = `${from.host} redirected to something that is not an http or https URL.`;
      return this.#refuse(new DownloadError("http_client", message, { httpStatus }), from);
    }
    // Coming back to a URL is not a loop in itself: that is how cookies get set.
    if (++this.#redirects > MAX_REDIRECTS) {
      const hint = "The server may need a login or cookies.";
      const message = `Gave up after ${MAX_REDIRECTS} redirects, the last from ${from.host}.`;
      return this.#refuse(new DownloadError("http_client", message, { httpStatus, hint }), from);
    }
    this.#redirectedAtMs = this.network.clock.platform.now();
    if (!this.#waitsForLogin(target)) this.#visit(target);
  }

  /**
   * Of many requests sent off to a login host at once, one logs in; the rest then start again with its cookies. If it
   * never came back, that host serves the files itself, and they go on, since their links may work only once.
   */
  #waitsForLogin(target: URL): boolean {
    const { listedHost, url } = this.request;
    const isHome = target.host === listedHost.name;
    if (this.#endLogin) this.#cameBack ||= isHome;
    if (this.#endLogin || this.#waitedForLogin || isHome || !this.network.access.hasLogin(target)) return false;
    const site = this.network.pool.siteOf(listedHost);
    if (site.login) {
      this.#waitedForLogin = true;
      void site.login.then((cameBack) => this.#visit(cameBack ? url : target));
      return true;
    }
    const login = new Promise<boolean>((resolve) => {
      this.#endLogin = () => {
        if (site.login === login) site.login = undefined;
        resolve(this.#cameBack);
      };
    });
    site.login = login;
    return false;
  }

  #refuse(error: DownloadError, url: URL, waitMs?: number): void {
    const mayHaveExpired = this.#queuedMs > LONG_QUEUE_MS && EXPIRY_STATUSES.includes(error.httpStatus ?? 0);
    this.onFault({
      error,
      phase: "status",
      url,
      host: this.network.hosts.of(url),
      waitMs,
      hadCompany: this.#hop?.hadCompany,
      ...(mayHaveExpired && { isRetryable: true }),
    });
  }
}
