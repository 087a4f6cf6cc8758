import { FailureWatch } from "./failure-watch.js";
import { type Effort, type PathEstimate, REQUEST_BYTES } from "./path-estimate.js";

/** The first step is blind. One that pays in full is followed by its square, up to the largest. */
const STEPS = { wary: 1.25, afterRest: 1.5, first: 2, largest: 4 };
/** A step has paid in full if it kept this much of what a full link would have taken from each connection's speed. */
const FULL_PAY = 0.75;
/** A smaller gain may be noise. */
const LEAST_GAIN = 1.1;
/** Kept beyond the connections that were of use, for the gaps between requests. */
const MARGIN = 1.25;
/** Speeds that change by more than this share from one window to the next have not settled. */
const STEADY = 0.15;
const SHORTEST_WINDOW_MS = 100;
/** A step that does not pay at once gets this long, which covers TCP's slow start. */
const TRIAL = { roundTrips: 10, leastMs: 600 };
/** Doubles after each step that did not pay. */
const FIRST_REST_MS = 1000;
const LONGEST_REST_MS = 60_000;
/** Beyond this share of its time, the thread has nothing left for more connections. */
const MOST_BUSY = 0.9;
const BUSY_SPELL = 0.6;
/** With less work left, new connections would hardly get up to speed, and splitting for them would waste too much. */
const LEAST_ROUND_TRIPS_LEFT = 20;
/** For this long after a cut, every step is small and is followed by a rest, since a server's limit may allow bursts. */
const WARY_MS = 30_000;
const SAMPLES_KEPT = 200;

/** How things stand at a tick. */
export interface Observation {
  nowMs: number;
  /** The platform's. */
  busyMs: number;
  /** Requests under way. */
  lanes: number;
  /** Those of them that are bringing a large file. */
  flowing: number;
  /** Of the files under way. Infinity while others wait. */
  bytesLeft: number;
  /** What `maxConnections` allows. */
  most: number;
  /** Whether one of our own limits, or the disk, holds the bytes back. */
  isBraked: boolean;
  /** To the host that serves the bytes. */
  path: Pick<PathEstimate, "roundTripMs" | "shortestRoundTripMs" | "setupMs">;
}

type Sample = Effort & Pick<Observation, "nowMs" | "busyMs">;

/** Averages over a stretch of time. */
interface Span {
  /** Those that were at work, which leaves out any that were still being set up. */
  connections: number;
  /** Of each. */
  speed: number;
  busyShare: number;
}

/** A step that is being tried, and how things stood before it. */
interface Trial {
  from: number;
  speed: number;
  /** When its new connections should be open. */
  joinedAtMs: number;
}

/**
 * Finds how many connections a bulk service should get, the hosts that it redirects to included.
 *
 * While there is room, each connection stays as fast as it was when there were fewer, and that shows within a round
 * trip. Once the link, the server or the machine is full they only share the same total, so the step is taken back
 * and tried again later, in case things have changed.
 */
export class Growth {
  readonly paths = new Set<PathEstimate>();
  readonly failures = new FailureWatch();
  #count: number;
  #samples: Sample[] = [];
  #trial: Trial | undefined;
  #step = STEPS.first;
  #hasStepped = false;
  #isRising = true;
  /** Before the first step, how it went while only a few connections were open. */
  #early: (Pick<Trial, "from" | "speed"> & { isSteady: boolean }) | undefined;
  #waryUntilMs = 0;
  #restMs = FIRST_REST_MS;
  #restsUntilMs = 0;

  constructor(private readonly start: number) {
    this.#count = start;
  }

  get count(): number {
    return this.#count;
  }

  /** Whether more connections are likely soon. */
  get isRising(): boolean {
    return this.#isRising;
  }

