import { type Bounds, Controller } from "./controller.js";

const FIRST_PROBE_MS = 2000;
const LONGEST_PROBE_MS = 120_000;

/**
 * How many connections a host gets: what the user gave or its controller has found, or fewer once it has refused some.
 * A refusal may have been a passing fault, so one more is tried after a while, and less often each time that is refused too.
 */
export class ConnectionLimit {
  readonly controller = new Controller();
  /** The controller of the last host that redirected here, each of whose requests is one of ours too. */
  leader: Controller | undefined;
  /** Set while the host refuses everything. */
  isDownToOne = false;
  #given: number | undefined;
  #isConfirmed = false;
  #tolerated = Infinity;
  #probeEveryMs = FIRST_PROBE_MS;
  #probeAtMs = Infinity;
  #probing = false;

  /** By the user. */
  get given(): number | undefined {
    return this.#given;
  }

  allow(connections: number | Bounds): void {
    const isGiven = typeof connections === "number";
    this.#given = isGiven ? connections : undefined;
    this.controller.bounds = isGiven ? undefined : connections;
  }

  get value(): number {
    return this.isDownToOne ? 1 : Math.min(this.#wanted, this.#tolerated);
  }

  /** Up to how many connections files may be split. */
  get forPieces(): number {
    return Math.min(this.value, this.#given ?? this.controller.forPieces);
  }

  get #wanted(): number {
    const { forFiles, bounds } = this.controller;
    return this.#given ?? Math.min(bounds?.most ?? 1, Math.max(forFiles, this.leader?.forFiles ?? 0));
  }

  /** Whether a refusal is more likely about the count than about the URL: it has been before, or we are testing it. */
  get explainsRefusals(): boolean {
    return this.#isConfirmed || this.#probing;
  }

  /** The host refused a request while `others` of our connections were in use. */
  stepDown(others: number, nowMs: number): void {
    if (this.#probing) this.#probeEveryMs = Math.min(LONGEST_PROBE_MS, this.#probeEveryMs * 4);
    this.#probing = false;
    this.#tolerated = Math.min(this.#tolerated, others);
    this.#probeAtMs = nowMs + this.#probeEveryMs;
  }

  /** The host has refused everything for a while. */
  halve(nowMs: number): void {
    const half = Math.ceil(this.#wanted / 2);
    if (this.#given === undefined) this.controller.cutTo(half, nowMs);
    else this.stepDown(half, nowMs);
  }

  /** A request that was refused has succeeded with fewer connections open. */
  confirm(): void {
    this.#isConfirmed = true;
  }

  /** A refusal turned out to have another cause. */
  restore(value = Infinity): void {
    this.#tolerated = Math.max(this.#tolerated, value);
  }

  /** True if the limit has just gone up. */
  probe(nowMs: number): boolean {
    if (nowMs < this.#probeAtMs || this.#tolerated >= this.#wanted) return false;
    if (this.#probing) this.#probeEveryMs = Math.max(FIRST_PROBE_MS, this.#probeEveryMs / 4);
    this.#probing = true;
    this.#tolerated++;
    this.#probeAtMs = nowMs + this.#probeEveryMs;
    return true;
  }
}
