import type { Fault } from "../transport.js";

/** Long enough for other URLs to show whether they are forbidden too. */
const SECOND_OPINION = { setups: 3, leastMs: 1000 };

/** A wait that spends no allowance. */
export interface Reprieve {
  delayMs: number;
  /** Set if the host refuses everything: how long all its requests hold back. */
  coolMs?: number;
}

/** One URL's part in waiting for a host that was serving and has come to refuse everything. */
export class RefusalWait {
  /** How many files its host had served when it was last forbidden. */
  #servedThen: number | undefined;
  #hasWaited = false;

  /** Whether its next try should come after the URLs that wait now. Any of those might show that the host serves. */
  goesLast = false;

  /** Takes note of a failed request that was its file's only one. Undefined if the usual rules apply. */
  consider(fault: Fault, nowMs: number): Reprieve | undefined {
    const { host, url, error, phase, isUnexplained = false, isRetryable = error.retryable } = fault;
    const { refusals } = host;
    this.goesLast = false;
    if (fault.mismatch || fault.waitMs !== undefined || refusals.servedFiles === 0) return undefined;
    const isRefusal = isUnexplained
      ? !refusals.forbidsFiles
      : isRetryable && (phase === "status" || (phase === "headers" && error.code === "network"));
    if (!isRefusal) return void (phase === "status" && refusals.sawWillingness());

    const servedThen = this.#servedThen;
    if (isUnexplained) this.#servedThen = refusals.servedFiles;
    const isSingledOut = isUnexplained && servedThen !== undefined && servedThen < refusals.servedFiles;
    if (!isSingledOut) refusals.sawRefusal(url, nowMs);
    const pollMs = refusals.pollMs(nowMs);
    if (pollMs !== undefined) {
      // Until the last request is answered, the host may yet turn out to serve.
      const coolMs = host.busyConnections === 0 ? pollMs : 0;
      this.#hasWaited ||= coolMs > 0;
      this.goesLast = true;
      return { delayMs: pollMs, coolMs };
    }
    if (isUnexplained && (this.#hasWaited || refusals.hasOutlastedWait(nowMs))) refusals.sawForbiddenFile();
    const hasOthers = host.waitingTasks > 0 || fault.hadCompany;
    if (!isUnexplained || servedThen !== undefined || !hasOthers) return undefined;
    return { delayMs: Math.max(SECOND_OPINION.leastMs, SECOND_OPINION.setups * host.path.setupMs) };
  }
}
