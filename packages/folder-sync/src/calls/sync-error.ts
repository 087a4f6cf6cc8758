import { DownloadError, printable, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { RunEvent } from "../run/events.js";

const NAMED_FAILURES = 5;

/** A file, a source or a line of a list that failed. */
export interface SyncFailure {
  error: DownloadError;
  /** Without its secrets. */
  url?: string;
  /** Absolute. */
  path?: string;
  line?: number;
}

/** The folder is not whole. Its `code` and `hint` are those of the first failure. */
export class SyncError extends DownloadError {
  readonly failures: readonly SyncFailure[];

  constructor(failures: readonly [SyncFailure, ...SyncFailure[]]) {
    const redacted = failures.map((each) => ({ ...each, url: each.url && redactUrl(each.url) }));
    const lines = redacted.slice(0, NAMED_FAILURES).map(({ error, url, path, line }) => {
      const subject = path ?? url ?? (line && `line ${line}`);
      return printable(`${subject ? `${subject}: ` : ""}${error.message}`);
    });
    if (failures.length > lines.length) lines.push(`And ${failures.length - lines.length} more.`);
    const { code, hint, httpStatus } = failures[0].error;
    super(code, lines.join("\n"), { hint, httpStatus });
    this.failures = redacted;
  }
}

/** None, unless the event is of something that failed. */
export function failureIn(event: RunEvent): SyncFailure[] {
  if (event.type !== "file" || event.outcome.status !== "failed") return [];
  const { outcome, url, line } = event;
  return [{ error: outcome.error, url, path: outcome.path, line }];
}

/** For a call's `catch`, since a disk or an argument of the wrong type can throw anything. */
export function rethrow(error: unknown): never {
  throw toDownloadError(error);
}

export function throwIfAny([first, ...others]: readonly SyncFailure[]): void {
  if (first) throw new SyncError([first, ...others]);
}
