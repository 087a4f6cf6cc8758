import type { ConnectionLimit } from "./connection-limit.js";
import { OUTAGE_MS } from "./reachability.js";

/** One URL that is refused says little about its host. This many in a row do. */
const URLS_IN_A_ROW = 3;
const POLL = { firstMs: 250, longestMs: 8000 };
/** A server that counts requests by the second refuses everything for a moment, which is no reason to stay low. */
const MOMENT_MS = 2000;

/** Notices a host that was serving and has come to refuse everything, as one does that finds us too greedy. */
export class Refusals {
  #servedAtMs: number | undefined;
  #streak: { urls: Set<string>; sinceMs: number; hasHalved: boolean } | undefined;
  #bansEnded = 0;
  #isWaitingInVain = false;

  constructor(private readonly limit: ConnectionLimit) {}

  /** When the latest request was sent that it has served a file for. */
  get servedAtMs(): number | undefined {
    return this.#servedAtMs;
  }

  /** How often it has served a URL that had waited for it. */
  get bansEnded(): number {
    return this.#bansEnded;
  }

  /** Whether it has proved to refuse some URLs, and not some of the time. */
  get isWaitingInVain(): boolean {
    return this.#isWaitingInVain;
  }

  sawFileServed(sentAtMs: number): void {
    this.#servedAtMs = Math.max(sentAtMs, this.#servedAtMs ?? sentAtMs);
    this.sawWillingness();
  }

  /** Bytes, or a final word about a file. */
  sawWillingness(): void {
    this.#streak = undefined;
    this.limit.isDownToOne = false;
  }

  sawBanEnd(): void {
    this.#bansEnded++;
    this.#isWaitingInVain = false;
  }

  sawWaitInVain(): void {
    this.#isWaitingInVain = true;
    this.sawWillingness();
  }

  /** One URL of a wait is asked for again and again, since only the same URL can show that a ban has ended. */
  isWitness(url: URL): boolean {
    return [...(this.#streak?.urls ?? [])].at(-1) === url.href;
  }

  sawRefusal(url: URL, nowMs: number): void {
    if (this.#isWaitingInVain) return;
    this.#streak ??= { urls: new Set(), sinceMs: nowMs, hasHalved: false };
    const streak = this.#streak;
    if (streak.urls.size < URLS_IN_A_ROW) streak.urls.add(url.href);
    const isWaiting = this.pollMs(nowMs) !== undefined;
    this.limit.isDownToOne = isWaiting;
    if (!isWaiting || streak.hasHalved || nowMs - streak.sinceMs < MOMENT_MS) return;
    streak.hasHalved = true;
    this.limit.halve(nowMs);
  }

  hasOutlastedWait(nowMs: number): boolean {
    return this.#streak !== undefined && nowMs - this.#streak.sinceMs >= OUTAGE_MS;
  }

  /** How long to leave it alone before the next request. Undefined unless it is being waited for. */
  pollMs(nowMs: number): number | undefined {
    if (!this.#streak || this.#streak.urls.size < URLS_IN_A_ROW) return undefined;
    if (this.hasOutlastedWait(nowMs)) return undefined;
    const elapsedMs = nowMs - this.#streak.sinceMs;
    return Math.min(POLL.longestMs, POLL.firstMs + elapsedMs / 4, OUTAGE_MS - elapsedMs);
  }
}
