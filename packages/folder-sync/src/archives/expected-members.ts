import type { Entry } from "@dl/manifest";
import { isPacked, partOf } from "@dl/resolve/internal";
import type { Folder } from "../folder.js";
import { digestIn } from "../judge.js";
import { type Expectation, expectationOf } from "../verify.js";
import { readArchiveRecord, recordedMembers } from "./archive-record.js";

type ExpectedEntry = Expectation & Pick<Entry, "line">;

/** A list's files, with each archive that the folder has unpacked state for its members, and for itself if it is there. */
export function withMembers(folder: Folder, files: readonly ExpectedEntry[]): ExpectedEntry[] {
  const expanded = new Set<string>();
  return files.flatMap((file) => {
    const ownPath = folder.aliases.at(file.path) ?? file.path;
    const path = partOf(ownPath)?.whole ?? ownPath;
    const record = isPacked(path) ? readArchiveRecord(folder.root, path) : undefined;
    const own = record?.files.find((line) => line.path === ownPath);
    const had = own && file.checksum && digestIn(own, file.checksum.algorithm);
    // The members of another version are not what the list asks for.
    if (!own || (had && had.hex !== file.checksum?.hex)) return file;
    const found: ExpectedEntry[] = folder.fileAt(ownPath) ? [{ ...file, path: ownPath }] : [];
    for (const member of expanded.has(path) ? [] : recordedMembers(folder.root, path)) {
      if (!member.isShadowed) found.push({ ...expectationOf(member), line: file.line });
    }
    expanded.add(path);
    return found;
  });
}
