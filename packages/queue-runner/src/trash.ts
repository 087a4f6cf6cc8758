import { forgetPartials, type QueueStore } from "@dl/queue-store/internal";
import { discardPartial, type MovedItem } from "./partials.js";

/**
 * Deletes the partials that items have left, except while their removal can still be undone. The queue file names a
 * removed item's partial until it has gone, so that a kill leaves it to the next run.
 */
export class Trash {
  readonly #spared = new Map<string, KeptPartials>();
  readonly #deletions = new Set<Promise<void>>();
  #deletedIds = new Set<string>();

  constructor(private readonly store: QueueStore) {}

  /** `self` is the id of an item that may still have the path. */
  discard(item: MovedItem, path: string | undefined, self?: string): void {
    const kept = self === undefined ? this.#spared.get(item.id) : undefined;
    if (kept) {
      kept.partials.push([item, path]);
      return;
    }
    const deletion = this.#delete(item, path, self).then(() => void this.#deletions.delete(deletion));
    this.#deletions.add(deletion);
  }

  /** Deletes what an earlier run was killed too soon to delete. */
  sweep(): void {
    const { queue } = this.store;
    for (const partial of queue.removedPartials) this.discard(partial, queue.pathOf(partial));
  }

  /** Puts off discarding for these items. One that is back in the queue by then has its path again, and keeps it. */
  spare(ids: readonly string[], ms: number): void {
    const kept: KeptPartials = { ids, partials: [], timer: setTimeout(() => this.#release(kept), ms).unref() };
    for (const id of ids) this.#spared.set(id, kept);
  }

  /** Resolves once what was discarded has gone. */
  async settle(): Promise<void> {
    await Promise.all(this.#deletions);
  }

  /** Deletes whatever was spared. */
  empty(): Promise<void> {
    for (const kept of new Set(this.#spared.values())) this.#release(kept);
    return this.settle();
  }

  async #delete(item: MovedItem, path: string | undefined, self: string | undefined): Promise<void> {
    const { store } = this;
    const isGone = await discardPartial(store.queue, item, path, self);
    if (!isGone || store.queue.get(item.id) || store.queue.removedPartials.length === 0) return;
    this.#deletedIds.add(item.id);
    // The first update of a write forgets them all. One that fails only has the next run look again.
    await store
      .update((queue) => {
        if (this.#deletedIds.size > 0) forgetPartials(queue, this.#deletedIds);
        this.#deletedIds = new Set();
      })
      .catch(() => {});
  }

  #release(kept: KeptPartials): void {
    clearTimeout(kept.timer);
    for (const id of kept.ids) if (this.#spared.get(id) === kept) this.#spared.delete(id);
    for (const [item, path] of kept.partials) this.discard(item, path);
  }
}

interface KeptPartials {
  ids: readonly string[];
  partials: Array<[item: MovedItem, path: string | undefined]>;
  timer: NodeJS.Timeout;
}
