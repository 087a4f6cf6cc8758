/** TCP waits at least this long, beyond the round trip, before it sends a lost packet again. */
const RETRANSMISSION_MS = 200;
const SHORTEST_WAIT_FOR_HEADERS_MS = 1000;
/** With nothing to compare it with, a silent connection is more likely a silent network. */
export const LONE_SILENCE_MS = 2000;
const SHORTEST_TRIAL_MS = 250;
/** TCP's slow start takes about this many round trips, and a young connection cannot be judged before. */
const TRIAL_ROUND_TRIPS = 7;
const PLAIN_TRIAL_SHARE = 0.4;
/** No younger connection is found to lag. */
export const SOONEST_VERDICT_MS = SHORTEST_TRIAL_MS * PLAIN_TRIAL_SHARE;
const SLOW_FACTOR = 5;
const CRAWL_FACTOR = 15;

export interface Suspect {
  answered: boolean;
  silentMs: number;
  ageMs: number;
  bytesPerMs: number;
  remaining: number;
  /** Replacements in a row at this place that did not help. */
  strikes: number;
}

export interface LinkTimes {
  roundTripMs: number;
  setupMs: number;
  /** The longest that connections to this host have lately been silent and come back. */
  pauseMs: number;
  /** The typical speed of the host's other connections now. A past peak would condemn them all when the link fills. */
  siblingBytesPerMs: number | undefined;
  siblingAgeMs: number;
  /** Whether other connections are flowing, or could be put to work. */
  hasAlternative: boolean;
}

/** Why a connection should be replaced, if it should. */
export function judgeLaggard(suspect: Suspect, around: LinkTimes): "silent" | "slow" | undefined {
  const { roundTripMs, setupMs, siblingBytesPerMs = 0 } = around;
  const patience = 2 ** suspect.strikes;
  const usualMs = suspect.answered
    ? Math.max(1.25 * (RETRANSMISSION_MS + roundTripMs), 2 * setupMs, 1.3 * around.pauseMs)
    : Math.max(SHORTEST_WAIT_FOR_HEADERS_MS, 4 * setupMs);
  if (suspect.silentMs > patience * (around.hasAlternative ? usualMs : Math.max(LONE_SILENCE_MS, 2 * usualMs)))
    return "silent";

  // Siblings that are no older have had no more time to speed up, so a far wider gap to them shows sooner.
  const isPlain =
    around.siblingAgeMs <= suspect.ageMs + roundTripMs && suspect.bytesPerMs * CRAWL_FACTOR < siblingBytesPerMs;
  const trialMs = Math.max(SHORTEST_TRIAL_MS, TRIAL_ROUND_TRIPS * roundTripMs) * (isPlain ? PLAIN_TRIAL_SHARE : 1);
  if (suspect.ageMs < patience * trialMs) return undefined;
  if (suspect.bytesPerMs * SLOW_FACTOR >= siblingBytesPerMs) return undefined;
  const worthIt = suspect.remaining / suspect.bytesPerMs > 2 * setupMs + suspect.remaining / siblingBytesPerMs;
  return worthIt ? "slow" : undefined;
}

/** The upper median, so that of two the faster is the standard. */
export function typical(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
