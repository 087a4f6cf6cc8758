import type { DownloadError } from "@dl/paths-errors";
import type { Outcome, Transfer } from "@dl/transfer";

/** What a sync has done. Paths are relative to the folder. Each entry gets one of the first four. */
export type SyncEvent<E> =
  /** The engine has fetched it, found it current, or failed. `entry` has the name that its server gave. */
  | { type: "transferred"; entry: E; transfer: Transfer; outcome: Outcome }
  /** It needed no request. `verified` when it is known to match its checksum. */
  | { type: "kept"; entry: E; size: number; sha256: string | undefined; verified: boolean }
  /** It failed before it could be asked for. */
  | { type: "refused"; entry: E; error: DownloadError }
  /** The run was stopped before its turn. */
  | { type: "stopped"; entry: E }
  /** A transfer has ended without deciding its entry, which gets another. */
  | { type: "withdrawn"; transfer: Transfer }
  /** Another process is writing the file, and is waited for. */
  | { type: "waiting"; entry: E }
  | { type: "action-failed"; entry: E; error: DownloadError }
  | { type: "set-aside"; path: string; to: string }
  /** Something that the user should know, as a sentence. `archive` is the path of one that was not unpacked as it is. */
  | { type: "note"; message: string; archive?: string }
  | { type: "deleted"; path: string }
  | { type: "delete-failed"; path: string; error: DownloadError };