  /** Call on every tick on which the service is in use. */
  observe(seen: Observation): void {
    const { nowMs, lanes, flowing, path } = seen;
    const windowMs = Math.max(SHORTEST_WINDOW_MS, path.roundTripMs);
    this.#record(seen, windowMs);
    const fewer = this.failures.review({ ...seen, windowMs, count: this.#count, start: this.start });
    if (fewer !== undefined) return this.#cutTo(fewer, nowMs);
    const recent = this.#span(nowMs, windowMs);
    if (!recent || nowMs < this.#restsUntilMs) return;
    const { connections, speed } = recent;
    const previous = this.#span(nowMs - windowMs, windowMs);
    // In TCP's slow start connections speed up by themselves, which would pass for room.
    const isSteady = previous !== undefined && Math.abs(speed / previous.speed - 1) <= STEADY;
    if (!this.#hasStepped && flowing > 0 && flowing <= this.#count / 2 && connections >= 0.75)
      this.#early = { from: connections, speed, isSteady };

    const mayGrow = isSteady && this.#wantsMore(seen, recent);
    const [trial, early] = [this.#trial, this.#early];
    if (trial) {
      // The effect of a small step is too like noise to be judged at a glance.
      const isPlain = this.#step >= STEPS.first && nowMs >= trial.joinedAtMs + windowMs / 2;
      if (mayGrow && isPlain && paysInFull(trial, lanes, speed)) this.#growFaster(seen, speed);
      else if (nowMs >= trial.joinedAtMs + trialMs(path)) this.#judge(trial, seen);
    } else if (!mayGrow) return;
    else if (this.#hasStepped) this.#grow(seen, this.#speedAtRest(nowMs) ?? speed);
    else if (early?.isSteady && paysInFull(early, lanes, speed)) this.#growFaster(seen, speed);
    else if (flowing === 0 && isOnlyWaiting(speed, path)) this.#growFaster(seen, speed);
    else if (previous.connections < connections / 2) return;
    // Where the first few were much faster, the link is full already.
    else if (early && speed < early.speed / 2) this.#rest(nowMs);
    else this.#grow(seen, speed);
  }

  /** Whether all the connections are at work, and nothing else is known to be the limit. */
  #wantsMore({ lanes, bytesLeft, isBraked, path }: Observation, { connections, speed, busyShare }: Span): boolean {
    const isAllAtWork = lanes >= 0.9 * this.#count && lanes <= this.#count && connections >= 0.75 * lanes;
    const hasWorkLeft = bytesLeft / (lanes * speed) > LEAST_ROUND_TRIPS_LEFT * path.roundTripMs;
    return isAllAtWork && hasWorkLeft && !isBraked && busyShare < MOST_BUSY;
  }

  /** Connections that were taken back may have been at work until just now, and their share is the others'. */
  #speedAtRest(nowMs: number): number | undefined {
    const span = this.#span(nowMs, FIRST_REST_MS / 2);
    return span && span.speed * Math.max(1, span.connections / this.#count);
  }

  #growFaster(seen: Observation, speed: number): void {
    this.#step = Math.min(STEPS.largest, this.#step ** 2);
    this.#restMs = FIRST_REST_MS;
    this.#grow(seen, speed);
  }

  #cutTo(count: number, nowMs: number): void {
    this.#waryUntilMs = nowMs + WARY_MS;
    this.#count = count;
    // Further cuts for the same trouble do not make the rest longer.
    if (nowMs >= this.#restsUntilMs) this.#rest(nowMs);
  }

  #grow({ nowMs, most, path }: Observation, speed: number): void {
    const from = this.#count;
    this.#count = Math.max(from, Math.min(most, Math.ceil(from * this.#step)));
    this.#trial = this.#count > from ? { from, speed, joinedAtMs: nowMs + path.setupMs } : undefined;
    this.#hasStepped = true;
    this.#isRising = this.#count < most;
    this.#early = undefined;
  }

  /** Keeps as many connections as the total speed is worth. */
  #judge(trial: Trial, seen: Observation): void {
    const [{ from, speed }, { nowMs, lanes, path }] = [trial, seen];
    const span = this.#span(nowMs, trialMs(path) / 2);
    // A busy spell, as when threads start, says nothing about the network.
    if (span && span.busyShare > BUSY_SPELL) return;
    const mayGoOn = span && nowMs >= this.#waryUntilMs && this.#wantsMore(seen, span);
    if (mayGoOn && paysInFull(trial, lanes, span.speed)) return this.#growFaster(seen, span.speed);
    const worth = span ? (span.connections * span.speed) / speed : 0;
    if (worth < from * LEAST_GAIN) this.#count = from;
    else {
      this.#count = Math.min(this.#count, Math.ceil(worth * MARGIN));
      this.#restMs = FIRST_REST_MS;
    }
    this.#rest(nowMs);
  }

  #rest(nowMs: number): void {
    this.#trial = this.#early = undefined;
    this.#hasStepped = true;
    this.#isRising = false;
    this.#step = nowMs < this.#waryUntilMs ? STEPS.wary : STEPS.afterRest;
    this.#restsUntilMs = nowMs + this.#restMs;
    this.#restMs = Math.min(LONGEST_REST_MS, 2 * this.#restMs);
  }

  #record({ nowMs, busyMs }: Observation, windowMs: number): void {
    const sample = { nowMs, busyMs, work: 0, connectionMs: 0 };
    for (const { effort } of this.paths) {
      sample.work += effort.work;
      sample.connectionMs += effort.connectionMs;
    }
    const wasIdle = nowMs - (this.#samples.at(-1)?.nowMs ?? nowMs) > 4 * windowMs;
    if (wasIdle) this.#samples = [];
    if (this.#samples.push(sample) > SAMPLES_KEPT) this.#samples.shift();
  }

  /** Undefined if nothing was heard in it. */
  #span(untilMs: number, lengthMs: number): Span | undefined {
    const last = this.#samples.findLast(({ nowMs }) => nowMs <= untilMs);
    const first = last && this.#samples.findLast(({ nowMs }) => nowMs <= last.nowMs - lengthMs);
    if (!last || !first || last.connectionMs === first.connectionMs) return undefined;
    const [ms, connectionMs] = [last.nowMs - first.nowMs, last.connectionMs - first.connectionMs];
    return {
      connections: connectionMs / ms,
      speed: (last.work - first.work) / connectionMs,
      busyShare: (last.busyMs - first.busyMs) / ms,
    };
  }
}

function paysInFull(before: Pick<Trial, "from" | "speed">, lanes: number, speed: number): boolean {
  const onFullLink = before.from / lanes;
  return speed / before.speed >= onFullLink + FULL_PAY * (1 - onFullLink);
}

/** Whether files take one empty round trip each, which shows that neither their bytes nor a queue count for anything. */
function isOnlyWaiting(speed: number, { shortestRoundTripMs }: Observation["path"]): boolean {
  return Math.abs((speed * shortestRoundTripMs) / REQUEST_BYTES - 1) <= STEADY;
}

function trialMs({ roundTripMs }: Observation["path"]): number {
  return Math.max(TRIAL.leastMs, TRIAL.roundTrips * roundTripMs);
}
