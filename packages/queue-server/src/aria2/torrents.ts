import { join } from "node:path";
import type { TorrentStatus } from "@dl/queue-runner";

const whole = (value: number): string => String(Math.round(value));

/** What `tellStatus` says of a torrent that is saved at `path`. A magnet link has no files until a peer sends them. */
export function torrentFields(torrent: TorrentStatus, path: string): Record<string, unknown> {
  const { info, peers, bitfield } = torrent;
  if (!info) return {};
  const { content, name } = info;
  return {
    infoHash: info.infoHash,
    uploadLength: whole(torrent.uploadedBytes),
    uploadSpeed: whole(torrent.uploadSpeed),
    numSeeders: whole(peers.filter(({ isSeeder }) => isSeeder).length),
    seeder: String(torrent.isSeeding),
    bittorrent: {
      announceList: info.trackers.map((tracker) => [tracker]),
      comment: info.comment,
      creationDate: info.createdAt && Math.floor(info.createdAt.getTime() / 1000),
      mode: content && (content.isFolder ? "multi" : "single"),
      info: content && { name },
    },
    numPieces: whole(content?.pieceCount ?? 0),
    pieceLength: whole(content?.pieceLength ?? 0),
    bitfield: bitfield || undefined,
    files: content
      ? torrent.files.map((file) => ({
          index: whole(file.index + 1),
          path: content.isFolder ? join(path, file.path) : path,
          length: whole(file.size),
          completedLength: whole(file.verifiedBytes),
          selected: String(file.selected),
          uris: [],
        }))
      : [{ index: "1", path: `[METADATA]${name}`, length: "0", completedLength: "0", selected: "true", uris: [] }],
  };
}

/** The reply to `getPeers`. */
export function peersOf({ peers }: TorrentStatus): unknown[] {
  return peers.map((peer) => ({
    peerId: peer.id.replace(/../g, percentEncoded),
    ip: peer.ip,
    port: whole(peer.port),
    bitfield: peer.bitfield,
    amChoking: String(peer.amChoking),
    peerChoking: String(peer.peerChoking),
    downloadSpeed: whole(peer.downloadSpeed),
    uploadSpeed: whole(peer.uploadSpeed),
    seeder: String(peer.isSeeder),
  }));
}

function percentEncoded(hexByte: string): string {
  const character = String.fromCharCode(Number.parseInt(hexByte, 16));
  return /[a-zA-Z0-9]/.test(character) ? character : `%${hexByte.toUpperCase()}`;
}
