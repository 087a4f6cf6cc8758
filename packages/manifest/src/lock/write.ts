import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DownloadError, printable } from "@dl/paths-errors";
import type { Entry } from "../entry.js";
import { saveLines } from "../save-lines.js";
import { readText } from "../text.js";
import { unpackSettingsOf } from "../unpack-settings.js";
import { END_KEY, folderOf, HEADING_KEY, LOCK_VERSION, type LockLine, START_BYTES, startsAsLock } from "./line.js";
import { readLock } from "./read.js";

/** How a lock differs from the one that it replaced, by the paths of files and members, in order. */
export interface LockChanges {
  added: string[];
  /** Their bytes differ, or for a link its target. */
  changed: string[];
  removed: string[];
  /** Nothing else differs either: no address, no way of unpacking, and not the version of the format. */
  isSame: boolean;
}

/**
 * Writes entries as a lock, sorted by path. Each has its size and a SHA-256 as its `checksum`, and an archive has its
 * `pinned` members and `pinnedLinks`. `listedAs` says that `url` is a torrent's. Keeping secrets out of the URLs is up
 * to the caller. Gives the changes, if a lock that can be read was there. One that says the same is left as it is, with
 * its comments and its line endings.
 */
export async function writeLock(file: string, entries: readonly Entry[]): Promise<LockChanges | undefined> {
  await checkLockPath(file);
  const changes = await compareLock(file, entries).catch(() => undefined);
  if (changes?.isSame) return changes;
  const lines = [{ [HEADING_KEY]: LOCK_VERSION }, ...sortedLinesOf(entries), { [END_KEY]: true }];
  await saveLines(
    file,
    lines.map((line) => `${JSON.stringify(line)}\n`),
  );
  return changes;
}

/** What `writeLock` would change. Undefined if no lock is there, and throws for one that cannot be read. */
export async function compareLock(file: string, entries: readonly Entry[]): Promise<LockChanges | undefined> {
  if (!(await checkLockPath(file))) return undefined;
  const older = readLock(await readText(file, file));
  const changes = changesBetween(sortedLinesOf(older.entries), sortedLinesOf(entries));
  return { ...changes, isSame: changes.isSame && older.version === LOCK_VERSION };
}

/** Call before a run. Says whether a lock is there, and throws if writing one would replace something else. */
export async function checkLockPath(file: string): Promise<boolean> {
  const existing = await stat(file).catch(() => undefined);
  if (!existing?.isFile() || existing.size === 0) return false;
  if (startsAsLock(Buffer.concat(await createReadStream(file, { end: START_BYTES }).toArray()))) return true;
  throw new DownloadError("validation", `The lock would replace ${printable(file)}, which is not a lock.`, {
    hint: "Choose another name.",
  });
}

function sortedLinesOf(entries: readonly Entry[]): LockLine[] {
  return entries.toSorted(byPath).flatMap(linesOf);
}

function linesOf(entry: Entry): LockLine[] {
  if (!entry.unpack) return [lineOf(entry)];
  const { parts = [], pinned = [], pinnedLinks = [] } = entry.unpack;
  const folder = folderOf(entry.path);
  return [
    { ...lineOf(entry), unpack: unpackSettingsOf(entry.unpack) },
    ...parts.map((part) => ({ ...lineOf(part), partOf: entry.path })),
    ...[...pinned, ...pinnedLinks].sort(byPath).map(({ path, size, sha256, link }: LockLine) => ({
      path: folder + path,
      size,
      sha256,
      link,
      memberOf: entry.path,
    })),
  ];
}

function lineOf(entry: Entry): LockLine {
  const { path, size, checksum, executable, url, key, address, mirrors, pace, hub, listedAs } = entry;
  const { revision, blob, files } = hub ?? {};
  const sha256 = checksum?.algorithm === "sha256" ? checksum.hex : undefined;
  return {
    path,
    size,
    sha256,
    executable: executable || undefined,
    url,
    key,
    address,
    mirrors: mirrors?.length ? mirrors : undefined,
    pace,
    hub: (revision ?? blob ?? files) === undefined ? undefined : { revision, blob, files },
    needs: entry.needs,
    inTorrent: listedAs,
  };
}

function changesBetween(older: readonly LockLine[], newer: readonly LockLine[]): LockChanges {
  const left = new Map(older.filter(isOwnPath).map((line) => [line.path, line]));
  const changes: LockChanges = { added: [], changed: [], removed: [], isSame: older.length === newer.length };
  for (const [index, line] of newer.entries()) {
    const { path, size, sha256, link } = line;
    changes.isSame &&= JSON.stringify(line) === JSON.stringify(older[index]);
    if (!isOwnPath(line)) continue;
    const was = left.get(path);
    left.delete(path);
    if (!was) changes.added.push(path);
    else if (was.size !== size || was.sha256 !== sha256 || was.link !== link) changes.changed.push(path);
  }
  return { ...changes, removed: [...left.keys()] };
}

/** A zip in volumes has two lines with one path: its own, and that of its last volume, which has the digest. */
function isOwnPath({ path, unpack, size }: LockLine): boolean {
  return !unpack || size !== undefined || !/\.zip$/i.test(path);
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
