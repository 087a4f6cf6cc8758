import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { Host } from "../budget/host.js";
import { soon } from "../clock.js";
import type { Ahead } from "../download/assembly.js";
import { Download } from "../download/download.js";
import type { Request } from "../download/request.js";
import type { Schedule, Task } from "../download/task.js";
import { isKnownVersion } from "../download/version.js";
import type { DownloaderOptions } from "../options.js";
import type { Reply } from "../transport.js";
import { Admission } from "./admission.js";
import { Adviser } from "./advice.js";
import { DiskQueue } from "./disk-queue.js";
import { Growing } from "./growing.js";
import { type LaneContext, Lanes } from "./lanes.js";
import { LinkTests } from "./link-tests.js";
import { moveToThread } from "./moving.js";
import { Overdue } from "./overdue.js";
import { shouldReadOn } from "./reading-on.js";
import { replaceLaggards } from "./replacing.js";
import { isDivisible, shareOut } from "./sharing.js";
import { Survey } from "./survey.js";
import type { PlaceInLine, Turn } from "./waiting-room.js";
import { Waits } from "./waits.js";

/** Files that need no request end at once, so a long run of them must still let timers and signals in. */
const MAX_TURNS_AT_ONCE = 256;

/** Decides who gets each host's lanes: reads first, then waiting files in order, then pieces of files under way. */
export class Scheduler implements Schedule {
  readonly #admission: Admission;
  readonly #lanes: Lanes;
  readonly #disk: DiskQueue;
  #unsettled: Task[] = [];
  /** Downloads with lanes that are large enough to be split. */
  readonly #large = new Set<Download>();
  readonly #overdue: Overdue;
  /** Hosts that have finished a small file since the last pump. */
  #warm: Host[] = [];
  readonly #waits: Waits;
  readonly #adviser: Adviser;
  readonly #growing: Growing;
  readonly #linkTests: LinkTests;
  /** Of the file that was added last. */
  #lastOrder = -1;
  #sentBack = 1;
  #isPumpDue = false;
  #turnsInARow = 0;
  #maySplitAhead = true;

  constructor(
    private readonly around: LaneContext,
    listeners: Pick<DownloaderOptions, "onPipelineAdvice" | "onConnectionAdvice" | "onWait">,
  ) {
    this.#adviser = new Adviser(around, listeners);
    this.#waits = new Waits(around, listeners.onWait);
    this.#lanes = new Lanes(around);
    this.#linkTests = new LinkTests(around, this.#lanes, (host) => this.#reconsider(host));
    this.#growing = new Growing(around, this.#lanes);
    this.#overdue = new Overdue(around, this.#lanes);
    this.#disk = new DiskQueue(around.settings, () => this.pumpSoon());
    this.#admission = new Admission(around, this.#lanes, this.#overdue, this.#disk);
  }

  /** With no `order`, it comes after every file that has been queued so far. */
  queueFile(turn: Turn, host: Host, priority: number, order: number | undefined): PlaceInLine {
    if (order !== undefined && order > this.#lastOrder) {
      this.#lastOrder = order;
      host.reach.sawNewUrl(host.waitingTasks, this.around.clock.now());
    }
    this.pumpSoon();
    return this.#admission.addFile(turn, host, priority, order ?? this.#lastOrder + 1 - 1 / ++this.#sentBack);
  }

  queueRead(turn: Turn, host: Host): void {
    this.#admission.addRead(turn, host);
    this.pumpSoon();
  }

  takeLane(task: Task, host: Host): void {
    this.#lanes.count(task, host, 1);
  }

  returnLane(task: Task, host: Host): void {
    this.#lanes.count(task, host, -1);
    this.#overdue.forget(task, host);
    if (task instanceof Download) this.#linkTests.sawLaneReturned(task, host);
    if (task instanceof Download && !task.assembly && host.reach.hasServed) this.#warm.push(host);
    this.#admission.offer(host);
    this.wake(task);
  }

  admitReply(task: Task, request: Request, reply: Reply): boolean {
    const { ask, mirror } = request;
    const { host } = mirror;
    if (!host.reach.hasServed) this.#reconsider(host);
    if (!(task instanceof Download)) return true;
    // An earlier run has had this file.
    const { knownVersion } = task.job;
    if (ask.kind === "facts" && knownVersion && isKnownVersion(knownVersion, reply.version))
      host.path.sawLinkRepeated();
    if (ask.kind !== "file" || (reply.version.size ?? Infinity) <= SMALL_FILE_BYTES) return true;
    return this.#lanes.claimWorker(task, host, { mayWait: reply.ranges === "offered" && !mirror.hasToken });
  }

