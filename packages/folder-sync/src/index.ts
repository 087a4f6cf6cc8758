export type { Entry } from "@dl/manifest";
export { DownloadError } from "@dl/paths-errors";
export { type Census, type DiskNames, diskNamesOf, type GivenEntry, unsignedUrl } from "@dl/resolve";
export { type ActionOptions, type ActionRunner, createActionRunner } from "./actions/runner.js";
export { archiveRecords, readArchiveRecord, recordedMembers } from "./archives/archive-record.js";
export { Backlog } from "./backlog.js";
export type { Sources } from "./calls/arguments.js";
export { type LockOptions, type LockResult, lock } from "./calls/lock.js";
export type { SyncProgress } from "./calls/progress.js";
export {
  type PlanOptions,
  type PlanResult,
  plan,
  type SyncOptions,
  sync,
} from "./calls/sync.js";
export { SyncError, type SyncFailure } from "./calls/sync-error.js";
export type { SyncedFile, SyncResult } from "./calls/synced-files.js";
export { type VerifyOptions, verify } from "./calls/verify.js";
export { findUnlisted, type Unlisted } from "./dropped.js";
export type { SyncEvent } from "./events.js";
export type { Rest } from "./file-sync.js";
export { Folder, type FolderOptions } from "./folder.js";
export type { IfTaken } from "./late-names.js";
export { isSafePath } from "./paths.js";
export { type Preview, preview } from "./preview.js";
export { digestOf } from "./record/keys.js";
export { SyncInProgress } from "./record/unfinished.js";
export { checkOutputs } from "./run/check-outputs.js";
export { earlierPathsOf, type RunRequest } from "./run/context.js";
export { dryRun, runSync } from "./run/destination.js";
export type { FileEvent, RunEvent } from "./run/events.js";
export { followingOf, noMemberLeft } from "./run/fetch-all.js";
export { lockSources } from "./run/lock-sources.js";
export { ResultFiles } from "./run/result-files.js";
export type { RunReport } from "./run/run.js";
export { streamFile } from "./run/stream.js";
export { type CheckedFile, verifyFolder } from "./run/verify-folder.js";
export type { NameRegister } from "./server-names.js";
export { FolderSync, type FolderSyncOptions } from "./sync.js";
export type { JobExtras } from "./transfers.js";
export { checksumFor, type Expectation, recordedFiles, type Verdict, verifyFile } from "./verify.js";
export type { WantedArchive } from "./wanted.js";
