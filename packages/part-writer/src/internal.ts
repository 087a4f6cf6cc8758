export { descriptorLimit } from "./descriptor-limit.js";
export { SMALL_FILE_BYTES } from "./hash-follower.js";
export * from "./index.js";
export { hasPartial } from "./partials.js";
export { alreadyExists } from "./publish.js";
export { RangeSet } from "./range-set.js";
export { areThreadsWanted, mostThreads, rankOf, threadFor } from "./threads/pool.js";
export type { Thread } from "./threads/thread.js";
export { Writer } from "./writer.js";
