import { FailureWatch } from "./failure-watch.js";
import type { PathEstimate } from "./path-estimate.js";
import { type Effort, type Level, type Speedometer, totalOf, type Use } from "./speedometer.js";
import { isFar, isOnlyWaiting, STEP, stepUp, usefulCount, worthKeeping, YIELD, yieldOf } from "./steps.js";

/** A step's first new connections, whose handshakes show whether the link has a queue. */
const SCOUTS = 2;
/** Bytes that wait behind a lost packet come late, so a step fails only after so many `windows`. */
const TRIAL = { windows: 8, longestWindows: 20, toShedMs: 2500 };
/** Doubles after each trial. On a link that is plainly full a trial costs speed, since it makes the others lose packets. */
const REST = { firstMs: 1000, longestMs: 60_000, waryMs: 30_000, plainlyFullMs: 10_000 };
/** Trying fewer may cost some windows' speed, so it is for a job with this many left. At a host's bound it waits too. */
const TO_TRY_FEWER = { windowsLeft: 60, afterMs: 10_000 };
/** Beyond the first share of its time, the thread has nothing left. Beyond the second, speeds say little of the network. */
const BUSY = { full: 0.9, spell: 0.6 };
/** Below these shares of the best total speed, the link is no longer full, and a rest is cut short. */
const SHARE_OF_BEST = { full: 0.75, changed: 0.5 };

/** How things stand at a tick. */
export interface Observation extends Use {
  speedometer: Speedometer;
  /** Of the files under way. Infinity while others wait. */
  bytesLeft: number;
  /** Whether one of our own limits, or the disk, holds the bytes back. */
  isBraked: boolean;
  /** To the host that serves the bytes. */
  path: PathEstimate;
}

export interface Bounds {
  /** How many files begin at once. */
  start: number;
  /** Waiting files get this many even where fewer would do, so that one does not hold up the rest. */
  least: number;
  most: number;
  /** Whether the first step may come before speeds have settled, where that takes seconds or files only wait for it. */
  isEager: boolean;
}

/** Another number of connections that is being tried. */
interface Trial {
  before: Level;
  count: number;
  beganAtMs: number;
  /** Until a handshake of its own has been heard. */
  mayMeetQueue: boolean;
}

/**
 * Finds how many connections a host should get, the hosts that it redirects to included.
 *
 * It tries another number, waits for the speed to settle, and keeps the larger of the two only if the speed grew by at
 * least the square root of their ratio. A smaller gain comes from a link that is full, or from a neighbour's share of it.
 * While a direction pays it goes on in it. Then it rests, and tries the other.
 *
 * A handshake that has to wait in a queue, or is dropped from one, shows a full link sooner, before the new connections
 * have cost anything.
 */
export class Controller {
  readonly effort: Effort = { work: 0, connectionMs: 0 };
  readonly failures = new FailureWatch();
  /** Undefined where the user has given the number. */
  bounds: Bounds | undefined;
  /** Undefined until the first connections have been measured. */
  #count: number | undefined;
  #trial: Trial | undefined;
  /** Speeds from before this time are of another number of connections. */
  #changedAtMs = 0;
  #step = STEP.first;
  #triesFewer = false;
  /** Of the last trial. */
  #yield: number | undefined;
  /** Since the last trial. */
  #bestTotal = 0;
  #bestCount = 1;
  #hasSlowed = false;
  #restMs = REST.firstMs;
  #restsUntilMs = 0;
  #plainlyFullUntilMs = 0;
  #waryUntilMs = 0;
  #cutCount = Infinity;
  #seenAtMs = 0;
  #isFull = false;
  /** Until a trial's handshake is heard in time. */
  #hasLostScouts = false;

