export {
  authorizerFor,
  classify,
  createFilter,
  createLinkAuthorizers,
  isRemote,
  parseHubAddress,
  type Repository,
  unlistedFolderOf,
} from "@dl/sources/internal";
export { memberFilterOf } from "./archive-choice.js";
export {
  archiveFormatOf,
  isLoneCompressed,
  isPacked,
  isToUnpack,
  mayBeToUnpack,
  packedPathFor,
  partOf,
  stemOf,
} from "./archive-names.js";
export type { Census } from "./census.js";
export { type DiskNames, diskNamesOf, isRecordName, RECORD_FOLDER } from "./disk-names.js";
export { mayBeFolder } from "./followed.js";
export * from "./index.js";
export type { ReadListing } from "./listings.js";
export { canBeListed, openListAt, readChecksumFiles, uncheckedSignatures } from "./lists.js";
export { pin } from "./locks/pinning.js";
export { shareOfLock } from "./locks/share.js";
export { itemHeaders } from "./network/headers.js";
export { readFlagFile } from "./network/read-text.js";
export {
  type EngineOptions,
  type TorrentSettings,
  type TransferSettings,
  transferSettings,
} from "./network/settings.js";
export { Notices } from "./notices.js";
export { TORRENT_HOST } from "./request.js";
export type { Layouts, TorrentLayout } from "./torrents/layouts.js";
export type { ChosenTorrent } from "./torrents/of-run.js";
export { magnetOf, type Torrent } from "./torrents/read.js";
export { unsignedUrl } from "./unsigned-url.js";
