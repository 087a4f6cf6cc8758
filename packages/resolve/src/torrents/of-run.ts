import { asksToUnpack } from "@dl/options";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf } from "../archive-names.js";
import { listingOfTorrent, type Torrent, torrentAt } from "./read.js";
import type { TorrentScope } from "./scope.js";

/** Those of this shard, each once. One that cannot be read ends up in the resolution's notices. */
export async function readTorrents(resolution: TorrentScope, addresses = resolution.torrents()): Promise<Torrent[]> {
  const torrents = new Map<string, Torrent>();
  for (const from of addresses) {
    try {
      if (from.checksum)
        throw new DownloadError("validation", "A torrent takes no digest. For its files, give --checksums.");
      const torrent = await torrentAt(from, resolution.network);
      const { info } = torrent;
      const id = listingOfTorrent(info, from);
      resolution.noteListing(id);
      if ((from.pinned || resolution.isInShard(info.infoHash)) && !torrents.has(id)) torrents.set(id, torrent);
    } catch (error) {
      resolution.notices.faults.push({ error: toDownloadError(error), from });
    }
  }
  if (asksToUnpack(resolution.request) && [...torrents.values()].some(mayHaveArchive)) {
    resolution.notices.addNote("Archives in a torrent are not unpacked: its files stay as its peers have them.");
  }
  return [...torrents.values()];
}

function mayHaveArchive({ info }: Torrent): boolean {
  return info.content?.files.some(({ path }) => archiveFormatOf(path) !== undefined) ?? true;
}
