import { withOptionNames } from "@dl/options/internal";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { RunEvent } from "../run/events.js";
import { SyncError, type SyncFailure } from "./sync-error.js";

/** As far down as an entry's list of globs. */
const ARGUMENT_DEPTH = 4;

/** All that a call gives a program passes through here, so that it names options where the commands name flags. */
export class OptionNames {
  readonly #isInArguments = new Map<string, boolean>();

  /** @param args The call's own. What looks like a flag in one of them, or in a file's path, stays as it is. */
  constructor(private readonly args: readonly unknown[]) {}

  inText(message: string, path = ""): string {
    return withOptionNames(message, (word) => {
      const isGiven = this.#isInArguments.get(word) ?? mentions(this.args, word, ARGUMENT_DEPTH);
      this.#isInArguments.set(word, isGiven);
      return isGiven || path.includes(word);
    });
  }

  inEvent(event: RunEvent): RunEvent {
    if (event.type === "note") return { ...event, message: this.inText(event.message) };
    if (event.type === "file" && "error" in event.outcome) return { ...event, outcome: this.#inFailure(event.outcome) };
    if (event.type !== "transfer" || !("error" in event.event)) return event;
    return { ...event, event: { ...event.event, error: this.#inError(event.event.error, event.event.transfer.path) } };
  }

  /** For a call's `catch`, since a disk or an argument of the wrong type can throw anything. */
  readonly rethrow = (error: unknown): never => {
    if (!(error instanceof SyncError)) throw this.#inError(toDownloadError(error));
    const failures = error.failures.map((each) => this.#inFailure(each));
    throw new SyncError(failures as [SyncFailure], error.result);
  };

  #inFailure<T extends Pick<SyncFailure, "error" | "path">>(failure: T): T {
    return { ...failure, error: this.#inError(failure.error, failure.path) };
  }

  #inError(error: DownloadError, path?: string): DownloadError {
    const { code, httpStatus, cause } = error;
    const [message, hint] = [this.inText(error.message, path), error.hint && this.inText(error.hint, path)];
    if (message === error.message && hint === error.hint) return error;
    return new DownloadError(code, message, { httpStatus, hint, cause });
  }
}

function mentions(value: unknown, word: string, depth: number): boolean {
  if (typeof value === "string") return value.includes(word);
  if (typeof value !== "object" || !value || ArrayBuffer.isView(value) || depth === 0) return false;
  return Object.values(value).some((each) => mentions(each, word, depth - 1));
}
