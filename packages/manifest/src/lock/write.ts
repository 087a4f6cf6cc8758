import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DownloadError, printable } from "@dl/paths-errors";
import type { Entry } from "../entry.js";
import { saveLines } from "../save-lines.js";
import { readText } from "../text.js";
import { unpackSettingsOf } from "../unpack-settings.js";
import { folderOf, HEADING_KEY, LOCK_VERSION, type LockLine, START_BYTES, startsAsLock } from "./line.js";
import { readLock } from "./read.js";

/** How a lock differs from the one that it replaced, by the paths of files and members, in order. */
export interface LockChanges {
  added: string[];
  /** Their bytes differ. */
  changed: string[];
  removed: string[];
}

/**
 * Writes entries as a lock, sorted by path. Each has its size and a SHA-256 as its `checksum`, and an archive has its
 * `pinned` members. `listedAs` says that `url` is a torrent's. Keeping secrets out of the URLs is up to the caller.
 * Gives the changes, if a lock that can be read was there.
 */
export async function writeLock(file: string, entries: readonly Entry[]): Promise<LockChanges | undefined> {
  const older = (await checkLockPath(file))
    ? await readText(file, file)
        .then(readLock)
        .catch(() => {})
    : undefined;
  const lines = entries.toSorted(byPath).flatMap(linesOf);
  const texts = [{ [HEADING_KEY]: LOCK_VERSION }, ...lines].map((line) => `${JSON.stringify(line)}\n`);
  await saveLines(file, texts);
  return older ? changesBetween(older.flatMap(linesOf), lines) : undefined;
}

/** Call before a run. Says whether a lock is there, and throws if writing one would replace something else. */
export async function checkLockPath(file: string): Promise<boolean> {
  const existing = await stat(file).catch(() => undefined);
  if (!existing?.isFile() || existing.size === 0) return false;
  if (startsAsLock(Buffer.concat(await createReadStream(file, { end: START_BYTES }).toArray()))) return true;
  throw new DownloadError("validation", `--write-lock would replace ${printable(file)}, which is not a lock.`, {
    hint: "Choose another name.",
  });
}

function linesOf(entry: Entry): LockLine[] {
  if (!entry.unpack) return [lineOf(entry)];
  const { parts = [], pinned = [] } = entry.unpack;
  const folder = folderOf(entry.path);
  return [
    { ...lineOf(entry), unpack: unpackSettingsOf(entry.unpack) },
    ...parts.map((part) => ({ ...lineOf(part), partOf: entry.path })),
    ...pinned
      .toSorted(byPath)
      .map(({ path, size, sha256 }) => ({ path: folder + path, size, sha256, memberOf: entry.path })),
  ];
}

function lineOf({ path, size, checksum, url, key, address, mirrors, pace, listedAs }: Entry): LockLine {
  const sha256 = checksum?.algorithm === "sha256" ? checksum.hex : undefined;
  return {
    path,
    size,
    sha256,
    url,
    key,
    address,
    mirrors: mirrors?.length ? mirrors : undefined,
    pace,
    inTorrent: listedAs,
  };
}

function changesBetween(older: readonly LockLine[], newer: readonly LockLine[]): LockChanges {
  const left = new Map(older.map((line) => [line.path, line]));
  const changes: LockChanges = { added: [], changed: [], removed: [] };
  for (const { path, size, sha256 } of newer) {
    const was = left.get(path);
    left.delete(path);
    if (!was) changes.added.push(path);
    else if (was.size !== size || was.sha256 !== sha256) changes.changed.push(path);
  }
  return { ...changes, removed: [...left.keys()] };
}

function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
