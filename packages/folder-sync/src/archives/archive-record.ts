// What a folder remembers of each archive. docs/record-format.md describes it; add fields, and change none.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeFile } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { statOf } from "@dl/paths-errors";
import { isSafePath, RECORD_FOLDER } from "../paths.js";
import { digestOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import { readLines } from "./line-file.js";

/** An archive whose members were all published. */
export interface ArchiveRecord {
  version: 1;
  path: string;
  /** The digest of the globs and the strip that it was unpacked with. */
  choice: string;
  /** The digest of what its members' lines say of it. */
  origin: string;
  /** The line that the archive had while it was on disk, or one for each of its parts. */
  files: FileRecord[];
  /** Only ranges of it were read, so its `checksum` is its listing's word. */
  isPartial?: true;
  /** The length of its list of members. */
  listBytes: number;
}

/** A file, with its `size` and `sha256`, or a link. */
export interface MemberRecord {
  path: string;
  /** Its name in the archive, if that is not `path`. */
  name?: string;
  size?: number;
  sha256?: string;
  link?: string;
  /** Another input had the path. */
  isShadowed?: true;
}

const stemOf = (root: string, path: string): string => join(root, RECORD_FOLDER, "archives", digestOf(path));

export function choiceOf({ unpack }: Entry): string {
  return digestOf(JSON.stringify([unpack?.members ?? [], unpack?.strip ?? 0]));
}

/** Undefined for one that is missing, torn or of a later version, which costs only time. */
export function readArchiveRecord(root: string, path: string): ArchiveRecord | undefined {
  const stem = stemOf(root, path);
  try {
    const record: ArchiveRecord = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
    const isWhole = record.files.length > 0 && statOf(`${stem}.jsonl`)?.size === record.listBytes;
    return record.version === 1 && isWhole ? record : undefined;
  } catch {
    return undefined;
  }
}

/** For an archive that has a record. That may have come from anywhere, so no path that leads out is believed. */
export function* recordedMembers(root: string, path: string): Generator<MemberRecord> {
  for (const member of readLines<MemberRecord>(`${stemOf(root, path)}.jsonl`)) {
    if (isSafePath(member.path)) yield member;
  }
}

export function forgetArchive(root: string, path: string): void {
  for (const ending of ["json", "jsonl"]) removeFile(`${stemOf(root, path)}.${ending}`);
}

/** @param list A new list of its members, which is moved into place. */
export function writeArchiveRecord(
  root: string,
  record: Omit<ArchiveRecord, "listBytes">,
  list?: string,
): ArchiveRecord {
  const stem = stemOf(root, record.path);
  mkdirSync(dirname(stem), { recursive: true });
  if (list) renameSync(list, `${stem}.jsonl`);
  const whole = { ...record, listBytes: statSync(`${stem}.jsonl`).size };
  // A reader takes a torn one for none.
  writeFileSync(`${stem}.json`, `${JSON.stringify(whole)}\n`);
  return whole;
}

/** What the record says of an entry that was unpacked as it now asks to be. */
export function archiveOf({ root }: { root: string }, entry: Entry): ArchiveRecord | undefined {
  const record = entry.unpack && readArchiveRecord(root, entry.path);
  return record?.choice === choiceOf(entry) ? record : undefined;
}

interface RecordedFolder {
  root: string;
  record: { refresh(): void; get(path: string): FileRecord | undefined };
}

export interface FolderMember {
  /** Relative to the folder. */
  path: string;
  size: number;
  sha256: string;
}

/** The regular files that an archive has given the folder. Undefined unless it was unpacked as the entry asks. */
export function membersOf(folder: RecordedFolder, entry: Entry): Iterable<FolderMember> | undefined {
  function* files(): Generator<FolderMember> {
    folder.record.refresh();
    for (const { path, size = 0, sha256 } of recordedMembers(folder.root, entry.path)) {
      // Another input may have the path.
      if (sha256 && folder.record.get(path)?.archive === entry.path) yield { path, size, sha256 };
    }
  }
  return archiveOf(folder, entry) && files();
}
