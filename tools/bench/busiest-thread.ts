import { readdirSync, readFileSync } from "node:fs";

const LOOK_EVERY_MS = 20;

/**
 * Watches a process until the returned function is called, which gives the CPU seconds of its busiest thread. That is
 * what the run would take with cores to spare. Only Linux tells, and what follows the last look is missed.
 */
export function watchThreads(pid: number | undefined): () => number | undefined {
  let mostNs = 0;
  const timer = setInterval(() => {
    try {
      for (const thread of readdirSync(`/proc/${pid}/task`)) {
        mostNs = Math.max(mostNs, Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "latin1"), 10));
      }
    } catch {
      // The thread or the process has just ended.
    }
  }, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    return mostNs / 1e9 || undefined;
  };
}
