export { type Claim, isInUse } from "@dl/file-claim";
export type { Checksum, ChecksumAlgorithm } from "@dl/paths-errors";
export { partialIdOf, settlePublished } from "./after-crash.js";
export { ChecksumError, type Expected, hashBytes } from "./digests.js";
export { FileWriter, type FileWriterOptions } from "./file-writer.js";
export { hashFile } from "./hash-file.js";
export {
  hasLeftovers,
  inspectPartial,
  type PartialInfo,
  partialPathOf,
  removePartial,
  waitUntilFree,
} from "./partials.js";
export { Pour } from "./pour.js";
export { type Placed, publish, RenameError, type StagedFile } from "./publish.js";
export { type CopyOptions, publishCopy } from "./publish-copy.js";
export { publishSmall } from "./publish-small.js";
export type { ByteRange } from "./range-set.js";
export type { SmallFile } from "./short-path.js";
export { StreamWriter } from "./stream-writer.js";
export { useThreads } from "./threads/pool.js";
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
  type Written,
} from "./writer.js";
