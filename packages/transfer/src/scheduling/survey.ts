import type { Host } from "../budget/host.js";
import type { Piece } from "../download/assembly.js";
import type { Mirror } from "../download/mirror.js";
import type { Request, RequestEstimate } from "../download/request.js";
import type { Task } from "../download/task.js";
import { typical } from "./laggards.js";
import type { LaneContext, Lanes } from "./lanes.js";
import type { BusyWorker, Worker } from "./shares.js";
import { Waste } from "./waste.js";

/**
 * Stands in until something has been measured. It is low, because too high a guess overloads the one connection that
 * has a head start, while the cost of too low a guess is spread over all the others.
 */
const ASSUMED_BYTES_PER_MS = 1024;
const THROTTLE_MEMORY_MS = 1000;
/** How long a reply must flow under a rate limit, without meeting it, to show that the limit is not the brake. */
const UNTHROTTLED_TRIAL_MS = 300;

/** A host's connections that are flowing, and have been for long enough to measure. */
interface FlowingConnections {
  members: Set<Request>;
  /** In order, with those that have just gone idle. */
  speeds: number[];
  typicalAgeMs: number | undefined;
}

/** A connection that could be put to work. Its delay includes what it loses to slow start. */
export interface Newcomer extends Worker {
  expected: Pick<RequestEstimate, "waitMs" | "isWarm">;
}

const wastes = new WeakMap<Host, Waste>();

