// How surely a column is about the file that a row's URL names.
import type { Column } from "./column.js";

/** Of the columns that could have a role, only the surest get it. */
export const SURE = {
  /** `thumbnail_md5` beside another column `thumbnail_url`, or nothing to go by. */
  not: 0,
  /** The header fits, and the values hardly do. */
  byHeader: 1,
  /** The values fit, and the header says nothing. */
  byValues: 2,
  /** `computed_md5`. */
  qualified: 3,
  /** `md5` or `file_md5`. */
  plain: 4,
  /** `fastq_md5` beside `fastq_ftp`. */
  paired: 5,
};

/** What a header says of a column, if it has one of a role's `words`. */
export type Rank = (column: Column, words: RegExp) => number;

export const URL_WORDS = /ur[li]s?|links?|href|ftp|https?|download|src|source|address|location/;
/** What a URL may say about a file or a dataset, without being the data. */
export const ABOUT_WORDS =
  /licen[cs]e|homepage|website|landing|^(home|terms|schema|context|conformsto|sameas|logo|sources|stacextensions)(url)?$|^(author|contributor|creator|maintainer|provider|publisher|citation)/;
/** Words that do not tell one of a row's files from another. */
const FILLER = /file|content|data|download|relative|local|output|target|expected|total|value|hex|base64|in$/g;
const NOT_THE_FILE = /un(compressed|packed|zipped)|extracted|installed|^url/;

export function ranking(url: Column, urlColumns: readonly Column[]): Rank {
  const own = subjectOf(url, URL_WORDS);
  return (column, words) => {
    if (!words.test(column.key) || NOT_THE_FILE.test(column.key)) return SURE.not;
    const subject = subjectOf(column, words);
    if (subject === "") return SURE.plain;
    if (subject === own) return SURE.paired;
    const isAnothers = urlColumns.some((other) => other !== column && subjectOf(other, URL_WORDS) === subject);
    return isAnothers ? SURE.not : SURE.qualified;
  };
}

export function surestOf(columns: readonly Column[], sureness: (column: Column) => number): Column[] {
  const scores = columns.map(sureness);
  const best = scores.reduce((most, score) => Math.max(most, score), SURE.not);
  return columns.filter((_, index) => best > SURE.not && scores[index] === best);
}

function subjectOf({ key }: Column, words: RegExp): string {
  return key.replace(new RegExp(words, "g"), "").replace(FILLER, "");
}
