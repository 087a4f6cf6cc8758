import type { Guide } from "../access/dial.js";
import type { Clock } from "../clock.js";
import type { PathEstimate } from "./path-estimate.js";

/** What is known of an address is forgotten after this long, so that it gets another chance. */
const MEMORY_MS = 60_000;
/** Of its connections' time: the least that tells its speed, and how much of it counts. */
const MEASURED = { leastMs: 400, latelyMs: 4000 };
const SLOW_FACTOR = 3;

/** One address of a host. */
class Standing {
  /** By how many connections it has been tried. */
  tries = 0;
  hasConnected = false;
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
 * A host's addresses. New connections take them in turn, but for those that are dead or far slower than the best.
 *
 * They may be separate machines that disagree about a file, and a link may be bound to the address that we come from,
 * which is another for IPv6. So the host can be held to one of them.
 */
export class Addresses {
  /** In the system's order. */
  #standings = new Map<string, Standing>();
  #held: { address: string; untilMs: number } | undefined;

  constructor(
    readonly path: PathEstimate,
    readonly clock: Clock,
  ) {}

  /** Where a client that uses one address would go. */
  get usual(): string | undefined {
    return this.#heldTo ?? [...this.#standings].find(([, { hasConnected }]) => hasConnected)?.[0];
  }

  /** Whether connections may be at different addresses. */
  get areSpread(): boolean {
    return this.#standings.size > 1 && this.#heldTo === undefined;
  }

  /** False if that is none of its addresses. */
  holdTo(address: string, { forGood }: { forGood: boolean }): boolean {
    if (!this.#standings.has(address)) return false;
    this.#held = { address, untilMs: forGood ? Infinity : this.clock.now() + MEMORY_MS };
    return true;
  }

  /** The order in which a new connection should try them. */
  rank(addresses: readonly string[]): string[] {
    const [nowMs, known] = [this.clock.now(), this.#standings];
    this.#standings = new Map(addresses.map((address) => [address, known.get(address) ?? new Standing()]));
    const trouble = (address: string, standing: Standing): number =>
      this.isWanted(address) ? 0 : 1 + Number(standing.hasFailedAt(nowMs));
    return [...this.#standings]
      .sort((a, b) => trouble(...a) - trouble(...b) || a[1].tries - b[1].tries)
      .map(([address]) => address);
  }

  /** A server's error counts against its address until that answers well again. */
  sawStatus(address: string, status: number): void {
    const standing = this.#standings.get(address);
    if (standing) standing.failedAtMs = status >= 500 ? this.clock.now() : -Infinity;
  }

  standingOf(address: string): Standing | undefined {
    return this.#standings.get(address);
  }

  isWanted(address: string): boolean {
    if (this.#standings.size <= 1) return true;
    if (this.#heldTo !== undefined) return address === this.#heldTo;
    const nowMs = this.clock.now();
    const own = this.#standings.get(address);
    const speed = own?.speedAt(nowMs) ?? Infinity;
    for (const other of this.#standings.values()) {
      if (other.hasFailedAt(nowMs)) continue;
      if (own?.hasFailedAt(nowMs) || (other.speedAt(nowMs) ?? 0) > SLOW_FACTOR * speed) return false;
    }
    return true;
  }

  get #heldTo(): string | undefined {
    const held = this.#held;
    if (!held) return undefined;
    const nowMs = this.clock.now();
    return nowMs < held.untilMs && this.#standings.get(held.address)?.hasFailedAt(nowMs) === false
      ? held.address
      : undefined;
  }
}

/** One connection's choice among a host's addresses, and its reports on the one that it got. */
export class Approach implements Guide {
  /** Once it is connected. */
  address: string | undefined;
  readonly #attempts = new Map<string, { atMs: number; busyMs: number }>();
  #heardAtMs = 0;

  constructor(private readonly addresses: Addresses) {}

  /** Whether the connection should carry further requests. */
  get isWanted(): boolean {
    return this.address === undefined || this.addresses.isWanted(this.address);
  }

  rank(addresses: readonly string[]): string[] {
    return this.addresses.rank(addresses);
  }

  onAttempt(address: string): void {
    const { clock, path } = this.addresses;
    path.sawHandshakeBegin(clock.now());
    const standing = this.addresses.standingOf(address);
    if (standing) standing.tries++;
    this.#attempts.set(address, { atMs: clock.now(), busyMs: clock.platform.busyMs() });
  }

  onConnected(address: string): void {
    const { clock, path } = this.addresses;
    const nowMs = clock.now();
    this.address = address;
    for (const [tried, { atMs, busyMs }] of this.#attempts) {
      const standing = this.addresses.standingOf(tried);
      if (standing) standing.failedAtMs = tried === address ? -Infinity : nowMs;
      if (tried !== address) continue;
      if (standing) standing.hasConnected = true;
      path.sawHandshake({ fromMs: atMs, untilMs: nowMs, busyMs: clock.platform.busyMs() - busyMs });
      break;
    }
    this.#attempts.clear();
  }

  /** The connection was idle until now. */
  sawRequest(): void {
    this.#heardAtMs = this.addresses.clock.now();
  }

  sawBytes(bytes: number): void {
    if (!this.addresses.areSpread || this.address === undefined) return;
    const nowMs = this.addresses.clock.now();
    this.addresses.standingOf(this.address)?.sawBytes(bytes, nowMs - this.#heardAtMs, nowMs);
    this.#heardAtMs = nowMs;
  }
}
