/** A larger response would hold up the others on its connection, and could be split on connections of its own. */
export const MAX_SHARED_BYTES = 2 * 1024 * 1024;

const SMALL_BYTES = 256 * 1024;
/** How many small responses in a row make it worth pipelining again after a batch was too large. */
const SMALL_RUN = 8;

/** Whether a host's HTTP/1.1 requests may be pipelined. */
export class Pipelining {
  #smallResponsesNeeded = 0;

  get allowed(): boolean {
    return this.#smallResponsesNeeded === 0;
  }

  sawFile(length: number): void {
    if (this.allowed) return;
    if (length <= SMALL_BYTES) this.#smallResponsesNeeded--;
    else this.sawOverflow();
  }

  sawOverflow(): void {
    this.#smallResponsesNeeded = Math.max(this.#smallResponsesNeeded, SMALL_RUN);
  }

  giveUp(): void {
    this.#smallResponsesNeeded = Infinity;
  }
}

const FIRST_CREDIT = 3;
const MOST_CREDIT = 10;
const SUCCESSES_PER_FAILURE = 10;
const SUCCESSES_PER_EXTRA_STREAM = 16;

/** Whether a host's requests may go as HTTP/2 streams, and how many on one connection. */
export class Multiplexing {
  /** The host has agreed to HTTP/2 on some connection. */
  isOffered = false;
  /** The failures that HTTP/2 may still have here. Successes earn it back until it has run out. */
  #credit = FIRST_CREDIT;
  #toleratedStreams = Infinity;
  /** Of recent files. Each large one is asked for twice, which is not worth it where most are. */
  #largeShare = 0;

  get allowed(): boolean {
    return this.#credit > 0 && this.#largeShare < 0.5;
  }

  get streams(): number {
    return Math.floor(this.#toleratedStreams);
  }

  sawFile(length: number): void {
    this.#largeShare = 0.75 * this.#largeShare + (length > MAX_SHARED_BYTES ? 0.25 : 0);
  }

  sawSuccess(): void {
    if (this.#credit > 0) this.#credit = Math.min(MOST_CREDIT, this.#credit + 1 / SUCCESSES_PER_FAILURE);
    this.#toleratedStreams += 1 / SUCCESSES_PER_EXTRA_STREAM;
  }

  sawFailure(): void {
    this.#credit--;
  }

  /** The host turned a stream down while `others` were open on its connection. */
  sawRefusal(others: number): void {
    this.#toleratedStreams = Math.max(1, Math.min(this.#toleratedStreams, others));
  }

  giveUp(): void {
    this.#credit = 0;
  }
}
