const KiB = 1024;
/** What every server gives in one read. */
const SMALL_READ = 32 * KiB;
const LARGE_READ = 128 * KiB;
const [FIRST, LEAST] = [512 * KiB, 4 * SMALL_READ];
/** A little more than OpenSSH lets one session have in flight, so that the server is never left idle. */
const MOST = 2560 * KiB;
/** A read that takes longer than both has queued behind the others. */
const PROMPT = { extraMs: 100, timesQuickest: 2 };

/**
 * How many bytes a session may have asked for and not yet got. A read cannot be called off, so any more than fill the
 * link would only be wasted when a piece ends early, and hold up the next.
 */
export class ReadWindow {
  bytes = FIRST;
  #largestRead = SMALL_READ;
  #quickestMs = Infinity;

  /** Small on a slow link, so that bytes still come often. */
  get readBytes(): number {
    return this.bytes >= FIRST ? this.#largestRead : SMALL_READ;
  }

  allowLargeReads(): void {
    this.#largestRead = LARGE_READ;
  }

  sawAnswer(waitedMs: number, bytes = 0): void {
    this.#quickestMs = Math.min(this.#quickestMs, waitedMs);
    const isPrompt = waitedMs < PROMPT.timesQuickest * this.#quickestMs + PROMPT.extraMs;
    this.bytes = Math.max(LEAST, Math.min(MOST, this.bytes + (isPrompt ? 2 * bytes : -bytes / 2)));
  }
}
