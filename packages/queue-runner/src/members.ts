// What the items of archives give their folders.
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { Folder, readArchiveRecord, recordedMembers, type WantedArchive } from "@dl/folder-sync/internal";
import type { QueueItem, QueueView } from "@dl/queue-store";
import { isToUnpack } from "@dl/resolve/internal";
import { isFinished } from "./order.js";

/** The absolute paths of what a done item gave: its file, a torrent's chosen files, or an archive's members. */
export function filesOf(queue: QueueView, item: QueueItem): string[] {
  const path = item.status === "done" ? queue.pathOf(item) : undefined;
  if (!path) return [];
  if (!item.unpacked) return item.torrent?.saved?.map((name) => join(path, name)) ?? [path];
  const root = queue.dirOf(item);
  const files = existsSync(path) ? [path] : [];
  for (const member of recordedMembers(root, item.out)) {
    if (member.sha256 && !member.isShadowed) files.push(join(root, member.path));
  }
  return files;
}

/** The paths among these that are an item's members, and no longer hold what its archive gave. */
export async function alteredAmong(queue: QueueView, item: QueueItem, paths: readonly string[]): Promise<Set<string>> {
  const [asked, altered] = [new Set(paths), new Set<string>()];
  if (!item.unpacked) return altered;
  const folder = new Folder(queue.dirOf(item), { noReuse: true });
  for (const { path, sha256 } of recordedMembers(folder.root, item.out)) {
    const absolute = folder.absolute(path);
    if (sha256 && asked.has(absolute) && (await folder.sha256Of(path)) !== sha256) altered.add(absolute);
  }
  return altered;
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
    if (!isFinished(other) && !hasEnded(other)) return isToUnpack({ path: other.out, unpack: other.entry?.unpack });
    return item.group !== undefined && gaveNoMember(queue, other) === false;
  }
  return queue.items.findLast(mayGive) !== undefined;
}

/** The archives that items want, and whose members may lie in a folder. */
export function archivesAround(queue: QueueView, folder: string): WantedArchive[] {
  const isWithin = (inner: string, outer: string): boolean => join(inner, sep).startsWith(join(outer, sep));
  return queue.items
    .filter(({ out, unpacked, entry }) => out !== "" && (unpacked || entry?.unpack))
    .map((item) => ({ root: queue.dirOf(item), path: item.out, unpack: item.entry?.unpack }))
    .filter(({ root }) => isWithin(root, folder) || isWithin(folder, root));
}
