/** What answering a request counts for beside bytes, so that small files and large ones have one measure. */
export const REQUEST_BYTES = 64 * 1024;
const SAMPLES_KEPT = 400;
const LONGEST_SPAN_MS = 4000;
const SHORTEST_WINDOW_MS = 80;
/** Lost packets make a shorter time unreliable. */
const SPAN_WINDOWS = 3;
/** Speeds that differ by less than this factor may differ by chance. */
const NOISE = 1.12;
/** From one span to the next. Slow start would multiply a speed by far more. */
const RISING = 1.05;
/** Connections that are at work for a smaller share of the time are still being set up. */
const AT_WORK = 0.7;

/** How many connections carry a request at a tick, and how many of them are bringing a large file. */
export interface Use {
  nowMs: number;
  connections: number;
  flowing: number;
}

/** What a host's connections have done, in bytes, and the time that they spent on it. Handshakes are left out. */
export interface Effort {
  work: number;
  connectionMs: number;
}

type Sample = Effort & { nowMs: number; busyMs: number };

/** A number of connections, and how they did. */
export interface Level {
  connections: number;
  /** Of each. */
  speed: number;
  /** Of the thread's time. */
  busyShare: number;
  /** Whether the speed was the same from one moment to the next, as it is where no packets are lost. */
  isEven?: boolean;
}

export function totalOf({ connections, speed }: Level): number {
  return connections * speed;
}

/** A host's recent effort, for as long as it is in use without a break. */
export class Speedometer {
  readonly #samples: Sample[] = [];
  /** When the first work was done. */
  sinceMs = Infinity;
  /** The shortest time that has a speed: about a round trip, since bytes come in a burst with each. */
  windowMs = SHORTEST_WINDOW_MS;

  record({ work, connectionMs }: Effort, nowMs: number, busyMs: number, roundTripMs: number): void {
    const last = this.#samples.at(-1);
    if (last && work > last.work) this.sinceMs = Math.min(this.sinceMs, last.nowMs);
    if (this.#samples.push({ work, connectionMs, nowMs, busyMs }) > SAMPLES_KEPT) this.#samples.shift();
    this.windowMs = Math.max(SHORTEST_WINDOW_MS, roundTripMs);
  }

  /** Of all the connections together. */
  recentTotal(nowMs: number, spans = 1): number {
    const level = this.#span(nowMs, spans * SPAN_WINDOWS * this.windowMs);
    return level ? totalOf(level) : 0;
  }

  /**
   * How the connections have done since `fromMs`, or undefined if it is too soon to say. In TCP's slow start they speed
   * up by themselves, which would pass for room. That is over when their speed is even, or has stopped rising, or has
   * reached an even one that was `expected`.
   */
  settled(fromMs: number, { nowMs, connections, flowing }: Use, expected?: Level): Level | undefined {
    const { windowMs } = this;
    const windows = (nowMs - Math.max(fromMs, this.sinceMs)) / windowMs;
    // Small files end in waves, so a window may miss some of their time, though never their speed.
    const isInWaves = flowing < connections / 2;
    const speeds = (count: number, lengthMs: number, everyMs = lengthMs): number[] =>
      Array.from({ length: count }, (_, index) => {
        const level = this.#span(nowMs - index * everyMs, lengthMs);
        return level ? (isInWaves ? level.speed : totalOf(level)) : NaN;
      });
    const last = this.#span(nowMs, windowMs);
    // After a lull, the speed may be that of bytes which were held back behind a lost packet.
    const lately = expected && !isInWaves && this.#span(nowMs - windowMs, 2 * windowMs);
    const hadLull = lately && totalOf(lately) * NOISE < totalOf(expected);
    const isAsExpected = expected?.isEven && last && windows >= 0.5 && last.speed * NOISE > expected.speed && !hadLull;
    const isEven =
      isAsExpected ||
      (isInWaves ? windows >= 2 && areAlike(speeds(2, windowMs)) : windows >= 2.5 && areAlike(speeds(5, windowMs / 2)));
    const spanMs = Math.min(LONGEST_SPAN_MS, Math.max(SPAN_WINDOWS, windows / 2.5) * windowMs);
    if (!isEven) {
      const [latest, earlier] = speeds(2, spanMs) as [number, number];
      if (!(windows >= 2 * SPAN_WINDOWS && latest < RISING * earlier)) return undefined;
    }
    const level = isEven ? last : this.#span(nowMs, spanMs);
    // Bytes that are held back behind a lost packet would be missing from it.
    if (!last || !level || last.speed < level.speed / 2) return undefined;
    const isAtWork = level.speed > 0 && level.connections >= AT_WORK * connections;
    return isAtWork ? { ...level, connections, isEven } : undefined;
  }

  /** The same as soon as there is a speed at all, which is taken on trust. */
  glance({ nowMs, connections }: Use): Level | undefined {
    const last = nowMs >= this.sinceMs + this.windowMs ? this.#span(nowMs, this.windowMs) : undefined;
    return last?.speed ? { ...last, connections, isEven: true } : undefined;
  }

  /** The same for speeds that do not settle. */
  average({ nowMs, connections }: Use): Level | undefined {
    const total = this.recentTotal(nowMs, 2);
    const level = this.#span(nowMs, this.windowMs);
    return level && total > 0 ? { ...level, connections, speed: total / connections } : undefined;
  }

  /** Averages, in which connections count for the time that they were at work. Undefined if nothing was heard. */
  #span(untilMs: number, lengthMs: number): Level | undefined {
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

function areAlike(speeds: number[]): boolean {
  return Math.max(...speeds) < NOISE * Math.min(...speeds);
}
