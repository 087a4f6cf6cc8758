import { type Entry, type LockChanges, Namer, type PinnedLink, type PinnedMember } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import { plural } from "@dl/progress/internal";
import { pin, TORRENT_HOST, type Visit, type Walk } from "@dl/resolve/internal";
import { limitFunction } from "p-limit";
import { type ArchiveRecord, archiveOf, recordedEncoding, recordedMembers } from "../archives/archive-record.js";
import { Folder } from "../folder.js";
import { hubPlacesOf } from "../hf-cache/hub-place.js";
import { stateOf } from "../judge.js";
import { folderOf } from "../paths.js";
import { checkOverlap } from "./check-outputs.js";
import type { RunContext } from "./context.js";

const FILES_HASHED_AT_ONCE = 4;
const CHANGES_SHOWN = 100;

/** If a lock is to be written, walks to the end before any file is given, so that what it cannot hold costs no download. */
export async function checkingForLock(
  run: RunContext,
  visit: Visit,
  walk: (visit: Visit) => Promise<Walk>,
): Promise<Walk> {
  if (run.request.writeLock === undefined) return walk(visit);
  const entries: Entry[] = [];
  const walked = await walk((entry) => void entries.push(entry));
  await checkLockable(entries, run, walked);
  const arePinned = run.pinUnfetched && (await Promise.all(entries.map(run.pinUnfetched)));
  for (const [index, entry] of entries.entries()) if (!arePinned?.[index]) await visit(entry);
  return walked;
}

export async function checkLockable(entries: readonly Entry[], { request }: RunContext, walk: Walk): Promise<void> {
  if (request.writeLock === undefined) return;
  checkOverlap(request, entries);
  for (const entry of entries.filter(({ host }) => host !== TORRENT_HOST)) {
    for (const each of entry.unpack?.parts ?? [entry]) pin(each, request.lockQueries);
  }
  await walk.pinTorrents(request.writeLock, request.lockQueries);
}

