export type { Unpacking } from "@dl/manifest";
export type { ResolveSettings } from "@dl/options/internal";
export type { Checksum } from "@dl/paths-errors";
export type {
  Addition,
  AddRequest,
  GroupTotals,
  ItemEdit,
  NewItem,
  PlacedItem,
  QueueItem,
  QueueView,
} from "@dl/queue-store";
export type { Following, Input } from "@dl/resolve";
export type { TorrentStatus } from "@dl/torrent";
export type { Downloader, Progress, Transfer, TransferEvent } from "@dl/transfer";
export { expandAddress, listInputs } from "./adding/list-inputs.js";
export type {
  Added,
  AddressOptions,
  Expansion,
  InputOptions,
  Listed,
  ListedDocument,
  ListedFileState,
  Review,
} from "./adding/types.js";
export { filesOf } from "./members.js";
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

export type DownloadError = import("@dl/paths-errors").DownloadError;
export type QueueStore = import("@dl/queue-store").QueueStore;
