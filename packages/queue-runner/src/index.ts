export { readChecksumFile } from "@dl/manifest";
export type { Addition, AddRequest, GroupTotals, ItemEdit, NewItem, QueueItem } from "@dl/queue-store";
export { digestOf, groupKeyOf, isTorrent } from "@dl/queue-store";
export { unlistedFolderOf } from "@dl/resolve";
export type { TorrentStatus } from "@dl/torrent";
export type { Limits, Progress } from "@dl/transfer";
export { expandAddress, isFileUrl, listInputs } from "./adding/list-inputs.js";
export type { Added, AddressOptions, Expansion, InputOptions, Listed, ListedDocument, Review } from "./adding/types.js";
export { filesOf } from "./members.js";
export { discardPartial, torrentBytesAt } from "./partials.js";
export { openQueueRunner } from "./runner.js";
export type {
  FailureNotice,
  ItemState,
  QueueEvent,
  QueueJob,
  QueueLimits,
  QueueRunner,
  QueueRunnerOptions,
  Removed,
  RunSummary,
  Trouble,
} from "./types.js";
