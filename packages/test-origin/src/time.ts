import { setTimeout as sleep } from "node:timers/promises";

/** The time that an origin runs on. */
export interface Time {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export const realTime: Time = { now: () => performance.now(), sleep };

/** What Node lists while a file, a thread or a real timer is still to be heard from. */
const REAL_WORK = /^(FSReq|CloseReq|Immediate|Timeout|MessagePort)/;
/** Real work that outlasts so many turns of the event loop is waited for with a timer, to leave the core to it. */
const EAGER_TURNS = 8;

/** Timers by the whole millisecond at which they are due. */
const due = new Map<number, Set<{ run(): void }>>();
let nowMs = 0;
let isAdvancing = false;

function advance(turns = 0): void {
  if (process.getActiveResourcesInfo().some((kind) => REAL_WORK.test(kind))) {
    if (turns < EAGER_TURNS) setImmediate(advance, turns + 1);
    else setTimeout(() => setImmediate(advance, turns), 1);
    return;
  }
  isAdvancing = due.size > 0;
  if (!isAdvancing) return;
  nowMs = Math.min(...due.keys());
  const timers = due.get(nowMs) ?? [];
  due.delete(nowMs);
  for (const { run } of timers) run();
  setImmediate(advance);
}

/**
 * Time that jumps to the next timer whenever the process has nothing else to do. Computing and the disk take none of
 * it, so a test gives the same result on any machine, and a wait of minutes costs milliseconds.
 */
export const virtualTime = {
  now: (): number => nowMs,
  /** Returns a function that cancels it. Timers that are due together run in the order set. */
  setTimer(run: () => void, ms: number): () => void {
    const [atMs, timer] = [nowMs + Math.max(0, Math.ceil(ms)), { run }];
    const timers = due.get(atMs) ?? new Set();
    due.set(atMs, timers.add(timer));
    if (!isAdvancing) setImmediate(advance);
    isAdvancing = true;
    return () => void timers.delete(timer);
  },
  sleep: (ms: number): Promise<void> => new Promise((resolve) => virtualTime.setTimer(resolve, ms)),
};
