import { DownloadError } from "@dl/paths-errors";
import type { TorrentClient, TorrentInfo, TorrentJob, TorrentOptions } from "./types.js";

export type * from "./types.js";

const unsupported = (): DownloadError => new DownloadError("validation", "Torrents are not supported yet.");

/** Reads the bytes of a `.torrent` file, or a magnet link, with no network. Rejects with a `validation` error. */
export async function readTorrent(_source: Uint8Array | string): Promise<TorrentInfo> {
  throw unsupported();
}

export function createTorrentClient<J extends TorrentJob = TorrentJob>(_options?: TorrentOptions<J>): TorrentClient<J> {
  throw unsupported();
}

/** Removes the partials that a torrent left at `path`, and nothing else. */
export function removeTorrentPartials(_path: string, _infoHash: string): void {
  throw unsupported();
}
