import type { Host, Hosts } from "./host.js";

/** What the budget counts as one connection, of any protocol. */
export interface Carrier {
  /** Whether it could carry another request. */
  readonly connected: boolean;
  close(): void;
}

/** One that takes new requests while it is busy, and so may never fall idle by itself. */
export interface SharedCarrier extends Carrier {
  /** How many more requests it takes now. */
  readonly room: number;
  /** Once set, it takes no new request. */
  isRetiring: boolean;
}

export interface Waiter {
  /** Goes ahead of those that are not. */
  readonly isUrgent: boolean;
  /** Whether room on a shared connection would do. */
  readonly joinsShared?: boolean;
  /** It has left the line. `free` connections may be taken, which is none if it is to join a shared one. */
  onTurn(free: number): void;
}

/** What the lines of one downloader have in common. */
export interface LineContext {
  readonly hosts: Hosts;
  /** Least recently used first. */
  readonly idle: Map<Carrier, Line>;
  notice(line: Line): void;
  serveSoon(): void;
  /** Closes idle connections until the limit on all connections has room for a new one. */
  makeRoom(): void;
}

/** One host's connections, and the requests that wait for them. It keeps the counts that `Host` shows. */
export class Line {
  /** The shared connections that are busy. */
  readonly shared = new Set<SharedCarrier>();
  // Not a Set. Once V8 has tenured a Set's table, every table that it outgrows keeps its entries alive until the next
  // full collection, and with them all that a short request has made.
  readonly #waiters: Waiter[] = [];
  readonly #idle: Carrier[] = [];

  constructor(
    readonly host: Host,
    private readonly context: LineContext,
  ) {}

  /** In the order in which they are to be served. */
  get waiters(): readonly Waiter[] {
    return this.#waiters;
  }

  /** The waiter is never called before this returns. */
  join(waiter: Waiter): void {
    const place = waiter.isUrgent ? this.#waiters.findLastIndex((each) => each.isUrgent) + 1 : this.#waiters.length;
    this.#waiters.splice(place, 0, waiter);
    this.host.waitingRequests = this.#waiters.length;
    this.context.notice(this);
  }

  leave(waiter: Waiter): void {
    const place = this.#waiters.indexOf(waiter);
    if (place >= 0) this.#waiters.splice(place, 1);
    this.host.waitingRequests = this.#waiters.length;
  }

  /** Only from `onTurn`. The idle connection that fits and was used last, or else a new one. It is busy until `giveBack`. */
  take<T extends Carrier>(fits: (idle: Carrier) => idle is T, open: () => T): T {
    const idle = this.#idle.findLast((each): each is T => fits(each) && each.connected);
    if (idle) this.#unlist(idle);
    else this.#makeRoom();
    const carrier = idle ?? open();
    this.host.busyConnections++;
    this.host.grants++;
    this.context.hosts.busyConnections++;
    if (isShared(carrier)) this.shared.add(carrier);
    return carrier;
  }

  giveBack(carrier: Carrier): void {
    this.host.busyConnections--;
    this.context.hosts.busyConnections--;
    if (isShared(carrier)) this.shared.delete(carrier);
    this.keep(carrier);
  }

  /** Keeps a connection that carries nothing for a later request, if it is sound and the limit allows. */
  keep(carrier: Carrier): void {
    if (carrier.connected && this.host.busyConnections + this.#idle.length < this.host.limit.value) {
      this.host.idleConnections = this.#idle.push(carrier);
      this.context.idle.set(carrier, this);
    } else carrier.close();
    this.serveSoon();
  }

  /** Closes a connection if it is idle, as when its server has hung up. */
  drop(carrier: Carrier): void {
    if (!this.context.idle.has(carrier)) return;
    this.#unlist(carrier);
    carrier.close();
  }

  /** For when a shared connection has gained room. */
  serveSoon(): void {
    this.context.serveSoon();
  }

  #makeRoom(): void {
    const excess = this.host.busyConnections + this.#idle.length + 1 - this.host.limit.value;
    for (const carrier of this.#idle.slice(0, Math.max(0, excess))) this.drop(carrier);
    this.context.makeRoom();
  }

  #unlist(carrier: Carrier): void {
    this.#idle.splice(this.#idle.lastIndexOf(carrier), 1);
    this.host.idleConnections = this.#idle.length;
    this.context.idle.delete(carrier);
  }
}

function isShared(carrier: Carrier): carrier is SharedCarrier {
  return "isRetiring" in carrier;
}
