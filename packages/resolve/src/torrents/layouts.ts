import type { Entry } from "@dl/manifest";
import type { TorrentFile, TorrentInfo } from "@dl/torrent";
import type { ResolveParts } from "../parts.js";
import { type Address, type EarlierPaths, TORRENT_HOST } from "../request.js";
import type { ChosenTorrent } from "./of-run.js";
import type { Torrent } from "./read.js";
import { listingOfTorrent } from "./read.js";

/** Where one torrent's files go. */
export interface TorrentLayout {
  /** Its folder, or its only file. */
  top: string;
  /** None for a magnet link whose peers have not been asked. */
  files: readonly TorrentFile[];
  entryOf(file: { path: string; size?: number }): Entry;
}

/** Gives each torrent of a run a path of its own. Of two with one name, each keeps the path that it had before. */
export class Layouts {
  /** By path, the hashes of the torrents that have recorded files at it or below it. */
  readonly #holders = new Map<string, Set<string>>();

  constructor(
    private readonly parts: ResolveParts,
    torrents: readonly Torrent[],
    earlierPaths: EarlierPaths,
  ) {
    const hashes = new Set(torrents.map(({ info }) => info.infoHash));
    // One that could not be read may still want its path.
    const isInDoubt = parts.notices.faults.length > 0;
    if (hashes.size === 1 && !isInDoubt) return;
    for (const { path, mark = "" } of earlierPaths.files()) {
      if (!hashes.has(mark) && !(isInDoubt && /^[\da-f]{40}$/.test(mark))) continue;
      for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
        const top = path.slice(0, end);
        this.#holders.set(top, (this.#holders.get(top) ?? new Set<string>()).add(mark));
      }
    }
  }

  /** Call it once for each torrent. */
  of(from: Address, info: TorrentInfo): TorrentLayout {
    const { address: url, line, input, source, dir, out, pinned } = from;
    const { infoHash, name, content } = info;
    const listing = listingOfTorrent(info, from);
    const { checksums, checksumFiles } = this.parts;
    const placer = this.parts.placer();
    const isAnothers = (path: string): boolean => this.#holders.get(path)?.has(infoHash) === false;
    const wanted = placer.disk.legalPath(`${dir}/${out ?? name}`);
    const top = pinned ? wanted : placer.namer.claim(wanted, isAnothers);
    const entryOf: TorrentLayout["entryOf"] = ({ path: listedAs, size }) => {
      const path = content?.isFolder ? `${top}/${listedAs}` : top;
      const key = `urn:btih:${infoHash}/${listedAs}`;
      const entry: Entry = {
        url,
        line,
        input,
        key,
        path,
        host: TORRENT_HOST,
        isNamed: true,
        size,
        version: infoHash,
        source,
        listing,
        listedAs,
      };
      const locked = pinned?.get(listedAs);
      if (pinned)
        return { ...entry, checksum: locked?.checksum, executable: locked?.executable, listing: locked?.listing };
      if (checksumFiles.length === 0) return entry;
      // A checksum file may name it with the torrent's folder or without.
      const sought = { url: `torrent:///${encodeURIComponent(path)}`, path: listedAs };
      return { ...entry, checksum: checksums.ofFound(sought, !content?.isFolder) };
    };
    return { top, files: content?.files ?? [], entryOf };
  }
}

export function torrentEntries(torrents: readonly ChosenTorrent[], layouts: Layouts): Entry[] {
  return torrents.flatMap(({ from, info, filter }) => {
    if (from.pinned) return [...from.pinned.values()];
    const files = info.content?.files.filter(({ path }) => filter?.takes(path) ?? true);
    return (files ?? [{ path: "" }]).map(layouts.of(from, info).entryOf);
  });
}
