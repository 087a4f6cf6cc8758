import type { Refusals } from "../budget/refusals.js";
import type { Fault } from "../transport.js";

/** Long enough for other URLs to show whether they are forbidden too. */
const SECOND_OPINION = { setups: 3, leastMs: 1000 };
/** So that the witness and the other URLs take turns. */
const WITNESS_LAG_MS = 20;

/** A wait that spends no allowance. */
export interface FreeWait {
  delayMs: number;
  /** Set if the host refuses everything: how long all its requests hold back. */
  coolMs?: number;
}

/** One URL's part in waiting for a host that was serving and has come to refuse everything. */
export class RefusalWait {
  /** When it was first refused, since the last ban that ended. */
  #then: { atMs: number; bansEnded: number } | undefined;
  #waitedFor: Refusals | undefined;

  /** Whether its next try should come after the URLs that wait now. Any of those might show that the host serves. */
  goesLast = false;

  sawServed(): void {
    this.#waitedFor?.sawBanEnd();
    this.#then = this.#waitedFor = undefined;
  }

  /** Takes note of a failed request that was its file's only one. Undefined if the usual rules apply. */
  consider(fault: Fault, nowMs: number): FreeWait | undefined {
    const { host, url, error, phase, isUnexplained = false, isRetryable = error.retryable } = fault;
    const { refusals } = host;
    const { servedAtMs, bansEnded } = refusals;
    this.goesLast = false;
    if (fault.mismatch || fault.waitMs !== undefined || servedAtMs === undefined) return undefined;
    const isRefusal = isUnexplained
      ? !refusals.isWaitingInVain
      : isRetryable && (phase === "status" || (phase === "headers" && error.code === "network"));
    if (!isRefusal) return void (phase === "status" && refusals.sawWillingness());

    const isFirst = this.#then === undefined;
    if (this.#then?.bansEnded !== bansEnded) this.#then = { atMs: nowMs, bansEnded };
    const isSingledOut = this.#then.atMs <= servedAtMs;
    if (!isSingledOut) refusals.sawRefusal(url, nowMs);
    else if (this.#waitedFor) refusals.sawWaitInVain();
    const pollMs = refusals.pollMs(nowMs);
    if (pollMs !== undefined) {
      this.#waitedFor = refusals;
      this.goesLast = !refusals.isWitness(url);
      if (!this.goesLast) return { delayMs: pollMs + WITNESS_LAG_MS, coolMs: 0 };
      // Until the last request is answered, the host may yet turn out to serve.
      return { delayMs: pollMs, coolMs: host.busyConnections === 0 ? pollMs : 0 };
    }
    if (isUnexplained && refusals.hasOutlastedWait(nowMs)) refusals.sawWaitInVain();
    const hasOthers = host.waitingTasks > 0 || fault.hadCompany;
    if (!isUnexplained || !isFirst || !hasOthers || refusals.isWaitingInVain) return undefined;
    return { delayMs: Math.max(SECOND_OPINION.leastMs, SECOND_OPINION.setups * host.path.setupMs) };
  }
}
