export { isClearsigned, uncheckedSignature } from "./checksums/lines.js";
export { applyChecksums, type ChecksumLookup, createChecksumLookup } from "./checksums/match.js";
export { digestInFragment, strongerOf } from "./checksums/pins.js";
export { type ChecksumFile, type ChecksumRecord, readChecksumFile } from "./checksums/read.js";
export { checkChecksumPath, writeChecksumFile } from "./checksums/write.js";
export type { Entry, ListEntry, PinnedLink, PinnedMember, Unpacking } from "./entry.js";
export { checkFailedListPath, type FailedListOptions, writeFailedList } from "./failed-list.js";
export type { Duplicate, Findings, ListedSource, Manifest, Problem } from "./findings.js";
export { DIGEST_NAMES, LINE_OPTIONS } from "./formats/line-options.js";
export {
  checksumManifest,
  collect,
  type List,
  listOfLines,
  listOfUrls,
  openList,
  type Reading,
  type ReadOptions,
  readManifest,
} from "./list.js";
export { isLockListing, LOCK_LISTING } from "./lock/listing.js";
export { checkLockPath, compareLock, type LockChanges, writeLock } from "./lock/write.js";
export { FingerprintMap } from "./names/fingerprint-map.js";
export { fold, Namer } from "./names/namer.js";
export type { ListOptions } from "./options.js";
export { isInShard, parseShard, type Shard, shareBySize } from "./shard.js";
export type { StructuredLine } from "./structured-lines.js";
export { decodeText, type TextInput } from "./text.js";
export { type UnpackSettings, unpackSettingsOf } from "./unpack-settings.js";
