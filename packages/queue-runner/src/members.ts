// What the items of archives give their folders.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readArchiveRecord, recordedMembers } from "@dl/folder-sync";
import type { QueueItem, QueueView } from "@dl/queue-store";
import { archiveFormatOf } from "@dl/resolve";
import { isFinished } from "./order.js";

/** The absolute paths of what a done item gave: its file, a torrent's chosen files, or an archive's members. */
export function filesOf(queue: QueueView, item: QueueItem): string[] {
  const path = item.status === "done" ? queue.pathOf(item) : undefined;
  if (!path) return [];
  if (!item.unpacked) return item.torrent?.saved?.map((name) => join(path, name)) ?? [path];
  const root = queue.dirOf(item);
  const files = existsSync(path) ? [path] : [];
  for (const member of readArchiveRecord(root, item.out) ? recordedMembers(root, item.out) : []) {
    if (member.sha256 && !member.isShadowed) files.push(join(root, member.path));
  }
  return files;
}

/** Undefined for an item that has not been unpacked. */
export function gaveNoMember(queue: QueueView, item: QueueItem): boolean | undefined {
  const record = readArchiveRecord(queue.dirOf(item), item.out);
  return record && record.listBytes === 0;
}

/** Whether another archive of the item's folder is still to come, or one of its address has given a member. */
export function othersMayGiveMembers(
  queue: QueueView,
  item: QueueItem,
  hasEnded: (item: QueueItem) => boolean,
): boolean {
  function mayGive(other: QueueItem): boolean {
    if (other.group !== item.group || other.base !== item.base || !(other.unpacked || other.entry?.unpack))
      return false;
    if (!isFinished(other) && !hasEnded(other)) return archiveFormatOf(other.out) !== undefined;
    return item.group !== undefined && gaveNoMember(queue, other) === false;
  }
  return queue.items.findLast(mayGive) !== undefined;
}

/** Whether a member must leave a path to the queue or an item. A finished item whose file has gone has no claim. */
export function isItemPath(queue: QueueView, path: string): boolean {
  const id = queue.destinations.rivalFor(path);
  return id !== undefined && (queue.get(id)?.status !== "done" || existsSync(path));
}
