export {
  type Args,
  addressFlags,
  checksumFlags,
  commandLineOnly,
  execFlags,
  filterFlags,
  fromEnvironment,
  headerFlags,
  integerFlag,
  listFlag,
  listFlags,
  required,
  switchFlag,
  type TransferArgs,
  textFlag,
  torrentFlags,
  transferFlags,
  usageError,
  valueFlag,
  withDefault,
} from "@dl/options";
export { defineCommand } from "./commands/command.js";
export { interruptSignal } from "./commands/interrupt.js";
export { runCli } from "./commands/run-cli.js";
export {
  loadList,
  openListAt,
  readChecksumFiles,
  type UrlReader,
} from "./lists.js";
export { createReporter, outputFlags, type Reporter } from "./output/reporter.js";
export { printLines } from "./output/screen.js";
export { describeError, formatTable, plural, shortPath } from "./output/text.js";
export * from "./sync/index.js";
export { itemHeaders } from "./transfer/headers.js";
export { describeLimits, limitsOfHost, shareLimits } from "./transfer/limits.js";
export {
  type EngineOptions,
  type TorrentSettings,
  type TransferSettings,
  torrentSettings,
  transferSettings,
} from "./transfer/settings.js";
