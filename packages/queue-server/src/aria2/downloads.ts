import type { ItemState, QueueEvent, QueueItem, QueueRunner } from "@dl/queue-runner";
import type { Notification } from "../rpc/dispatcher.js";
import { createGidIndex, gidOf } from "./gids.js";

/** aria2's default for `max-download-result`. */
const MAX_REMOVED = 1000;

export interface Aria2Download {
  item: QueueItem;
  state: ItemState | "removed";
}

export function isStopped({ state }: Aria2Download): boolean {
  return state === "done" || state === "failed" || state === "removed";
}

/** The queue as aria2 presents one: by GID, with results in the order they stopped, removed downloads included. */
export interface Downloads {
  /** Throws for a GID that names no download. */
  find(gid: string): Aria2Download;
  /** The item with exactly this GID, if it is in the queue. */
  queued(gid: string): QueueItem | undefined;
  of(item: QueueItem): Aria2Download;
  /** Where an active item's last request went, redacted. */
  lastRequestOf(item: QueueItem): string | undefined;
  /** Oldest first. */
  stopped(): QueueItem[];
  /** How many have stopped, those since cleared included. */
  stoppedTotal(): number;
  /** Keeps answering for the GID of an item that has left the queue, without listing it. */
  remember(item: QueueItem): void;
  /** Drops the record of a removed download, or of them all. */
  forgetRemoved(items?: readonly QueueItem[]): void;
}

export function trackDownloads(runner: QueueRunner, notify: (name: Notification, gid: string) => void): Downloads {
  const gids = createGidIndex();
  /** By id, with the URL of the last request. */
  const running = new Map<string, string | undefined>();
  const stopped = new Set<string>();
  const removed = new Map<string, QueueItem>();
  let stoppedTotal = 0;

  const itemOf = (id: string): QueueItem => (runner.get(id) ?? removed.get(id)) as QueueItem;
  const of = (item: QueueItem): Aria2Download => ({
    item,
    state: runner.get(item.id) ? runner.stateOf(item) : "removed",
  });

  function forget(item: QueueItem): void {
    removed.delete(item.id);
    stopped.delete(item.id);
    gids.delete(item);
  }

  function remember(item: QueueItem): void {
    gids.add(item);
    removed.set(item.id, item);
    if (removed.size > MAX_REMOVED) forget(removed.values().next().value as QueueItem);
  }

  function record(item: QueueItem, state: Aria2Download["state"]): Notification | undefined {
    const wasRunning = running.delete(item.id);
    forget(item);
    // As in aria2, a download that is removed while it waits leaves no result, and pausing it is not announced.
    if (state === "removed" && !wasRunning) return undefined;
    gids.add(item);
    if (state === "waiting") return undefined;
    if (state === "paused") return wasRunning ? "aria2.onDownloadPause" : undefined;
    if (state === "active") {
      running.set(item.id, undefined);
      return "aria2.onDownloadStart";
    }
    stopped.add(item.id);
    stoppedTotal++;
    if (state !== "removed") return state === "done" ? "aria2.onDownloadComplete" : "aria2.onDownloadError";
    remember(item);
    return "aria2.onDownloadStop";
  }

  for (const item of runner.items()) record(item, runner.stateOf(item));
  runner.subscribe((event: QueueEvent) => {
    if (event.type === "transfer" && event.event.type === "request") {
      const { id } = event.event.transfer.job.context;
      if (running.has(id)) running.set(id, event.event.url);
    }
    if (!("item" in event)) return;
    const name = record(event.item, event.type);
    if (name) notify(name, gidOf(event.item));
  });

  return {
    find: (gid) => of(itemOf(gids.idOf(gid))),
    queued: (gid) => runner.get(gids.exactly(gid) ?? ""),
    of,
    lastRequestOf: ({ id }) => running.get(id),
    remember,
    stopped: () => Array.from(stopped, itemOf),
    stoppedTotal: () => stoppedTotal,
    forgetRemoved(items = [...removed.values()]) {
      for (const item of items) forget(item);
    },
  };
}
