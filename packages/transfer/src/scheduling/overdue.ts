import type { Host } from "../budget/host.js";
import type { Task } from "../download/task.js";
import type { LaneContext, Lanes } from "./lanes.js";

/** A file whose requests are silent stops counting as one in flight after this many usual waits, or this long. */
const WORKER = { usualWaits: 2, leastMs: 400 };
/** It gives up its connection to another host's file after this, doubled for each time that it already has. */
const CONNECTION = { usualWaits: 4, leastMs: 500 };
/** A body that has begun is given so many times as long. */
const MIDWAY_PATIENCE = 5;

/** The tasks that have waited so long in silence that other hosts' files should have what they hold. */
export class Overdue {
  #files = new Set<Task>();
  #hosts = new Set<Host>();
  /** By the host that they were listed under, those that it has redirected to a host that keeps them waiting. */
  #sentAway = new Map<Host, Set<Task>>();
  /** Hosts that have been asked and have served nothing. */
  #strangers = new Set<Host>();
  /** How many of them have become overdue since one last served. */
  #misses = 0;

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
  ) {}

  /** How many do not count as in flight. */
  get files(): number {
    return this.#files.size;
  }

  hasAnyAt(host: Host): boolean {
    return this.#hosts.has(host);
  }

  /** How many of its lanes are held by another host's wait. They are capped, as each counts among all connections. */
  sentAwayBy(host: Host): number {
    const tasks = this.#sentAway.get(host);
    if (!tasks) return 0;
    const lanes = [...tasks].reduce((sum, task) => sum + task.lanes, 0);
    return Math.min(lanes, Math.floor(this.around.settings.maxConnections / 4));
  }

  forget(task: Task, host: Host): void {
    this.#files.delete(task);
    this.#sentAway.get(host)?.delete(task);
  }

  /** Looks at every task again, and returns those that should give up their connections too. */
  review(tasks: readonly Task[]): Task[] {
    const { hosts, clock, settings } = this.around;
    const [nowMs, before] = [clock.now(), this.#files];
    if ([...this.#strangers].some(({ reach }) => reach.hasServed)) this.#misses = 0;
    // Each round of misses shortens the next, or a long run of silent hosts would cost time in proportion.
    const haste = 1 + Math.floor(this.#misses / (settings.maxFiles ?? settings.usualFiles));
    [this.#files, this.#hosts, this.#strangers] = [new Set(), new Set(), new Set()];
    this.#sentAway = new Map();
    return tasks.filter((task) => {
      const { requests } = task;
      const [first] = requests;
      if (!first || first.paused) return false;
      const silentMs = Math.min(
        ...requests.map(({ gauge, stage }) => (stage === "queued" ? Infinity : gauge.silentMs(nowMs))),
      );
      const { host } = first.mirror;
      const isStranger = !host.reach.hasServed;
      const isMidway = requests.some(({ hasServed }) => hasServed);
      if (isStranger) this.#strangers.add(host);
      const usualMs = Math.max(hosts.usualWaitMs, host.reach.hasAnswered ? host.path.setupMs : 0);
      const isPast = ({ usualWaits, leastMs }: typeof WORKER, patience: number): boolean =>
        silentMs > patience * (isMidway ? MIDWAY_PATIENCE : 1) * Math.max(leastMs, usualWaits * usualMs);
      const wasOverdue = isStranger && before.has(task);
      if (!wasOverdue && !isPast(WORKER, isStranger ? 1 / haste : 1)) return false;
      if (isStranger && this.lanes.holdsWorker(task) && !wasOverdue) this.#misses++;
      if (this.lanes.holdsWorker(task)) this.#files.add(task);
      this.#hosts.add(host);
      if (!isMidway && first.host !== host && !isMerelyBusy(first.host, nowMs))
        this.#sentAway.set(host, (this.#sentAway.get(host) ?? new Set<Task>()).add(task));
      const losesNothing = !isMidway || task.canContinue(first.mirror);
      return task.retries > 0 && losesNothing && isPast(CONNECTION, 2 ** task.yields);
    });
  }
}

/** Requests wait there only for their turn, so sending more would gain nothing. */
function isMerelyBusy({ reach, waitingRequests, coolUntilMs }: Host, nowMs: number): boolean {
  return waitingRequests > 0 && reach.hasServed && !reach.isUnpromising && coolUntilMs <= nowMs;
}
