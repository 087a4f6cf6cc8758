import { descriptorLimit, mostThreads } from "@dl/part-writer/internal";
import { DownloadError } from "@dl/paths-errors";

/** Node holds up to 22 from its start, and a run has its record, its list and a look-up or two open. */
const DESCRIPTORS_PER_PROCESS = 28;
/** For its event loop: 4 on Node 20, and 5 on 24. */
const DESCRIPTORS_PER_THREAD = 5;
/** Its file takes one too, and so does the last file while that is being published. */
const DESCRIPTORS_PER_CONNECTION = 3;

/**
 * How many connections the limit on open files leaves room for, and at least one, beside `threads` or else as many as
 * may start by themselves. Throws a `validation` error for a number of threads that leaves no room.
 */
export function connectionsThatFit(threads: number | undefined): number {
  if (descriptorLimit() === Infinity) return Infinity;
  const others = threads === undefined ? mostThreads() : threads > 1 ? threads : 0;
  const free = descriptorLimit() - DESCRIPTORS_PER_PROCESS - others * DESCRIPTORS_PER_THREAD;
  if (threads !== undefined && others > 0 && free < DESCRIPTORS_PER_CONNECTION) {
    const message = `${threads} threads do not fit in the limit of ${descriptorLimit()} open files.`;
    throw new DownloadError("validation", message, { hint: "Use fewer threads, or raise the limit with ulimit -n." });
  }
  return Math.max(1, Math.floor(free / DESCRIPTORS_PER_CONNECTION));
}
