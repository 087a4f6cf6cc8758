import { printable } from "@dl/paths-errors";
import type { Duplicate, Findings, LineRequest, ListedSource, Problem } from "./findings.js";
import { checkRoom } from "./room.js";

const NAME_CHANGES = {
  outside: "A path that leads outside the folder is kept inside it",
  illegal: "A name that some systems do not allow is changed",
  taken: "A name that another line has taken gets a number",
};
const CHANGES_SHOWN = 5;

export type NameChange = keyof typeof NAME_CHANGES;

/** Gathers what one pass over a list finds besides its entries. */
export class Remarks implements Findings {
  readonly sources: ListedSource[] = [];
  readonly problems: Problem[] = [];
  readonly duplicates: Duplicate[] = [];
  readonly notes: string[] = [];
  readonly #countByKind = new Map<string, number>();

  /** With a `request`, the line is a file that will be missing. */
  reject(line: number, message: string, request?: LineRequest): void {
    const problem = request ? { line, message, isDownload: true, request } : { line, message, isDownload: false };
    checkRoom(this.problems.push(problem));
  }

  /** Finds that some of the lines rejected so far ask for no file after all. */
  excuse(isTitle: (request: LineRequest) => boolean): void {
    for (const [index, { line, message, request }] of this.problems.entries()) {
      if (request && isTitle(request)) this.problems[index] = { line, message, isDownload: false };
    }
  }

  /** Only the first note of a kind is kept. */
  note(kind: string, sentence: () => string): void {
    if (this.#count(kind) === 1) this.notes.push(printable(sentence()));
  }

  noteName(change: NameChange, line: number, path: string): void {
    const count = this.#count(change);
    if (count > CHANGES_SHOWN) return;
    const more = count === CHANGES_SHOWN ? " Any more of these are not listed." : "";
    this.notes.push(`${NAME_CHANGES[change]}: line ${line} is ${printable(path)}.${more}`);
  }

  #count(kind: string): number {
    const count = (this.#countByKind.get(kind) ?? 0) + 1;
    this.#countByKind.set(kind, count);
    return count;
  }
}
