export { DownloadError } from "@dl/paths-errors";
export { closest } from "./closest.js";
export * from "./flag.js";
export { parseHost } from "./host.js";
export { type LockingSettings, lockingFlags } from "./lock.js";
export { withOptionNames } from "./option-names.js";
export { type Given, readOptions } from "./read-options.js";
export * from "./table.js";
export { type TorrentArgs, torrentFlags, torrentSettings } from "./torrent.js";
export {
  AUTO_CONNECTIONS,
  DEFAULT_MAX_CONNECTIONS,
  headerFlags,
  type TransferArgs,
  transferFlags,
} from "./transfer.js";
