import { descriptorLimit } from "../descriptor-limit.js";
import { Thread, type WorkKind } from "./thread.js";
import { code } from "./worker.code.js";

/** Eight move some 4 GiB a second over TLS, and each takes about 20 MiB. */
const MOST_BY_DEFAULT = 8;
/** A thread holds descriptors of its own, and under a low limit connections make better use of them. */
const DESCRIPTORS_FOR_EACH = 32;

const running: Thread[] = [];
const claims = new Set<{ count: number }>();
/** False in a build that has no code for them, and once one has failed, as when descriptors or memory run out. */
let canStart = code !== undefined;
let byDefault: number | undefined;

/**
 * Sets the number of threads until the result is called, and has them start at once rather than when they are needed.
 * With 1, everything is done on the calling thread. A process has one pool, so the largest number in force counts.
 */
export function useThreads(count: number): () => void {
  const claim = { count };
  claims.add(claim);
  return () => claims.delete(claim);
}

/** Whether a number of threads was asked for. */
export function areThreadsWanted(): boolean {
  return claims.size > 0;
}

/** How many threads there may be besides the main one. */
export function mostThreads(): number {
  if (!canStart) return 0;
  let count = 0;
  for (const claim of claims) count = Math.max(count, claim.count);
  count ||= byDefault ??= Math.min(
    MOST_BY_DEFAULT,
    Math.floor(descriptorLimit() / DESCRIPTORS_FOR_EACH),
    process.getBuiltinModule("node:os").availableParallelism(),
  );
  return count > 1 ? count : 0;
}

/** How many of the running threads were started before it. */
export function rankOf(thread: Thread): number {
  return running.indexOf(thread);
}

/**
 * Of the first `most` threads, the one with the least of this work, or a new one if none is idle and `mayStart` allows.
 * Undefined when it is for the calling thread to do. The caller keeps the thread's `count`.
 */
export function threadFor(work: WorkKind, mayStart: boolean, most = mostThreads()): Thread | undefined {
  let best: Thread | undefined;
  for (const thread of running.slice(0, most)) {
    if (!best || (thread.load[work] - best.load[work] || thread.totalLoad - best.totalLoad) < 0) best = thread;
  }
  return (mayStart && running.length < most && best?.totalLoad !== 0 && start()) || best;
}

function start(): Thread | undefined {
  try {
    const thread: Thread = new Thread(code as string, (hasFailed) => {
      running.splice(running.indexOf(thread), 1);
      canStart &&= !hasFailed;
    });
    running.push(thread);
    return thread;
  } catch {
    // Node's permission model refuses workers unless they are allowed.
    canStart = false;
    return undefined;
  }
}
