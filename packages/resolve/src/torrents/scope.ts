import type { Checksums } from "../checksums.js";
import type { Network } from "../network/network.js";
import type { Notices } from "../notices.js";
import type { Opener } from "../opener.js";
import type { Placer } from "../placer.js";
import type { Address, ResolveRequest } from "../request.js";

/** What torrents need of their resolution. */
export interface TorrentScope {
  request: ResolveRequest;
  notices: Notices;
  network: Network;
  checksums: Checksums;
  placer: Placer;
  parts: { opener: Opener; checksumFiles: readonly unknown[] };
  torrents(): Address[];
  noteListing(id: string): void;
  isInShard(key: string): boolean;
}
