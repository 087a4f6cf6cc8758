import type { QueueItem, QueueStore } from "@dl/queue-store";
import { discardPartial } from "./partials.js";

/** Deletes the partials that items have left, except while their removal can still be undone. */
export class Trash {
  readonly #spared = new Map<string, Sparing>();
  readonly #deletions = new Set<Promise<void>>();

  constructor(private readonly store: QueueStore) {}

  /** `self` is the id of an item that may still have the path. */
  discard(item: QueueItem, path: string | undefined, self?: string): void {
    const sparing = self === undefined ? this.#spared.get(item.id) : undefined;
    if (sparing) {
      sparing.partials.push([item, path]);
      return;
    }
    const deletion = discardPartial(this.store.queue, item, path, self).then(
      () => void this.#deletions.delete(deletion),
    );
    this.#deletions.add(deletion);
  }

  /** Puts off discarding for these items. One that is back in the queue by then has its path again, and keeps it. */
  spare(ids: readonly string[], ms: number): void {
    const sparing: Sparing = { ids, partials: [], timer: setTimeout(() => this.#release(sparing), ms).unref() };
    for (const id of ids) this.#spared.set(id, sparing);
  }

  /** Resolves once what was discarded has gone. */
  async settle(): Promise<void> {
    await Promise.all(this.#deletions);
  }

  /** Deletes whatever was spared. */
  empty(): Promise<void> {
    for (const sparing of new Set(this.#spared.values())) this.#release(sparing);
    return this.settle();
  }

  #release(sparing: Sparing): void {
    clearTimeout(sparing.timer);
    for (const id of sparing.ids) if (this.#spared.get(id) === sparing) this.#spared.delete(id);
    for (const [item, path] of sparing.partials) this.discard(item, path);
  }
}

interface Sparing {
  ids: readonly string[];
  partials: Array<[item: QueueItem, path: string | undefined]>;
  timer: NodeJS.Timeout;
}
