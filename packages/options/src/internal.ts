export { closest } from "./closest.js";
export {
  commandLineOnly,
  flagName,
  fromEnvironment,
  inGroup,
  integerFlag,
  listFlag,
  optionName,
  required,
  switchFlag,
  textFlag,
  usageError,
  withDefault,
} from "./flag.js";
export { parseHost } from "./host.js";
export * from "./index.js";
export { type LockingSettings, lockingFlags } from "./lock.js";
export { withOptionNames } from "./option-names.js";
export {
  addressFlags,
  asksToUnpack,
  cacheFlags,
  checksumFlags,
  checksumIn,
  digestFlags,
  fillFlags,
  listFlags,
  lockFlags,
  NOT_FOR_THE_CACHE,
  type ResolveSettings,
  reuseFlags,
  type SyncSettings,
  type VerifySettings,
  verifyFlags,
} from "./table.js";
export { type TorrentArgs, torrentFlags, torrentSettings } from "./torrent.js";
export {
  AUTO_CONNECTIONS,
  DEFAULT_MAX_CONNECTIONS,
  headerFlags,
  type TransferArgs,
  transferFlags,
} from "./transfer.js";
