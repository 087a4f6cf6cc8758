import type { Host } from "../budget/host.js";
import type { PipelineAdvice } from "../options.js";

const PIPELINE = 16;
const LEAST_FILES = 32;
const LEAST_GAIN = 2;
const LEAST_TIME_LEFT_MS = 5000;
/** About what one process can publish, however soon they come. */
const MOST_FILES_PER_MS = 3;

/** What `pipeline` would gain on the `waiting` files of a host, if that is plainly worth saying. */
export function pipelineAdviceFor(host: Host, waiting: number): PipelineAdvice | undefined {
  const { count, waitMs, totalMs } = host.path.smallFiles;
  const connections = host.limit.value;
  if (count < LEAST_FILES || (waiting * totalMs) / connections < LEAST_TIME_LEFT_MS) return undefined;
  // Without TLS there is no HTTP/2, and a server works on pipelined requests in turn: only the way there is saved.
  const wayMs = Math.min(waitMs, host.path.setupMs - host.path.roundTripMs);
  const savedMs = { "https:": waitMs, "http:": wayMs }[host.protocol] ?? 0;
  const gain = Math.min(
    totalMs / (totalMs - savedMs * (1 - 1 / PIPELINE)),
    (MOST_FILES_PER_MS * totalMs) / connections,
  );
  return gain >= LEAST_GAIN ? { host: host.name, pipeline: PIPELINE, gain: Math.floor(gain) } : undefined;
}
