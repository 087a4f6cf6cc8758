const ASSUMED_ROUND_TRIP_MS = 100;
/** A new connection waits for TCP, TLS and the response. */
const ROUND_TRIPS_WHEN_COLD = 3;
const PAUSE_HALF_LIFE_MS = 60_000;
const LONGEST_PAUSE_MS = 4000;
const SMALL_FILES_REMEMBERED = 32;
/** A handshake that takes this much longer has lost a packet (RFC 6298, 2.1), and says nothing about a queue. */
const RESENT_HANDSHAKE_MS = 900;
/** A longer delay may be another route, or a queue that is not ours, so in the end the speed must decide. */
const HANDSHAKE_MEMORY_MS = 60_000;
const SHORT_JOB = { roundTrips: 12, leastMs: 1000 };
const NEXT_DOOR_MS = 15;
/** TCP's first window (RFC 6928), and its growth in a round trip. That is 2 at best, and less with delayed ACKs or loss. */
const SLOW_START = { firstBytes: 14_600, growth: 1.5 };
/** Shorter delays come and go on an idle link too. */
const SHORTEST_QUEUE = { ms: 10, roundTrips: 0.3 };

/** TCP's, and how much of that time our thread was too busy to see it end. */
interface Handshake {
  fromMs: number;
  untilMs: number;
  busyMs: number;
}

/** The longest pause seen, fading with time. */
class LongestPause {
  #ms = 0;
  #seenAtMs = 0;

  at(nowMs: number): number {
    return this.#ms * 0.5 ** ((nowMs - this.#seenAtMs) / PAUSE_HALF_LIFE_MS);
  }

  saw(durationMs: number, nowMs: number): void {
    this.#ms = Math.max(this.at(nowMs), Math.min(durationMs, LONGEST_PAUSE_MS));
    this.#seenAtMs = nowMs;
  }
}

/** What we have measured of the way to a host. Every threshold scales with it. */
export class PathEstimate {
  #bytesPerMs: number | undefined;
  #shortestRoundTripMs = ASSUMED_ROUND_TRIP_MS;
  #answeredAtMs = -Infinity;
  #repeatsLinks = false;
  readonly #smallFiles = { count: 0, waitMs: 0, totalMs: 0 };
  #smallShare = 0;
  #shortestHandshakeMs = Infinity;
  #shortestHandshakeAtMs = 0;
  #handshakeEndedAtMs = -Infinity;
  #handshakeBeganAtMs = -Infinity;
  #mayBeNextDoor = false;
  #queueMs = 0;
  #receivedBytes = 0;
  #coldMs: number | undefined;
  #warmMs: number | undefined;
  /** How long connections here have stayed silent and come back. */
  readonly pause = new LongestPause();
  /** A connection that we closed cannot show that it would have come back, so we assume that it nearly did. */
  readonly assumedPause = new LongestPause();

  /** The speed of the last connection that finished a long enough read. */
  get bytesPerMs(): number | undefined {
    return this.#bytesPerMs;
  }

