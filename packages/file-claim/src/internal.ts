export { sleepSync } from "./busy-files.js";
export * from "./index.js";
export { isFlushUnsupported } from "./replace-file.js";
