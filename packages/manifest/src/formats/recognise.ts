import type { Format } from "../draft.js";
import type { ListOptions } from "../entry.js";
import { linesOf, type Text } from "../text.js";
import { checksumList, isChecksumList } from "./checksum-list.js";
import { readTable } from "./table.js";
import { findTableLayout, type SampleLine } from "./table-layout.js";
import { isOptionLine, urlLines } from "./url-lines.js";

const SAMPLE_LINES = 100;

interface Recognised {
  format: Format;
  estimatedLength: number;
  /** It names files, and no server. */
  needsBase: boolean;
}

/** Tells a list's format from its first lines. */
export function recognise(text: Text, options: ListOptions): Recognised {
  const hasBase = (options.base ?? options.listUrl) !== undefined;
  const sample = sampleOf(text);
  const estimatedLength = estimateLength(text);
  if (options.urlColumn === undefined && isChecksumList(sample)) {
    return { format: checksumList(text, hasBase || !!options.isOffline), estimatedLength, needsBase: true };
  }
  const layout = sample.some((each) => isOptionLine(each.text))
    ? undefined
    : findTableLayout(sample, options.urlColumn);
  const format: Format = layout
    ? { drafts: (remarks) => readTable(text, layout, remarks), mayName: () => layout.columns.includes("out") }
    : urlLines(text, hasBase);
  return { format, estimatedLength, needsBase: false };
}

function sampleOf(text: Text): SampleLine[] {
  const sample: SampleLine[] = [];
  let line = 0;
  for (const each of linesOf(text)) {
    line++;
    if (!/^([\s,;]*$|\s*#)/.test(each) && sample.push({ line, text: each }) === SAMPLE_LINES) break;
  }
  return sample;
}

/** Counts the lines that start an entry in up to 32 runs, spread over the text. */
function estimateLength(text: Text): number {
  const runs = text.filter((_, index) => index % Math.ceil(text.length / 32) === 0);
  const bytesOf = (some: Text): number => some.reduce((sum, { length }) => sum + length, 0);
  const lines = runs.reduce(
    (sum, run) => sum + (run.toString("latin1").match(/^(?!#|[ \t]+[\w-]+=)./gm)?.length ?? 0),
    0,
  );
  return Math.round((lines * bytesOf(text)) / Math.max(1, bytesOf(runs)));
}
