import { dirname, relative, resolve, sep } from "node:path";
import { DownloadError, printable } from "@dl/paths-errors";
import { Destinations } from "./destinations.js";
import { companionsOf } from "./queue-file.js";
import type { ItemFields, ItemStatus, QueueDocument, QueueHead, QueueItem, QueueNotes } from "./schema.js";

/** A queue as it is on disk. */
export interface QueueView
  extends Pick<
      Queue,
      "file" | "items" | "get" | "indexOf" | "require" | "counts" | "dirOf" | "pathOf" | "baseFor" | "settings"
    >,
    Readonly<QueueNotes> {
  /** @internal */
  readonly destinations: Destinations;
}

/**
 * The contents of a queue file, in memory. Only the copy that `QueueStore.update` hands out is ever changed.
 * A copy shares its items and their indexes with the original until it has to alter them.
 */
export class Queue {
  /** Whether anything has changed since the copy was made. */
  isChanged = false;
  #head: QueueHead = { lastId: 0 };
  #items: QueueItem[] = [];
  #indexes: Map<string, number> | undefined;
  #destinations: Destinations | undefined;
  readonly #shared = { items: false, indexes: false, destinations: false };
  /** Absolute folders by `base`, of which a queue has few. */
  #dirs = new Map<string, string>();

  /** @internal `file` is absolute, with no symbolic link in it. */
  constructor(
    readonly file: string,
    document?: QueueDocument,
  ) {
    if (!document) return;
    const { items, ...head } = document;
    this.#head = head;
    this.#items = items as QueueItem[];
  }

  /** In the order of the file. */
  get items(): readonly QueueItem[] {
    return this.#items;
  }

  /** What a server has stored of its own options. */
  get settings(): Readonly<Record<string, string>> {
    return this.#head.serverSettings ?? {};
  }

  get groupRemains(): QueueNotes["groupRemains"] {
    return this.#head.groupRemains ?? [];
  }

  get removedPartials(): QueueNotes["removedPartials"] {
    return this.#head.removedPartials ?? [];
  }

  get(id: string): QueueItem | undefined {
    return this.#items[this.indexOf(id) ?? this.#items.length];
  }

  indexOf(id: string): number | undefined {
    return this.#indexed().get(id);
  }

  /** Throws `not_found` for an unknown id. */
  require(id: string): QueueItem {
    const item = this.get(id);
    if (item) return item;
    throw new DownloadError("not_found", `The queue has no item ${printable(id)}.`, {
      hint: "The queue's status lists the ids.",
    });
  }

  counts(): Record<ItemStatus, number> {
    const counts = { queued: 0, downloading: 0, done: 0, failed: 0 };
    for (const { status } of this.#items) counts[status]++;
    return counts;
  }

  /** The absolute folder that the item's `out` is relative to. */
  dirOf({ base }: Pick<QueueItem, "base">): string {
    if (base === undefined) return process.cwd();
    const dir = this.#dirs.get(base) ?? resolve(dirname(this.file), base);
    this.#dirs.set(base, dir);
    return dir;
  }

  /** The absolute destination; undefined until the server has named the file. */
  pathOf(item: Pick<QueueItem, "base" | "out">): string | undefined {
    return item.out ? resolve(this.dirOf(item), item.out) : undefined;
  }

  /** An absolute folder as an item's `base`, with slashes that every system reads. */
  baseFor(dir: string): string {
    return relative(dirname(this.file), dir).replaceAll(sep, "/") || ".";
  }

  /** @internal Paths by the id of their item. The queue's own files have the empty id. */
  get destinations(): Destinations {
    if (!this.#destinations) {
      this.#destinations = new Destinations();
      this.#shared.destinations = false;
      for (const path of [this.file, ...Object.values(companionsOf(this.file))]) this.#destinations.add(path, "");
      for (const item of this.#items) this.#register(item);
    }
    return this.#destinations;
  }

  /** Appends the item that `build` makes of each request, or none if it throws. */
  append<T>(requests: readonly T[], build: (request: T, id: string) => QueueItem): QueueItem[] {
    const { length } = this.#items;
    try {
      for (const request of requests) {
        this.#push(withFields({}, build(request, String(this.#head.lastId + this.#items.length - length + 1))));
      }
    } catch (error) {
      if (this.#items.length > length) this.replaceItems(this.#items.slice(0, length));
      throw error;
    }
    this.#head.lastId += requests.length;
    return this.#items.slice(length);
  }

  set(id: string, fields: ItemFields): QueueItem {
    const before = this.require(id);
    const item = withFields(before, fields);
    this.#ownItems()[this.indexOf(id) as number] = item;
    if (!before.out) this.#register(item);
    else if (item.out !== before.out || item.base !== before.base) this.#destinations = undefined;
    return item;
  }

  /** Removes, restores or reorders items. It costs as much as the queue is long, so do it once for all of them. */
  replaceItems(items: QueueItem[]): void {
    this.#items = items;
    this.#shared.items = false;
    this.#indexes = undefined;
    this.#destinations = undefined;
    this.isChanged = true;
  }

  setSettings(settings: Readonly<Record<string, string>>): void {
    this.#head.serverSettings = { ...settings };
    this.isChanged = true;
  }

  /** @internal */
  setNotes<Name extends keyof QueueNotes>(name: Name, notes: QueueNotes[Name]): void {
    if (notes.length > 0) Object.assign(this.#head, { [name]: notes });
    else delete this.#head[name];
    this.isChanged = true;
  }

  /** @internal */
  copy(): Queue {
    const copy = new Queue(this.file, this.toDocument());
    copy.#indexes = this.#indexed();
    copy.#dirs = this.#dirs;
    copy.#destinations = this.#destinations;
    Object.assign(copy.#shared, { items: true, indexes: true, destinations: true });
    return copy;
  }

  /** @internal */
  toDocument(): QueueDocument {
    return { ...this.#head, items: this.#items };
  }

  #indexed(): Map<string, number> {
    if (!this.#indexes) {
      this.#indexes = new Map();
      this.#shared.indexes = false;
      for (const { id } of this.#items) this.#indexes.set(id, this.#indexes.size);
    }
    return this.#indexes;
  }

  #ownItems(): QueueItem[] {
    if (this.#shared.items) this.#items = this.#items.slice();
    this.#shared.items = false;
    this.isChanged = true;
    return this.#items;
  }

  #push(item: QueueItem): void {
    if (this.#shared.indexes) this.#indexes = undefined;
    this.#indexes?.set(item.id, this.#items.length);
    this.#ownItems().push(item);
    this.#register(item);
  }

  #register(item: QueueItem): void {
    const path = this.#destinations && this.pathOf(item);
    if (!path || !this.#destinations) return;
    if (this.#shared.destinations) this.#destinations = this.#destinations.copy();
    this.#shared.destinations = false;
    this.#destinations.add(path, item.id);
  }
}

// An absent field costs nothing, unlike an undefined one, and there may be a million items.
function withFields(item: object, fields: Record<string, unknown>): QueueItem {
  const merged: Record<string, unknown> = { ...item };
  for (const name in fields) if (fields[name] !== undefined || name in merged) merged[name] = fields[name];
  return merged as QueueItem;
}
