import type { Checksum } from "@dl/paths-errors";
import type { Rate, TokenBucket } from "@dl/token-bucket";
import type { Downloader, Failure, Job, Offer, Success, Transfer, TransferEvent } from "@dl/transfer";

export interface TorrentFile {
  /** Its place among the torrent's files, from 0. Padding files are not counted. */
  index: number;
  /** Safe on every system, with `/` between folders, and without the torrent's name. The name, for a lone file. */
  path: string;
  size: number;
}

/** What a `.torrent` file or a magnet link says. A magnet link has no `content` until a peer has sent it. */
export interface TorrentInfo {
  /** 40 hexadecimal digits, in lower case. */
  infoHash: string;
  /** One safe path segment. For a magnet link with no content yet, its `dn` or else the hash. */
  name: string;
  /** They may hold a passkey, so they are not for logs. */
  trackers: string[];
  /** The http and https URLs of servers that have its files. */
  webSeeds: string[];
  comment: string | undefined;
  createdAt: Date | undefined;
  content: TorrentContent | undefined;
}

export interface TorrentContent {
  /** Whether the name is a folder's. Otherwise it is the only file's. */
  isFolder: boolean;
  isPrivate: boolean;
  files: TorrentFile[];
  size: number;
  pieceLength: number;
  pieceCount: number;
}

/** One torrent to fetch. It is also a `Job`, so that whatever shows a transfer can show this one. */
export interface TorrentJob extends Pick<Job, "beforeReplace" | "context" | "priority" | "rate"> {
  /** A magnet link. With `torrent`, only the name or address to show for it. */
  url: string;
  /** The bytes of a `.torrent` file. */
  torrent?: Uint8Array;
  /** The path of the torrent's folder or only file. A function gets the torrent's name and the size of what is selected. */
  to: string | ((offer: Offer) => string);
  /** Which files to fetch, among those of a magnet link's `so`. Default all. Selecting none is a `validation` failure. */
  select?: (file: TorrentFile, info: TorrentInfo) => boolean;
  /** A digest that a selected file must have too. If one does not, that is an `integrity` failure and none is named. */
  checksumOf?: (file: TorrentFile) => Checksum | undefined;
  /**
   * What to do with a file that is already there. One that has the torrent's bytes is always kept.
   * - `confirm` (the default) reports a `conflict` for any other.
   * - `update` replaces it once all is verified, after `beforeReplace`.
   */
  ifExists?: "confirm" | "update";
  /** Whether partials stay after a failure or a cancellation. Default: when they hold a verified piece. */
  keepPartial?: NonNullable<Job["keepPartial"]>;
}

/** `path` is the folder or only file, `size` is that of all selected files, and there is no `sha256`. */
export interface TorrentSuccess extends Success {
  infoHash: string;
  /** The selected files. `savedAs` is absolute. */
  files: Array<TorrentFile & { savedAs: string; status: Success["status"] }>;
}

export type TorrentOutcome = TorrentSuccess | Failure;

export interface TorrentPeer {
  /** In hexadecimal. */
  id: string;
  ip: string;
  port: number;
  /** The pieces that it has, in hexadecimal, with the first piece in the highest bit. */
  bitfield: string;
  amChoking: boolean;
  peerChoking: boolean;
  isSeeder: boolean;
  /** Bytes a second, from it and to it. */
  downloadSpeed: number;
  uploadSpeed: number;
}

/** A torrent at one instant. Plain data. */
export interface TorrentStatus {
  /** Undefined before the job has been read, and when it cannot be. */
  info: TorrentInfo | undefined;
  files: Array<TorrentFile & { selected: boolean; verifiedBytes: number }>;
  /** The pieces verified, as in `TorrentPeer`. */
  bitfield: string;
  peers: TorrentPeer[];
  uploadedBytes: number;
  uploadSpeed: number;
  isSeeding: boolean;
}

/** In `progress()`, `ranges` are the verified pieces, as offsets in the whole torrent. `cancel()` also ends seeding. */
export interface TorrentTransfer<J extends TorrentJob = TorrentJob> extends Transfer<J> {
  /** Resolves once the files have their names, before any seeding. Never rejects. */
  readonly outcome: Promise<TorrentOutcome>;
  /** Its cost grows with the files and peers, unlike that of `progress()`. */
  status(): TorrentStatus;
}

/** The budgets of all of a client's torrents together. They can be changed while it runs. */
export interface TorrentLimits {
  /** Bytes a second, or a timetable of them. Default 0, which is unlimited. */
  totalRate?: Rate;
  uploadRate?: Rate;
  /** Connections to peers. Default 64. */
  maxConnections?: number;
}

export type Reader = Pick<Downloader, "read" | "readRange">;

/** The total budgets of a downloader, for torrents that run beside its files. */
export interface SharedBudget {
  /** The bucket of the total rate, as it is now. */
  bucket(): TokenBucket;
  /** Asks to hold `wanted` connections in place of those held so far, and returns how many may be held. */
  lend(wanted: number): number;
  /** Reads from web seeds. Without it, the client makes a downloader of its own for them. */
  reader?: Reader;
}

export interface TorrentOptions<J extends TorrentJob = TorrentJob> extends TorrentLimits {
  /** Takes the place of `totalRate` and `maxConnections`. */
  budget?: SharedBudget;
  /** Go on uploading after the download, until this many times its size has been sent. */
  seedRatio?: number;
  /** Go on uploading for this long. With `seedRatio`, the first to be reached ends it. */
  seedSeconds?: number;
  /** `false` for no DHT, or the `host:port` of each node to join it by. Default: the public ones. */
  dht?: false | readonly string[];
  /** As for a downloader. With a proxy here or in the environment, every torrent is refused. */
  proxy?: string | false;
  userAgent?: string;
  /** PEM certificates to trust for https trackers and web seeds, beside the usual ones. */
  ca?: string;
  /** How long a torrent may go without data from any peer. Default 600. */
  noPeersSeconds?: number;
  /** Aborting cancels every torrent, present and future, and ends seeding. */
  signal?: AbortSignal;
  /** Gets `start`, `response` (once the files are known and checked), `note` and `end`. */
  onEvent?: (event: TransferEvent<J>) => void;
}

/** Runs any number of torrents at once. It opens no socket before a torrent needs one. */
export interface TorrentClient<J extends TorrentJob = TorrentJob> {
  /** Never throws, and emits no event before it returns. */
  add(job: J): TorrentTransfer<J>;
  setLimits(changes: TorrentLimits): void;
  /** Waits for every torrent to end, seeding included. */
  close(): Promise<void>;
}