/** A snapshot of all open requests, as the estimates that sharing and replacing decide by. */
export class Survey {
  readonly nowMs: number;
  readonly #flowingSets = new Map<Host, FlowingConnections>();
  readonly #awaitingFiles = new Set<Host>();

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
  ) {
    this.nowMs = around.clock.now();
    const flowing = new Map<Host, Request[]>();
    for (const task of lanes.tasks) {
      for (const request of task.requests) {
        const host = request.mirror.servingHost;
        if (request.ask.kind === "file" && request.stage !== "answered") this.#awaitingFiles.add(host);
        if (!flowing.has(host)) flowing.set(host, []);
        const isMeasured = request.gauge.isSettled(host.path.roundTripMs) && request.sharers === 1;
        if (isMeasured && this.isFlowing(request)) flowing.get(host)?.push(request);
      }
    }
    for (const [host, members] of flowing) {
      const { bytesPerMs } = host.path;
      const idle = bytesPerMs === undefined ? [] : Array<number>(host.idleConnections).fill(bytesPerMs);
      if (members.length + idle.length === 0) continue;
      const speeds = [...members.map(({ gauge }) => gauge.bytesPerMs), ...idle].sort((a, b) => a - b);
      const typicalAgeMs = typical(members.map(({ gauge }) => gauge.ageMs));
      this.#flowingSets.set(host, { members: new Set(members), speeds, typicalAgeMs });
    }
  }

  /** Requests that could be sent to `mirror` now. */
  spare(mirror: Mirror): number {
    return Math.max(0, Math.min(this.lanes.spareAt(mirror.host), this.room(mirror)));
  }

  /** Connections that its limit still allows, although they might add no speed. */
  room({ servingHost }: Mirror): number {
    return servingHost.limit.value - servingHost.busyConnections - servingHost.waitingRequests;
  }

  wasteAt(host: Host): Waste {
    if (!wastes.has(host)) wastes.set(host, new Waste());
    return wastes.get(host) as Waste;
  }

  /** Whether the request may be waiting only for those ahead of it on its connection, as in a pipeline. */
  mayBeInLine({ mirror: { host }, sharers, isStream }: Request): boolean {
    return isStream ? sharers > 1 : this.around.transports.for(host.protocol).depth(host) > 1;
  }

  /** Whether one of our own rate limits is, or may be, what holds this task back. */
  isThrottled({ requests, hasOwnRate }: Task): boolean {
    const { hosts } = this.around;
    const isUntried = requests.every(({ gauge }) => gauge.ageMs + gauge.silentMs(this.nowMs) < UNTHROTTLED_TRIAL_MS);
    return requests.some(({ mirror: { host, servingHost } }) => {
      if (!hasOwnRate && !hosts.hasRateLimit(host) && !hosts.hasRateLimit(servingHost)) return false;
      return isUntried || this.nowMs - Math.max(host.throttledAtMs, servingHost.throttledAtMs) < THROTTLE_MEMORY_MS;
    });
  }

  /** Whether files that were asked for with this one are about to show their sizes. One of them may need help more. */
  expectsRivals(lead: Request | undefined): boolean {
    if (!lead || !this.#awaitingFiles.has(lead.mirror.servingHost)) return false;
    return lead.gauge.ageMs + lead.gauge.silentMs(this.nowMs) < lead.mirror.servingHost.path.roundTripMs / 2;
  }

  isFlowing({ stage, gauge, mirror }: Request): boolean {
    return stage === "answered" && gauge.silentMs(this.nowMs) < Math.max(100, 2 * mirror.servingHost.path.roundTripMs);
  }

  /** Whether a connection that took over its work would only get the same share of the same link. */
  isOnFullLink({ mirror }: Request): boolean {
    return mirror.host.limit.controller.isFull;
  }

  /** Undefined when none of the host's connections is flowing. */
  typicalAgeAt(host: Host): number | undefined {
    return this.#flowingSets.get(host)?.typicalAgeMs;
  }

  /** The typical speed of `host`'s connections, those that have just gone idle included. */
  speedAt(host: Host, except?: Request): number | undefined {
    const flowingSet = this.#flowingSets.get(host);
    if (!flowingSet || !except || !flowingSet.members.has(except))
      return flowingSet?.speeds[flowingSet.speeds.length >> 1];
    // The upper median of the others, without sorting them again.
    const middle = (flowingSet.speeds.length - 1) >> 1;
    return flowingSet.speeds[except.gauge.bytesPerMs > (flowingSet.speeds[middle] as number) ? middle : middle + 1];
  }

  /** What the other connections of its host bring together. */
  speedBeside(request: Request): number {
    const members = this.#flowingSets.get(request.mirror.servingHost)?.members ?? [];
    return [...members].reduce((sum, each) => sum + (each === request ? 0 : each.gauge.bytesPerMs), 0);
  }

  newcomer({ servingHost: host }: Mirror): Newcomer {
    const [{ path }, bytesPerMs] = [host, this.#expectedSpeed(host)];
    const isWarm = host.idleConnections > host.waitingRequests;
    const waitMs = isWarm ? path.roundTripMs : path.setupMs;
    return {
      bytesPerMs,
      delayMs: waitMs + (isWarm ? 0 : path.slowStartLagMs(bytesPerMs)),
      expected: { waitMs, isWarm },
    };
  }

  /** A silent connection is expected back when the host's pauses usually end; past that, after as long again. */
  estimate(request: Request, { position, end }: Piece): BusyWorker {
    const { gauge, stage, mirror, estimate } = request;
    const { path } = mirror.servingHost;
    const silentMs = gauge.silentMs(this.nowMs);
    const waitMs = stage === "answered" ? 0 : (estimate.waitMs ?? path.setupMs);
    const delayMs = this.isFlowing(request)
      ? 0
      : Math.abs(waitMs + (silentMs > waitMs ? path.pause.at(this.nowMs) : 0) - silentMs);
    const usual = this.#expectedSpeed(mirror.servingHost);
    const own = gauge.isSettled(path.roundTripMs) ? gauge.bytesPerMs : undefined;
    const lagMs = estimate.isWarm || (own ?? 0) >= usual ? 0 : path.slowStartLagMs(usual, gauge.ageMs);
    return { remaining: end - position, bytesPerMs: lagMs > 0 ? usual : (own ?? usual), delayMs: delayMs + lagMs };
  }

  #expectedSpeed(host: Host): number {
    return this.speedAt(host) ?? host.path.bytesPerMs ?? ASSUMED_BYTES_PER_MS;
  }
}
