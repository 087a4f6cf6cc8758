import type { ConnectionLimit } from "./connection-limit.js";

/** So many requests at once are no more than any client makes. */
const MODEST_REQUESTS = 4;
/** How many answers it takes to try one more request at once. */
const PROBE = { first: 256, soonest: 16, factor: 4 };

/**
 * How many requests a host takes at once, on connections and streams together. It is our choice to make more than a
 * modest number, so a refusal among those counts for nothing until it has been repeated among few.
 */
export class Crowding {
  /** Set by `Hosts`: whether the host is meant to take all the connections that it gets. */
  expectsMany = false;
  #crowds = 0;
  #doubts = 0;
  #tolerated = Infinity;
  #probeEvery = PROBE.first;
  #answers = 0;
  #isProbing = false;

  constructor(private readonly limit: ConnectionLimit) {}

  /** The most requests that may be in flight now. */
  get most(): number {
    return this.#doubts > 0 ? this.#modest : Math.max(this.#modest, this.#tolerated);
  }

  get #modest(): number {
    return Math.min(this.limit.value, this.expectsMany ? Infinity : MODEST_REQUESTS);
  }

  /** A request has made it `inFlight`. Returns a function that says whether it has been in a crowd since. */
  sawRequest(inFlight: number): () => boolean {
    const before = this.#crowds;
    if (inFlight > this.#modest) this.#crowds++;
    return () => this.#crowds > before;
  }

  /**
   * One of `inFlight` requests was refused. The host gets a modest number until the function is called, once, with
   * whether that has helped. A refusal that was about the URL thus leaves no mark.
   */
  doubt(inFlight: number): (hasHelped: boolean) => void {
    this.#doubts++;
    return (hasHelped) => {
      this.#doubts--;
      if (!hasHelped) return;
      if (this.#isProbing) this.#probeEvery *= PROBE.factor;
      this.#isProbing = false;
      this.#answers = 0;
      this.#tolerated = Math.max(this.#modest, Math.min(this.#tolerated, inFlight - 1));
    };
  }

  sawService(): void {
    if (this.#tolerated === Infinity || ++this.#answers < this.#probeEvery) return;
    if (this.#isProbing) this.#probeEvery = Math.max(PROBE.soonest, this.#probeEvery / PROBE.factor);
    this.#isProbing = true;
    this.#answers = 0;
    this.#tolerated++;
  }
}