  /** Without the time spent queueing behind our own transfers. */
  get shortestRoundTripMs(): number {
    // A first request also waits for our own start-up. A handshake next door may end at a relay, short of the host.
    return Math.min(this.#shortestRoundTripMs, this.#mayBeNextDoor ? Infinity : this.#shortestHandshakeMs);
  }

  get answeredAtMs(): number {
    return this.#answeredAtMs;
  }

  /** Whether it has served some URL a second time, and so does not deal in links that work once. */
  get repeatsLinks(): boolean {
    return this.#repeatsLinks;
  }

  /** How many small files have come, and how long they lately took to begin and to end. */
  get smallFiles(): Readonly<{ count: number; waitMs: number; totalMs: number }> {
    return this.#smallFiles;
  }

  get receivedBytes(): number {
    return this.#receivedBytes;
  }

  /** Whether nearly all of its last files were small, so that the next are likely to be. */
  get hasSmallFiles(): boolean {
    return this.#smallShare > 0.7;
  }

  /** How long the latest handshake waited behind other traffic, which it does only on a link that is full. */
  get queueMs(): number {
    return this.#queueMs;
  }

  /** Long enough for a connection to get up to speed, and for the round trip before its next request to cost little. */
  get shortJobMs(): number {
    return Math.max(SHORT_JOB.leastMs, SHORT_JOB.roundTrips * this.shortestRoundTripMs);
  }

  /** From sending a request on an open connection to its response. */
  get roundTripMs(): number {
    return this.#warmMs ?? (this.#coldMs === undefined ? ASSUMED_ROUND_TRIP_MS : this.#coldMs / ROUND_TRIPS_WHEN_COLD);
  }

  /** The same on a new connection. */
  get setupMs(): number {
    return Math.max(this.#coldMs ?? ROUND_TRIPS_WHEN_COLD * this.roundTripMs, this.roundTripMs);
  }

  /** How far a connection that has flowed for `ageMs` will yet fall behind one that already has `bytesPerMs`. */
  slowStartLagMs(bytesPerMs: number, ageMs = 0): number {
    const roundTripMs = Math.max(1, this.shortestRoundTripMs);
    const { firstBytes, growth } = SLOW_START;
    const toGrow = (bytesPerMs * roundTripMs) / (firstBytes * growth ** (ageMs / roundTripMs));
    // The time to grow by that factor, less what the bytes that come meanwhile are worth.
    return toGrow > 1 ? (roundTripMs * (Math.log(toGrow) - 1 + 1 / toGrow)) / Math.log(growth) : 0;
  }

  hasHeardHandshakeSince(atMs: number): boolean {
    return this.#handshakeEndedAtMs > atMs;
  }

  /** What has become of the handshakes that began since `atMs`, if none has ended in time to tell of a queue. */
  unheardHandshakes(atMs: number, nowMs: number): "none" | "awaited" | "lost" {
    if (this.#handshakeBeganAtMs <= this.#handshakeEndedAtMs) return "none";
    const usualMs = this.#shortestHandshakeMs < Infinity ? this.#shortestHandshakeMs : this.shortestRoundTripMs;
    if (nowMs - this.#handshakeBeganAtMs < usualMs + RESENT_HANDSHAKE_MS) return "awaited";
    return this.#handshakeBeganAtMs >= atMs ? "lost" : "none";
  }

  sawHandshakeBegin(nowMs: number): void {
    this.#handshakeBeganAtMs = nowMs;
  }

  sawReply(nowMs: number): void {
    this.#answeredAtMs = nowMs;
  }

  sawBytes(bytes: number): void {
    this.#receivedBytes += bytes;
  }

  sawFile({ isSmall }: { isSmall: boolean }): void {
    this.#smallShare = blend(this.#smallShare, Number(isSmall));
  }

  sawHandshake({ fromMs, untilMs, busyMs }: Handshake): void {
    const isStale = untilMs - this.#shortestHandshakeAtMs > HANDSHAKE_MEMORY_MS;
    const shortestMs = Math.min(isStale ? Infinity : this.#shortestHandshakeMs, untilMs - fromMs);
    if (shortestMs === untilMs - fromMs) {
      this.#shortestHandshakeAtMs = untilMs;
      this.#mayBeNextDoor = shortestMs - busyMs < NEXT_DOOR_MS;
    }
    // A thread that is mostly idle sees it end at once.
    const lateMs = busyMs ** 2 / (untilMs - fromMs || 1);
    const delayMs = untilMs - fromMs - lateMs - shortestMs;
    this.#shortestHandshakeMs = shortestMs;
    // Of those that overlap the first to end counts, since the others may have gone to an address further away.
    if (fromMs < this.#handshakeEndedAtMs || delayMs > RESENT_HANDSHAKE_MS) return;
    this.#handshakeEndedAtMs = untilMs;
    this.#queueMs = delayMs > Math.max(SHORTEST_QUEUE.ms, SHORTEST_QUEUE.roundTrips * shortestMs) ? delayMs : 0;
  }

  sawSpeed(bytesPerMs: number): void {
    this.#bytesPerMs = bytesPerMs;
  }

  sawLinkRepeated(): void {
    this.#repeatsLinks = true;
  }

  sawSmallFile(waitMs: number, totalMs: number): void {
    const files = this.#smallFiles;
    const weight = 1 / Math.min(++files.count, SMALL_FILES_REMEMBERED);
    files.waitMs += weight * (waitMs - files.waitMs);
    files.totalMs += weight * (totalMs - files.totalMs);
  }

  sawResponse(waitedMs: number, reused: boolean): void {
    const [isFirst, handshakeMs] = [this.#coldMs === undefined, this.#shortestHandshakeMs];
    // A first handshake that lost a packet would make the host seem far away, so the other round trips stand for it.
    const wasResent = isFirst && !reused && handshakeMs > RESENT_HANDSHAKE_MS && handshakeMs < waitedMs;
    const latencyMs = wasResent
      ? ((waitedMs - handshakeMs) * ROUND_TRIPS_WHEN_COLD) / (ROUND_TRIPS_WHEN_COLD - 1)
      : waitedMs;
    const roundTripMs = reused ? latencyMs : latencyMs / ROUND_TRIPS_WHEN_COLD;
    this.#shortestRoundTripMs = isFirst ? roundTripMs : Math.min(this.#shortestRoundTripMs, roundTripMs);
    if (reused) this.#warmMs = blend(this.#warmMs, latencyMs);
    else this.#coldMs = blend(this.#coldMs, latencyMs);
  }
}

function blend(estimate: number | undefined, sample: number): number {
  return estimate === undefined ? sample : 0.75 * estimate + 0.25 * sample;
}
