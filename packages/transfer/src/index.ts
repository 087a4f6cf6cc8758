export type { Claim, OldFile, Seen } from "@dl/part-writer";
export { type Checksum, DownloadError } from "@dl/paths-errors";
export type { Rate } from "@dl/token-bucket";
export type { Connect } from "./access/dial.js";
export type { AccessOptions } from "./access/options.js";
export { DiskSpace, type Occupant } from "./download/disk-space.js";
export { createDownloader, type Downloader, type DownloadOptions, download, type SharedBudget } from "./downloader.js";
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
  Version,
} from "./job.js";
export type { ConnectionAdvice, DownloaderOptions, HostLimit, Limits, PipelineAdvice, Wait } from "./options.js";
export type { Pace } from "./pace.js";
export type { Platform } from "./platform.js";
export type { ListOptions, RangeOptions, RangeResult, ReadOptions, ReadResult } from "./read.js";
export type { FolderEntry } from "./transport.js";

export type TokenBucket = import("@dl/token-bucket").TokenBucket;
