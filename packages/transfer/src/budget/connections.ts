import { type Clock, soon, TICK_MS } from "../clock.js";
import type { EngineSettings } from "../settings.js";
import type { Host, Hosts } from "./host.js";
import { type Carrier, Line, type LineContext, type SharedCarrier } from "./line.js";

/**
 * Gives requests their turn at a connection, in the order asked. Every request of every protocol waits here, which is
 * what keeps the promises about open connections, cooling and requests a second. A request waits at the host that is
 * really asked, and holds one connection at a time, so hosts that redirect to each other cannot deadlock.
 */
export class Connections implements LineContext {
  readonly idle = new Map<Carrier, Line>();
  readonly #lines = new WeakMap<Host, Line>();
  readonly #nextRequestAtMs = new WeakMap<Host, number>();
  /** Those that have gone longest without a new connection come first. */
  readonly #waiting = new Set<Line>();
  /** The shared connection that is closing so that another host can have one. */
  #yielding: { line: Line; carrier: SharedCarrier } | undefined;
  #scheduled = false;
  #cancelSpacing: (() => void) | undefined;

  constructor(
    private readonly settings: EngineSettings,
    readonly hosts: Hosts,
    private readonly clock: Clock,
  ) {}

  lineOf(host: Host): Line {
    let line = this.#lines.get(host);
    if (!line) {
      line = new Line(host, this);
      this.#lines.set(host, line);
    }
    return line;
  }

  notice(line: Line): void {
    this.#waiting.add(line);
    this.serveSoon();
  }

  /**
   * Call on every tick, for the limits that time lifts. It is deferred because a parser may be on the stack, and so
   * that requests made together can go together.
   */
  serveSoon(): void {
    if (this.#scheduled || this.#waiting.size === 0) return;
    this.#scheduled = true;
    soon(() => {
      this.#scheduled = false;
      for (const line of [...this.#waiting]) {
        const { grants } = line.host;
        this.#serve(line);
        if (line.waiters.length === 0 || line.host.grants > grants) this.#waiting.delete(line);
        if (line.waiters.length > 0) this.#waiting.add(line);
      }
    });
  }

  makeRoom(): void {
    for (const [oldest, line] of this.idle) {
      if (this.hosts.busyConnections + this.idle.size < this.settings.maxConnections) return;
      line.drop(oldest);
    }
  }

  closeIdle(): void {
    for (const [carrier, line] of this.idle) line.drop(carrier);
  }

  #serve(line: Line): void {
    const { host, shared } = line;
    if (host.busyConnections > host.limit.value) retireOne(line);
    for (let passedOver = 0, waiter = line.waiters[0]; waiter; waiter = line.waiters[passedOver]) {
      if (host.coolUntilMs > this.clock.now() || host.requestsInFlight >= host.limit.requests) return;
      if (!waiter.isUrgent && this.#holdsFilesBack(host)) return;
      const hostRoom = host.limit.value - host.busyConnections;
      const free = Math.max(0, Math.min(hostRoom, this.settings.maxConnections - this.hosts.busyConnections));
      if (free > 0 || (waiter.joinsShared && [...shared].some(({ room }) => room > 0))) {
        if (!this.#takeTurn(host)) return;
        line.leave(waiter);
        waiter.onTurn(free);
      } else if (shared.size === 0) return hostRoom > 0 ? this.#retireElsewhere() : undefined;
      else if (waiter.joinsShared) return;
      // Those behind it may use the other shared connections meanwhile.
      else {
        retireOne(line);
        passedOver++;
      }
    }
  }

  #holdsFilesBack(host: Host): boolean {
    return this.hosts.isPaused(host) || host.busyConnections >= host.quota.remainingAt(this.clock.now());
  }

  #retireElsewhere(): void {
    if (this.#yielding?.line.shared.has(this.#yielding.carrier)) return;
    for (const line of this.#waiting) {
      const carrier = retireOne(line);
      this.#yielding = carrier && { line, carrier };
      if (carrier) return;
    }
  }

  #takeTurn(host: Host): boolean {
    const { requestsPerSecond } = this.settings;
    if (requestsPerSecond === 0) return true;
    const nowMs = this.clock.platform.now();
    const waitMs = (this.#nextRequestAtMs.get(host) ?? 0) - nowMs;
    if (waitMs <= 0) this.#nextRequestAtMs.set(host, nowMs + 1000 / requestsPerSecond);
    else if (waitMs < TICK_MS) {
      // The clock's tick serves everyone anyway, but would stretch a spacing that is shorter.
      this.#cancelSpacing?.();
      this.#cancelSpacing = this.clock.platform.setTimer(() => this.serveSoon(), waitMs);
    }
    return waitMs <= 0;
  }
}

/** Lets one of a host's shared connections run empty, unless one is doing so already. */
function retireOne({ shared }: Line): SharedCarrier | undefined {
  const all = [...shared];
  const chosen = all.find((each) => each.isRetiring) ?? all[0];
  if (chosen) chosen.isRetiring = true;
  return chosen;
}
