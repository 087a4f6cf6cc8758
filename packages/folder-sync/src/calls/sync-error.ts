import { DownloadError, printable, redactUrl } from "@dl/paths-errors";
import type { RunEvent } from "../run/events.js";
import type { SyncResult } from "./synced-files.js";

const NAMED_FAILURES = 5;

/** A file, a source or a line of a list that failed. */
export interface SyncFailure {
  error: DownloadError;
  /** Without its secrets. */
  url?: string;
  /** Absolute. */
  path?: string;
  /** As in a file of the result. */
  input?: number;
  line?: number;
}

/** The folder is not whole. Its `code` and `hint` are those of the first failure. */
export class SyncError extends DownloadError {
  readonly failures: readonly SyncFailure[];
  /** From `sync` alone: what it did all the same. Its `files` are those that are in place. */
  readonly result: SyncResult | undefined;

  constructor(failures: readonly [SyncFailure, ...SyncFailure[]], result?: SyncResult) {
    const redacted = failures.map((each) => ({ ...each, url: each.url && redactUrl(each.url) }));
    const lines = redacted.slice(0, NAMED_FAILURES).map(({ error, url, path, line }) => {
      const subject = path ?? url ?? (line && `line ${line}`);
      return printable(`${subject ? `${subject}: ` : ""}${error.message}`);
    });
    if (failures.length > lines.length) lines.push(`And ${failures.length - lines.length} more.`);
    const { code, hint, httpStatus } = failures[0].error;
    super(code, lines.join("\n"), { hint, httpStatus });
    this.failures = redacted;
    this.result = result;
  }
}

/** None, unless the event is of something that failed. */
export function failureIn(event: RunEvent): SyncFailure[] {
  if (event.type !== "file" || event.outcome.status !== "failed") return [];
  const { outcome, url, input, line } = event;
  return [{ error: outcome.error, url, path: outcome.path, input, line }];
}

export function throwIfAny([first, ...others]: readonly SyncFailure[], result?: SyncResult): void {
  if (first) throw new SyncError([first, ...others], result);
}
