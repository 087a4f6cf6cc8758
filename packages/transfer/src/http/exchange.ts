import type { Pour } from "@dl/part-writer";
import { DownloadError, parseHttpUrl, toDownloadError } from "@dl/paths-errors";
import { checkHeaders } from "../access/check-headers.js";
import type { Host } from "../budget/host.js";
import type { Authorization } from "../job.js";
import type { Ask, Fault } from "../transport.js";
import type { HttpRequest } from "./channel.js";
import type { HttpContext } from "./context.js";
import { isUnexplainedBan, statusError } from "./fault.js";
import { type Head, redirectTarget } from "./head.js";
import { Hop, type HopListener } from "./hop.js";
import type { UrlQuirks } from "./quirks.js";
import { requestedWaitMs } from "./requested-wait.js";
import { SignIn } from "./sign-in.js";
import { statedReason } from "./stated-reason.js";

const MAX_REDIRECTS = 20;
/** A signed target that has waited so long for a connection may have expired meanwhile. */
const LONG_QUEUE_MS = 1000;
const EXPIRY_STATUSES = [400, 401, 403, 410];
/** S3 answers an expired token with a 400. */
const CREDENTIAL_STATUSES = [400, 401, 403];
/** They say nothing of the URL: a proxy wants a login, or the server wants to be asked again. */
const NOT_DOCUMENTS = [407, 408, 429];

/**
 * A request followed through its redirects and logins. What to ask, and what the answer is worth, is the subclass's,
 * which hears nothing before `begin` has returned.
 */
export abstract class Exchange implements HopListener {
  protected isStopped = false;
  readonly #followsRedirects: boolean;
  #start!: URL;
  #hop: Hop | undefined;
  /** Set while the present URL is sent a user and password. */
  #signIn: SignIn | undefined;
  #url!: URL;
  #authorization: Authorization | undefined;
  #login: string | undefined;
  #wasRefused = false;
  #redirects = 0;
  #redirectedAtMs = 0;
  /** From the last redirect until its target was asked. */
  #queuedMs = 0;
  #waitedForLogin = false;
  #cameBack = false;
  #endLogin: (() => void) | undefined;

  constructor(
    protected readonly network: HttpContext,
    readonly link: UrlQuirks,
    readonly ask: Ask,
  ) {
    this.#followsRedirects = ask.kind === "document" ? ask.followRedirects : network.settings.followRedirects;
  }

  /** Our own headers for the hop to `url`, in lower case. They win over the job's. */
  protected abstract headersFor(url: URL): Readonly<Record<string, string>>;
  protected abstract onRedirect(head: Head): void;
  /** A 2xx that stands for the file, or a document's final answer. `onData` follows for any body. */
  protected abstract takeResponse(head: Head): void;
  /** Nothing follows, unless it begins again. */
  protected abstract takeFault(fault: Fault): void;
  abstract readonly mayRoam: boolean;
  abstract takesFromElsewhere(head: Head): boolean;
  abstract onData(chunk: Buffer): void;
  abstract openPour(): Pour | undefined;
  abstract onEnd(): void;

  get method(): HttpRequest["method"] {
    const { ask } = this;
    return ask.kind === "document" ? ask.method : ask.kind === "facts" ? "HEAD" : "GET";
  }

  /** Whether we, and not the server, are holding the body up. */
  get paused(): boolean {
    return this.#hop?.paused ?? false;
  }

  get isBetterMoved(): boolean {
    return this.#hop?.isBetterMoved ?? false;
  }

  get streams(): number | undefined {
    return this.#hop?.streams;
  }

  get host(): Host | undefined {
    return this.#hop?.host;
  }

  holdUntil(ready: Promise<void>): void {
    this.#hop?.holdUntil(ready);
  }

  stop(): void {
    this.isStopped = true;
    this.#leave();
  }

