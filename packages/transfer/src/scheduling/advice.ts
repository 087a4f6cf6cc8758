import type { Host } from "../budget/host.js";
import type { DownloaderOptions, PipelineAdvice } from "../options.js";
import type { LaneContext } from "./lanes.js";

const PIPELINE = 16;
const LEAST_FILES = 32;
const LEAST_GAIN = 2;
const LEAST_TIME_LEFT_MS = 5000;
/** About what one process can publish, however soon they come. */
const MOST_FILES_PER_MS = 3;

/** Says once what would speed up a run that its own settings plainly hold back. */
export class Adviser {
  #hasSpoken = false;

  constructor(
    private readonly around: LaneContext,
    private readonly listeners: Pick<DownloaderOptions, "onPipelineAdvice" | "onConnectionAdvice">,
  ) {}

  review(inUse: Iterable<Host>): void {
    const { settings, hosts, transports } = this.around;
    const { onPipelineAdvice, onConnectionAdvice } = this.listeners;
    if (this.#hasSpoken || settings.requestsPerSecond > 0) return;
    for (const host of inUse) {
      const { given, value, controller } = host.limit;
      if (hosts.hasRateLimit(host) || (given === undefined && value !== controller.bounds?.most)) continue;
      const isUnshared = (settings.pipeline ?? 1) === 1 && transports.for(host.protocol).depth(host) === 1;
      const advice = onPipelineAdvice && isUnshared && (given || host.pace !== "bulk") && pipelineAdviceFor(host);
      const isHeldBack = given === undefined && host.pace !== "bulk" && value < settings.maxConnections;
      if (advice) onPipelineAdvice(advice);
      else if (onConnectionAdvice && isHeldBack && controller.wantsMore)
        onConnectionAdvice({ host: host.name, connections: value });
      else continue;
      this.#hasSpoken = true;
      return;
    }
  }
}

/** What `pipeline` would gain on the waiting files of a host, if that is plainly worth saying. */
function pipelineAdviceFor(host: Host): PipelineAdvice | undefined {
  const { count, waitMs, totalMs } = host.path.smallFiles;
  const connections = host.limit.value;
  if (count < LEAST_FILES || (host.waitingTasks * totalMs) / connections < LEAST_TIME_LEFT_MS) return undefined;
  // Without TLS there is no HTTP/2, and a server works on pipelined requests in turn: only the way there is saved.
  const wayMs = Math.min(waitMs, host.path.setupMs - host.path.roundTripMs);
  const savedMs = { "https:": waitMs, "http:": wayMs }[host.protocol] ?? 0;
  const gain = Math.min(
    totalMs / (totalMs - savedMs * (1 - 1 / PIPELINE)),
    (MOST_FILES_PER_MS * totalMs) / connections,
  );
  return gain >= LEAST_GAIN ? { host: host.name, pipeline: PIPELINE, gain: Math.floor(gain) } : undefined;
}
