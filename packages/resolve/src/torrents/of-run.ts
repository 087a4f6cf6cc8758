import { asksToUnpack, usageError } from "@dl/options";
import { toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf } from "../archive-names.js";
import type { Address } from "../request.js";
import { listingOfTorrent, type Torrent, torrentAt } from "./read.js";
import type { TorrentScope } from "./scope.js";

/** Those of this shard, each once. One that cannot be read ends up in the resolution's notices. */
export async function readTorrents(resolution: TorrentScope, addresses = resolution.torrents()): Promise<Torrent[]> {
  const { request } = resolution;
  const torrents = new Map<string, Torrent>();
  for (const from of addresses) {
    try {
      refuseOptions(from);
      if (request.signedBy.length > 0)
        throw usageError(
          "--signed-by does not go with a torrent.",
          "Fetch it without, and then give --signed-by to verify.",
        );
      const torrent = await torrentAt(from, resolution.network);
      const { info } = torrent;
      if (asksToUnpack(request) && !request.fromDefaults?.includes("extract") && mayGiveArchive(torrent, resolution)) {
        throw usageError(
          "Archives in a torrent cannot be unpacked: its files stay as its peers have them.",
          "Fetch it in a run that does not unpack, or give its line extract=false.",
        );
      }
      const id = listingOfTorrent(info, from);
      resolution.noteListing(id);
      if ((from.pinned || resolution.isInShard(info.infoHash)) && !torrents.has(id)) torrents.set(id, torrent);
    } catch (error) {
      resolution.notices.faults.push({ error: toDownloadError(error), from });
    }
  }
  return [...torrents.values()];
}

function refuseOptions({ checksum, sidecar, size, mirrors, headers, unpack, executable }: Address): void {
  if (checksum ?? sidecar) throw usageError("A torrent takes no digest. For its files, give --checksums.");
  const given = {
    "size=": size,
    mirror: mirrors?.[0],
    "header or login": headers,
    "option that unpacks": unpack,
    "executable=": executable,
  };
  const [name] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
  if (name) throw usageError(`A torrent's line takes no ${name}.`, "Leave it out.");
}

/** A magnet link may have anything. */
function mayGiveArchive({ from, info }: Torrent, { parts }: TorrentScope): boolean {
  if (from.staysPacked || from.pinned) return false;
  const filter = parts.opener.filterOf(from);
  return (
    info.content?.files.some(({ path }) => archiveFormatOf(path) !== undefined && filter?.takes(path) !== false) ?? true
  );
}
