import { type Entry, type Shard, shareBySize } from "@dl/manifest";

/** The folder that a locked file's torrent fills, or for a torrent of one file its own path. */
export function topOf({ path, listedAs }: Entry): string {
  return path.endsWith(`/${listedAs}`) ? path.slice(0, -`/${listedAs}`.length) : path;
}

/** A lock's entries, with the files of each torrent together. In a lock, only those have `listedAs`. */
export function groupsOf(entries: Iterable<Entry>): Array<[Entry, ...Entry[]]> {
  const groups: Array<[Entry, ...Entry[]]> = [];
  const torrents = new Map<string, Entry[]>();
  for (const entry of entries) {
    const id = entry.listedAs === undefined ? undefined : `${topOf(entry)}\n${entry.url}`;
    const known = id === undefined ? undefined : torrents.get(id);
    if (known) known.push(entry);
    else groups.push([entry]);
    if (!known && id !== undefined) torrents.set(id, groups.at(-1) as Entry[]);
  }
  return groups;
}

/** A shard's files of a lock, by size. A torrent goes to one shard whole, since only one process may write it. */
export function shareOfLock(entries: readonly Entry[], shard: Shard | undefined): readonly Entry[] {
  if (!shard) return entries;
  const weighed = groupsOf(entries).map((files) => {
    const size = files.reduce((sum, file) => sum + (file.size ?? 0), 0);
    return { ...files[0], size, files };
  });
  return shareBySize(weighed, shard).flatMap(({ files }) => files);
}
