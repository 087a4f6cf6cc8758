import type { Host } from "../budget/host.js";
import type { DiskQueue } from "./disk-queue.js";
import type { LaneContext, Lanes } from "./lanes.js";
import type { Overdue } from "./overdue.js";
import { PlaceInLine, type Turn, WaitingRoom } from "./waiting-room.js";

/** How far ahead of its turn a file may go to keep a connection in use. */
const MAX_OVERTAKEN = 10_000;
/** In a crowd, a host gets one more connection only if so many of its files wait for each that it has. */
const FILES_PER_HANDSHAKE = 4;

/** Says who is next, of the reads and files that wait: reads first, then files by priority and in the order added. */
export class Admission {
  /** Hosts that were passed over, to look at again on each tick. */
  readonly blocked = new Set<Host>();
  readonly #room = new WaitingRoom();
  /** Those where a read may be waiting. */
  readonly #readHosts = new Set<Host>();
  /** Below any file's. */
  #nextReadOrder = Number.MIN_SAFE_INTEGER;

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
    private readonly overdue: Overdue,
    private readonly disk: DiskQueue,
  ) {}

  addFile(turn: Turn, host: Host, priority: number, order: number): PlaceInLine {
    const place = new PlaceInLine(turn, host, priority, order);
    this.#room.add(place);
    return place;
  }

  addRead(turn: Turn, host: Host): void {
    this.#room.add(new PlaceInLine(turn, host, Infinity, this.#nextReadOrder++));
    this.#readHosts.add(host);
  }

  /** `host` may have room again, or another standing. */
  offer(host: Host): void {
    this.#room.offer(host);
  }

  offerBlocked(): void {
    for (const host of this.blocked) this.offer(host);
    this.blocked.clear();
  }

  hasReadAt(host: Host): boolean {
    return isRead(this.#room.frontAt(host));
  }

  /** Whether something waits for `host` that needs only a lane there. */
  isAwaited(host: Host): boolean {
    return this.hasReadAt(host) || (this.#hasWorker(host) && host.waitingTasks > 0);
  }

  /** Takes the one whose turn it is. `warm` holds the hosts that have just sent a small file, and is used up. */
  next(warm: Host[]): Turn | undefined {
    if (this.lanes.spareConnections > 0) {
      const first = this.first();
      return first && (this.#onWarmConnection(first, warm) ?? first).withdraw();
    }
    const { hosts, settings } = this.around;
    return hosts.busyConnections < settings.maxConnections ? this.#firstRead()?.withdraw() : undefined;
  }

  /** Who would be next, given a connection. */
  first(): PlaceInLine | undefined {
    const read = this.#firstRead();
    if (read || this.disk.isFull) return read;
    if (this.#hasWorker()) return this.#room.first(this.#hasRoomForFile);
    for (const host of this.around.hosts.paced) {
      const place = this.#room.frontAt(host);
      if (place && this.#hasWorker(host) && this.#hasRoomForFile(host)) return place;
    }
    return undefined;
  }

  /** A read needs only a connection, since the files that hold the lanes may be waiting for what it brings. */
  #firstRead(): PlaceInLine | undefined {
    for (const host of this.#readHosts) {
      const isFree = host.busyConnections + host.waitingRequests < host.limit.value && this.#isReady(host);
      if (!this.hasReadAt(host)) this.#readHosts.delete(host);
      else if (isFree || this.#hasLane(host)) return this.#room.frontAt(host);
    }
    return undefined;
  }

  /**
   * When the first in line could get a connection only by closing another, a host that has just sent a small file
   * goes on with its next. In a crowd of hosts, every file would otherwise pay for a handshake.
   */
  #onWarmConnection(first: PlaceInLine, warm: Host[]): PlaceInLine | undefined {
    const { connections, hosts, settings } = this.around;
    const open = hosts.busyConnections + connections.idle.size;
    if (first.host.idleConnections > 0 || open < settings.maxConnections) return undefined;
    for (let host = warm.pop(); host; host = warm.pop()) {
      const next = this.#room.frontAt(host);
      const isNear =
        next && Math.ceil(next.priority) >= Math.ceil(first.priority) && next.order - first.order < MAX_OVERTAKEN;
      if (isNear && host.idleConnections > 0 && this.#hasWorker(host) && this.#hasRoomForFile(host)) return next;
    }
    return undefined;
  }

  #hasWorker(host?: Host): boolean {
    if (this.disk.isFull) return false;
    return this.lanes.spareWorkers + this.overdue.files > 0 || (host !== undefined && !this.lanes.needsWorker(host));
  }

  #isReady(host: Host): boolean {
    return this.around.clock.now() >= host.coolUntilMs;
  }

  #hasLane(host: Host): boolean {
    // The tick keeps busy hosts up to date, and a timetable may have moved on while this one was not.
    if (this.lanes.at(host) === 0) this.around.hosts.applyLimits([host]);
    return this.lanes.hasRoomAt(host, this.overdue.sentAwayBy(host)) && this.#isReady(host);
  }

  readonly #hasRoomForFile = (host: Host): boolean => {
    const { lanes } = this;
    // The worker that an overdue file leaves is for other hosts only.
    const hasWorker = lanes.spareWorkers > 0 || !lanes.needsWorker(host) || !this.overdue.hasAnyAt(host);
    const isWorthIt =
      !lanes.isCrowded || host.idleConnections > 0 || host.waitingTasks >= FILES_PER_HANDSHAKE * lanes.at(host);
    if (hasWorker && isWorthIt && this.#hasLane(host) && !this.around.hosts.isPaused(host)) return true;
    this.blocked.add(host);
    return false;
  };
}

function isRead(place: PlaceInLine | undefined): boolean {
  return place !== undefined && place.order < 0;
}
