/** Large services fail a request now and then under any load. More than this share undoes growth. */
const USUAL_SHARE = 0.05;
const LEAST_FAILURES = 2;
/** In windows of a round trip or so. */
const MEMORY_WINDOWS = 4;
const LARGEST_CUT = 0.5;
/** To go below the number that it started on, a service must refuse so many of its last requests that it is no chance. */
const PLAIN_REFUSAL = { share: 0.2, requests: 40 };
const SERVICE_MEMORY_MS = 2000;

interface HostState {
  nowMs: number;
  windowMs: number;
  path: { roundTripMs: number };
  lanes: number;
  flowing: number;
  count: number;
  start: number;
}

/** Tells when a service's failures call for fewer connections, and how many fewer. */
export class FailureWatch {
  /** These two fade quickly, and start again after a cut. */
  #answers = 0;
  #failures = 0;
  /** Answers that fade slowly. */
  #served = 0;
  #refusedShare = 0;
  #reviewedAtMs = 0;
  #cutAtMs = -Infinity;

  sawAnswer(): void {
    this.#answers++;
    this.#served++;
    this.#refusedShare -= this.#refusedShare / PLAIN_REFUSAL.requests;
  }

  /** A refusal says in so many words that we ask too much. */
  sawFailure({ isRefusal }: { isRefusal: boolean }): void {
    this.#failures++;
    if (isRefusal) this.#refusedShare += (1 - this.#refusedShare) / PLAIN_REFUSAL.requests;
  }

  /** The number of connections to go on with, if there have been too many failures for any more. */
  review({ nowMs, windowMs, path, lanes, flowing, count, start }: HostState): number | undefined {
    const [sinceCutMs, sinceReviewMs] = [nowMs - this.#cutAtMs, nowMs - this.#reviewedAtMs];
    const [failures, outcomes] = [this.#failures, this.#answers + this.#failures];
    // What was sent before a cut says nothing about it.
    const kept = sinceCutMs <= windowMs ? 0 : Math.exp(-sinceReviewMs / (MEMORY_WINDOWS * windowMs));
    this.#answers *= kept;
    this.#failures *= kept;
    this.#served *= Math.exp(-sinceReviewMs / SERVICE_MEMORY_MS);
    this.#reviewedAtMs = nowMs;
    if (sinceCutMs < 2 * windowMs || failures < LEAST_FAILURES || failures <= USUAL_SHARE * outcomes) return undefined;

    this.#cutAtMs = nowMs;
    // Long transfers that are flowing have been served too.
    const cut = Math.min(LARGEST_CUT, failures / Math.max(outcomes, lanes));
    // A server that counts by the second refuses everything for the rest of one, so what it has served is a floor.
    const inService = Math.max(flowing, (this.#served / SERVICE_MEMORY_MS) * path.roundTripMs);
    const fewer = Math.max(Math.min(inService, count - 1), Math.min(count, lanes + 1) * (1 - cut));
    return Math.max(this.#refusedShare > PLAIN_REFUSAL.share ? 1 : Math.min(start, count), Math.floor(fewer));
  }
}
