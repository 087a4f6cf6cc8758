import type { Host } from "../budget/host.js";
import type { Task } from "../download/task.js";
import type { Surroundings } from "./lanes.js";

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
  /** Hosts that have been asked and have served nothing. */
  #strangers = new Set<Host>();
  /** How many of them have become overdue since one last served. */
  #misses = 0;

  constructor(private readonly around: Surroundings) {}

  /** How many do not count as in flight. */
  get files(): number {
    return this.#files.size;
  }

  hasAnyAt(host: Host): boolean {
    return this.#hosts.has(host);
  }

  forget(task: Task): void {
    this.#files.delete(task);
  }

  /** Looks at every task again, and returns those that should give up their connections too. */
  review(tasks: readonly Task[]): Task[] {
    const { hosts, clock, settings } = this.around;
    const [nowMs, before] = [clock.now(), this.#files];
    if ([...this.#strangers].some(({ reach }) => reach.hasServed)) this.#misses = 0;
    // Each round of misses shortens the next, or a long run of silent hosts would cost time in proportion.
    const haste = 1 + Math.floor(this.#misses / settings.maxFiles);
    [this.#files, this.#hosts, this.#strangers] = [new Set(), new Set(), new Set()];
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
      if (isStranger && task.isFile && !wasOverdue) this.#misses++;
      if (task.isFile) this.#files.add(task);
      this.#hosts.add(host);
      const losesNothing = !isMidway || task.canContinue(first.mirror);
      return task.retries > 0 && losesNothing && isPast(CONNECTION, 2 ** task.yields);
    });
  }
}
