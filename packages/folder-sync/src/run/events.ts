import type { Entry } from "@dl/manifest";
import type { ConnectionAdvice, Outcome, PipelineAdvice, Transfer, TransferEvent } from "@dl/transfer";

/** All that a run has to tell, for a terminal, a log or a program. Paths are absolute, and text is safe to show. */
export type RunEvent =
  /** The sources are being read, and should come to about `estimate` files. `listed` follows. */
  | { type: "listing"; estimate: number | undefined }
  | { type: "listed" }
  /** There are this many more files, or fewer, than was said so far. `bytes` is what their sources say they have. */
  | { type: "expected"; count: number; bytes?: number }
  /** What the engine says of a transfer, but for its end, which is told once the folder has accepted it. */
  | { type: "transfer"; event: TransferEvent }
  /** A transfer has ended without deciding its file, which gets another. */
  | { type: "withdrawn"; transfer: Transfer }
  | FileEvent
  /** The run was stopped before a file's turn. */
  | { type: "stopped" }
  | { type: "set-aside"; path: string; to: string }
  | { type: "deleted"; path: string }
  /** The commit that an address was taken at. */
  | { type: "revision"; address: string; commit: string }
  /** Where Hugging Face's cache now holds all that an address names. */
  | { type: "snapshot"; path: string }
  | { type: "advice"; advice: PipelineAdvice | ConnectionAdvice }
  /** An urgent one is for even a quiet run. */
  | { type: "note"; message: string; isUrgent?: boolean };

/** How a file ended. A source that could not be read, or a command that failed, counts as a file that failed. */
export interface FileEvent {
  type: "file";
  outcome: Outcome;
  /** It may hold a secret. A line of a list that cannot be used has none. */
  url: string | undefined;
  line: number | undefined;
  /** Which of the inputs it came from, from 0. */
  input?: number;
  entry?: Entry;
  /** The file has been told as in place, and what was to be done with it has failed. */
  isOfAction?: boolean;
  transfer?: Transfer;
}
