import { DownloadError, isCredentialHeader, originOf, printable } from "@dl/paths-errors";
import { createPlacer, renamed, sourceFields } from "./item-fields.js";
import type { Queue, QueueView } from "./queue.js";
import type { ItemEdit } from "./requests.js";
import type { ItemFields, ItemStatus, QueueItem } from "./schema.js";

// Each of these checks everything before it changes anything, as `QueueStore.update` requires.

/** A failed item is queued again by any change but one of priority. A done one cannot be changed. */
export function editItem(queue: Queue, id: string, changes: ItemEdit): QueueItem {
  const item = requireUnfinished(queue, id);
  const fields = sourceFields(changes);
  if (fields.url !== undefined && fields.url !== item.url) {
    fields.resumeFrom = item.resumeFrom ?? item.url;
    const isSameOrigin = URL.canParse(item.url) && originOf(item.url) === originOf(fields.url);
    if (!isSameOrigin) fields.listedBy = undefined;
    if (!isSameOrigin && !changes.headers) fields.headers = withoutCredentials(item);
  }
  if (changes.keepExisting !== undefined) fields.keepExisting = changes.keepExisting || undefined;
  if (changes.out !== undefined || changes.dir !== undefined) {
    const { out = item.out, dir = queue.dirOf(item), keepExisting = item.keepExisting } = changes;
    Object.assign(fields, createPlacer(queue).place(id, { out, dir, keepExisting }), { wantedName: undefined });
  }
  if (fields.torrent) fields.torrent = { ...item.torrent, ...fields.torrent };
  // What a dead run may have published was not checked against these.
  if (changes.checksum || changes.expectedSize !== undefined) fields.partialId = undefined;
  const requeues = item.status === "failed" && Object.keys(fields).some((name) => name !== "priority");
  return queue.set(id, requeues ? { ...fields, status: "queued", error: undefined } : fields);
}

/** Queues failed and paused items again, and gives those that it did. */
export function retryItems(queue: Queue, ids: readonly string[]): QueueItem[] {
  const items = [...new Set(ids)].map((id) => requireUnfinished(queue, id));
  return items
    .filter(({ status, paused }) => status === "failed" || paused)
    .map(({ id }) => queue.set(id, { status: "queued", error: undefined, paused: undefined }));
}

export function setPaused(queue: Queue, ids: readonly string[], paused: boolean): void {
  const failed = ids.map((id) => requireUnfinished(queue, id)).find((item) => item.status === "failed");
  if (failed) throw new DownloadError("conflict", `Item ${printable(failed.id)} has failed.`, { hint: "Retry it." });
  for (const id of ids) queue.set(id, paused ? { paused, status: "queued" } : { paused: undefined });
}

/** Gives the items that were removed. Their files are the caller's to delete. */
export function removeItems(queue: Queue, ids: readonly string[]): QueueItem[] {
  const gone = new Set(ids.map((id) => queue.require(id)));
  if (gone.size > 0) queue.replaceItems(queue.items.filter((item) => !gone.has(item)));
  return [...gone];
}

/** An item with the index that it had in the file. */
export type PlacedItem = readonly [item: QueueItem, index: number];

/** Puts removed items back. One whose path has been taken meanwhile gets a numbered name, or is left out if done. */
export function restoreItems(queue: Queue, removed: readonly PlacedItem[]): void {
  const restored = removed.flatMap(([item, index]): PlacedItem[] => {
    if (queue.get(item.id)) return [];
    const rested: QueueItem = item.status === "downloading" ? { ...item, status: "queued" } : item;
    const path = queue.pathOf(item);
    if (!path || queue.destinations.rivalFor(path) === undefined) return [[rested, index]];
    if (item.status === "done") return [];
    return [[{ ...rested, out: renamed(item.out, queue.destinations.free(path, item.id)), keepExisting: true }, index]];
  });
  const items: QueueItem[] = [];
  let next = 0;
  for (const [item, index] of restored.sort((a, b) => a[1] - b[1])) {
    while (items.length < index && next < queue.items.length) items.push(queue.items[next++] as QueueItem);
    items.push(item);
  }
  queue.replaceItems(items.concat(queue.items.slice(next)));
}

/** Has these items start next, in the order given. */
export function moveToFront(queue: Queue, ids: readonly string[]): void {
  for (const id of ids) requireUnfinished(queue, id);
  const top = queue.items.reduce(
    (most, { status, priority = 0 }) => (status === "done" ? most : Math.max(most, priority)),
    0,
  );
  const first = new Set([...new Set(ids)].map((id) => queue.set(id, { priority: top || undefined })));
  queue.replaceItems([...first, ...queue.items.filter((item) => !first.has(item))]);
}

export function idsWithStatus(queue: QueueView, statuses: readonly ItemStatus[]): string[] {
  return queue.items.filter((item) => statuses.includes(item.status)).map((item) => item.id);
}

/** The fields of an item that has finished. Cookies and other credentials were for this one download, so they go. */
export function doneFields(item: QueueItem, file: { size: number; sha256?: string; verified: boolean }): ItemFields {
  const headers = withoutCredentials(item);
  const facts = { size: file.size, actualSha256: file.sha256, verified: file.verified || undefined };
  // A torrent's own file is large, and is written again with every change.
  const torrent = item.torrent && { ...item.torrent, data: undefined };
  const spent = {
    paused: undefined,
    error: undefined,
    resumeFrom: undefined,
    partialId: undefined,
    listedBy: undefined,
  };
  return { status: "done", ...facts, headers, torrent, wantedName: undefined, ...spent };
}

function withoutCredentials({ headers }: QueueItem): QueueItem["headers"] {
  const kept = Object.entries(headers ?? {}).filter(([name]) => !isCredentialHeader(name));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function requireFailed(queue: Queue, id: string): QueueItem {
  const item = queue.require(id);
  if (item.status === "failed") return item;
  throw new DownloadError("conflict", `Item ${printable(id)} has not failed, so it cannot be replaced.`);
}

function requireUnfinished(queue: Queue, id: string): QueueItem {
  const item = queue.require(id);
  if (item.status !== "done") return item;
  throw new DownloadError("conflict", `Item ${printable(id)} is already done.`, {
    hint: "To download it again, remove it and add it anew.",
  });
}
