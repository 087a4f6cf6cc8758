export type { Entry, LockChanges } from "@dl/manifest";
export type { OldFile } from "@dl/part-writer";
export { type Checksum, DownloadError } from "@dl/paths-errors";
export { type Census, diskNamesOf, type GivenEntry, type Input, unsignedUrl } from "@dl/resolve/internal";
export type {
  ConnectionAdvice,
  Outcome,
  PipelineAdvice,
  RangeOptions,
  RangeResult,
  ReadOptions,
  ReadResult,
  Transfer,
  TransferEvent,
} from "@dl/transfer";
export { type ActionOptions, type ActionRunner, type ActionVariables, createActionRunner } from "./actions/runner.js";
export type { Sources } from "./calls/arguments.js";
export { type LockOptions, type LockResult, lock } from "./calls/lock.js";
export type { SyncProgress } from "./calls/progress.js";
export { type PlanOptions, type PlanResult, plan, type SyncOptions, sync } from "./calls/sync.js";
export { SyncError, type SyncFailure } from "./calls/sync-error.js";
export type { SyncedFile, SyncResult } from "./calls/synced-files.js";
export { type VerifyOptions, verify } from "./calls/verify.js";
export { findUnlisted, type Unlisted } from "./dropped.js";
export type { SyncEvent } from "./events.js";
export type { FolderSyncOptions } from "./file-sync.js";
export { Folder, type FolderOptions } from "./folder.js";
export type { IfTaken } from "./late-names.js";
export { type Preview, preview } from "./preview.js";
export type { AcceptedFile } from "./recorder.js";
export type { FileEvent, RunEvent } from "./run/events.js";
export type { CheckedFile } from "./run/verify-folder.js";
export type { NameRegister } from "./server-names.js";
export { FolderSync } from "./sync.js";
export type { JobExtras } from "./transfers.js";
export { checksumFor, type Expectation, recordedFiles, type Verdict, verifyFile } from "./verify.js";
