export type { Checksum } from "@dl/paths-errors";
export type { ChecksumRecord } from "./checksums/lines.js";
export {
  applyChecksums,
  type ChecksumLookup,
  type ChecksumSubject,
  createChecksumLookup,
  type ListedUrls,
} from "./checksums/match.js";
export { type ChecksumFile, readChecksumFile } from "./checksums/read.js";
export { checkChecksumPath, writeChecksumFile } from "./checksums/write.js";
export type { Entry, HubPlace, ListEntry, PinnedLink, PinnedMember, Unpacking } from "./entry.js";
export { checkFailedListPath, type FailedListOptions, writeFailedList } from "./failed-list.js";
export type { Duplicate, Findings, LineRequest, ListedSource, Manifest, Problem } from "./findings.js";
export {
  checksumManifest,
  collect,
  type List,
  listOfUrls,
  openList,
  type Reading,
  type ReadOptions,
  readManifest,
} from "./list.js";
export { checkLockPath, compareLock, type LockChanges, writeLock } from "./lock/write.js";
export { fold, Namer } from "./names/namer.js";
export type { ListOptions } from "./options.js";
export { isInShard, parseShard, type Shard, shareBySize } from "./shard.js";
export { decodeText, type TextInput } from "./text.js";
export type { UnpackSettings } from "./unpack-settings.js";
