import type { Connections } from "../budget/connections.js";
import type { Host } from "../budget/host.js";
import type { Engine, Task } from "../download/task.js";

export type LaneContext = Omit<Engine, "schedule"> & { readonly connections: Connections };

/** Two ticks, so that a host is never left with nothing to send. */
const BOOKED_SECONDS = 0.05;

/** Who has requests under way, counted by the host that was listed. */
export class Lanes {
  readonly #byHost = new WeakMap<Host, { count: number; load: number; pieces: number }>();
  readonly #tasks: Task[] = [];
  /** In units of which a connection holds `pipeline`, whether it carries that many requests or only one. */
  #load = 0;
  #count = 0;
  /** The tasks that count as files in flight. Like a line's waiters, and for the same reason, not a Set. */
  readonly #files: Task[] = [];
  /** By host, the files that proved large when no worker was spare, until their next turn. */
  readonly #turnedAway = new WeakMap<Host, Task[]>();

  constructor(private readonly around: LaneContext) {}

  get tasks(): readonly Task[] {
    return this.#tasks;
  }

  /** How many more files may be in flight. */
  get spareWorkers(): number {
    const { maxFiles, usualFiles } = this.around.settings;
    return (maxFiles ?? usualFiles) - this.#files.length;
  }

  /**
   * Whether the files of `host` count as in flight. With a pace they do only under the user's own limit. So it is for
   * files that are likely to be small, provided that one which proves large can be asked for again later.
   */
  needsWorker(host: Host): boolean {
    if (this.around.settings.maxFiles !== undefined) return true;
    if (host.pace) return false;
    const isLargeNext = this.#turnedAway.get(host)?.some((task) => !task.isOver) === true;
    return isLargeNext || !host.path.hasSmallFiles || !host.repeatsLinks;
  }

  /** For a file that has proved large. False if it has to wait for one. */
  claimWorker(task: Task, host: Host, { mayWait }: { mayWait: boolean }): boolean {
    if (host.pace || this.holdsWorker(task)) return true;
    const goesOn = this.spareWorkers > 0 || !mayWait;
    if (goesOn) this.#files.push(task);
    else this.#turnedAway.set(host, [...(this.#turnedAway.get(host) ?? []), task]);
    return goesOn;
  }

  holdsWorker(task: Task): boolean {
    return this.#files.includes(task);
  }

  /** How many more connections could be used, in all. Part of one, if requests can still join it. */
  get spareConnections(): number {
    const { maxConnections, pipeline = 1 } = this.around.settings;
    return maxConnections - this.#load / pipeline;
  }

  at(host: Host): number {
    return this.#byHost.get(host)?.count ?? 0;
  }

  /**
   * Whether a waiting task may have one at `host`, if `excused` of those in use do not count. Until it has answered
   * well, a host that is not alone gets a single one.
   */
  hasRoomAt(host: Host, excused: number): boolean {
    const count = this.at(host) - excused;
    const { hasServed, hasAnswered, isUnpromising } = host.reach;
    if (!hasServed && (!hasAnswered || isUnpromising) && this.around.hosts.count > 1) return count === 0;
    if (count + Number(host.isTestingLink) >= host.limit.modest && this.#avoidsCrowdAt(host)) return false;
    const depth = this.#count < this.around.settings.mostRequests ? this.depthAt(host) : 1;
    return count < host.limit.value * depth && !this.#isBookedUp(host);
  }

  /** Whether `host` could have more files at once if its links were known to work twice. */
  awaitsLinkTest(host: Host): boolean {
    if (host.repeatsLinks) return false;
    const { maxFiles, usualFiles } = this.around.settings;
    const most = host.limit.value * this.depthAt(host);
    return (most > host.limit.modest && this.#avoidsCrowdAt(host)) || (maxFiles === undefined && most > usualFiles);
  }

  /** A server that refuses one request too many may spend its link all the same. A number that the user gave is obeyed. */
  #avoidsCrowdAt(host: Host): boolean {
    const { maxFiles, pipeline } = this.around.settings;
    return !host.repeatsLinks && (maxFiles ?? pipeline ?? host.limit.given) === undefined;
  }

  /** Whether more hosts want a connection than can have one. */
  get isCrowded(): boolean {
    const { hosts, settings } = this.around;
    return hosts.count > settings.maxConnections && this.spareConnections < settings.maxConnections / 4;
  }

  /** For pieces, which have connections of their own. */
  spareAt(host: Host): number {
    if (this.#isBookedUp(host) || this.around.hosts.isPaused(host)) return 0;
    const spare = Math.min(
      host.limit.forPieces - this.at(host) + host.extraStreams,
      host.limit.requests - this.at(host),
      Math.floor(this.spareConnections),
    );
    return host.waitingTasks > 0 && this.#isMixed(host) ? Math.min(spare, this.owedToPiecesAt(host)) : spare;
  }

  /**
   * Small files wait for round trips and the processor, and large ones for the link, so a bulk service's do best side
   * by side. This many more pieces may go ahead of waiting files.
   */
  owedToPiecesAt(host: Host): number {
    const share = this.#isMixed(host) ? Math.floor(host.limit.forPieces / 2) : 0;
    return share - (this.#byHost.get(host)?.pieces ?? 0);
  }

  /** Whether its pieces have no more than their share. */
  keepsPiecesAt(host: Host): boolean {
    return this.#isMixed(host) && this.owedToPiecesAt(host) >= 0;
  }

  #isMixed({ pace, limit, path }: Host): boolean {
    return pace === "bulk" && limit.given === undefined && path.hasSmallFiles;
  }

  /** Call once the task's own count shows the change. */
  count(task: Task, host: Host, change: 1 | -1): void {
    let here = this.#byHost.get(host);
    if (!here) {
      here = { count: 0, load: 0, pieces: 0 };
      this.#byHost.set(host, here);
    }
    here.count += change;
    this.#count += change;
    if (task.lanes !== Math.max(0, change)) here.pieces = Math.max(0, here.pieces + change);
    const load = Math.ceil((here.count * (this.around.settings.pipeline ?? 1)) / this.depthAt(host));
    this.#load += load - here.load;
    here.load = load;

    if (task.lanes !== Math.max(0, change)) return;
    if (change > 0) this.#tasks.push(task);
    else remove(this.#tasks, task);
    if (change < 0) remove(this.#files, task);
    else if (task.isFile && this.needsWorker(host)) {
      this.#files.push(task);
      remove(this.#turnedAway.get(host) ?? [], task);
    }
  }

  /** Where requests are spaced, more of them waiting would only keep workers from other hosts. */
  #isBookedUp({ waitingRequests }: Host): boolean {
    const { requestsPerSecond } = this.around.settings;
    return requestsPerSecond > 0 && waitingRequests >= requestsPerSecond * BOOKED_SECONDS;
  }

  depthAt(host: Host): number {
    return this.around.transports.for(host.protocol).depth(host);
  }
}

function remove(tasks: Task[], task: Task): void {
  const place = tasks.indexOf(task);
  if (place >= 0) tasks.splice(place, 1);
}
