import { lstatOf } from "@dl/paths-errors";
import type { Census } from "@dl/resolve";
import type { Folder } from "./folder.js";
import { folderOf, listFolder } from "./paths.js";
import { digestOf } from "./record/keys.js";
import { straysOf } from "./record/unfinished.js";

/** A file that came from a listing which no longer has it. */
export interface Unlisted {
  path: string;
  /** Undefined if there is only its record left to remove. */
  size: number | undefined;
}

const fold = (path: string): string => path.normalize("NFD").toUpperCase().toLowerCase();

export function findUnlisted(folder: Folder, { completeListings, paths, takes }: Census): Unlisted[] {
  const ids = new Map(Array.from(completeListings, (id) => [digestOf(id), id]));
  const gone: string[] = [];
  for (const files of [folder.record.files(), straysOf(folder)]) {
    for (const { path, listing = "", listedAs = path, archive = path } of files) {
      const id = ids.get(listing);
      if (id !== undefined && !paths.has(path) && !paths.has(archive) && takes(listedAs, id, archive)) gone.push(path);
    }
  }
  if (gone.length === 0) return [];

  // A listed file may go by the old path too: through a link, or on a disk that ignores a change of case.
  const twins = new Map(gone.map((path): [string, string[]] => [fold(path), []]));
  for (const path of paths) twins.get(fold(path))?.push(path);
  const isSpelled = spellingOf(folder);
  return [...new Set(gone)].sort().map((path) => {
    const isSame = (twin: string): boolean => !!folder.fileAt(twin) && !(isSpelled(twin) && isSpelled(path));
    const isAlias = folder.routes.of(path) !== "direct" || twins.get(fold(path))?.some(isSame);
    return { path, size: isAlias ? undefined : sizeToDelete(folder, path) };
  });
}

export function sizeToDelete(folder: Folder, path: string): number | undefined {
  const isOwnLink = folder.record.get(path)?.link !== undefined && lstatOf(folder.absolute(path))?.isSymbolicLink();
  return isOwnLink ? 0 : folder.fileAt(path)?.size;
}

/**
 * Whether the disk lists a path just as it is written, which it cannot for two names of one file. Inodes would not
 * tell, since FUSE and network disks give each spelling its own.
 */
function spellingOf(folder: Folder): (path: string) => boolean {
  const namesByFolder = new Map<string, Set<string>>();
  return function isSpelled(path): boolean {
    const parent = folderOf(path);
    const names = namesByFolder.get(parent) ?? new Set(listFolder(folder.absolute(parent)));
    namesByFolder.set(parent, names);
    return names.has(path.slice(parent.length)) && (parent === "" || isSpelled(parent.slice(0, -1)));
  };
}
