import { isLockListing } from "@dl/manifest/internal";
import { DownloadError, isCredentialHeader, originOf, printable } from "@dl/paths-errors";
import { Remains } from "./groups.js";
import { createPlacer, loneKeyOf, renamed, sourceFields } from "./item-fields.js";
import { detailsOf } from "./listings.js";
import type { Queue, QueueView } from "./queue.js";
import type { ItemEdit } from "./requests.js";
import type { GroupRemains, ItemFields, ItemStatus, QueueItem } from "./schema.js";

// Each of these checks everything before it changes anything, as `QueueStore.update` requires.

/** A failed item is queued again by any change but one of priority. A done one cannot be changed. */
export function editItem(queue: Queue, id: string, changes: ItemEdit): QueueItem {
  const item = requireUnfinished(queue, id);
  const fields = sourceFields(changes);
  if (fields.url !== undefined && fields.url !== item.url) {
    fields.resumeFrom = item.resumeFrom ?? item.url;
    const isSameOrigin = URL.canParse(item.url) && originOf(item.url) === originOf(fields.url);
    if (!isSameOrigin) fields.listedBy = undefined;
    if (!isSameOrigin && item.entry)
      fields.entry = { ...item.entry, address: undefined, pace: undefined, etagIsMd5: undefined };
    if (!isSameOrigin && !changes.headers) fields.headers = withoutCredentials(item);
  }
  if (changes.keepExisting !== undefined) fields.keepExisting = changes.keepExisting || undefined;
  if (changes.out !== undefined || changes.dir !== undefined) {
    if (item.entry?.unpack) throw cannotMove(id);
    const { out = item.out, dir = queue.dirOf(item), keepExisting = item.keepExisting } = changes;
    Object.assign(fields, createPlacer(queue).place(id, { out, dir, keepExisting }));
    // A path that the user chose is no longer the listing's, or the server's.
    Object.assign(fields, { synced: undefined, freshName: undefined });
    if (item.synced) fields.keepExisting = true;
    if (item.synced && !("listedBy" in fields)) fields.entry = detailsOf(item);
  }
  if (fields.torrent)
    fields.torrent = { ...item.torrent, ...(fields.torrent.files && { also: undefined }), ...fields.torrent };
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

/** Gives the items that were removed. Their partials are the caller's to delete, and then to `forgetPartials`. */
export function removeItems(queue: Queue, ids: readonly string[]): QueueItem[] {
  const gone = new Set(ids.map((id) => queue.require(id)));
  if (gone.size === 0) return [];
  queue.replaceItems(queue.items.filter((item) => !gone.has(item)));
  const remains = new Remains(queue);
  for (const item of gone) remains.note(item, item.status === "done" ? "cleared" : "missing");
  remains.save();
  const partials = [...gone].filter(hasBegun).map(({ id, url, out, base, size }) => ({ id, url, out, base, size }));
  if (partials.length > 0) queue.setNotes("removedPartials", [...queue.removedPartials, ...partials]);
  return [...gone];
}

/** The partials of these removed items have been deleted, or have an item again. */
export function forgetPartials(queue: Queue, ids: ReadonlySet<string>): void {
  const left = queue.removedPartials.filter(({ id }) => !ids.has(id));
  if (left.length < queue.removedPartials.length) queue.setNotes("removedPartials", left);
}

/** Whether an unfinished item may have a partial. Only these are looked for on disk, which keeps a long queue quick. */
export function hasBegun({ out, status, size, error }: QueueItem): boolean {
  return out !== "" && status !== "done" && (status === "downloading" || size !== undefined || !!error?.keptBytes);
}

/** An item with the index that it had in the file. */
export type PlacedItem = readonly [item: QueueItem, index: number];

/**
 * Puts removed items back. One whose path has been taken meanwhile gets a numbered name, or is left out if it is done
 * or has been added again. `remains` are the queue's `groupRemains` from before the removal.
 */
export function restoreItems(queue: Queue, removed: readonly PlacedItem[], remains?: readonly GroupRemains[]): void {
  const restored = removed.flatMap(([item, index]): PlacedItem[] => {
    if (queue.get(item.id)) return [];
    const rested: QueueItem = item.status === "downloading" ? { ...item, status: "queued" } : item;
    const path = queue.pathOf(item);
    const rival = path ? queue.destinations.rivalFor(path) : undefined;
    if (!path || rival === undefined) return [[rested, index]];
    if (item.status === "done" || item.synced || queue.get(rival)?.url === item.url) return [];
    return [[{ ...rested, out: renamed(item.out, queue.destinations.free(path, item.id)), keepExisting: true }, index]];
  });
  const items: QueueItem[] = [];
  let next = 0;
  for (const [item, index] of restored.sort((a, b) => a[1] - b[1])) {
    while (items.length < index && next < queue.items.length) items.push(queue.items[next++] as QueueItem);
    items.push(item);
  }
  queue.replaceItems(items.concat(queue.items.slice(next)));
  new Remains(queue, remains).save();
  forgetPartials(queue, new Set(restored.map(([{ id }]) => id)));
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
export function doneFields(
  item: QueueItem,
  file: { size: number; sha256?: string; verified: boolean; saved?: string[] },
): ItemFields {
  // A torrent's own file is large, and is written again with every change.
  const torrent = (item.torrent || file.saved) && {
    ...item.torrent,
    data: undefined,
    pinned: undefined,
    saved: file.saved,
  };
  const key = item.listedBy && loneKeyOf(item);
  // A later version of its lock has to know it from the items of another lock with that name.
  const listing = isLockListing(item.entry?.listing) ? item.entry?.listing : undefined;
  return {
    status: "done",
    size: file.size,
    actualSha256: file.sha256,
    verified: file.verified || undefined,
    headers: withoutCredentials(item),
    torrent,
    paused: undefined,
    error: undefined,
    resumeFrom: undefined,
    partialId: undefined,
    listedBy: undefined,
    entry: (key ?? listing) === undefined ? undefined : { key, listing },
    freshName: undefined,
    follows: undefined,
    pausesFollowed: undefined,
    lastDone: undefined,
    filter: undefined,
  };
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

function cannotMove(id: string): DownloadError {
  return new DownloadError("conflict", `Item ${printable(id)} is to be unpacked, so it has no file to move.`, {
    hint: "Remove it, and add it again with another folder.",
  });
}

function requireUnfinished(queue: Queue, id: string): QueueItem {
  const item = queue.require(id);
  if (item.status !== "done") return item;
  throw new DownloadError("conflict", `Item ${printable(id)} is already done.`, {
    hint: "To have it checked and brought up to date, add it again.",
  });
}
