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

export const VERSION_NOT_SUPPORTED = 505;

const FIRST_CREDIT = 3;
const MOST_CREDIT = 10;
const SUCCESSES_PER_FAILURE = 10;
const SUCCESSES_PER_EXTRA_STREAM = 16;
/** The least that servers are advised to allow (RFC 9113, 6.5.2). */
const MOST_STREAMS = 100;
/** A stream that takes longer than both has spent its time behind others, or at a server that they slow down. */
const PROMPT = { ms: 500, timesQuickest: 4 };
/** Streams that are opened within this time of each other may reach the server in any order. */
const TOGETHER_MS = 200;

/** Whether a host's requests may go as HTTP/2 streams, and how many on one connection. */
export class Multiplexing {
  /** The host has agreed to HTTP/2 on some connection. */
  isOffered = false;
  /** The host has turned HTTP/1.1 down, so every request is a stream, whatever its size. */
  isOnly = false;
  #wasDeclined = false;
  #hasServed = false;
  /** The failures that HTTP/2 may still have here. Successes earn it back until it has run out. */
  #credit = FIRST_CREDIT;
  #toleratedStreams = Infinity;
  /** Of recent files. Where most are large, each is better off on a connection of its own. */
  #largeShare = 0;
  #usefulStreams = 1;
  #quickestMs = Infinity;
  #lastAnswer = { openedAtMs: Infinity, atMs: 0 };

  get allowed(): boolean {
    return this.#credit > 0 && this.#largeShare < 0.5;
  }

  /** Whether a request that HTTP/2 has failed may be sent again at no cost: over HTTP/1.1, or while credit lasts. */
  get hasWayOut(): boolean {
    return !this.isOnly || this.#credit > 0;
  }

  /** Whether an error status on a stream may be about HTTP/2, and not about the URL. */
  get isUnproven(): boolean {
    return !this.#hasServed && !this.isOnly;
  }

  get streams(): number {
    return Math.floor(this.#toleratedStreams);
  }

  /** How many are of use on a connection. It starts low, and rises for as long as replies stay prompt. */
  get usefulStreams(): number {
    return this.#usefulStreams;
  }

  sawAnswer(openedAtMs: number, atMs: number): void {
    this.#lastAnswer = { openedAtMs, atMs };
  }

  /**
   * When a stream last moved up in the line of a server that answers one at a time, over all its connections. Zero
   * once a later stream has passed it.
   */
  movedUpAtMs(openedAtMs: number): number {
    return this.#lastAnswer.openedAtMs <= openedAtMs + TOGETHER_MS ? this.#lastAnswer.atMs : 0;
  }

  sawEnd(durationMs: number): void {
    this.#quickestMs = Math.min(this.#quickestMs, durationMs);
    const isPrompt = durationMs <= Math.max(PROMPT.ms, PROMPT.timesQuickest * this.#quickestMs);
    this.#usefulStreams = Math.max(1, Math.min(MOST_STREAMS, this.#usefulStreams + (isPrompt ? 1 : -1)));
  }

  sawFile(length: number): void {
    if (length > MAX_SHARED_BYTES) this.#usefulStreams = Math.ceil(this.#usefulStreams / 2);
    this.#largeShare = 0.75 * this.#largeShare + (length > MAX_SHARED_BYTES ? 0.25 : 0);
  }

  sawSuccess(): void {
    this.#hasServed = true;
    if (this.#credit > 0 || this.isOnly) this.#credit = Math.min(MOST_CREDIT, this.#credit + 1 / SUCCESSES_PER_FAILURE);
    this.#toleratedStreams += 1 / SUCCESSES_PER_EXTRA_STREAM;
  }

  sawFailure(): void {
    this.#credit = Math.max(0, this.#credit - 1);
  }

  /** The host reset a stream as refused, and so untouched, while `others` were open on its connection. */
  sawRefusal(others: number): void {
    this.#toleratedStreams = Math.max(1, Math.min(this.#toleratedStreams, others));
  }

  /** The host has refused HTTP/1.1 as such. Returns whether HTTP/2 is still worth trying. */
  insist(): boolean {
    this.isOnly = !this.#wasDeclined;
    return this.isOnly;
  }

  /** It was offered HTTP/2, and did not take it. */
  sawDeclined(): void {
    this.#wasDeclined = true;
    this.isOnly = false;
    this.giveUp();
  }

  giveUp(): void {
    this.#credit = 0;
  }
}
