import type { Host } from "../budget/host.js";
import { soon } from "../clock.js";
import { Download } from "../download/download.js";
import type { Schedule, Task } from "../download/task.js";
import type { DownloaderOptions } from "../options.js";
import { pipelineAdviceFor } from "./advice.js";
import { DiskQueue } from "./disk-queue.js";
import { observeGrowth } from "./growing.js";
import { Lanes, type Surroundings } from "./lanes.js";
import { Overdue } from "./overdue.js";
import { replaceLaggards } from "./replacing.js";
import { isDivisible, shareOut } from "./sharing.js";
import { Survey } from "./survey.js";
import { Place, type Turn, WaitingRoom } from "./waiting-room.js";
import { Waits } from "./waits.js";

/** Files that need no request end at once, so a long run of them must still let timers and signals in. */
const MAX_TURNS_AT_ONCE = 256;
/** How far ahead of its turn a file may go to keep a connection in use. */
const MAX_OVERTAKEN = 10_000;
/** In a crowd, a host gets one more connection only if so many of its files wait for each that it has. */
const FILES_PER_HANDSHAKE = 4;

/** Decides who gets each host's lanes: reads first, then waiting files in order, then pieces of files under way. */
export class Scheduler implements Schedule {
  readonly #reads = new WaitingRoom();
  readonly #files = new WaitingRoom();
  readonly #lanes: Lanes;
  readonly #disk: DiskQueue;
  #unsettled: Task[] = [];
  /** Downloads with lanes that are large enough to be split. */
  readonly #large = new Set<Download>();
  readonly #overdue: Overdue;
  /** Hosts whose waiting tasks were passed over, to look at again on each tick. */
  readonly #blocked = new Set<Host>();
  /** Hosts that have finished a small file since the last pump. */
  #warm: Host[] = [];
  readonly #waits: Waits;
  #onAdvice: DownloaderOptions["onPipelineAdvice"];
  #isPumpDue = false;
  #turnsInARow = 0;
  #readsQueued = 0;

  constructor(
    private readonly around: Surroundings,
    { onPipelineAdvice, onWait }: Pick<DownloaderOptions, "onPipelineAdvice" | "onWait">,
  ) {
    this.#onAdvice = onPipelineAdvice;
    this.#waits = new Waits(around, onWait);
    this.#lanes = new Lanes(around);
    this.#overdue = new Overdue(around, this.#lanes);
    this.#disk = new DiskQueue(around.settings, () => this.pumpSoon());
  }

  queueFile(turn: Turn, host: Host, priority: number, order: number): Place {
    const place = new Place(turn, host, priority, order);
    this.#files.add(place);
    this.pumpSoon();
    return place;
  }

  queueRead(turn: Turn, host: Host): void {
    this.#reads.add(new Place(turn, host, Infinity, this.#readsQueued++));
    this.pumpSoon();
  }

  takeLane(task: Task, host: Host): void {
    this.#lanes.count(task, host, 1);
  }

  returnLane(task: Task, host: Host): void {
    this.#lanes.count(task, host, -1);
    this.#overdue.forget(task, host);
    if (task instanceof Download && !task.assembly && host.reach.hasServed) this.#warm.push(host);
    this.#offer(host);
    this.wake(task);
  }

  reconsider(host: Host): void {
    this.#offer(host);
    this.pumpSoon();
  }

  wake(task: Task): void {
    this.#unsettled.push(task);
    this.pumpSoon();
  }

  onDisk(work: () => Promise<void>, bytes: number): void {
    this.#disk.add(work, bytes);
    this.pumpSoon();
  }

