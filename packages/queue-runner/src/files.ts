import { existsSync } from "node:fs";
import { join } from "node:path";
import { readArchiveRecord, recordedMembers } from "@dl/folder-sync";
import type { QueueItem, QueueView } from "@dl/queue-store";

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
