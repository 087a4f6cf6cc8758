import { asksToUnpack, usageError } from "@dl/options/internal";
import { toDownloadError } from "@dl/paths-errors";
import type { Filter } from "@dl/sources";
import { archiveFormatOf } from "../archive-names.js";
import { isInOurShard, type ResolveParts } from "../parts.js";
import type { Address } from "../request.js";
import { listingOfTorrent, type Torrent, torrentAt } from "./read.js";

export interface ChosenTorrent extends Torrent {
  /** The run's, narrowed by its line's. */
  filter: Filter | undefined;
}

export async function readTorrents(parts: ResolveParts, addresses: readonly Address[]): Promise<ChosenTorrent[]> {
  const { request, network, opener, census, notices } = parts;
  const torrents = new Map<string, ChosenTorrent>();
  for (const from of addresses) {
    try {
      refuseOptions(from);
      if (request.signedBy.length > 0)
        throw usageError(
          "--signed-by does not go with a torrent.",
          "Fetch it without, and then give --signed-by to verify.",
        );
      const torrent = { ...(await torrentAt(from, network)), filter: opener.filterOf(from) };
      const { info } = torrent;
      if (asksToUnpack(request) && !request.fromDefaults?.includes("extract") && mayGiveArchive(torrent)) {
        throw usageError(
          "Archives in a torrent cannot be unpacked: its files stay as its peers have them.",
          "Fetch it in a run that does not unpack, or give its line extract=false.",
        );
      }
      const id = listingOfTorrent(info, from);
      // The run names it, whichever shard has it.
      census.listings.add(id);
      if ((from.pinned || isInOurShard(parts, info.infoHash)) && !torrents.has(id)) torrents.set(id, torrent);
    } catch (error) {
      notices.faults.push({ error: toDownloadError(error), from });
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
function mayGiveArchive({ from, info, filter }: ChosenTorrent): boolean {
  if (from.staysPacked || from.pinned) return false;
  return (
    info.content?.files.some(({ path }) => archiveFormatOf(path) !== undefined && filter?.takes(path) !== false) ?? true
  );
}
