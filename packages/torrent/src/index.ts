export type { Checksum } from "@dl/paths-errors";
export type { Rate } from "@dl/token-bucket";
export type { Failure, Offer, TransferEvent } from "@dl/transfer";
export { createTorrentClient } from "./client.js";
export { removeTorrentPartials, torrentPartialBytes } from "./disk/partials.js";
export { readTorrent } from "./meta/read-torrent.js";
export type {
  Reader,
  SharedBudget,
  TorrentClient,
  TorrentContent,
  TorrentFile,
  TorrentInfo,
  TorrentJob,
  TorrentLimits,
  TorrentOptions,
  TorrentOutcome,
  TorrentPeer,
  TorrentStatus,
  TorrentSuccess,
  TorrentTransfer,
} from "./types.js";

export type TokenBucket = import("@dl/token-bucket").TokenBucket;
