export { defineCommand } from "./commands/command.js";
export {
  type Args,
  commandLineOnly,
  fromEnvironment,
  integerFlag,
  listFlag,
  required,
  switchFlag,
  textFlag,
  usageError,
  valueFlag,
  withDefault,
} from "./commands/flags.js";
export { interruptSignal } from "./commands/interrupt.js";
export { runCli } from "./commands/run-cli.js";
export {
  checksumFlags,
  listFlags,
  loadList,
  openListAt,
  readChecksumFiles,
  type UrlReader,
} from "./lists.js";
export { createReporter, outputFlags, type Reporter } from "./output/reporter.js";
export { printLines } from "./output/screen.js";
export { describeError, formatTable, plural, shortPath } from "./output/text.js";
export * from "./sync/index.js";
export { type TorrentArgs, type TorrentSettings, torrentFlags, torrentSettings } from "./torrent.js";
export { itemHeaders } from "./transfer/headers.js";
export { describeLimits, limitsOfHost, shareLimits } from "./transfer/limits.js";
export { type EngineOptions, type TransferSettings, transferSettings } from "./transfer/settings.js";
export { headerFlags, type TransferArgs, transferFlags } from "./transfer/transfer-flags.js";
