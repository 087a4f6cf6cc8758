import { DownloadError } from "@dl/paths-errors";
import { COOLING_MS } from "../budget/quota.js";
import { OUTAGE_MS } from "../budget/reachability.js";
import type { Phase } from "../transport.js";

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
const OUTAGE_POLL = { firstMs: 100, longestMs: 2000 };

export interface RetryQuestion {
  error: DownloadError;
  phase: Phase;
  /** By default, as the error says. */
  isRetryable?: boolean;
  isBusy?: boolean;
  /** The refusal is put down to our other connections, whose number the host is left to cut. */
  isOurPace?: boolean;
  slowDowns?: number;
  requestedWaitMs: number | undefined;
  retries: number;
  /** Allowance spent, and time waited at the server's request, since the bytes held last reached a new high. */
  failures: number;
  cooledMs: number;
  hostHasAnswered: boolean;
  /** How long the host, or this URL of it, has given no answer at all. */
  hostSilentMs: number;
  /** How long until the host's refusals become its verdict. No wait runs past that, so that a last try falls on it. */
  hostGraceMs?: number;
  underWay: boolean;
  /** From 0 to 1. */
  random: number;
}

export interface Retry {
  retry: true;
  delayMs: number;
  cost: "allowance" | "cooling" | "slow-down" | "nothing";
  /** How long all the host's requests hold back. */
  coolMs: number;
}

export interface GiveUp {
  retry: false;
  error: DownloadError;
  /** Whether the host's other URLs should share the verdict. */
  blame?: "certain" | "suspected";
}

export function isUnanswered(phase: Phase): boolean {
  return phase === "connect" || phase === "headers";
}

/** No wait before the first retry; then doubling, with jitter so that transfers which failed together part ways. */
export function backoffMs(failures: number, random: number): number {
  if (failures === 0) return 0;
  return Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1)) * (0.75 + random / 2);
}

/** Trying to connect costs a host nothing while it cannot be reached. */
export function outagePollMs(silentMs: number): number {
  return Math.min(OUTAGE_POLL.longestMs, OUTAGE_POLL.firstMs + silentMs / 20);
}

export function decideRetry(question: RetryQuestion): Retry | GiveUp {
  const { error, phase, requestedWaitMs, retries, failures, hostSilentMs } = question;
  const { isRetryable = error.retryable, isBusy = false, hostGraceMs } = question;
  if (phase === "verdict" || !isRetryable || retries === 0) return { retry: false, error };
  if (requestedWaitMs !== undefined) {
    return question.cooledMs + requestedWaitMs <= COOLING_MS
      ? { retry: true, delayMs: requestedWaitMs, cost: "cooling", coolMs: requestedWaitMs }
      : { retry: false, error: waitTooLong(error, requestedWaitMs), blame: "suspected" };
  }
  if (question.isOurPace) {
    const delayMs = backoffMs((question.slowDowns ?? 0) + 1, question.random);
    return { retry: true, delayMs, cost: "slow-down", coolMs: 0 };
  }
  const unanswered = isUnanswered(phase);
  const blame = phase === "connect" ? "certain" : "suspected";
  if (unanswered && question.hostHasAnswered && (phase === "connect" || question.underWay)) {
    if (hostSilentMs >= OUTAGE_MS) return { retry: false, error, blame };
    const pollMs = Math.min(OUTAGE_POLL.longestMs, FIRST_BACKOFF_MS + hostSilentMs / 4);
    const delayMs = hostSilentMs === 0 ? 0 : phase === "connect" ? outagePollMs(hostSilentMs) : pollMs;
    return { retry: true, delayMs, cost: "nothing", coolMs: phase === "connect" ? delayMs : 0 };
  }
  const looksDead = unanswered && !question.hostHasAnswered;
  // A host that accepts a connection and drops it is at least there, and asking again is quick.
  const allowance = looksDead && (phase === "connect" || error.code === "timeout") ? 1 : retries;
  if (failures >= allowance) return { retry: false, error, blame: looksDead ? blame : undefined };
  // After a timeout, the pause lets another of the host's URLs show whether it is only this one that hangs.
  const pauses = isBusy || (looksDead && error.code === "timeout");
  const delayMs = Math.min(backoffMs(failures + Number(pauses), question.random), hostGraceMs || Infinity);
  return { retry: true, delayMs, cost: "allowance", coolMs: isBusy ? delayMs : 0 };
}

function waitTooLong({ code, message, httpStatus }: DownloadError, waitMs: number): DownloadError {
  const seconds = Math.ceil(waitMs / 1000);
  const roughly =
    seconds >= 7200
      ? ` (${Math.round(seconds / 3600)} hours)`
      : seconds >= 120
        ? ` (${Math.round(seconds / 60)} minutes)`
        : "";
  const reason = `It asks for a wait of ${seconds} s${roughly}, past the limit of ${COOLING_MS / 60_000} minutes in all.`;
  return new DownloadError(code, `${message} ${reason}`, { httpStatus, hint: "Try again after that time." });
}
