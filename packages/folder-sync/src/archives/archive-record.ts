// What a folder remembers of each archive. docs/record-format.md describes it; add fields, and change none.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { removeFile } from "@dl/file-claim";
import { type Entry, unpackSettingsOf } from "@dl/manifest/internal";
import { statOf } from "@dl/paths-errors";
import { archiveFormatOf } from "@dl/resolve/internal";
import { isSafePath, listFolder, RECORD_FOLDER } from "../paths.js";
import { digestOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import { readLines } from "./line-file.js";

/** An archive that was read to its end. It is written before any member is placed, and does not say that one has been. */
export interface ArchiveRecord {
  version: 1;
  path: string;
  /** The digest of the settings that it was unpacked with. */
  choice: string;
  /** What it was told that names are in, or empty. Absent in a record from before it could be told. */
  nameEncoding?: string;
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
  /** It was left out: a lock did not pin it, or in an older record, another input had the path. */
  isShadowed?: true;
}

const folderIn = (root: string): string => join(root, RECORD_FOLDER, "archives");
const stemOf = (root: string, path: string): string => join(folderIn(root), digestOf(path));

export function choiceOf({ unpack }: Entry): string {
  const { members = [], strip = 0, keepArchive, nameEncoding, ...others } = unpackSettingsOf(unpack);
  return digestOf(JSON.stringify([members, strip, ...Object.keys(others)]));
}

/** Undefined for one that is missing, torn or of a later version, which costs only time. */
export function readArchiveRecord(root: string, path: string): ArchiveRecord | undefined {
  return readAt(stemOf(root, path));
}

export function archiveRecords(root: string): ArchiveRecord[] {
  const names = listFolder(folderIn(root)).filter((name) => name.endsWith(".json"));
  return names.flatMap((name) => readAt(join(folderIn(root), basename(name, ".json"))) ?? []);
}

function readAt(stem: string): ArchiveRecord | undefined {
  try {
    const record: ArchiveRecord = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
    const isWhole = record.files.length > 0 && statOf(`${stem}.jsonl`)?.size === record.listBytes;
    return record.version === 1 && isWhole ? record : undefined;
  } catch {
    return undefined;
  }
}

/** None for an archive that has no record. That may have come from anywhere, so no path that leads out is believed. */
export function* recordedMembers(root: string, path: string): Generator<MemberRecord> {
  if (!readArchiveRecord(root, path)) return;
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
  if (list) {
    removeFile(`${stem}.json`);
    renameSync(list, `${stem}.jsonl`);
  }
  const whole = { ...record, listBytes: statSync(`${stem}.jsonl`).size };
  // Another shard may be reading it. One that a power cut tears is taken for none.
  writeFileSync(`${stem}.${process.pid}.new`, `${JSON.stringify(whole)}\n`);
  renameSync(`${stem}.${process.pid}.new`, `${stem}.json`);
  return whole;
}

/** What the record says of an entry that was unpacked as it now asks to be. */
export function archiveOf({ root }: { root: string }, entry: Entry): ArchiveRecord | undefined {
  const record = entry.unpack && readArchiveRecord(root, entry.path);
  const asked = entry.unpack?.nameEncoding;
  const isAsAsked = record?.choice === choiceOf(entry) && (!asked || asked === recordedEncoding(root, entry.path));
  return isAsAsked ? record : undefined;
}

/** An archive's encoding need be given only once. An older record read a zip's names as code page 437. */
export function recordedEncoding(root: string, path: string): string | undefined {
  const record = readArchiveRecord(root, path);
  if (record?.nameEncoding !== undefined || archiveFormatOf(path) !== "zip") return record?.nameEncoding || undefined;
  for (const member of recordedMembers(root, path)) if (/[^ -~]/.test(member.name ?? member.path)) return "cp437";
  return undefined;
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
      if (sha256 && folder.record.get(path)?.sha256 === sha256) yield { path, size, sha256 };
    }
  }
  return archiveOf(folder, entry) && files();
}
