import { COOLING_MS } from "../budget/quota.js";
import type { Ask, Fault } from "../transport.js";
import type { FreeWait } from "./refusal-wait.js";
import { decideRetry, type GiveUp, type Retry } from "./retry-policy.js";

/** Times that a mirror may fail to serve a range after proving that it can, as one node of a CDN may. */
const TOLERATED_LAPSES = 2;
const OUTAGE_SILENCE_MS = 200;

/** How one URL has behaved. */
export interface MirrorRecord {
  ranges: "unknown" | "offered" | "proven" | "refused";
  lapses: number;
  hasAnswered: boolean;
  /** Allowance spent, and time waited at its request, since the bytes held last reached a new high. */
  failures: number;
  cooledMs: number;
  /** Refusals that were put down to our pace, since then too. */
  slowDowns?: number;
  /** Time spent on requests that got no answer, since the last that did. Its host may be answering others meanwhile. */
  silentMs: number;
  /** Set while a refusal is being put down to our other connections: the host's limit before that. */
  limitBeforeRefusal: number | undefined;
}

/** Everything that bears on a failed request, once it has been closed. */
export interface Situation {
  fault: Omit<Fault, "url" | "host">;
  /** A `check` is a request about an existing file, which fetching the file can always stand in for. */
  asked: Ask["kind"] | "check";
  hasDelivered: boolean;
  /** Whether the file has other requests open. */
  isExtra: boolean;
  /** How long all of those have been silent. */
  othersSilentMs?: number;
  /** Whether the bytes held carry this mirror's validators. */
  isOrigin: boolean;
  mirror: MirrorRecord;
  /** Set if the host may be refusing everything, and not only this URL. */
  freeWait?: FreeWait;
  host: {
    busyConnections: number;
    /** Whether a refusal is more likely about the count of connections than about the URL. */
    countExplainsRefusals: boolean;
    /** Whether the host finds its own number of connections, and so deals with being told to slow down. */
    findsOwnCount?: boolean;
    hasAnswered: boolean;
    silentMs: number;
    /** How much longer it may refuse everything before that is its verdict. */
    graceMs: number;
  };
  retries: number;
  /** From 0 to 1. */
  random: number;
}

export type RecoveryStep =
  /** At once and at no cost. Each reason for it is used up by the try. */
  | { action: "ask-again"; isLapse?: boolean }
  /** The other requests take over its bytes. */
  | { action: "leave-to-others" }
  | { action: "hold-off-extras"; forGood: boolean; coolMs: number }
  /** Nothing gets through, on the file's other requests either. */
  | { action: "pause-extras" }
  | { action: "fetch-instead" }
  | { action: "stop-ranges" }
  | { action: "fall-back"; changed: boolean }
  | ({ action: "retry" } & Retry)
  | ({ action: "give-up" } & GiveUp);

export interface Recovery {
  step: RecoveryStep;
  /** What becomes of the host's count of connections: lowered to those in use, or raised to at least this. */
  limit?: "lower" | number;
  /** The refusal was put down to our other connections. */
  isExcused?: boolean;
}

/** What to do about a failed request. Every outcome spends allowance, or uses up something that does not come back. */
export function decideRecovery(situation: Situation): Recovery {
  const { fault, asked, freeWait } = situation;
  if (asked === "check" && fault.mismatch) return { step: { action: "fetch-instead" } };
  if (fault.mismatch) return { step: stepAfterMismatch(situation) };
  const isLeftToGrowth = situation.host.findsOwnCount && fault.error.retryable;
  const isWaitedOut = freeWait?.coolMs !== undefined;
  const refusal = fault.mayBeCrowding && !isLeftToGrowth && !isWaitedOut ? judgeRefusal(situation) : {};
  if (freeWait) return { ...refusal, step: { action: "retry", retry: true, cost: "nothing", coolMs: 0, ...freeWait } };
  return { ...refusal, step: stepAfterFailure(situation, refusal.isExcused === true) };
}

function stepAfterMismatch({ fault: { mismatch }, asked, isExtra, isOrigin, mirror }: Situation): RecoveryStep {
  // A repeat that was not answered with a stored file.
  if (asked !== "range")
    return isExtra ? { action: "hold-off-extras", forGood: true, coolMs: 0 } : { action: "ask-again" };
  if (mismatch !== "changed" && mirror.ranges === "proven" && mirror.lapses < TOLERATED_LAPSES)
    return { action: "ask-again", isLapse: true };
  if (mismatch === "unserved" || !isOrigin) return { action: "stop-ranges" };
  return { action: "fall-back", changed: mismatch === "changed" };
}

/**
 * Puts a refusal down to our other connections, if there were any. Until a host has shown that it does count them, a
 * file that is not flowing gets that benefit of the doubt once. Refused again, it puts the limit back.
 */
function judgeRefusal({ fault, asked, isExtra, mirror, host, retries }: Situation): Omit<Recovery, "step"> {
  const { limitBeforeRefusal } = mirror;
  if (!fault.hadCompany) return { limit: Infinity };
  const isExcused =
    isExtra || limitBeforeRefusal === undefined || (host.countExplainsRefusals && host.busyConnections > 0);
  if (!isExcused) return { limit: limitBeforeRefusal };
  // It was our choice to split the file, so a piece is asked for again even where nothing is retried.
  if (!isExtra && asked !== "range" && retries === 0) return {};
  // With nothing left open there is no count to learn, and the refusals may have been meant for everyone.
  return { isExcused, limit: host.busyConnections === 0 ? Infinity : "lower" };
}

function stepAfterFailure(situation: Situation, isExcused: boolean): RecoveryStep {
  const { fault, asked, isExtra, mirror, host, retries } = situation;
  const { error, phase, waitMs, isRetryable = error.retryable } = fault;
  // While other requests are open, one that fails costs no allowance, only time before the next is tried.
  if (isExtra && !situation.hasDelivered) {
    if (phase === "connect" && isRetryable && (situation.othersSilentMs ?? 0) > OUTAGE_SILENCE_MS)
      return { action: "pause-extras" };
    const forGood = (waitMs ?? 0) > COOLING_MS || !(isRetryable || isExcused);
    return { action: "hold-off-extras", forGood, coolMs: forGood ? 0 : (waitMs ?? 0) };
  }
  if (isExtra && retries > 0) return { action: "leave-to-others" };
  if (isExcused && waitMs === undefined && (!isRetryable || host.busyConnections > 0)) return { action: "ask-again" };
  if (fault.mayRejectRanges && asked === "range" && mirror.ranges !== "proven") return { action: "stop-ranges" };
  const answer = decideRetry({
    error,
    phase,
    isRetryable,
    isBusy: fault.isBusy,
    isOurPace: fault.mayBeCrowding && host.findsOwnCount && host.busyConnections > 0,
    slowDowns: mirror.slowDowns,
    requestedWaitMs: waitMs,
    retries,
    failures: mirror.failures,
    cooledMs: mirror.cooledMs,
    hostHasAnswered: host.hasAnswered,
    hostSilentMs: Math.max(host.silentMs, mirror.silentMs),
    hostGraceMs: host.graceMs,
    underWay: mirror.hasAnswered,
    random: situation.random,
  });
  return answer.retry ? { action: "retry", ...answer } : { action: "give-up", ...answer };
}
