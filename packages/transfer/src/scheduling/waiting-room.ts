import { Heap } from "heap-js";
import type { Host } from "../budget/host.js";

export interface Turn {
  takeTurn(): void;
}

/** A place in line. It stays in its heap when it is withdrawn, and is dropped when it reaches the top. */
export class Place {
  #turn: Turn | undefined;

  constructor(
    turn: Turn,
    readonly host: Host,
    readonly priority: number,
    readonly order: number,
  ) {
    this.#turn = turn;
  }

  get isWithdrawn(): boolean {
    return this.#turn === undefined;
  }

  /** Returns who had the place. */
  withdraw(): Turn | undefined {
    const turn = this.#turn;
    this.#turn = undefined;
    return turn;
  }
}

/** A host's first in line. An unpromising host comes after all the others. */
interface Offer {
  place: Place;
  isLast: boolean;
}

const byTurn = (a: Place, b: Place): number => b.priority - a.priority || a.order - b.order;

/** Who is waiting for which host. Finding the next in line costs the same however many hosts are busy. */
export class WaitingRoom {
  readonly #lines = new Map<Host, Heap<Place>>();
  /** Of the hosts that may have room. */
  readonly #offers = new Heap<Offer>((a, b) => Number(a.isLast) - Number(b.isLast) || byTurn(a.place, b.place));
  readonly #offerOf = new Map<Host, Offer>();

  add(place: Place): void {
    const line = this.#lines.get(place.host) ?? new Heap(byTurn);
    this.#lines.set(place.host, line);
    line.add(place);
    this.offer(place.host);
  }

  /** Withdrawn places may be counted too. */
  countAt(host: Host): number {
    return this.frontAt(host) ? (this.#lines.get(host)?.length ?? 0) : 0;
  }

  /** `host` may have room again, or another standing. */
  offer(host: Host): void {
    const place = this.frontAt(host);
    const isLast = host.reach.isUnpromising;
    const current = this.#offerOf.get(host);
    if (!place || (current?.place === place && current.isLast === isLast)) return;
    const offer = { place, isLast };
    this.#offerOf.set(host, offer);
    this.#offers.add(offer);
  }

  /** The first in line among the hosts that have room. One that has none is passed over until its next `offer`. */
  first(hasRoom: (host: Host) => boolean): Place | undefined {
    for (let offer = this.#offers.peek(); offer; offer = this.#offers.peek()) {
      const { place } = offer;
      const isCurrent = this.#offerOf.get(place.host) === offer;
      if (isCurrent && !place.isWithdrawn && hasRoom(place.host)) return place;
      this.#offers.pop();
      if (isCurrent) this.#offerOf.delete(place.host);
      if (isCurrent && place.isWithdrawn) this.offer(place.host);
    }
    return undefined;
  }

  frontAt(host: Host): Place | undefined {
    const line = this.#lines.get(host);
    if (!line) return undefined;
    while (line.peek()?.isWithdrawn) line.pop();
    const front = line.peek();
    if (!front) this.#lines.delete(host);
    return front;
  }
}
