import type { Host } from "../budget/host.js";
import type { Engine, Task } from "../download/task.js";

export type Surroundings = Omit<Engine, "schedule">;

/** Who has requests under way, counted by the host that was listed. */
export class Lanes {
  readonly #byHost = new Map<Host, { count: number; load: number }>();
  readonly #byTask = new Map<Task, number>();
  /** In units of which a connection holds `pipeline`, whether it carries that many requests or only one. */
  #load = 0;
  #files = 0;

  constructor(private readonly around: Surroundings) {}

  get tasks(): Iterable<Task> {
    return this.#byTask.keys();
  }

  /** Those of the tasks that are files. */
  get files(): number {
    return this.#files;
  }

  /** How many more connections could be used, in all. Part of one, if requests can still join it. */
  get spareConnections(): number {
    const { maxConnections, pipeline } = this.around.settings;
    return maxConnections - this.#load / pipeline;
  }

  has(task: Task): boolean {
    return this.#byTask.has(task);
  }

  at(host: Host): number {
    return this.#byHost.get(host)?.count ?? 0;
  }

  /** Whether a waiting task may have one at `host`. Until it answers, a host that is not alone gets a single one. */
  hasRoomAt(host: Host): boolean {
    const count = this.at(host);
    if (!host.reach.hasAnswered && this.around.hosts.count > 1) return count === 0;
    return count < host.limit.value * this.#depthAt(host);
  }

  /** For pieces, which have connections of their own. */
  spareAt(host: Host): number {
    return Math.min(host.limit.value - this.at(host), Math.floor(this.spareConnections));
  }

  count(task: Task, host: Host, change: 1 | -1): void {
    const before = this.#byHost.get(host);
    const count = (before?.count ?? 0) + change;
    const load = Math.ceil((count * this.around.settings.pipeline) / this.#depthAt(host));
    this.#load += load - (before?.load ?? 0);
    if (count === 0) this.#byHost.delete(host);
    else this.#byHost.set(host, { count, load });

    const held = this.#byTask.get(task) ?? 0;
    if (held + change === 0) this.#byTask.delete(task);
    else this.#byTask.set(task, held + change);
    if (task.isFile && (held === 0 || held + change === 0)) this.#files += change;
  }

  #depthAt(host: Host): number {
    return this.around.settings.pipeline === 1 ? 1 : this.around.transports.for(host.protocol).depth(host);
  }
}
