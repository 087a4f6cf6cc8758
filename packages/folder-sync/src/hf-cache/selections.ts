// What we have listed of each snapshot. With no hub to ask, only this tells a part from all.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFileSync } from "@dl/file-claim";
import { listFolder, RECORD_FOLDER } from "../paths.js";
import { digestOf } from "../record/keys.js";
import { recordFolderFor } from "../reuse/user-index.js";

/** Some of a commit's files, by the way that they were asked for. */
export interface Selection {
  /** As `scopeOf` gives it. Null for a lock's files, unless they are all that the commit has. */
  scope: string | null;
  include: string[];
  exclude: string[];
}

/** docs/reuse.md describes it; add fields, and change none. */
export interface ListedSelection extends Selection {
  /** Each file's size, by its path in the snapshot. Absent where it is known only that all were fetched. */
  files?: Record<string, number | null>;
}

/** Call before any of its files is fetched. A commit never changes, so this stays true whatever becomes of them. */
export function noteListed(snapshot: string, listed: ListedSelection): void {
  const text = `${JSON.stringify(listed)}\n`;
  for (const folder of foldersFor(snapshot)) {
    const file = join(folder, `${basename(snapshot)}-${digestOf(text)}.json`);
    try {
      mkdirSync(folder, { recursive: true });
      if (!existsSync(file)) replaceFileSync(file, text);
    } catch {
      // In a cache that several users share, one of the two may be another's.
    }
  }
}

/** Undefined for a snapshot that we have never listed. */
export function listedSelections(snapshot: string): ListedSelection[] | undefined {
  const isOwn = (name: string): boolean => name.startsWith(`${basename(snapshot)}-`) && name.endsWith(".json");
  const files = foldersFor(snapshot).flatMap((folder) =>
    listFolder(folder)
      .filter(isOwn)
      .map((name) => join(folder, name)),
  );
  // An earlier release kept a line in the user's index for each selection that it had fetched whole.
  const index = recordFolderFor(join(dirname(dirname(snapshot)), "blobs"), false);
  const older = index && join(index, `${basename(snapshot)}.selections`);
  if (older && existsSync(older)) files.push(older);
  const lines = files.flatMap((file) => readFileSync(file, "utf8").match(/^\{"scope".*[\]}]\}$/gm) ?? []);
  return files.length > 0 ? lines.map((line) => JSON.parse(line)) : undefined;
}

export function covers(listed: Selection, wanted: Selection): boolean {
  if (listed.scope === "" && listed.include.length + listed.exclude.length === 0) return true;
  const isAmong = (some: string[], all: string[]): boolean => some.every((glob) => all.includes(glob));
  const takesAll =
    listed.include.length === 0 || (wanted.include.length > 0 && isAmong(wanted.include, listed.include));
  return listed.scope === wanted.scope && takesAll && isAmong(listed.exclude, wanted.exclude);
}

/**
 * One goes along when a repository's folder is copied. The other outlives that folder, and is under `.locks` since
 * huggingface_hub reports anything else at the top of the cache as corrupt.
 */
function foldersFor(snapshot: string): string[] {
  const root = dirname(dirname(snapshot));
  return [root, join(dirname(root), ".locks", basename(root))].map((folder) => join(folder, RECORD_FOLDER, "listed"));
}
