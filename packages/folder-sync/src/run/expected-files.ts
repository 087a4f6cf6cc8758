import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  applyChecksums,
  type ChecksumFile,
  checksumManifest,
  collect,
  type Entry,
  isInShard,
  type ListEntry,
  type Manifest,
  Namer,
  parseShard,
} from "@dl/manifest";
import { usageError, type VerifySettings } from "@dl/options/internal";
import {
  createFilter,
  isRemote,
  Notices,
  openListAt,
  readChecksumFiles,
  shareOfLock,
  uncheckedSignatures,
  unsignedUrl,
} from "@dl/resolve/internal";
import { archiveOf, recordedMembers } from "../archives/archive-record.js";
import { pinnedOf } from "../archives/choice.js";
import { withMembers } from "../archives/expected-members.js";
import { Folder } from "../folder.js";
import { unfinishedSyncs } from "../record/unfinished.js";
import { checksumFor, type Expectation, expectationOf, recordedFiles } from "../verify.js";

/** A folder, and any list that says what it should hold. */
export interface Subject {
  out: string;
  list: string | undefined;
}

interface Expected {
  folder: Folder;
  files: Array<Expectation & { line?: number }>;
  /** Files that the list asks for, on lines too damaged to check them by, and syncs that did not finish. */
  uncheckable: number;
}

/** What the folder should hold: by a list, by checksum files, or else by its own record. */
export async function findExpected(
  { out, list }: Subject,
  args: VerifySettings,
  onNote: (note: { message: string; isUrgent: boolean }) => void,
  onRecordFailure: (error: unknown) => void,
): Promise<Expected> {
  const { checksums } = args;
  const shard = args.shard === undefined ? undefined : parseShard(args.shard);
  if (!isFolder(out)) throw usageError(`${out} is not a folder.`);
  if ([list ?? "", ...checksums].some(isRemote)) {
    throw usageError(
      "verify uses no network, so a list and --checksums must be files.",
      "Give only the folder, to check it by its record.",
    );
  }
  if (args.signedBy.length > 0 && (list !== undefined || checksums.length === 0)) {
    throw usageError(
      "verify takes --signed-by with --checksums, and no list.",
      "Give the folder, and the signed file with --checksums.",
    );
  }
  if (shard && list === undefined) throw usageError("--shard needs the list that was fetched.");

  const opened = list === undefined ? undefined : await openListAt(list, { ...args, isOffline: true });
  const listed = opened && collect(opened.read());
  const folder = new Folder(out, {
    onRecordFailure,
    serverNames: args.contentDisposition && listed ? { register: registerOf(listed) } : undefined,
  });
  if (listed && opened?.isLock) {
    const { takes } = createFilter(args);
    const entries = listed.entries.filter(({ path }) => takes(path));
    if (entries.length === 0 && listed.entries.length > 0) throw usageError("No file matches --include and --exclude.");
    return {
      folder,
      files: shareOfLock(entries, shard).flatMap((entry) => filesOfLocked(entry, folder)),
      uncheckable: 0,
    };
  }
  const checksumFiles = await readChecksumFiles(args);
  const manifests = listed
    ? [completed(listed, checksumFiles, folder)]
    : checksumFiles.map((file) => asList(file, out));
  const notices = new Notices();
  for (const note of uncheckedSignatures(checksumFiles)) notices.addNote(note);
  for (const [index, manifest] of manifests.entries())
    notices.addReading(list ?? checksums[index] ?? "", { ...manifest, duplicates: [] });
  for (const note of notices.take()) onNote(note);

  const entries = manifests.flatMap(({ entries }) => entries);
  const all =
    manifests.length > 0
      ? withMembers(
          folder,
          entries.filter((entry) => !shard || isInShard({ url: unsignedUrl(entry.url), key: entry.key }, shard)),
        )
      : recordedFiles(folder);
  if (![...(shard ? entries : []), ...all].some(({ checksum }) => checksum)) {
    throw usageError(
      "There are no checksums to verify against, on the folder's record or elsewhere.",
      "Give --checksums FILE, or a list that has them.",
    );
  }
  const { takes } = createFilter(args);
  const files: Expected["files"] = all.filter(({ path }) => takes(path));
  if (files.length === 0 && all.length > 0) throw usageError("No file matches --include and --exclude.");
  const uncheckable = notices.problems.filter((each) => !list || each.isDownload).length;
  const paths = new Set(files.map(({ path }) => path));
  // A list says for itself what is wanted, so only a sync of its files bears on it.
  const unfinished = unfinishedSyncs(folder).filter(
    (sync) => !listed || sync.files.some(({ path }) => paths.has(path)),
  );
  for (const sync of unfinished) {
    const message = "A sync of this folder did not finish, or failed in part, so files may be missing or old.";
    onNote({
      message: `${message} Repeat it, or if it is no longer wanted, delete ${join(out, sync.file)}.`,
      isUrgent: true,
    });
    for (const { path } of listed ? [] : sync.files.filter(({ archive }) => archive === undefined)) {
      if (!paths.has(path) && takes(path) && !folder.fileAt(path)) files.push({ path });
      paths.add(path);
    }
  }
  return { folder, files, uncheckable: uncheckable + unfinished.length };
}

/** An archive stands for its members, and for itself only if it is kept. */
function filesOfLocked(entry: Entry, folder: Folder): Expected["files"] {
  if (!entry.unpack) return [entry];
  const { parts = [entry], keepArchive, pinnedLinks } = entry.unpack;
  // A lock of version 1 pins no link, so those are held to what the archive had when it was unpacked.
  const recorded = !pinnedLinks && archiveOf(folder, entry) ? [...recordedMembers(folder.root, entry.path)] : [];
  const links = recorded.filter(({ link, isShadowed }) => link !== undefined && !isShadowed);
  const members = [...(pinnedOf(entry) ?? []), ...links].map(expectationOf);
  return [...(keepArchive ? parts : []), ...members.map((member) => ({ ...member, executable: entry.executable }))];
}

function registerOf({ entries }: Manifest): Namer {
  const namer = new Namer();
  for (const { path, isNamed } of entries) if (isNamed) namer.claim(path);
  return namer;
}

/** With the names that servers gave, and a digest for each file from wherever there is one. */
function completed(manifest: Manifest, checksumFiles: ChecksumFile[], folder: Folder): Manifest {
  const entries: ListEntry[] = manifest.entries.map((entry) => folder.named(entry) ?? entry);
  const notes = [...manifest.notes, ...applyChecksums(entries, checksumFiles)];
  for (const entry of entries) entry.checksum = checksumFor(folder, entry);
  const problems = manifest.sources.map(({ line }) => ({
    line,
    message: "Its files cannot be listed with no network. Give only the folder, to check it by its record.",
    isDownload: true,
  }));
  return { ...manifest, entries, notes, problems: [...manifest.problems, ...problems] };
}

function asList(file: ChecksumFile, folder: string): Manifest {
  const manifest = checksumManifest(file);
  for (const entry of manifest.entries.filter(({ isNamed }) => isNamed)) {
    // A listing or another program may have filled the folder, and kept a name such as `a:b` that a list would change.
    const literal = decodeURIComponent(new URL(entry.url).pathname).slice(1);
    const isThere = (path: string): boolean => existsSync(join(folder, path));
    if (literal !== entry.path && !isThere(entry.path) && isThere(literal)) entry.path = literal;
  }
  return manifest;
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
