import { isComment, linesOf, type Text } from "../text.js";

const SAMPLE_LINES = 100;
/** Ends a command's line that goes on in the next, as sh, cmd and PowerShell write it. */
export const CONTINUED = /\\$|(?<= )[\^`]$/;

/** One of the first lines of a list that is not blank or a comment. */
export interface SampleLine {
  line: number;
  text: string;
  /** The comment just above it, without its `#`. */
  comment?: SampleLine;
}

export function sampleOf(text: Text, lines = SAMPLE_LINES): SampleLine[] {
  const sample: SampleLine[] = [];
  let comment: SampleLine | undefined;
  let line = 0;
  for (const each of linesOf(text)) {
    line++;
    if (/^[\s,;]*$/.test(each)) continue;
    if (isComment(each)) comment = { line, text: each.replace(/^\s*#+/, "") };
    else if (sample.push({ line, text: each, comment }) === lines) break;
    else comment = undefined;
  }
  return sample;
}

/** About how many lines start an entry, going by up to 32 runs that are spread over the text. */
export function estimateLength(text: Text): number {
  const runs = text.filter((_, index) => index % Math.ceil(text.length / 32) === 0);
  const bytesOf = (some: Text): number => some.reduce((sum, { length }) => sum + length, 0);
  const starts = runs.map((run) => run.toString("latin1").match(/^(?!#|[ \t]+[\w-]+=)./gm)?.length ?? 0);
  return Math.round((starts.reduce((sum, count) => sum + count, 0) * bytesOf(text)) / Math.max(1, bytesOf(runs)));
}