  onSent(_url: URL): void {
    if (this.#redirects > 0) this.#queuedMs = this.network.clock.platform.now() - this.#redirectedAtMs;
  }

  /** The present URL, before it was authorized. */
  protected get url(): URL {
    return this.#url;
  }

  /** The one that has been answered. */
  protected get request(): HttpRequest {
    return (this.#hop as Hop).request;
  }

  /** Abandons whatever was under way. */
  protected begin(url: URL): void {
    this.#leave();
    this.#hop = this.#endLogin = undefined;
    this.#redirects = this.#queuedMs = 0;
    this.#waitedForLogin = this.#cameBack = false;
    this.#start = url;
    this.#visit(url);
  }

  wantsBody(head: Head): boolean {
    const { status } = head;
    if (!CREDENTIAL_STATUSES.includes(status)) this.#authorization?.onAccepted?.();
    if (status === 200 || status === 203 || status === 206) return true;
    if (this.#followsRedirects && redirectTarget(head)) return false;
    return !(status === 401 && this.#signIn) && !this.#hearsRefusal(status) && this.#isFinal(head);
  }

  onAnswer(head: Head, body: Buffer): void {
    const { status, url } = head;
    const location = this.#followsRedirects && redirectTarget(head);
    if (location) {
      this.onRedirect(head);
      return this.#follow(location, head);
    }
    if (status === 401 && this.#signIn?.takeRefusal(head)) return this.#ask();
    const reason = status === 200 ? undefined : statedReason(head, body, this.request);
    if (!this.#hearsRefusal(status)) return this.#conclude(head, body, reason);
    this.#wasRefused = true;
    Promise.resolve({ status, reason, login: this.#login })
      .then(this.#authorization?.onRefused)
      .then((asksAgain) => (asksAgain ? this.#ask() : this.#conclude(head, body, reason)))
      .catch((error) => this.#refuse(toDownloadError(error), url));
  }

  onResponse(head: Head): void {
    this.#endLogin?.();
    this.takeResponse(head.url === this.#url ? head : { ...head, url: this.#url });
  }

  onFault(fault: Fault): void {
    if (this.isStopped) return;
    this.#leave();
    this.takeFault(fault);
  }

  #leave(): void {
    this.#hop?.stop();
    this.#endLogin?.();
  }

  /** Whether it is an answer that the request takes, though it is not the file. */
  #isFinal(head: Head): boolean {
    const { status } = head;
    if (this.ask.kind !== "document" || status >= 500 || NOT_DOCUMENTS.includes(status)) return false;
    return requestedWaitMs(head, Date.now()) === undefined;
  }

  #hearsRefusal(status: number): boolean {
    return this.#authorization?.onRefused !== undefined && !this.#wasRefused && CREDENTIAL_STATUSES.includes(status);
  }

  #conclude(head: Head, body: Buffer, reason: string | undefined): void {
    if (this.isStopped) return;
    if (head.status === 200 || this.#isFinal(head)) {
      const hop = this.#hop;
      const goesOn = (): boolean => !this.isStopped && this.#hop === hop;
      this.onResponse(head);
      if (body.length > 0 && goesOn()) this.onData(body);
      return goesOn() ? this.onEnd() : undefined;
    }
    const followRedirects = this.#followsRedirects;
    const waitMs = requestedWaitMs(head, Date.now());
    const loginAdvice = this.network.access.loginAdvice(head.url);
    const hasProxyLogin = head.status === 407 && "proxy-authorization" in this.network.access.route(head.url).headers;
    const error = statusError(head, { followRedirects, waitMs, loginAdvice, hasProxyLogin, reason });
    this.#refuse(error, head.url, { waitMs, isUnexplained: isUnexplainedBan(head, reason) });
  }

  #visit(url: URL): void {
    this.#url = url;
    this.#signIn = undefined;
    this.#wasRefused = false;
    this.#ask();
  }

  #ask(): void {
    // Its credentials go to the job's own origin only.
    const { jobUrl, headers: jobHeaders, authorize } = this.link.terms;
    const url = this.#url;
    const fail = (error: unknown): void => this.#refuse(toDownloadError(error), url);
    const andThen = <T>(value: T | Promise<T>, next: (value: T) => void): void =>
      value instanceof Promise ? void value.then(next).catch(fail) : next(value);
    try {
      andThen(this.network.access.authorize(url, jobUrl, authorize), (given) => {
        const target = given && given.url !== url.href ? parseHttpUrl(given.url) : url;
        if (given) checkHeaders(given.headers);
        this.#authorization = given;
        const headers = this.network.access.headersFor(target, jobUrl, jobHeaders, given?.headers);
        andThen(headers, (loaded) =>
          this.#send(target, given?.replacesLogin ? { ...loaded, ...given.headers } : loaded),
        );
      });
    } catch (error) {
      queueMicrotask(() => fail(error));
    }
  }

  #send(url: URL, headers: Record<string, string>): void {
    if (this.isStopped) return;
    const { network, link } = this;
    headers["accept-encoding"] ??= "identity";
    // A cache may still serve its copy, but only once the origin has said that it is current (RFC 9111, 5.2.1.1).
    headers["cache-control"] ??= "max-age=0";
    const request = { method: this.method, url, headers: Object.assign(headers, this.headersFor(this.#url)) };
    this.#login = /^basic /i.test(headers.authorization ?? "") ? headers.authorization : undefined;
    if (this.#login) {
      this.#signIn ??= new SignIn(network.httpHostOf(network.hosts.of(url)));
      this.#signIn.sign(request);
    }
    // A connection has one pace, and one Host.
    const mayShare = link.mayShare(this.ask) && !link.terms.bucket && !headers.host;
    this.#hop = new Hop(network, request, this, mayShare);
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
    const listedHost = this.link.host;
    const isHome = target.host === listedHost.name;
    if (this.#endLogin) this.#cameBack ||= isHome;
    if (this.#endLogin || this.#waitedForLogin || isHome || !this.network.access.hasLogin(target)) return false;
    const httpHost = this.network.httpHostOf(listedHost);
    if (httpHost.login) {
      this.#waitedForLogin = true;
      void httpHost.login.then((cameBack) => this.#visit(cameBack ? this.#start : target));
      return true;
    }
    const login = new Promise<boolean>((resolve) => {
      this.#endLogin = () => {
        if (httpHost.login === login) httpHost.login = undefined;
        resolve(this.#cameBack);
      };
    });
    httpHost.login = login;
    return false;
  }

  #refuse(error: DownloadError, url: URL, details?: Pick<Fault, "waitMs" | "isUnexplained">): void {
    const mayHaveExpired = this.#queuedMs > LONG_QUEUE_MS && EXPIRY_STATUSES.includes(error.httpStatus ?? 0);
    this.onFault({
      error,
      phase: "status",
      url,
      host: this.network.hosts.of(url),
      ...details,
      hadCompany: this.#hop?.hadCompany,
      ...(mayHaveExpired && { isRetryable: true }),
    });
  }
}
