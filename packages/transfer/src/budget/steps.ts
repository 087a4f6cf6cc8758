// How far the controller moves, and what a move was worth.
import type { PathEstimate } from "./path-estimate.js";
import { type Level, REQUEST_BYTES, totalOf } from "./speedometer.js";

/**
 * Between two numbers of connections, the yield is 1 if the speed is in proportion to them, and 0 if it is the same. On
 * a link that is shared, it equals the neighbours' share, so they are left half.
 */
export const YIELD = { least: 0.5, full: 0.75 };
/** Factors. A server's limit may allow bursts, so steps are small for a while after it has refused. */
export const STEP = { wary: 1.25, afterRest: 1.5, first: 2, far: 4, largest: 8 };
/**
 * A trial takes a dozen round trips, and loss slows each connection in proportion, so a distant host starts higher.
 * Not so once it brings `unhinderedBytes` in a round trip: then it loses next to nothing, and may well fill the link.
 */
const BOLD_STEP = { connections: 4, roundTripMsForEach: 5, unhinderedBytes: 512 * 1024 };
/**
 * For a step to pay. A lone connection that loses packets may still be gathering speed, as under BBR, and the younger it
 * is the more it may gain, so what it has left is also weighed by its age in round trips.
 */
const ROUND_TRIPS_LEFT = { toStep: 15, toSplitUnderLoss: 40, timesAge: 1200 };
/** For each connection to get up to speed. An uneven speed is a sign of lost packets, which bring it down with time. */
const ROUND_TRIPS_OF_WORK = { even: 10, uneven: 4 };
const SHORTEST_ROUND_TRIP_MS = 20;
const FAR_MS = 100;
/** Kept beyond the connections that were of use, for the gaps between requests. */
const MARGIN = 1.25;

interface Workload {
  flowing: number;
  bytesLeft: number;
  path: Pick<PathEstimate, "shortestRoundTripMs">;
}

/** Whether large files come from so far away that each trial takes seconds. */
export function isFar({ flowing, path }: Workload): boolean {
  return flowing > 0 && path.shortestRoundTripMs >= FAR_MS;
}

/** The number to try next, for a factor of `step`. */
export function stepUp(level: Level, step: number, work: Workload): number {
  const { connections } = level;
  if (step < STEP.first) return connections * step;
  if (isOnlyWaiting(level, work)) return connections * STEP.largest;
  const factor = Math.max(isFar(work) ? STEP.far : STEP.first, step);
  const { shortestRoundTripMs } = work.path;
  if (totalOf(level) * shortestRoundTripMs > BOLD_STEP.unhinderedBytes) return connections * factor;
  return Math.max(connections * factor, BOLD_STEP.connections, shortestRoundTripMs / BOLD_STEP.roundTripMsForEach);
}

/** Whether most files take one empty round trip each, which shows that neither their bytes nor a queue count. */
export function isOnlyWaiting({ connections, speed, busyShare }: Level, { flowing, path }: Workload): boolean {
  const requestsEachRoundTrip = (speed * path.shortestRoundTripMs) / REQUEST_BYTES;
  // A busy thread hears the answers late, and a few large files add bytes that are not the small ones'.
  const isPrompt = requestsEachRoundTrip > 0.8 - busyShare / 2;
  return flowing < connections / 2 && isPrompt && (flowing > 0 || requestsEachRoundTrip < 1.5);
}

/** The most connections that what is left would keep busy for long enough. */
export function usefulCount(level: Level, { bytesLeft, path }: Workload, ageMs: number): number {
  const { connections, isEven } = level;
  const { toStep, toSplitUnderLoss, timesAge } = ROUND_TRIPS_LEFT;
  const roundTripMs = Math.max(SHORTEST_ROUND_TRIP_MS, path.shortestRoundTripMs);
  const roundTrips = bytesLeft / (totalOf(level) * roundTripMs);
  const least = isEven || connections > 1 ? toStep : Math.max(toSplitUnderLoss, timesAge / (ageMs / roundTripMs));
  if (roundTrips < least) return 0;
  return Math.floor((connections * roundTrips) / (isEven ? ROUND_TRIPS_OF_WORK.even : ROUND_TRIPS_OF_WORK.uneven));
}

/** After a step to `count` that has not paid in full. */
export function worthKeeping(before: Level, after: Level, count: number): number {
  if (count <= 2 * before.connections && yieldOf(before, after) < YIELD.least) return before.connections;
  // Where packets are lost, the speed before may have been a lucky one, so only a trial of fewer can tell.
  if (!before.isEven || !after.isEven) return count;
  return Math.max(before.connections, Math.min(count, Math.floor((MARGIN * totalOf(after)) / before.speed)));
}

export function yieldOf(fewer: Level, more: Level): number {
  return Math.log(totalOf(more) / totalOf(fewer)) / Math.log(more.connections / fewer.connections);
}
