import type { Host } from "../budget/host.js";
import { Speedometer } from "../budget/speedometer.js";
import { Download } from "../download/download.js";
import type { Mirror } from "../download/mirror.js";
import type { Request } from "../download/request.js";
import type { LaneContext, Lanes } from "./lanes.js";
import { Survey } from "./survey.js";

const THROTTLE_MEMORY_MS = 1000;
/** A piece that ends within this time is left to, since closing it would waste what is on its way. */
const SOON_MS = 1500;

interface Use {
  /** The oldest task's, which has been through its redirects. */
  mirror: Mirror;
  connections: number;
  flowing: number;
  bytesLeft: number;
}

/** Shows each host's controller how its connections are doing, and closes those that it gives back. */
export class Growing {
  /** Of the hosts that were in use at the last tick. */
  #speedometers = new Map<Host, Speedometer>();

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
  ) {}

  tick(isDiskFull: boolean): void {
    const { clock } = this.around;
    const [nowMs, busyMs, earlier] = [clock.now(), clock.platform.busyMs(), this.#speedometers];
    this.#speedometers = new Map();
    for (const [host, { mirror, connections, flowing, bytesLeft }] of this.#uses(nowMs)) {
      const { limit } = host;
      const speedometer = earlier.get(host) ?? new Speedometer();
      this.#speedometers.set(host, speedometer);
      const { path } = mirror.servingHost;
      // A small file's wait includes the server's thinking, whereas a large one's bytes come with each round trip.
      speedometer.record(
        limit.controller.effort,
        nowMs,
        busyMs,
        flowing > 0 ? path.shortestRoundTripMs : path.roundTripMs,
      );
      const before = limit.forPieces;
      limit.controller.observe({
        nowMs,
        speedometer,
        connections: Math.max(1, Math.round(connections)),
        flowing,
        bytesLeft: host.waitingTasks > 0 ? Infinity : bytesLeft,
        isBraked: isDiskFull || nowMs - host.throttledAtMs < THROTTLE_MEMORY_MS,
        path,
      });
      if (limit.controller.hasCount && limit.forPieces < before)
        this.#closePieces(host, Math.round(connections) - limit.forPieces);
    }
  }

  #uses(nowMs: number): Map<Host, Use> {
    const uses = new Map<Host, Use>();
    for (const task of this.lanes.tasks) {
      const assembly = task instanceof Download && task.assembly?.mayBeSplit ? task.assembly : undefined;
      for (const [index, request] of task.requests.entries()) {
        const { mirror, stage, sharers } = request;
        const use = uses.get(mirror.host) ?? { mirror, connections: 0, flowing: 0, bytesLeft: 0 };
        uses.set(mirror.host, use);
        use.connections += 1 / sharers;
        if (!assembly) continue;
        request.reportWork(nowMs);
        if (stage === "answered") use.flowing++;
        const isFirstHere = task.requests.findIndex((each) => each.mirror.host === mirror.host) === index;
        if (isFirstHere) use.bytesLeft += (assembly.version?.size as number) - assembly.bytes;
      }
    }
    return uses;
  }

  /** The slowest go first, and each file keeps a request that is flowing. */
  #closePieces(host: Host, count: number): void {
    const survey = new Survey(this.around, this.lanes);
    const msLeft = (download: Download, request: Request): number => {
      const piece = download.assembly?.pieceOf(request);
      return piece ? (piece.end - piece.position) / request.gauge.bytesPerMs : 0;
    };
    const pieces = this.lanes.tasks
      .filter((task) => task instanceof Download)
      .flatMap((download) => download.requests.map((request) => ({ download, request })))
      .filter(({ request }) => request.mirror.host === host && request.ask.kind === "range")
      .sort((a, b) => a.request.gauge.bytesPerMs - b.request.gauge.bytesPerMs);
    for (const { download, request } of pieces.slice(0, Math.max(0, count))) {
      const isSpared = download.requests.some(
        (each) => each !== request && (request.stage !== "answered" || survey.isFlowing(each)),
      );
      if (isSpared && msLeft(download, request) > SOON_MS) download.close(request);
    }
  }
}
