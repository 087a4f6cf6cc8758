import { fold } from "@dl/manifest";
import { lstatOf } from "@dl/paths-errors";
import { type Census, memberFilterOf } from "@dl/resolve/internal";
import { blobKeyAt } from "@dl/sources/internal";
import { type ArchiveRecord, archiveRecords } from "./archives/archive-record.js";
import type { Folder } from "./folder.js";
import { folderOf, listFolder } from "./paths.js";
import { holderOf, holdersOf } from "./record/holders.js";
import { digestOf, keyOf } from "./record/keys.js";
import type { Holder } from "./record/lines.js";
import { straysOf } from "./record/unfinished.js";
import { Wanted } from "./wanted.js";

/** A file that a source has dropped. */
export interface Unlisted {
  path: string;
  /** Undefined if there is only its record left to change. */
  size: number | undefined;
  /** @internal The sources that still want it, if any do. */
  holders?: Holder[];
  /** @internal It is an archive's list of members that goes. */
  isArchive?: boolean;
}

/** Whether a holder's source has been read to its end, and would have shown its file if it still had that. */
export type DropTest = (holder: Holder, path: string) => boolean;

export function dropTestOf({ wanted, aliases }: Folder, census: Census): DropTest {
  const { completeListings, paths, takes, listings = [], unnamed = [], unpack } = census;
  const complete = new Map(Array.from(completeListings, (id) => [digestOf(id), id]));
  const named = new Set(Array.from(listings, digestOf));
  // A link that now gives another name leaves the old file.
  const unnamedKeys = new Set(Array.from(unnamed, (entry) => holderOf(entry).key));
  const takesMember = memberFilterOf(unpack).takes;
  const archives = new Map(
    Array.from(wanted.readArchives, ([path, entry]) => [
      path,
      { holder: holderOf(entry), takes: memberFilterOf(entry.unpack).takes },
    ]),
  );
  const sources = new Set([...complete.keys(), ...Array.from(archives.values(), ({ holder }) => holder.source)]);
  return ({ key = "", source = "", listing = "", listedAs, archive, member }, path) => {
    if (source !== "" && !sources.has(source)) return false;
    const read = archives.get(archive ?? "");
    const isSameArchive = read?.holder.key === key && (read.holder.listing ?? "") === listing;
    if (read && (source === "" ? isSameArchive : read.holder.source === source)) return read.takes(member ?? path);
    if (unnamedKeys.has(key)) return false;
    const asked = aliases.askedFor(archive ?? path) ?? archive ?? path;
    if (!read && (archive !== undefined || asked !== path) && (paths.has(archive ?? path) || paths.has(asked)))
      return false;
    if (archive !== undefined && !takesMember(member ?? path)) return false;
    const id = complete.get(listing) ?? (named.has(listing) ? undefined : complete.get(source));
    return id !== undefined && takes(listedAs ?? asked, id, asked) && !isStoreBlob(key, asked);
  };
}

/** No source can drop one, since models that other programs put in the store may share it. */
function isStoreBlob(key: string, path: string): boolean {
  return key === keyOf({ url: "", path, key: blobKeyAt(path) });
}

/** What the census shows to have been dropped. Nothing has been, while an archive is unread. */
export function findUnlisted(folder: Folder, census: Census): Unlisted[] {
  const { root, record, wanted } = folder;
  const { paths } = census;
  if (wanted.hasUnreadArchive) return [];
  const isDropped = dropTestOf(folder, census);
  const archives = archiveRecords(root).filter(({ path }) => !paths.has(path) && !wanted.readArchives.has(path));
  const isGone = ({ path, files: [line] }: ArchiveRecord): boolean =>
    !!line && holdersOf(line).every((holder) => isDropped(holder, path));
  // Such as those that a filter hides. A line does not know every archive of one source that has its bytes.
  const others = new Wanted(root, { hasFile: () => false, archives: () => archives.filter((each) => !isGone(each)) });
  const gone: string[] = [];
  const changes: Unlisted[] = archives.filter(isGone).map(({ path }) => ({ path, size: undefined, isArchive: true }));
  record.refresh();
  for (const lines of [record.files(), straysOf(folder)]) {
    for (const line of lines) {
      const { path } = line;
      const all = paths.has(path) ? [] : holdersOf(line);
      const holders = all.filter((holder) => !isDropped(holder, path));
      if (holders.length === all.length || wanted.archiveWith(path) !== undefined) continue;
      if (holders.length > 0) changes.push({ path, size: undefined, holders });
      else if (!line.isShared || others.archiveWith(path, line.sha256 ?? line.link) === undefined) gone.push(path);
    }
  }
  return [...withSizes(folder, gone, paths), ...changes];
}

function withSizes(folder: Folder, gone: readonly string[], paths: ReadonlySet<string>): Unlisted[] {
  if (gone.length === 0) return [];

  // A listed file may go by the old path too: through a link, or on a disk that ignores a change of case.
  const twins = new Map(gone.map((path): [string, string[]] => [fold(path), []]));
  for (const path of paths) twins.get(fold(path))?.push(path);
  const isSpelled = spellingOf(folder);
  return [...new Set(gone)].sort().map((path) => {
    const isSame = (twin: string): boolean => !!folder.fileAt(twin) && !(isSpelled(twin) && isSpelled(path));
    const isAlias = folder.pathGuard.kindOf(path) !== "direct" || twins.get(fold(path))?.some(isSame);
    return { path, size: isAlias ? undefined : sizeToDelete(folder, path) };
  });
}

function sizeToDelete(folder: Folder, path: string): number | undefined {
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
