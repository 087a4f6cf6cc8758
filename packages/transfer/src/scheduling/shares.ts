/** A connection at work, or one that could be: it delivers at this speed once the delay is over. */
export interface Worker {
  bytesPerMs: number;
  delayMs: number;
}

export interface BusyWorker extends Worker {
  remaining: number;
}

/** A smaller piece is not worth its request and its overlap. */
export const SMALLEST_PIECE = 64 * 1024;
const SMALLEST_GAIN_MS = 15;
/** Below this speed, hashing whatever arrived out of order adds only a few percent at the end. */
const FAST_LINK_BYTES_PER_MS = 48 * 1024;
const SMALLEST_ORDERED_PIECE = 16 * 1024 * 1024;
const SMALLEST_FOLLOWED_PIECE = 1024 * 1024;
const FOLLOWER_BYTES_PER_MS = 256 * 1024;
const HASH_BYTES_PER_MS = 1024 * 1024;

export function finishMs({ remaining, bytesPerMs, delayMs }: BusyWorker): number {
  return delayMs + remaining / bytesPerMs;
}

/** When `workers` would be done with `bytes` if they all finished together. */
function togetherMs(workers: readonly Worker[], bytes: number): number {
  let speed = 0;
  let owed = bytes;
  let endMs = Infinity;
  for (const { bytesPerMs, delayMs } of workers.toSorted((a, b) => a.delayMs - b.delayMs)) {
    // Anyone who would start after the others have finished adds nothing.
    if (delayMs >= endMs) break;
    speed += bytesPerMs;
    owed += bytesPerMs * delayMs;
    endMs = owed / speed;
  }
  return endMs;
}

/** The soonest that all the work can be done. A worker that runs out early needs a round trip to start on more. */
export function commonEndMs(
  busy: readonly BusyWorker[],
  spare: readonly Worker[],
  freeBytes: number,
  roundTripMs: number,
): number {
  const withRemainders = (workers: readonly BusyWorker[]): number =>
    workers.reduce((sum, each) => sum + each.remaining, freeBytes);
  const idealMs = togetherMs([...busy, ...spare], withRemainders(busy));
  const late = busy.filter((worker) => finishMs(worker) >= idealMs);
  const early = busy.filter((worker) => finishMs(worker) < idealMs);
  const rejoining = early.map((worker) => ({ bytesPerMs: worker.bytesPerMs, delayMs: finishMs(worker) + roundTripMs }));
  return togetherMs([...late, ...rejoining, ...spare], withRemainders(late));
}

/** What `worker` can deliver by `endMs`. */
export function shareUntil(worker: Worker, endMs: number): number {
  return Math.max(0, Math.floor(worker.bytesPerMs * (endMs - worker.delayMs)));
}

/** How much of a free range to take, without leaving a scrap that would need a request of its own. */
export function shareOfFree(length: number, fair: number): number {
  const wanted = Math.max(fair, 4 * SMALLEST_PIECE);
  return length - wanted < Math.max(SMALLEST_PIECE, wanted / 4) ? length : wanted;
}

/**
 * How much `thief` should take from the end of `victim`'s remainder, or 0 if it would gain too little.
 *
 * It takes no more than its fair share even when it could take half. Shortening a piece costs the victim its
 * connection, so the rest is better left for the next spare one than taken now and split again.
 */
export function shareOfBusy(
  thief: Worker,
  victim: BusyWorker,
  fair: number,
  mustLeave: number,
  roundTripMs: number,
): number {
  const even = shareUntil(thief, togetherMs([thief, victim], victim.remaining));
  // Judged by an even split: each of many spare connections gains little alone, but together they gain more than that.
  const gainMs = finishMs(victim) - finishMs({ ...thief, remaining: Math.min(even, victim.remaining) });
  if (even === 0 || gainMs < Math.max(SMALLEST_GAIN_MS, roundTripMs / 2)) return 0;
  const wanted = Math.min(even, Math.max(fair, SMALLEST_PIECE));
  if (mustLeave === 0 && victim.remaining - wanted < SMALLEST_PIECE / 4) {
    if (finishMs({ ...thief, remaining: victim.remaining }) < finishMs(victim)) return victim.remaining;
  }
  const share = Math.min(wanted, victim.remaining - mustLeave);
  // Where packets are lost, even a scrap takes several round trips, and the file's end waits for it.
  return share >= SMALLEST_PIECE / 4 ? share : 0;
}

/** How a file is coming along in this attempt. */
export interface FileProgress {
  size: number;
  fetchedBytes: number;
  /** Of all its connections together. */
  bytesPerMs: number;
  roundTripMs: number;
  /** Whether the speed of one of the host's connections is known from an earlier read. */
  isHostMeasured: boolean;
  /** Whether something reads the file as it arrives, as an unpacker does. */
  isFollowed?: boolean;
}

/**
 * The longest piece of a file to hand out. Short pieces, in file order, keep a fast download's hash close behind.
 * Otherwise long ones are better: fewer requests, and none after a signed link has expired.
 */
export function longestPiece(workers: readonly Worker[], pace: FileProgress): number {
  if (pace.isFollowed) {
    // The same sum as below, for a slower reader. Rounds shrink with what is left, so that the last is short.
    const round = Math.sqrt(Math.max(0, pace.size - pace.fetchedBytes) * pace.roundTripMs * FOLLOWER_BYTES_PER_MS);
    return Math.max(SMALLEST_FOLLOWED_PIECE, Math.floor(round / workers.length));
  }
  const isMeasured = pace.isHostMeasured || pace.fetchedBytes > SMALLEST_ORDERED_PIECE;
  // On the fastest links a piece ends before its connection is measured, so only the file's own speed tells.
  const expected = workers.reduce((sum, worker) => sum + worker.bytesPerMs, 0);
  if (isMeasured && Math.max(expected, pace.bytesPerMs) < FAST_LINK_BYTES_PER_MS) return Infinity;
  // Each round of pieces costs a round trip, and the last is left to hash at the end. This length makes the sum least.
  const round = Math.sqrt(pace.size * pace.roundTripMs * HASH_BYTES_PER_MS);
  return Math.max(SMALLEST_ORDERED_PIECE, Math.floor(round / workers.length));
}
