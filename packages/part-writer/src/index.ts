export { type Claim, isInUse } from "@dl/file-claim";
export { partialIdOf, settlePublished } from "./after-crash.js";
export { descriptorLimit } from "./descriptor-limit.js";
export { ChecksumError, type Expected, hashBytes } from "./digests.js";
export { FileWriter, type FileWriterOptions } from "./file-writer.js";
export { hashFile } from "./hash-file.js";
export { SMALL_FILE_BYTES } from "./hash-follower.js";
export {
  hasLeftovers,
  hasPartial,
  inspectPartial,
  type PartialInfo,
  partialPathOf,
  removePartial,
  waitUntilFree,
} from "./partials.js";
export { Pour } from "./pour.js";
export { alreadyExists, type Placed, publish, RenameError, type StagedFile } from "./publish.js";
export { publishCopy } from "./publish-copy.js";
export { publishSmall } from "./publish-small.js";
export { type ByteRange, RangeSet } from "./range-set.js";
export type { SmallFile } from "./short-path.js";
export { StreamWriter } from "./stream-writer.js";
export { areThreadsWanted, mostThreads, rankOf, threadFor, useThreads } from "./threads/pool.js";
export type { Thread } from "./threads/thread.js";
export {
  type Content,
  type Leftover,
  type OldFile,
  OVERLAP_BYTES,
  type Published,
  type PublishOptions,
  SeamError,
  type Seen,
  type VerifiedFile,
  Writer,
  type Written,
} from "./writer.js";
