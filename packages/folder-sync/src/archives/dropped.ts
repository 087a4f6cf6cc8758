import type { Entry } from "@dl/manifest";
import type { Folder } from "../folder.js";
import { sizeToDelete, type Unlisted } from "../unlisted.js";
import { filterOf } from "./choice.js";

/**
 * The members on record that one of these archives no longer gives, though its globs would take them.
 * @param archives Those whose members are all known.
 * @param isWanted Whether any input still has a path.
 */
export function findDropped(
  folder: Folder,
  archives: readonly Entry[],
  isWanted: (path: string) => boolean,
): Unlisted[] {
  const filters = new Map(archives.map(({ path, unpack }) => [path, filterOf(unpack?.members) ?? (() => true)]));
  const dropped: Unlisted[] = [];
  for (const { path, archive = "", member = path } of folder.record.files()) {
    if (!filters.get(archive)?.(member) || isWanted(path)) continue;
    dropped.push({ path, size: folder.routes.of(path) === "direct" ? sizeToDelete(folder, path) : undefined });
  }
  return dropped;
}
