import type { DownloadError } from "@dl/paths-errors";
import type { Host } from "../budget/host.js";
import type { Link, Reply } from "../transport.js";
import type { MirrorRecord } from "./recovery.js";
import { RefusalWait } from "./refusal-wait.js";
import { backoffMs, outagePollMs, type Retry } from "./retry-policy.js";

/** A query, or eight letters and digits in a row that are no word. */
const TOKEN = /\?|(?![A-Z]?[a-z]{7})[A-Za-z\d]{8}/;

/** One URL of a file, the job's own included, and how it has behaved. */
export class Mirror {
  readonly refusalWait = new RefusalWait();
  #ranges: MirrorRecord["ranges"] = "unknown";
  #lapses = 0;
  #hasAnswered = false;
  #failures = 0;
  #cooledMs = 0;
  #slowDowns = 0;
  #silentMs = 0;
  #limitBeforeRefusal: number | undefined;
  #readyAtMs = 0;
  /** Requests beside others that have failed since one last delivered. */
  #extraFailures = 0;
  #nextExtraAtMs = 0;
  #error: DownloadError | undefined;

  constructor(
    readonly url: URL,
    /** The host that it is listed under. */
    readonly host: Host,
    readonly link: Link,
  ) {}

  get servingHost(): Host {
    return this.link.servingHost;
  }

  get ranges(): MirrorRecord["ranges"] {
    return this.#ranges;
  }

  /** Whether it looks like a link that works once, which a host may have beside others that work twice. */
  get hasToken(): boolean {
    return TOKEN.test(this.url.pathname + this.url.search);
  }

  /** Whether a request that is flowing can safely be closed and continued. A link may work only once. */
  get canBeAskedAgain(): boolean {
    const repeatsLinks = this.host.pace === "bulk" || (this.servingHost.path.repeatsLinks && !this.hasToken);
    return this.#ranges === "proven" || (this.#ranges === "offered" && repeatsLinks);
  }

  /** Why it was given up. */
  get error(): DownloadError | undefined {
    return this.#error;
  }

  get record(): MirrorRecord {
    return {
      ranges: this.#ranges,
      lapses: this.#lapses,
      hasAnswered: this.#hasAnswered,
      failures: this.#failures,
      cooledMs: this.#cooledMs,
      slowDowns: this.#slowDowns,
      silentMs: this.#silentMs,
      limitBeforeRefusal: this.#limitBeforeRefusal,
    };
  }

  /** When it may be asked again. */
  get availableAtMs(): number {
    return Math.max(this.#readyAtMs, this.host.coolUntilMs, this.servingHost.coolUntilMs);
  }

  /** When it may be asked beside a request that is open. */
  get extraAtMs(): number {
    return Math.max(this.availableAtMs, this.#nextExtraAtMs);
  }

  get hasRefusedExtra(): boolean {
    return this.#extraFailures > 0;
  }

  /** Whether a piece is likely enough to fail that only one should be asked for at a time. */
  get isInDoubt(): boolean {
    return this.hasRefusedExtra || (this.#ranges === "unknown" && this.#hasAnswered);
  }

  /** Lower is better. */
  get trouble(): number {
    return this.#failures + this.#extraFailures;
  }

  sawReply({ ranges }: Reply): void {
    this.#hasAnswered = true;
    this.#silentMs = 0;
    if (this.#limitBeforeRefusal !== undefined) this.servingHost.limit.confirm();
    if (ranges === "refused" || (ranges === "offered" && this.#ranges === "unknown")) this.#ranges = ranges;
  }

  sawPieceDelivered(): void {
    if (this.#ranges !== "refused") this.#ranges = "proven";
    this.servingHost.path.sawLinkRepeated();
    this.#extraFailures = this.#nextExtraAtMs = 0;
  }

  /** The file holds more bytes than ever before, which refills the allowance. */
  sawProgress(): void {
    this.#failures = this.#cooledMs = this.#slowDowns = 0;
    this.#limitBeforeRefusal = undefined;
  }

  excuseLapse(): void {
    this.#lapses++;
  }

  /** A refusal is being put down to our other connections, while the host's limit is still `limit`. */
  excuseRefusal(limit: number): void {
    this.#limitBeforeRefusal ??= limit;
  }

  refuseRanges(): void {
    this.#ranges = "refused";
  }

  /** The network is down, which says nothing about requests beside others. */
  pauseExtras(nowMs: number, silentMs: number): void {
    this.#nextExtraAtMs = Math.max(this.#nextExtraAtMs, nowMs + outagePollMs(silentMs));
  }

  /** `forGood` lasts until one of its pieces delivers. */
  holdOffExtras(nowMs: number, forGood: boolean, random: number): void {
    // Requests that were refused together are one refusal.
    if (!forGood && nowMs < this.#nextExtraAtMs) return;
    this.#nextExtraAtMs = forGood ? Infinity : nowMs + backoffMs(this.#extraFailures, random);
    this.#extraFailures++;
  }

  /** `silentMs` is how long the failed request went unanswered, and undefined if it was answered. */
  retryAfter({ cost, delayMs }: Retry, nowMs: number, silentMs: number | undefined): void {
    if (cost === "allowance") this.#failures++;
    if (cost === "slow-down") this.#slowDowns++;
    if (cost === "cooling") this.#cooledMs += delayMs;
    this.#silentMs = silentMs === undefined ? 0 : this.#silentMs + Math.max(1, silentMs + delayMs);
    this.#readyAtMs = nowMs + delayMs;
  }

  giveUp(error: DownloadError): void {
    this.#error = error;
  }
}
