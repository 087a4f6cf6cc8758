import type { Entry } from "@dl/manifest";
import { isPacked, partOf } from "@dl/resolve/internal";
import { readArchiveRecord, recordedMembers, writeArchiveRecord } from "../archives/archive-record.js";
import type { Folder } from "../folder.js";
import { holderOf, joinedBy, memberHolderOf } from "./holders.js";

/** Records that these entries' sources also want the files, or the members, that another source's entries have brought. */
export function recordRepeats(folder: Folder, repeats: readonly Entry[]): void {
  const { root, record } = folder;
  if (repeats.length > 0) record.refresh();
  for (const entry of repeats.flatMap((each) => folder.named(each) ?? [])) {
    const holder = holderOf(entry);
    const line = record.get(entry.path);
    if (line?.key === holder.key) record.share(line, holder);
    const path = partOf(entry.path)?.whole ?? entry.path;
    const archive = isPacked(path) ? readArchiveRecord(root, path) : undefined;
    if (archive?.files[0]?.key !== holder.key) continue;
    writeArchiveRecord(root, {
      ...archive,
      files: archive.files.map((each) => ({ ...each, ...joinedBy(each, holder) })),
    });
    for (const member of recordedMembers(root, path)) {
      const line = record.get(member.path);
      if (line && line.sha256 === member.sha256) record.share(line, memberHolderOf(holder, path, member.name));
    }
  }
}
