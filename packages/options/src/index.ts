export { DownloadError } from "@dl/paths-errors";
export type { Args, Flag, Flags } from "./flag.js";
export { type Given, readOptions } from "./read-options.js";
export { resolveFlags, syncFlags } from "./table.js";
