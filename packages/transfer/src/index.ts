export { hashFile, inspectPartial, type PartialInfo, removePartial } from "@dl/part-writer";
export { checkHeaders } from "./access/check-headers.js";
export type { AccessOptions } from "./access/options.js";
export { createDownloader, type Downloader, type DownloadOptions, download } from "./downloader.js";
export type {
  Destination,
  Failure,
  FinishedFile,
  Job,
  Naming,
  Offer,
  OldFile,
  Outcome,
  Progress,
  Success,
  Transfer,
  TransferEvent,
} from "./job.js";
export type { DownloaderOptions, HostLimit, Limits, PipelineAdvice } from "./options.js";
export type { ReadOptions, ReadResult } from "./read.js";
