// How many requests to keep in flight to one peer.

export const FIRST_DEPTH = 32;
const LEAST_DEPTH = 2;
/** Enough for a peer that answers in bursts. More must be needed to cover the round trip, since each takes memory. */
const AMPLE_DEPTH = 64;
/** What clients take when they state no limit (BEP 10). */
const MOST_DEPTH = 250;
const LONGEST_DELAY_MS = 1500;

/** One more after a prompt answer, which doubles it each round trip, and otherwise one fewer. */
export function nextDepth(depth: number, delayMs: number, quickestMs: number): number {
  const isPrompt = delayMs < LONGEST_DELAY_MS && (depth < AMPLE_DEPTH || delayMs < 3 * quickestMs + 50);
  return Math.max(LEAST_DEPTH, Math.min(MOST_DEPTH, depth + (isPrompt ? 1 : -1)));
}
