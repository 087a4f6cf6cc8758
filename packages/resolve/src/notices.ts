import type { Problem, Findings as Reading } from "@dl/manifest";
import { type DownloadError, printable, redactUrl } from "@dl/paths-errors";
import { plural } from "@dl/progress/internal";
import type { Address } from "./request.js";

const LISTED_DUPLICATES = 10;
const LISTED_RENAMES = 20;

/** A list or an address that could not be read, or not to its end. */
export interface UnreadSource {
  error: DownloadError;
  from: Address;
}

/** All that reading a run's lists and addresses turns up besides files. */
export class Notices {
  readonly faults: UnreadSource[] = [];
  readonly #notes: string[] = [];
  readonly #warnings: string[] = [];
  readonly #readings: Array<{ name: string; reading: Reading; input?: number }> = [];
  readonly #told = new Set<string>();
  #renames = 0;

  get problems(): Array<Problem & { input: number | undefined }> {
    return this.#readings.flatMap(({ name, input, reading: { problems } }) =>
      problems.map((each) => ({
        ...each,
        input,
        message: this.#readings.length === 1 ? each.message : `${each.message} (${name})`,
      })),
    );
  }

  /** @internal */
  get duplicates(): Reading["duplicates"] {
    return this.#readings.flatMap(({ reading }) => reading.duplicates);
  }

  get notes(): string[] {
    const unlisted = this.#renames - LISTED_RENAMES;
    const more = unlisted > 0 ? [`The same goes for ${plural(unlisted, "more name")}.`] : [];
    return [...this.#readings.flatMap(({ reading }) => reading.notes), ...this.#notes, ...more];
  }

  /** @internal */
  addReading(name: string, reading: Reading, input?: number): void {
    this.#readings.push({ name: redactUrl(name), reading, input });
  }

  addNote(note: string): void {
    this.#notes.push(printable(note));
  }

  /** For what even a quiet run should say. */
  addWarning(warning: string): void {
    this.#warnings.push(warning);
  }

  addRename(wanted: string, given: string): void {
    if (++this.#renames <= LISTED_RENAMES) this.addNote(`${wanted} cannot have that path here, and becomes ${given}.`);
  }

  /** What the user has not been told yet. The lines of a list that cannot be used are urgent. */
  take({ withFailures = true } = {}): Array<{ message: string; isUrgent: boolean }> {
    const { duplicates } = this;
    const repeats = duplicates
      .slice(0, LISTED_DUPLICATES)
      .map(({ line, firstLine }) => `Line ${line} is a duplicate of line ${firstLine}, and is fetched once.`);
    const unlisted = duplicates.length - repeats.length;
    if (unlisted > 0) repeats.push(`The same goes for ${plural(unlisted, "more duplicate")}.`);
    const unusable = this.problems
      .filter(({ isDownload }) => withFailures || !isDownload)
      .map(({ line, message }) => `Unusable line ${line}: ${message}`);
    const urgent = new Set([...this.#warnings, ...unusable]);
    return [...urgent, ...repeats, ...this.notes]
      .filter((message) => !this.#told.has(message) && this.#told.add(message))
      .map((message) => ({ message, isUrgent: urgent.has(message) }));
  }
}
