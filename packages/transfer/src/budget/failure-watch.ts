/** Large services fail a request now and then under any load. */
const USUAL_SHARE = 0.05;
const LEAST_FAILURES = 2;
/** In windows of a round trip or so. */
const MEMORY_WINDOWS = 4;
const LARGEST_CUT = 0.5;
/** A share below this that outlasts the halving of the connections is not caused by their number. */
const MILD_SHARE = 0.25;

interface Standing {
  nowMs: number;
  windowMs: number;
  lanes: number;
  flowing: number;
  count: number;
  /** What the service is known to take, unless it says otherwise. */
  start: number;
}

/** Tells when a service's failures call for fewer connections, and how many fewer. */
export class FailureWatch {
  #answers = 0;
  #failures = 0;
  #refusals = 0;
  #toleratedShare = USUAL_SHARE;
  #reviewedAtMs = 0;
  #cutAtMs = -Infinity;
  #countBeforeMildCuts = 0;

  sawAnswer(): void {
    this.#answers++;
  }

  /** A refusal says in so many words that we ask too much. */
  sawFailure({ isRefusal }: { isRefusal: boolean }): void {
    this.#failures++;
    if (isRefusal) this.#refusals++;
  }

  /** The number of connections to go on with, if it is to change. */
  review({ nowMs, windowMs, lanes, flowing, count, start }: Standing): number | undefined {
    const sinceCutMs = nowMs - this.#cutAtMs;
    const memoryMs = MEMORY_WINDOWS * windowMs;
    const sinceReviewMs = nowMs - this.#reviewedAtMs;
    this.#reviewedAtMs = nowMs;
    // What was sent before a cut says nothing about it.
    if (sinceCutMs <= windowMs) return void this.#fade(0);
    const outcomes = this.#answers + this.#failures;
    const share = this.#failures / outcomes;
    const least = 2 * this.#refusals >= this.#failures ? 1 : start;
    const isTooMany = this.#failures >= LEAST_FAILURES && share > this.#toleratedShare && count > least;
    if (!isTooMany || sinceCutMs < 2 * windowMs) return void this.#fade(Math.exp(-sinceReviewMs / memoryMs));

    // Long transfers that are flowing have been served too.
    const cut = Math.min(LARGEST_CUT, this.#failures / Math.max(outcomes, lanes));
    const isNewTrouble = sinceCutMs > 4 * memoryMs;
    if (isNewTrouble) this.#countBeforeMildCuts = count;
    if (share > MILD_SHARE) this.#countBeforeMildCuts = 0;
    this.#cutAtMs = nowMs;
    if (count > this.#countBeforeMildCuts / 2)
      return Math.max(least, Math.min(flowing, count - 1), Math.floor(count * (1 - cut)));
    this.#toleratedShare = 2 * share;
    return this.#countBeforeMildCuts;
  }

  #fade(kept: number): void {
    this.#answers *= kept;
    this.#failures *= kept;
    this.#refusals *= kept;
  }
}