  /** How many connections waiting files may have. */
  get forFiles(): number {
    const { start, least, most } = this.bounds ?? UNBOUNDED;
    const floor = this.#trial ? 1 : Math.min(least, this.#isWary ? this.#cutCount : least);
    return Math.min(most, Math.max(floor, this.#count ?? start));
  }

  /** Up to how many connections files may be split. None is, until more might help or have lately brought more. */
  get forPieces(): number {
    return this.#count ?? (this.#hasSlowed ? this.#bestCount : 1);
  }

  /** Whether `forPieces` comes of a trial or a refusal, so that connections beyond it should be given back. */
  get hasCount(): boolean {
    return this.#count !== undefined;
  }

  /** Whether the number is likely to change soon. */
  get isSearching(): boolean {
    return this.#trial !== undefined;
  }

  /** Whether the link brings all that it can, so that one connection gains only what another loses. */
  get isFull(): boolean {
    return this.#isFull;
  }

  /** Whether the link is known to carry more than it does now. */
  get hasSlowed(): boolean {
    return this.#hasSlowed;
  }

  /** Whether it has all the connections that it may have, and they have paid in full. */
  get wantsMore(): boolean {
    return this.#count === this.bounds?.most && !this.#trial && (this.#yield ?? 0) >= YIELD.full;
  }

  get #isWary(): boolean {
    return this.#seenAtMs < this.#waryUntilMs;
  }

  /** Call on every tick on which the host is in use. */
  observe(seen: Observation): void {
    const { nowMs, speedometer, connections, flowing, path } = seen;
    if (nowMs - this.#seenAtMs > REST.longestMs) this.#startOver();
    this.#seenAtMs = nowMs;
    const total = speedometer.recentTotal(nowMs);
    const sustained = Math.min(total, speedometer.recentTotal(nowMs, 2));
    if (sustained > this.#bestTotal) [this.#bestTotal, this.#bestCount] = [sustained, connections];
    this.#hasSlowed = total < SHARE_OF_BEST.full * this.#bestTotal;
    if (this.bounds) {
      const [{ windowMs }, { start }] = [speedometer, this.bounds];
      const fewer = this.failures.review({
        nowMs,
        windowMs,
        path,
        lanes: connections,
        flowing,
        count: this.forFiles,
        start,
      });
      if (fewer !== undefined) this.cutTo(fewer, nowMs);
      else if (!this.#trial) this.#considerTrial(this.bounds, seen);
      else if (this.#trial.count > this.#trial.before.connections) this.#judgeMore(this.#trial, this.bounds, seen);
      else this.#judgeFewer(this.#trial, this.bounds, seen);
    }
    this.#isFull = (path.queueMs > 0 || (this.#yield ?? 1) < YIELD.full) && !this.#trial && !this.#hasSlowed;
  }

  /** The host has refused or failed too much. */
  cutTo(count: number, nowMs: number): void {
    this.#waryUntilMs = nowMs + REST.waryMs;
    this.#cutCount = count;
    this.#count = Math.min(count, this.#count ?? count);
    this.#yield = undefined;
    // Further cuts for the same trouble do not make the rest longer.
    if (this.#trial || nowMs >= this.#restsUntilMs) this.#rest(nowMs);
  }

  #considerTrial(bounds: Bounds, seen: Observation): void {
    const { nowMs, speedometer } = seen;
    const hasChanged = speedometer.recentTotal(nowMs, 2) < SHARE_OF_BEST.changed * this.#bestTotal && !this.#isWary;
    if (!hasChanged && nowMs < this.#restsUntilMs) return;
    const glance = bounds.isEager && this.#count === undefined ? speedometer.glance(seen) : undefined;
    const isBlind = glance && (isFar(seen) || isOnlyWaiting(glance, seen));
    const level = isBlind ? glance : speedometer.settled(this.#changedAtMs, seen);
    if (!level) return;
    if (hasChanged) this.#step = Math.max(this.#step, STEP.first);
    // At its bound only fewer can be tried, which is worth its cost in a long job.
    const isAtBound = level.connections >= bounds.most && nowMs - speedometer.sinceMs > TO_TRY_FEWER.afterMs;
    const isLong = seen.bytesLeft > TO_TRY_FEWER.windowsLeft * speedometer.windowMs * totalOf(level);
    const triesFewer = isLong && (isAtBound || (this.#triesFewer && !this.#hasSlowed));
    if (triesFewer && this.#tryFewer(level, bounds, seen)) return;
    if (this.#hasSlowed || nowMs >= this.#plainlyFullUntilMs) this.#tryMore(level, bounds, seen);
  }

  #tryMore(before: Level, { most }: Bounds, seen: Observation): void {
    const { nowMs, connections, bytesLeft, isBraked } = seen;
    const isAllAtWork = connections >= 0.9 * (bytesLeft === Infinity ? this.forFiles : this.forPieces);
    if (!isAllAtWork || isBraked || before.busyShare >= BUSY.full) return;
    const wanted = Math.ceil(stepUp(before, this.#step, seen));
    const bound = Math.min(most, usefulCount(before, seen, nowMs - seen.speedometer.sinceMs));
    // What a leap would leave is not worth a trial of its own.
    const count = this.#step === STEP.largest && STEP.afterRest * wanted > bound ? bound : Math.min(wanted, bound);
    if (count <= connections) return;
    this.#count = Math.min(count, connections + SCOUTS);
    this.#trial = { before, count, beganAtMs: nowMs, mayMeetQueue: true };
  }

  #judgeMore(trial: Trial, bounds: Bounds, seen: Observation): void {
    const { nowMs, speedometer, connections, path } = seen;
    const { before, count } = trial;
    if (trial.mayMeetQueue && path.hasHeardHandshakeSince(trial.beganAtMs)) {
      trial.mayMeetQueue = this.#hasLostScouts = false;
      if (path.queueMs > 0) return this.#keep(before, 0, nowMs);
    }
    if (this.#changedAtMs <= trial.beganAtMs) {
      const scouts = trial.mayMeetQueue ? path.unheardHandshakes(trial.beganAtMs, nowMs) : "none";
      if (scouts === "awaited") return;
      if (scouts === "lost" && !this.#hasLostScouts) return this.#putOff(before, nowMs);
      this.#count = count;
      this.#changedAtMs = nowMs + path.setupMs;
    }
    const windows = (nowMs - this.#changedAtMs) / speedometer.windowMs;
    const isOverdue = windows > TRIAL.longestWindows;
    const level = isOverdue ? speedometer.average(seen) : speedometer.settled(this.#changedAtMs, seen, before);
    if (!level || connections <= before.connections) return void (isOverdue && this.#keep(before, 0, nowMs));
    const earned = yieldOf(before, level);
    const isPlain = before.isEven && level.isEven;
    if (earned < YIELD.full && ((!isPlain && windows < TRIAL.windows) || level.busyShare >= BUSY.spell)) return;
    // Waiting files are uneven by nature. Otherwise packets are being lost, and a leap may have gone too far unseen.
    const isSure = isPlain || seen.bytesLeft === Infinity;
    const isBlindLeap = !isSure && count > STEP.first * before.connections;
    if (earned >= (isPlain ? YIELD.full : YIELD.least) && !isBlindLeap && !this.#isWary) {
      this.#trial = undefined;
      this.#yield = earned;
      this.#bestTotal = 0;
      this.#restMs = REST.firstMs;
      this.#step = Math.min(isSure ? STEP.largest : STEP.first, this.#step ** 3);
      return this.#tryMore(level, bounds, seen);
    }
    const mayHaveOvershot = isBlindLeap || (earned < YIELD.least && (this.#yield ?? 0) >= YIELD.least);
    this.#keep({ ...level, connections: worthKeeping(before, level, count) }, earned, nowMs);
    if (isPlain && earned < YIELD.least) {
      this.#plainlyFullUntilMs = nowMs + REST.plainlyFullMs;
      this.#bestTotal = totalOf(level);
    }
    if (!mayHaveOvershot) return;
    this.#triesFewer = true;
    this.#restsUntilMs = nowMs;
  }

  /** False if there is nothing to try. */
  #tryFewer(before: Level, { least }: Bounds, { nowMs, bytesLeft }: Observation): boolean {
    const count = Math.max(
      Math.ceil(before.connections / 2),
      bytesLeft === Infinity && this.#yield !== undefined ? least : 1,
    );
    if (STEP.afterRest * count > before.connections) return false;
    this.#count = count;
    this.#changedAtMs = nowMs;
    this.#trial = { before, count, beganAtMs: nowMs, mayMeetQueue: false };
    return true;
  }

  #judgeFewer({ before, count, beganAtMs }: Trial, bounds: Bounds, seen: Observation): void {
    const { nowMs, speedometer, connections } = seen;
    if (connections > count) {
      this.#changedAtMs = nowMs;
      // A whole file keeps its connection to its end, which may be hours away.
      if (nowMs - beganAtMs < TRIAL.toShedMs) return;
      this.#count = connections;
      return this.#rest(nowMs);
    }
    const isOverdue = nowMs - this.#changedAtMs > TRIAL.windows * speedometer.windowMs;
    const level = isOverdue ? speedometer.average(seen) : speedometer.settled(this.#changedAtMs, seen);
    if (!level) return;
    const earned = yieldOf(level, before);
    // Either fewer do as well, or each connection counts and more may be wanted soon.
    if (earned < YIELD.least || earned >= YIELD.full) this.#restMs = REST.firstMs;
    this.#keep(earned >= YIELD.least ? before : { ...level, connections: count }, earned, nowMs);
    this.#triesFewer = false;
    if (before.connections >= bounds.most) this.#restsUntilMs = nowMs + REST.waryMs;
    if (earned < YIELD.least) this.#tryFewer(level, bounds, seen);
  }

  #keep(level: Level, earned: number, nowMs: number): void {
    this.#count = level.connections;
    this.#yield = earned;
    this.#rest(nowMs);
    this.#bestTotal = 0;
    this.#triesFewer = earned < YIELD.least;
  }

  /** Some hosts are late with every handshake, so the same step is tried after a rest, and then judged by its speed. */
  #putOff(before: Level, nowMs: number): void {
    const step = this.#step;
    this.#keep(before, 0, nowMs);
    this.#step = step;
    this.#triesFewer = false;
    this.#hasLostScouts = true;
  }

  #rest(nowMs: number): void {
    this.#trial = undefined;
    this.#triesFewer = false;
    this.#changedAtMs = nowMs;
    this.#step = this.#isWary ? STEP.wary : STEP.afterRest;
    this.#restsUntilMs = nowMs + this.#restMs;
    this.#restMs = Math.min(REST.longestMs, 2 * this.#restMs);
  }

  #startOver(): void {
    this.#count = this.#trial = this.#yield = undefined;
    this.#triesFewer = false;
    this.#bestTotal = 0;
    this.#step = STEP.first;
    this.#restMs = REST.firstMs;
  }
}

const UNBOUNDED: Bounds = { start: 1, least: 1, most: 1, isEager: false };