/** A run's entries as its lock has them, once it has succeeded whole. */
export async function lockedEntriesOf(entries: readonly Entry[], run: RunContext, walk: Walk): Promise<Entry[]> {
  const { request, resolution } = run;
  const { writeLock: file = "", lockQueries } = request;
  const folder = new Folder(resolution.out);
  const hash = limitFunction((path: string) => folder.sha256Of(path), { concurrency: FILES_HASHED_AT_ONCE });
  const torrentUrls = await walk.pinTorrents(file, lockQueries);
  const hubPlaceOf = hubPlacesOf(entries, resolution, walk);

  function addressesOf(entry: Entry): Pick<Entry, "url" | "listedAs"> {
    if (entry.host !== TORRENT_HOST) return pin({ ...entry, hub: hubPlaceOf(entry) }, lockQueries);
    return { url: torrentUrls.get(entry.url) ?? entry.url, listedAs: entry.listedAs };
  }

  const hashing: Array<Promise<void>> = [];
  function lockFile(entry: Entry): Entry {
    const { path, checksum } = entry;
    const [recorded, found] = [folder.record.get(path), folder.fileAt(path)];
    const state = stateOf(request.file && request.exec === undefined ? undefined : recorded, found);
    // The record has the bytes as they came, whatever a command has done to them since.
    const original = state === "untouched" || state === "consumed" || run.pinUnfetched ? recorded : undefined;
    const size = (original ?? found ?? entry).size;
    const locked: Entry = { ...addressesOf(entry), path, size };
    const take = (hex: string | undefined): void => {
      if (hex === undefined || size === undefined) throw isGone(path);
      locked.checksum = { algorithm: "sha256", hex };
    };
    const known = checksum?.algorithm === "sha256" ? checksum.hex : original?.sha256;
    if (known !== undefined || state === "consumed" || state === "edited") take(known);
    else hashing.push(hash(path).then(take));
    return locked;
  }

  /** A zip's chosen members stand for it, however it was read, so that only their ranges need ever be fetched. */
  function lockArchive(entry: Entry, { files, isPartial }: ArchiveRecord): Entry {
    const { path, unpack: { members, keepArchive, parts } = {} } = entry;
    const lockPart = (part: Entry, index: number): Entry => {
      const { size, sha256: hex } = files[index] ?? {};
      const isPinned = hex !== undefined && !isPartial && (keepArchive || !members?.length || !/\.zip$/i.test(path));
      return {
        ...addressesOf(part),
        path: part.path,
        size,
        checksum: isPinned ? { algorithm: "sha256", hex } : undefined,
      };
    };
    const pinned: PinnedMember[] = [];
    const pinnedLinks: PinnedLink[] = [];
    for (const { path: member, size = 0, sha256, link } of recordedMembers(folder.root, path)) {
      const placed = folder.record.get(member);
      if (placed?.sha256 !== sha256 || placed?.link !== link || !claim(member, sha256)) continue;
      const within = member.slice(folderOf(path).length);
      if (link !== undefined) pinnedLinks.push({ path: within, link });
      else if (sha256) pinned.push({ path: within, size, sha256 });
    }
    const whole = parts
      ? { url: addressesOf(parts[0] as Entry).url, path, executable: entry.executable }
      : lockPart(entry, 0);
    return {
      ...whole,
      unpack: {
        ...entry.unpack,
        nameEncoding: recordedEncoding(folder.root, path),
        parts: parts?.map(lockPart),
        pinned,
        pinnedLinks,
      },
    };
  }

  const others = new Map<string, string | undefined>();
  const paths = new Namer({ isExact: true, hasSidecars: false });
  for (const { path, checksum } of entries) {
    paths.claimExactly(path);
    others.set(path, checksum?.algorithm === "sha256" ? checksum.hex : undefined);
  }

  /** A lock has one line for a path, whoever else shares its file. A file that was not fetched has met no member yet. */
  function claim(path: string, sha256: string | undefined): boolean {
    if (others.has(path) && (others.get(path) ?? sha256) === sha256) return false;
    if (paths.claimExactly(path)) return !!others.set(path, sha256);
    throw new DownloadError("conflict", printable(`An archive's ${path} is in the way of another file.`), {
      hint: "Give one of them a folder with dir=, or add --subfolders.",
    });
  }

  const locked = entries
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map((entry) => {
      const archive = archiveOf(folder, entry);
      return archive ? lockArchive(entry, archive) : lockFile(entry);
    });
  await Promise.all(hashing);
  return locked;
}

/** What to tell the user of a lock that has been written. */
export function describeWritten(file: string, changes: LockChanges | undefined): string[] {
  if (changes?.isSame) return [`The lock ${file} is up to date.`];
  return changes ? describeChanges(`Wrote the lock ${file}`, changes) : [`Wrote the lock ${file}.`];
}

export function describeChanges(subject: string, { added, changed, removed }: LockChanges): string[] {
  const kinds = Object.entries({ added, changed, removed });
  const lines = kinds.flatMap(([kind, paths]) => {
    const more = paths.length - CHANGES_SHOWN;
    const shown = [...paths.slice(0, CHANGES_SHOWN), ...(more > 0 ? [`and ${plural(more, "more file")}`] : [])];
    return shown.map((path) => `${kind.padEnd(7)} ${path}`);
  });
  const counts = kinds.map(([kind, paths]) => `${paths.length} ${kind}`).join(", ");
  const summary = lines.length > 0 ? counts : "the files are the same, but an address, an option or the format is not";
  return [`${subject}: ${summary}.`, ...lines];
}

function isGone(path: string): DownloadError {
  const message = printable(`${path} was changed or removed before its SHA-256 was known, so no lock is written.`);
  return new DownloadError("conflict", message, { hint: "Write the lock in a run without --exec." });
}
