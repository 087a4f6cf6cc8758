import type { Guide } from "../access/dial.js";
import type { Clock } from "../clock.js";
import type { PathEstimate } from "./path-estimate.js";

/** What is known of an address is forgotten after this long, so that it gets another chance. */
const MEMORY_MS = 60_000;
/** Of its connections' time: the least that tells its speed, and how much of it counts. */
const MEASURED = { leastMs: 400, latelyMs: 4000 };
const SLOW_FACTOR = 3;
/** The attempts that the usual address gets before any other, so that a lost packet does not pass for its death. */
const USUAL_ATTEMPTS = 3;

/** The order in which to try `addresses` for a request that may not roam. */
export function usualFirst(addresses: readonly string[], usual: string | undefined): string[] {
  const others = addresses.filter((address) => address !== usual);
  const hasRivals = others.length > 0 && others.length < addresses.length;
  return hasRivals ? [...Array(USUAL_ATTEMPTS).fill(usual), ...others] : [...addresses];
}

/** One address of a host. */
class AddressHealth {
  /** By how many connections it has been tried. */
  tries = 0;
  failedAtMs = -Infinity;
  #bytes = 0;
  #ms = 0;
  #measuredAtMs = -Infinity;

  hasFailedAt(nowMs: number): boolean {
    return nowMs - this.failedAtMs < MEMORY_MS;
  }

  /** Of one connection. */
  speedAt(nowMs: number): number | undefined {
    return this.#ms >= MEASURED.leastMs && nowMs - this.#measuredAtMs < MEMORY_MS ? this.#bytes / this.#ms : undefined;
  }

  sawBytes(bytes: number, ms: number, nowMs: number): void {
    const kept = nowMs - this.#measuredAtMs < MEMORY_MS ? Math.exp(-ms / MEASURED.latelyMs) : 0;
    this.#bytes = this.#bytes * kept + bytes;
    this.#ms = this.#ms * kept + ms;
    this.#measuredAtMs = nowMs;
  }
}

/**
 * A host's addresses. They may be separate machines that disagree about a file, so whatever decides a file's version
 * goes to the usual one. Ranges that can be proved against that version roam: they take the addresses in turn, but for
 * those that have failed or are far slower than the best.
 */
export class Addresses {
  /** In the system's order. */
  #healthByAddress = new Map<string, AddressHealth>();
  /**
   * Where a client that uses one address would go. It moves only when it is dead, and never for speed:
   * a machine that has the same copy of one file may have a stale copy of the next.
   */
  usual: string | undefined;

  constructor(
    readonly path: PathEstimate,
    readonly clock: Clock,
  ) {}

  get areSeveral(): boolean {
    return this.#healthByAddress.size > 1;
  }

  /** The order in which a new connection should try them. */
  rank(addresses: readonly string[], roams: boolean): string[] {
    const [nowMs, known] = [this.clock.now(), this.#healthByAddress];
    this.#healthByAddress = new Map(addresses.map((address) => [address, known.get(address) ?? new AddressHealth()]));
    if (!roams) return usualFirst(addresses, this.usual);
    const trouble = (address: string, health: AddressHealth): number =>
      this.isGoodForRanges(address) ? 0 : 1 + Number(health.hasFailedAt(nowMs));
    return [...this.#healthByAddress]
      .sort((a, b) => trouble(...a) - trouble(...b) || a[1].tries - b[1].tries)
      .map(([address]) => address);
  }

  sawFailure(address: string): void {
    const health = this.#healthByAddress.get(address);
    if (health) health.failedAtMs = this.clock.now();
  }

  healthOf(address: string): AddressHealth | undefined {
    return this.#healthByAddress.get(address);
  }

  isGoodForRanges(address: string): boolean {
    const nowMs = this.clock.now();
    const own = this.#healthByAddress.get(address);
    if (!own || own.hasFailedAt(nowMs)) return false;
    const speed = own.speedAt(nowMs) ?? Infinity;
    for (const other of this.#healthByAddress.values())
      if (!other.hasFailedAt(nowMs) && (other.speedAt(nowMs) ?? 0) > SLOW_FACTOR * speed) return false;
    return true;
  }
}

/** One connection's choice among a host's addresses, and its reports on the one that it got. */
export class Approach implements Guide {
  /** Once it is connected. */
  address: string | undefined;
  #tried: string[] = [];
  #heardAtMs = 0;

  /** `roams` is for a connection that is opened for a request which may go to any address. */
  constructor(
    private readonly addresses: Addresses,
    private roams: boolean,
  ) {}

  /** Whether the connection may carry any request, which is so only at the usual address. */
  get isWanted(): boolean {
    return this.address === undefined || this.address === this.addresses.usual;
  }

  get isGoodForRanges(): boolean {
    return this.address === undefined || this.addresses.isGoodForRanges(this.address);
  }

  rank(addresses: readonly string[]): string[] {
    return this.addresses.rank(addresses, this.roams);
  }

  onAttempt(address: string): () => void {
    const { clock, path } = this.addresses;
    const [fromMs, busyMs] = [clock.now(), clock.platform.busyMs()];
    path.sawHandshakeBegin(fromMs);
    const health = this.addresses.healthOf(address);
    if (health) health.tries++;
    this.#tried.push(address);
    return () => {
      path.sawHandshake({ fromMs, untilMs: clock.now(), busyMs: clock.platform.busyMs() - busyMs });
      this.#arrive(address);
    };
  }

  #arrive(address: string): void {
    const { addresses } = this;
    this.address = address;
    if (!this.roams) addresses.usual = address;
    // If it has to connect again, that may be for another kind of request.
    this.roams = false;
    for (const overtaken of this.#tried.slice(0, this.#tried.indexOf(address))) addresses.sawFailure(overtaken);
    this.#tried = [];
    const health = addresses.healthOf(address);
    if (health && this.isWanted) health.failedAtMs = -Infinity;
  }

  /** The connection was idle until now. */
  sawRequest(): void {
    this.#heardAtMs = this.addresses.clock.now();
  }

  sawBytes(bytes: number): void {
    if (!this.addresses.areSeveral || this.address === undefined) return;
    const nowMs = this.addresses.clock.now();
    this.addresses.healthOf(this.address)?.sawBytes(bytes, nowMs - this.#heardAtMs, nowMs);
    this.#heardAtMs = nowMs;
  }
}
