import { plural, printLines } from "@dl/cli-kit";
import { printable } from "@dl/paths-errors";
import {
  editItem,
  forgetPartials,
  type ItemEdit,
  type ItemStatus,
  idsWithStatus,
  ownerOf,
  type QueueItem,
  QueueStore,
  removeItems,
  retryItems,
  setPaused,
} from "@dl/queue-store/internal";

// These only change the file. A run that is under way notices, and cancels or restarts what it must.

export async function requeue(file: string, ids: readonly string[]): Promise<void> {
  const store = await QueueStore.open(file);
  const items = await store.update((queue) =>
    retryItems(queue, ids.length > 0 ? ids : idsWithStatus(queue, ["failed"])),
  );
  await printLines([`Queued ${plural(items.length, "item")} again.`]);
}

/** Pauses or resumes these items, or else all that can be. */
export async function hold(file: string, ids: readonly string[] | undefined, paused: boolean): Promise<void> {
  const store = await QueueStore.open(file);
  const count = await store.update((queue) => {
    const chosen = [...new Set(ids ?? idsWithStatus(queue, ["queued", "downloading"]))];
    const changed = chosen.filter((id) => Boolean(queue.require(id).paused) !== paused);
    setPaused(queue, ids ? chosen : changed, paused);
    return changed.length;
  });
  const needsRun = !paused && count > 0 && !ownerOf(file);
  await printLines([
    `${paused ? "Paused" : "Resumed"} ${plural(count, "item")}.${needsRun ? ' Nothing is working the queue: start "run".' : ""}`,
  ]);
}

export async function change(file: string, id: string, changes: ItemEdit): Promise<void> {
  const store = await QueueStore.open(file);
  const [before, after] = await store.update((queue) => [queue.require(id), editItem(queue, id, changes)] as const);
  if (changes.out) await discardPartials(store, [before]);
  const requeued = before.status === "failed" && after.status === "queued" ? ", and queued it again" : "";
  const lostHeaders =
    !changes.headers && Object.keys(before.headers ?? {}).length > Object.keys(after.headers ?? {}).length;
  await printLines([
    `Changed item ${printable(id)}${requeued}.`,
    ...(lostHeaders
      ? ["Its credentials were for another host, and have been dropped. Give new ones with --header."]
      : []),
  ]);
}

export async function drop(file: string, which: { ids?: string[]; statuses?: ItemStatus[] }): Promise<void> {
  const store = await QueueStore.open(file);
  const items = await store.update((queue) =>
    removeItems(queue, which.ids ?? idsWithStatus(queue, which.statuses ?? [])),
  );
  await discardPartials(store, items);
  await printLines([`Removed ${plural(items.length, "item")}.`]);
}

async function discardPartials(store: QueueStore, items: readonly QueueItem[]): Promise<void> {
  const { queue } = store;
  const unfinished = items.filter(({ status }) => status !== "done");
  if (unfinished.length === 0) return;
  const { discardPartial } = await import("@dl/queue-runner/internal");
  const cleared = new Set<string>();
  for (const item of unfinished) if (await discardPartial(queue, item, queue.pathOf(item))) cleared.add(item.id);
  if (queue.removedPartials.length > 0) await store.update((latest) => forgetPartials(latest, cleared));
}
