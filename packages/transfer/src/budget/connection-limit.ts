import { Ceiling } from "./ceiling.js";
import { type Bounds, Controller } from "./controller.js";

/** So many requests at once are no more than any client makes. */
const MODEST_REQUESTS = 4;

/**
 * How many connections a host gets, and how many requests on them together: what the user gave or its controller has
 * found, or fewer once it has refused some. It is our choice to make a crowd of more than a modest number of requests,
 * so a refusal in one counts for nothing until it has been repeated among few.
 */
export class ConnectionLimit {
  readonly controller = new Controller();
  /** The controller of the last host that redirected here, each of whose requests is one of ours too. */
  leader: Controller | undefined;
  /** Set while the host refuses everything. */
  isDownToOne = false;
  /** Never probed, for a host at which one connection too many counts as a failed login. */
  cap = Infinity;
  /** Whether the host is built for as many connections as add speed. */
  isBulk = false;
  #given: number | undefined;
  #isConfirmed = false;
  /** Probed by milliseconds, since a connection may be busy for hours. */
  readonly #connections = new Ceiling({ first: 2000, shortest: 2000, longest: 120_000 });
  /** Probed by answers. */
  readonly #requests = new Ceiling({ first: 256, shortest: 16, longest: Infinity });
  #answers = 0;
  #crowds = 0;
  #doubts = 0;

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
    return this.isDownToOne ? 1 : Math.min(this.#wanted, this.#connections.value, this.cap);
  }

  /** The most requests that may be in flight now. */
  get requests(): number {
    return Math.max(this.modest, this.#doubts > 0 ? 0 : this.#requests.value);
  }

  /** The most requests that are no crowd. */
  get modest(): number {
    return Math.min(this.value, this.isBulk || this.#given !== undefined ? Infinity : MODEST_REQUESTS);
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
    return this.#isConfirmed || this.#connections.isProbing;
  }

  /** The host refused a request while `others` of our connections were in use. */
  stepDown(others: number, nowMs: number): void {
    this.#connections.lower(others, nowMs);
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
    this.#connections.value = Math.max(this.#connections.value, value);
  }

  /** Call now and then. */
  probe(nowMs: number): void {
    if (this.#connections.value < this.#wanted) this.#connections.probe(nowMs);
  }

  /** A request has made it `inFlight`. Returns a function that says whether it has been in a crowd since. */
  sawRequest(inFlight: number): () => boolean {
    const before = this.#crowds;
    if (inFlight > this.modest) this.#crowds++;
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
      if (hasHelped) this.#requests.lower(Math.max(this.modest, inFlight - 1), this.#answers);
    };
  }

  sawService(): void {
    this.#requests.probe(++this.#answers);
  }
}
