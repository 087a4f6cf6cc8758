/** How soon a request must be written. */
export type Urgency = "now" | "paced";

/** Runs one write at a time. Requests that arrive meanwhile share the next. */
export class WriteBatches<Request> {
  #waiting: Request[] = [];
  #isUrgent = false;
  #isWriting = false;
  #restUntil = 0;
  #cancelStart: (() => void) | undefined;

  /** `write` never rejects, and gives the milliseconds to rest before a paced write may follow. */
  constructor(private readonly write: (batch: Request[]) => Promise<number>) {}

  /** How many requests wait for the next write. */
  get size(): number {
    return this.#waiting.length;
  }

  add(request: Request, urgency: Urgency): void {
    this.#waiting.push(request);
    const isSooner = urgency === "now" && !this.#isUrgent;
    if (isSooner) this.#isUrgent = true;
    if (isSooner || !this.#cancelStart) this.#schedule();
  }

  #schedule(): void {
    if (this.#isWriting || this.#waiting.length === 0) return;
    this.#cancelStart?.();
    const restMs = this.#isUrgent ? 0 : this.#restUntil - performance.now();
    if (restMs > 0) {
      const timer = setTimeout(() => this.#start(), restMs);
      this.#cancelStart = () => clearTimeout(timer);
    } else {
      const immediate = setImmediate(() => this.#start());
      this.#cancelStart = () => clearImmediate(immediate);
    }
  }

  async #start(): Promise<void> {
    const batch = this.#waiting;
    this.#waiting = [];
    this.#isUrgent = false;
    this.#isWriting = true;
    this.#cancelStart = undefined;
    const restMs = await this.write(batch);
    this.#restUntil = performance.now() + restMs;
    this.#isWriting = false;
    this.#schedule();
  }
}
