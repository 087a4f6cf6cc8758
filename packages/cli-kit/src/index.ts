export {
  type Args,
  addressFlags,
  checksumFlags,
  commandLineOnly,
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
  torrentSettings,
  transferFlags,
  usageError,
  withDefault,
} from "@dl/options/internal";
export { plural } from "@dl/progress/internal";
export type { EngineOptions, TorrentSettings } from "@dl/resolve/internal";
export { defineCommand, type Program } from "./commands/command.js";
export { interruptSignal } from "./commands/interrupt.js";
export { runCli } from "./commands/run-cli.js";
export { transferSettings, withAgent } from "./engine.js";
export * from "./lazy.js";
export { describeLimits, limitsOfHost } from "./output/limits.js";
export { createReporter, outputFlags, type Reporter } from "./output/reporter.js";
export { printLines } from "./output/screen.js";
export { describeError, formatTable, shortPath } from "./output/text.js";
export { openDisplay } from "./run.js";
