export type { Addition, AddRequest, GroupTotals, ItemEdit, NewItem, QueueItem } from "@dl/queue-store";
export { groupKeyOf, isTorrent } from "@dl/queue-store";
export type { TorrentStatus } from "@dl/torrent";
export type { Limits, Progress } from "@dl/transfer";
export { expandAddress } from "./addresses/expand.js";
export type { AddressOptions, Expansion, Listed } from "./addresses/types.js";
export { discardPartial, torrentBytesAt } from "./partials.js";
export { openQueueRunner } from "./runner.js";
export type {
  Added,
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