  /** Deferred, so that whoever changed something can finish first. */
  pumpSoon(): void {
    if (this.#isPumpDue) return;
    this.#isPumpDue = true;
    soon(() => this.#pump());
  }

  tick(sinceLastMs: number): void {
    const { hosts, clock } = this.around;
    const tasks = [...this.#lanes.tasks];
    const inUse = new Set(this.#blocked);
    for (const task of tasks) {
      if (!task.isOver) task.tick(sinceLastMs);
      for (const { mirror, host } of task.requests) inUse.add(host).add(mirror.host).add(mirror.servingHost);
    }
    hosts.applyLimits(inUse);
    for (const host of inUse) host.limit.probe(clock.now());
    for (const task of tasks) this.#waits.pause(task);
    this.#waits.announce(inUse);
    observeGrowth(this.around, this.#lanes, {
      isDiskFull: this.#disk.isFull,
      hasWaiting: (host) => this.#files.countAt(host) > 0,
    });
    const survey = this.#survey();
    for (const task of tasks) if (task instanceof Download && !task.isOver) replaceLaggards(task, survey);
    this.#takeBackPieces();
    for (const host of this.#blocked) this.#offer(host);
    this.#blocked.clear();
    this.#passOverOverdue(tasks);
    this.#advise(inUse);
    this.#turnsInARow = 0;
    this.around.connections.serveSoon();
    this.pumpSoon();
  }

  /** The one place where work moves on, in an order that does not depend on the event loop's. */
  #pump(): void {
    do {
      this.#settle();
      this.#admit();
    } while (this.#unsettled.length > 0);
    this.#warm = [];
    this.#share();
    this.#disk.start();
    this.#isPumpDue = false;
    if (this.#unsettled.length > 0) this.pumpSoon();
  }

  #settle(): void {
    // A task that settles may wake others, and the loop reaches those too.
    for (const task of this.#unsettled) {
      task.settle();
      if (!(task instanceof Download)) continue;
      if (task.assembly?.mayBeSplit && task.lanes > 0) this.#large.add(task);
      else this.#large.delete(task);
    }
    this.#unsettled = [];
  }

  #admit(): void {
    while (this.#turnsInARow < MAX_TURNS_AT_ONCE) {
      const first = this.#lanes.spareConnections > 0 ? this.#firstInLine() : this.#readBeyondLanes();
      const turn = first && (this.#nextOnWarmConnection(first) ?? first).withdraw();
      if (!turn) return;
      if (++this.#turnsInARow === MAX_TURNS_AT_ONCE) {
        setImmediate(() => {
          this.#turnsInARow = 0;
          this.pumpSoon();
        });
      }
      turn.takeTurn();
    }
  }

  #share(): void {
    if (this.#large.size === 0 || this.#turnsInARow >= MAX_TURNS_AT_ONCE) return;
    const divisible = [...this.#large].filter(
      (download) => download.mirrors.some(({ host }) => this.#lanes.spareAt(host) > 0) && isDivisible(download),
    );
    if (divisible.length > 0) shareOut(divisible, this.#survey());
  }

  /** Who would be next, given a connection. */
  #firstInLine(): Place | undefined {
    const read = this.#reads.first(this.#hasRoomForRead);
    if (read || this.#disk.isFull) return read;
    if (this.#hasWorker()) return this.#files.first(this.#hasRoomForFile);
    for (const host of this.around.hosts.paced) {
      const place = this.#files.frontAt(host);
      if (place && this.#hasWorker(host) && this.#hasRoomForFile(host)) return place;
    }
    return undefined;
  }

  #readBeyondLanes(): Place | undefined {
    const { hosts, settings } = this.around;
    return hosts.busyConnections < settings.maxConnections ? this.#reads.first(this.#hasRoomForRead) : undefined;
  }

  /**
   * When the first in line could get a connection only by closing another, a host that has just sent a small file
   * goes on with its next. In a crowd of hosts, every file would otherwise pay for a handshake.
   */
  #nextOnWarmConnection(first: Place): Place | undefined {
    const { connections, hosts, settings } = this.around;
    const open = hosts.busyConnections + connections.idle.size;
    if (first.host.idleConnections > 0 || open < settings.maxConnections) return undefined;
    for (let host = this.#warm.pop(); host; host = this.#warm.pop()) {
      const next = this.#files.frontAt(host);
      const isNear =
        next && Math.ceil(next.priority) >= Math.ceil(first.priority) && next.order - first.order < MAX_OVERTAKEN;
      if (isNear && host.idleConnections > 0 && this.#hasWorker(host) && this.#hasRoomForFile(host)) return next;
    }
    return undefined;
  }

  #hasWorker(host?: Host): boolean {
    if (this.#disk.isFull) return false;
    return this.#lanes.spareWorkers + this.#overdue.files > 0 || (host !== undefined && !this.#lanes.needsWorker(host));
  }

  readonly #hasRoom = (host: Host): boolean => {
    const { clock, hosts } = this.around;
    // The tick keeps busy hosts up to date, and a timetable may have moved on while this one was not.
    if (this.#lanes.at(host) === 0) hosts.applyLimits([host]);
    const hasRoom = this.#lanes.hasRoomAt(host, this.#overdue.sentAwayBy(host)) && clock.now() >= host.coolUntilMs;
    if (!hasRoom) this.#blocked.add(host);
    return hasRoom;
  };

  /** A read needs only a connection, since the files that hold the lanes may be waiting for what it brings. */
  readonly #hasRoomForRead = (host: Host): boolean => {
    const isFree = host.busyConnections + host.waitingRequests < host.limit.value;
    return this.#hasRoom(host) || (isFree && this.around.clock.now() >= host.coolUntilMs);
  };

  readonly #hasRoomForFile = (host: Host): boolean => {
    const lanes = this.#lanes;
    // The worker that an overdue file leaves is for other hosts only.
    const hasWorker = lanes.spareWorkers > 0 || !lanes.needsWorker(host) || !this.#overdue.hasAnyAt(host);
    const isWorthIt =
      !lanes.isCrowded || host.idleConnections > 0 || this.#files.countAt(host) >= FILES_PER_HANDSHAKE * lanes.at(host);
    if (hasWorker && isWorthIt && this.#hasRoom(host) && !this.around.hosts.isPaused(host)) return true;
    this.#blocked.add(host);
    return false;
  };

  #offer(host: Host): void {
    this.#reads.offer(host);
    this.#files.offer(host);
  }

  /** Lets other hosts' files have the workers, and if need be the connections, of requests that get no answer. */
  #passOverOverdue(tasks: readonly Task[]): void {
    for (const task of this.#overdue.review(tasks)) {
      this.#admit();
      const rival = this.#lanes.spareConnections <= 0 && this.#firstInLine()?.host;
      if (!rival || rival.reach.isUnpromising) return;
      if (task.requests[0]?.mirror.host !== rival) task.standAside();
    }
  }

  /** Closes one extra piece at each host where a task has come to wait behind it, or the user has lowered the limit. */
  #takeBackPieces(): void {
    const done = new Set<Host>();
    for (const download of this.#large) {
      for (const request of download.requests.toReversed()) {
        const { host } = request.mirror;
        const isExtra = download.requests.length > 1 && request.ask.kind === "range";
        // A piece gets the chance to bring something first, unless a read waits, as a person may for that.
        const hasHadChance = download.assembly?.hasDelivered(request) || this.#reads.countAt(host) > 0;
        if (done.has(host) || !isExtra || !hasHadChance || !this.#isWanted(host)) continue;
        done.add(host);
        download.close(request);
      }
    }
  }

  #isWanted(host: Host): boolean {
    if (host.busyConnections > host.limit.allowed) return true;
    if (this.#lanes.spareConnections <= 0 && this.#firstInLine()) return true;
    const isAwaited = this.#reads.countAt(host) > 0 || (this.#hasWorker(host) && this.#files.countAt(host) > 0);
    return isAwaited && this.#lanes.at(host) >= host.limit.value && this.around.clock.now() >= host.coolUntilMs;
  }

  #advise(inUse: Iterable<Host>): void {
    const onAdvice = this.#onAdvice;
    const { settings, hosts } = this.around;
    if (!onAdvice || settings.pipeline > 1 || settings.requestsPerSecond > 0) return;
    for (const host of inUse) {
      const advice =
        !hosts.hasRateLimit(host) && !host.limit.growth && pipelineAdviceFor(host, this.#files.countAt(host));
      if (!advice) continue;
      this.#onAdvice = undefined;
      return onAdvice(advice);
    }
  }

  #survey(): Survey {
    return new Survey(this.around, this.#lanes);
  }
}
