import { Heap } from "heap-js";
import type { Host } from "../budget/host.js";

export interface Turn {
  takeTurn(): void;
}

/** A place in line. It stays there when it is withdrawn, and is dropped when it reaches the front. */
export class PlaceInLine {
  #turn: Turn | undefined;

  constructor(
    turn: Turn,
    readonly host: Host,
    readonly priority: number,
    readonly order: number,
  ) {
    this.#turn = turn;
    host.waitingTasks++;
  }

  get isWithdrawn(): boolean {
    return this.#turn === undefined;
  }

  /** Returns who had the place. */
  withdraw(): Turn | undefined {
    const turn = this.#turn;
    if (turn) this.host.waitingTasks--;
    this.#turn = undefined;
    return turn;
  }
}

/** A host's first in line. An unpromising host comes after all the others. */
interface Candidate {
  place: PlaceInLine;
  line: HostLine;
  isLast: boolean;
}

const byTurn = (a: PlaceInLine, b: PlaceInLine): number => b.priority - a.priority || a.order - b.order;

/** Those that wait for one host. */
class HostLine {
  /** The one that holds, of those in the heap of offers. */
  offer: Candidate | undefined;
  /** Most come in the order in which they will leave, and need no sorting. */
  readonly #inOrder: PlaceInLine[] = [];
  #gone = 0;
  readonly #outOfOrder = new Heap(byTurn);

  add(place: PlaceInLine): void {
    const last = this.#inOrder.at(-1);
    if (last && byTurn(place, last) < 0) this.#outOfOrder.add(place);
    else this.#inOrder.push(place);
  }

  front(): PlaceInLine | undefined {
    const inOrder = this.#inOrder;
    const outOfOrder = this.#outOfOrder;
    while (inOrder[this.#gone]?.isWithdrawn) this.#gone++;
    if (2 * this.#gone > inOrder.length) this.#gone -= inOrder.splice(0, this.#gone).length;
    while (outOfOrder.peek()?.isWithdrawn) outOfOrder.pop();
    const next = inOrder[this.#gone];
    const rival = outOfOrder.peek();
    return next && !(rival && byTurn(rival, next) < 0) ? next : rival;
  }
}

/** Who is waiting for which host. Finding the next in line costs the same however many hosts are busy. */
export class WaitingRoom {
  readonly #lines = new Map<Host, HostLine>();
  /** Of the hosts that may have room. */
  readonly #offers = new Heap<Candidate>((a, b) => Number(a.isLast) - Number(b.isLast) || byTurn(a.place, b.place));

  add(place: PlaceInLine): void {
    let line = this.#lines.get(place.host);
    if (!line) {
      line = new HostLine();
      this.#lines.set(place.host, line);
    }
    line.add(place);
    this.offer(place.host);
  }

  /** `host` may have room again, or another standing. */
  offer(host: Host): void {
    const place = this.frontAt(host);
    const line = this.#lines.get(host);
    if (!place || !line) return;
    const isLast = host.reach.isUnpromising;
    if (line.offer?.place === place && line.offer.isLast === isLast) return;
    line.offer = { place, line, isLast };
    this.#offers.add(line.offer);
  }

  /** The first in line among the hosts that have room. One that has none is passed over until its next `offer`. */
  first(hasRoom: (host: Host) => boolean): PlaceInLine | undefined {
    for (let offer = this.#offers.peek(); offer; offer = this.#offers.peek()) {
      const { place, line } = offer;
      const isCurrent = line.offer === offer;
      if (isCurrent && !place.isWithdrawn && hasRoom(place.host)) return place;
      this.#offers.pop();
      if (isCurrent) line.offer = undefined;
      if (isCurrent && place.isWithdrawn) this.offer(place.host);
    }
    return undefined;
  }

  frontAt(host: Host): PlaceInLine | undefined {
    const line = this.#lines.get(host);
    const front = line?.front();
    if (line && !front) this.#lines.delete(host);
    return front;
  }
}
