import type { DownloadError } from "@dl/paths-errors";

/** One URL that hangs or is refused says little about its host. This many in a row do. */
const STRIKES = 3;
const SHORTEST_VERDICT_MS = 2000;
/** How long a host that has stopped answering is waited for. */
export const OUTAGE_MS = 120_000;
/** For how many timeouts a host that has served nothing may refuse everything. */
const GRACE_TIMEOUTS = 2;
/** So many URLs, with no longer gap between them, are a list that is being worked through. */
const LONG_LIST = { urls: 50, gapMs: 1000 };

/** A request that failed for a reason that may pass, and named no wait. */
export interface Refusal {
  error: DownloadError;
  url: URL;
  /** Whether its URL has had all the tries that it gets. */
  isLast: boolean;
  /** How long it went unanswered. */
  costMs: number;
  nowMs: number;
  timeoutMs: number;
}

/** Whether a host answers, so that each of its URLs need not find out again that it is dead. */
export class Reachability {
  #hasAnswered = false;
  #hasServed = false;
  #isUnresponsive = false;
  #silentSinceMs: number | undefined;
  #lastSilentAtMs = 0;
  #refusing: { sinceMs: number; lastAtMs: number; hasCostAFile: boolean } | undefined;
  #strikes = 0;
  #verdict: { error: DownloadError; protocol: string; untilMs: number; usedAtMs: number; uses: number } | undefined;

  get hasAnswered(): boolean {
    return this.#hasAnswered;
  }

  get hasServed(): boolean {
    return this.#hasServed;
  }

  /** It has kept a request waiting and answered none since, or has only ever refused. */
  get isUnpromising(): boolean {
    return this.#isUnresponsive || this.#refusing !== undefined;
  }

  /** Any answer, a refusal included. */
  sawAnswer(): void {
    this.#hasAnswered = true;
    this.#isUnresponsive = false;
    this.#silentSinceMs = undefined;
  }

  /** A file, or a final word about one. */
  sawService(): void {
    this.#hasServed = true;
    this.#strikes = 0;
    this.#refusing = this.#verdict = undefined;
  }

  /** A request was withdrawn after waiting for too long. */
  sawDelay(): void {
    this.#isUnresponsive = true;
  }

  /** Notes a request that got no answer, and returns how long it has been so. */
  sawSilence(nowMs: number): number {
    // Nobody has asked for so long that the host may have been back in between.
    if (nowMs - this.#lastSilentAtMs > OUTAGE_MS) this.#silentSinceMs = undefined;
    this.#isUnresponsive = true;
    this.#lastSilentAtMs = nowMs;
    this.#silentSinceMs ??= nowMs;
    return nowMs - this.#silentSinceMs;
  }

  /** A host that names a wait is alive, and is given it. */
  sawRequestedWait(): void {
    this.#refusing = undefined;
  }

  /** True if that settles it: the host has served nothing, and has refused everything for long enough. */
  sawRefusal({ error, url, isLast, costMs, nowMs, timeoutMs }: Refusal): boolean {
    if (this.#hasServed) return false;
    const startMs = nowMs - costMs;
    const earlier = this.#refusing && startMs - this.#refusing.lastAtMs < OUTAGE_MS ? this.#refusing : undefined;
    const hasCostAFile = isLast || earlier?.hasCostAFile === true;
    this.#refusing = { sinceMs: Math.min(earlier?.sinceMs ?? startMs, startMs), lastAtMs: nowMs, hasCostAFile };
    if (!hasCostAFile || this.graceLeftMs(nowMs, timeoutMs) > 0) return false;
    this.#convict(error, url, nowMs, timeoutMs);
    return true;
  }

  /** How much longer it may go on refusing everything. */
  graceLeftMs(nowMs: number, timeoutMs: number): number {
    return this.#refusing ? Math.max(0, this.#refusing.sinceMs + GRACE_TIMEOUTS * timeoutMs - nowMs) : Infinity;
  }

  /** A URL was given up for a reason that may be the host's. */
  blame(
    error: DownloadError,
    url: URL,
    { certain, costMs, nowMs }: { certain: boolean; costMs: number; nowMs: number },
  ): void {
    if (++this.#strikes >= STRIKES || certain) this.#convict(error, url, nowMs, costMs);
  }

  verdictFor(url: URL, nowMs: number): DownloadError | undefined {
    const verdict = this.#verdict;
    if (verdict?.protocol !== url.protocol || nowMs >= verdict.untilMs) return undefined;
    verdict.usedAtMs = nowMs;
    verdict.uses++;
    return verdict.error;
  }

  /**
   * A URL is wanted that was not before, while `others` wait. Whoever asks may know that the host is back, so it gets a
   * fresh start, unless the URL is only the next of a long list.
   */
  sawNewUrl(others: number, nowMs: number): void {
    const verdict = this.#verdict;
    if (!verdict || (verdict.uses + others >= LONG_LIST.urls && nowMs - verdict.usedAtMs < LONG_LIST.gapMs)) return;
    this.#strikes = 0;
    this.#verdict = this.#refusing = undefined;
  }

  /** The verdict lasts in proportion to `costMs`, what reaching it again would cost. */
  #convict(error: DownloadError, { protocol }: URL, nowMs: number, costMs: number): void {
    const untilMs = nowMs + Math.max(SHORTEST_VERDICT_MS, 10 * costMs);
    this.#verdict = { error, protocol, untilMs, usedAtMs: nowMs, uses: 0 };
  }
}