  shouldReadOn(request: Request, ahead: Ahead): boolean {
    return shouldReadOn(request, ahead, this.#survey());
  }

  /** Call when no task is left. */
  stop(): void {
    this.#linkTests.stop();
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
    const inUse = new Set(this.#admission.blocked);
    for (const task of tasks) {
      if (!task.isOver) task.tick(sinceLastMs);
      for (const { mirror, host } of task.requests) inUse.add(host).add(mirror.host).add(mirror.servingHost);
    }
    hosts.applyLimits(inUse);
    for (const host of inUse) host.limit.probe(clock.now());
    for (const task of tasks) this.#waits.pause(task);
    this.#waits.announce(inUse);
    this.#growing.tick(this.#disk.isFull);
    const survey = this.#survey();
    for (const task of tasks) if (task instanceof Download && !task.isOver) replaceLaggards(task, survey);
    for (const download of this.#large) if (!download.isOver) moveToThread(download);
    this.#takeBackPieces();
    this.#admission.offerBlocked();
    this.#passOverOverdue(tasks);
    this.#adviser.review(inUse);
    this.#turnsInARow = 0;
    this.#maySplitAhead = true;
    this.around.connections.serveSoon();
    this.pumpSoon();
  }

  #reconsider(host: Host): void {
    this.#admission.offer(host);
    this.pumpSoon();
  }

  /** The one place where work moves on, in an order that does not depend on the event loop's. */
  #pump(): void {
    do {
      this.#settle();
      this.#shareAheadOfFiles();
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
      const turn = this.#admission.next(this.#warm);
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

  #shareAheadOfFiles(): void {
    const isOwed = (host: Host): boolean => host.waitingTasks > 0 && this.#lanes.owedToPiecesAt(host) > 0;
    // A survey for every small file would cost too much, so one that finds nothing is the tick's last.
    if (this.#maySplitAhead) this.#maySplitAhead = this.#share(isOwed) !== false;
  }

  /** Whether any piece was handed out, or undefined if there was no room for one. */
  #share(isAt: (host: Host) => boolean = () => true): boolean | undefined {
    if (this.#large.size === 0 || this.#turnsInARow >= MAX_TURNS_AT_ONCE) return undefined;
    const hasRoom = (host: Host): boolean => isAt(host) && this.#lanes.spareAt(host) > 0;
    const divisible = [...this.#large].filter(
      (download) => download.mirrors.some(({ host }) => hasRoom(host)) && isDivisible(download),
    );
    return divisible.length > 0 ? shareOut(divisible, this.#survey()) : undefined;
  }

  /** Lets other hosts' files have the workers, and if need be the connections, of requests that get no answer. */
  #passOverOverdue(tasks: readonly Task[]): void {
    for (const task of this.#overdue.review(tasks)) {
      this.#admit();
      const rival = this.#lanes.spareConnections <= 0 && this.#admission.first()?.host;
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
        const hasHadChance = download.assembly?.hasDelivered(request) || this.#admission.hasReadAt(host);
        if (done.has(host) || !isExtra || !hasHadChance || !this.#isWanted(host)) continue;
        done.add(host);
        download.close(request);
      }
    }
  }

  #isWanted(host: Host): boolean {
    if (host.busyConnections > (host.limit.given ?? Infinity)) return true;
    const next = this.#lanes.spareConnections <= 0 ? this.#admission.first() : undefined;
    if (next && next.host !== host) return true;
    if (this.#lanes.keepsPiecesAt(host) && !this.#admission.hasReadAt(host)) return false;
    if (next) return true;
    const isAwaited = this.#admission.isAwaited(host);
    const isAtLimit = this.#lanes.at(host) - host.extraStreams >= host.limit.value && !this.#lanes.hasRoomAt(host, 0);
    return isAwaited && isAtLimit && this.around.clock.now() >= host.coolUntilMs;
  }

  #survey(): Survey {
    return new Survey(this.around, this.#lanes);
  }
}
