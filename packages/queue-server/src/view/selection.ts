import { createHash } from "node:crypto";
import { unescape as decode } from "node:querystring";
import type { QueueItem, QueueRunner } from "@dl/queue-runner";
import type { Downloads } from "../aria2/downloads.js";
import { type Filter, fold, type Query, type RowState, STATES, wordsOf } from "./types.js";

/** The queue at one instant, as the page lists it. */
export interface QueueSnapshot {
  /** The item that will start next. */
  next: QueueItem | undefined;
  /** The files of each address, by the key of their row. */
  groups: Map<string, QueueItem[]>;
  /** Undefined for a file that has no address, or is all that there is to show of one. */
  groupOf(item: QueueItem): string | undefined;
  /** The files that match the search and the group, in the order shown. The filter is left to the caller. */
  search(query: Query): QueueItem[];
}

// Items are never changed in place, so what is worked out for one holds for as long as it lives.
const searchTexts = new WeakMap<QueueItem, string>();

export function listQueue(runner: QueueRunner, downloads: Downloads): QueueSnapshot {
  const items = inDisplayOrder(runner, downloads);
  const keyOf = groupKeys();
  const groups = new Map<string, QueueItem[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return {
    next: items.find((item) => runner.stateOf(item) === "waiting"),
    groups,
    groupOf(item) {
      const { files, isBroken, dropped } = runner.groupOf(item) ?? {};
      return files !== 1 || isBroken || dropped?.length ? keyOf(item) : undefined;
    },
    search({ search, group }) {
      const words = wordsOf(decode(search));
      const within = group ? (groups.get(group) ?? []) : items;
      return words.length > 0
        ? within.filter((item) => words.every((word) => searchTextOf(item).includes(word)))
        : within;
    },
  };
}

export function countByState(states: readonly RowState[]): Record<Filter, number> {
  const counts = { all: states.length, active: 0, waiting: 0, paused: 0, failed: 0, done: 0 };
  for (const state of states) counts[state]++;
  return counts;
}

/** The states that some file is in, and that the filter lets through. */
export function statesShown(counts: Record<Filter, number>, filter: Filter): RowState[] {
  return STATES.filter((state) => counts[state] > 0 && (filter === "all" || filter === state));
}

/** Begun items come first and in the order added, so that a row stays where it is when it is paused. */
function inDisplayOrder(runner: QueueRunner, downloads: Downloads): QueueItem[] {
  const hasBegun = (item: QueueItem): boolean => {
    const state = runner.stateOf(item);
    return state === "active" || (state === "paused" && item.size !== undefined);
  };
  const stopped = downloads.stopped().filter(({ id }) => runner.get(id));
  return runner
    .items()
    .filter(hasBegun)
    .concat(
      runner.waiting().filter((item) => !hasBegun(item)),
      stopped.reverse(),
    );
}

/** One address may be fetched into several folders. The key goes in the page's address, so it is short and opaque. */
function groupKeys(): (item: QueueItem) => string | undefined {
  const keys = new Map<string, Map<string | undefined, string>>();
  return ({ group, base }) => {
    if (group === undefined) return undefined;
    const known = keys.get(group)?.get(base);
    if (known) return known;
    const key = `g${createHash("sha256").update(`${group}\n${base}`).digest("hex").slice(0, 16)}`;
    keys.set(group, (keys.get(group) ?? new Map()).set(base, key));
    return key;
  };
}

function searchTextOf(item: QueueItem): string {
  const text = searchTexts.get(item) ?? fold(decode(`${item.out}\n${item.url}\n${item.group ?? ""}`));
  searchTexts.set(item, text);
  return text;
}
