export {
  hashFile,
  inspectPartial,
  isInUse,
  type OldFile,
  type PartialInfo,
  partialIdOf,
  partialPathOf,
  removePartial,
  settlePublished,
  waitUntilFree,
} from "@dl/part-writer";
export { checkHeaders } from "./access/check-headers.js";
export type { AccessOptions } from "./access/options.js";
export { DiskSpace } from "./download/disk-space.js";
export { createDownloader, type Downloader, type DownloadOptions, download } from "./downloader.js";
export { type StandIn, standInOf } from "./http/stand-in.js";
export type {
  Authorization,
  Authorize,
  Destination,
  Failure,
  FinishedFile,
  Job,
  Naming,
  Offer,
  Outcome,
  Progress,
  Slices,
  Success,
  Transfer,
  TransferEvent,
} from "./job.js";
export type { ConnectionAdvice, DownloaderOptions, HostLimit, Limits, PipelineAdvice, Wait } from "./options.js";
export { defaultConnections, type Pace } from "./pace.js";
export type { ListOptions, RangeOptions, RangeResult, ReadOptions, ReadResult } from "./read.js";
export { shareOfLimits } from "./settings.js";
export type { FolderEntry } from "./transport.js";
