import { toDownloadError } from "@dl/paths-errors";
import { MAX_REQUESTS, tooLarge } from "./limits.js";
import type { Context, ListedEntry } from "./source.js";

/** What one request found, and the requests that it leads to. */
export interface Found {
  entries: ListedEntry[];
  next: WalkStep[];
}

export const NOTHING: Found = { entries: [], next: [] };

export type WalkStep = () => Promise<Found>;

/** The downloader holds these to the host's budget. This only keeps a wide tree from being asked for all at once. */
const STEPS_AT_ONCE = 32;

/** Takes steps concurrently, and no faster than their entries are used. One that fails is a problem, and the rest go on. */
export async function* walk(
  first: Found,
  context: Pick<Context, "problem" | "isInOrder">,
): AsyncIterable<ListedEntry[]> {
  const atOnce = context.isInOrder ? 1 : STEPS_AT_ONCE;
  const finished = [first];
  const waiting: WalkStep[] = [];
  let [running, taken] = [0, 0];
  let wake = (): void => {};

  async function take(step: WalkStep): Promise<void> {
    running++;
    try {
      finished.push(await step());
    } catch (error) {
      context.problem(toDownloadError(error));
    }
    running--;
    wake();
  }

  while (finished.length + running + waiting.length > 0) {
    const found = finished.shift();
    // Last in, first out: going deep first finds files early, and meets the limit on depth before the one on size.
    for (const step of found?.next.toReversed() ?? []) waiting.push(step);
    if (taken + waiting.length > MAX_REQUESTS)
      throw tooLarge(`The listing has over ${MAX_REQUESTS.toLocaleString("en")} folders and pages.`);
    for (; waiting.length > 0 && running + finished.length < atOnce; taken++) void take(waiting.pop() as WalkStep);
    if (found) yield found.entries;
    else
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
  }
}
