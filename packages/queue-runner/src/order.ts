import { DownloadError, printable } from "@dl/paths-errors";
import type { Queue, QueueItem, QueueView } from "@dl/queue-store";
import type { ItemState } from "./types.js";

/** An item's state as far as the file can tell. Only the runner knows which of the waiting ones are active. */
export function storedState({ status, paused }: QueueItem): Exclude<ItemState, "active"> {
  if (status === "done" || status === "failed") return status;
  return paused ? "paused" : "waiting";
}

export function isFinished({ status }: QueueItem): boolean {
  return status === "done" || status === "failed";
}

/** The unfinished items that are not active: by priority, and then in the order of the file. */
export function inStartingOrder(queue: QueueView, isActive: (item: QueueItem) => boolean): QueueItem[] {
  return queue.items.filter((item) => !isFinished(item) && !isActive(item)).sort(byStartingOrder);
}

export function byStartingOrder(a: QueueItem, b: QueueItem): number {
  return (b.priority ?? 0) - (a.priority ?? 0);
}

/** Moves an item to an index of `line`, giving it its new neighbour's priority so that it stays there. */
export function moveInLine(queue: Queue, line: readonly QueueItem[], id: string, position: number): number {
  const from = line.indexOf(queue.require(id));
  if (from < 0) throw new DownloadError("conflict", `Item ${printable(id)} is not waiting, so it cannot be moved.`);
  const to = Math.max(0, Math.min(line.length - 1, Math.trunc(position)));
  const displaced = line[to];
  if (!displaced || to === from) return from;
  const moved = queue.set(id, { priority: displaced.priority });
  const others = queue.items.filter((item) => item !== moved);
  queue.replaceItems(others.toSpliced(others.indexOf(displaced) + (to < from ? 0 : 1), 0, moved));
  return to;
}

/** The engine starts equals in the order that it got them, so a fraction of a priority carries the file's order. */
export function rankOf(queue: QueueView, id: string): number {
  return (queue.get(id)?.priority ?? 0) - (queue.indexOf(id) ?? 0) / 2 ** 26;
}
