// Whether a text is a table, what separates its cells, and where its header is.
import { isHostAndPath, looksLikeUrl, withoutComment } from "../address.js";
import type { SampleLine } from "../formats/sample.js";
import { columnKey, noSuchColumn } from "./column.js";
import { URL_WORDS } from "./roles.js";
import { type Layout, splitRow } from "./rows.js";

const DELIMITERS = ["\t", ",", ";", "|"];
const FILE_HEADING = /^(file)?(name|path|size|bytes|(md5|sha\d+)(sum)?|checksum)$/;
// After a bare URL, where these marks are legal, only another URL or a digest shows that one starts a cell.
const CELL_AFTER_URL = /^[^?]*[,;|](https?:\/\/|\s*[\da-f]{32,128}\s*([,;|]|$))/i;

/** How the list is laid out, if it is a table with URLs, or one that `urlColumn` says has them. */
export function findLayout(sample: readonly SampleLine[], urlColumn: string | undefined): Layout | undefined {
  if (urlColumn === undefined) return findByName(sample, "url") ?? findByContent(sample);
  const layout = /^[1-9]\d*$/.test(urlColumn)
    ? findByNumber(sample, Number(urlColumn) - 1)
    : (findByName(sample, urlColumn) ?? findByContent(sample) ?? findByHeadings(sample));
  if (layout || sample.length === 0) return layout;
  throw noSuchColumn("--url-column", urlColumn);
}

/** The same for a table with no URL in it, whose header speaks of files. */
export function findByHeadings(sample: readonly SampleLine[]): Layout | undefined {
  if (firstRowOf(sample, DELIMITERS) >= 0) return undefined;
  for (const [index, { line, text }] of sample.entries()) {
    for (const delimiter of DELIMITERS) {
      const names = splitRow(text, delimiter);
      const widths = sample.slice(index + 1, index + 5).map((below) => splitRow(below.text, delimiter).length);
      const isHeader =
        names.length > 1 && (widths.length === 0 || widths.includes(names.length)) && names.every(isHeading);
      if (isHeader && names.some((name) => FILE_HEADING.test(columnKey(name))) && !names.some(isValue)) {
        return { delimiter, headerLine: line, names };
      }
    }
  }
  return undefined;
}

function findByName(sample: readonly SampleLine[], name: string): Layout | undefined {
  const firstRow = firstRowOf(sample, DELIMITERS);
  const headers = sample.slice(0, firstRow < 0 ? undefined : firstRow).flatMap(({ line, text }) =>
    DELIMITERS.map((delimiter) => {
      const names = splitRow(text, delimiter);
      return { delimiter, headerLine: line, names, urlIndex: names.map(columnKey).indexOf(columnKey(name)) };
    }).filter(({ urlIndex }) => urlIndex >= 0),
  );
  // The header is the last such line above the URLs, and any before it are titles. With no URLs to go by, a later one
  // may be a repeat, below rows that count.
  const widest = Math.max(...headers.map(({ names }) => names.length));
  const line = firstRow < 0 ? headers.find(({ names }) => names.length === widest) : headers.at(-1);
  return headers.find(({ headerLine }) => headerLine === line?.headerLine);
}

function findByNumber(sample: readonly SampleLine[], urlIndex: number): Layout | undefined {
  const delimiter =
    DELIMITERS.find((each) =>
      sample.some(({ text }) => text.includes(each) && urlIndexesOf(text, each).includes(urlIndex)),
    ) ?? DELIMITERS.find((each) => sample.some(({ text }) => splitRow(text, each).length > urlIndex));
  return findByHeadings(sample) ?? (delimiter ? withHeader(sample, delimiter) : undefined);
}

function findByContent(sample: readonly SampleLine[]): Layout | undefined {
  for (const delimiter of DELIMITERS) {
    const rows = sample.filter(({ text }) => urlIndexesOf(text, delimiter).length > 0);
    if (rows.length === 0) continue;
    const layout = withHeader(sample, delimiter);
    const indexes = urlIndexesOf(rows[0]?.text ?? "", delimiter);
    const isHeaded = layout.headerLine > 0 && (indexes.length > 1 || speaksOfFiles(layout.names, indexes));
    if (isHeaded || rows.filter(({ text }) => hasOtherCells(text, delimiter)).length * 2 > rows.length) return layout;
  }
  return undefined;
}

/** Whether a line holds more than a URL and its mirrors. */
function hasOtherCells(text: string, delimiter: string): boolean {
  const line = looksLikeUrl(text) ? withoutComment(text) : text;
  if (delimiter !== "\t" && /^\W{0,5}[a-z]+:\/\/[^"]*$/i.test(line)) return CELL_AFTER_URL.test(line);
  return splitRow(line, delimiter).some((cell) => cell.trim() !== "" && !isAddress(cell));
}

/**
 * The header is the nearest line above the URLs that speaks of them or of files, since the first rows may have no URL.
 * Failing that, it is the line just above, even a comment, if it has as many cells and all are short names.
 */
function withHeader(sample: readonly SampleLine[], delimiter: string): Layout {
  const first = firstRowOf(sample, [delimiter]);
  const row = splitRow(sample[first]?.text ?? "", delimiter);
  const above = sample.slice(0, Math.max(0, first)).reverse();
  const layoutsOf = (lines: ReadonlyArray<SampleLine | undefined>): Layout[] =>
    lines
      .flatMap((each) => (each ? { delimiter, headerLine: each.line, names: splitRow(each.text, delimiter) } : []))
      // One word above whole URLs is a title, but above `example.com/a` it says that this is an address.
      .filter(({ names }) => names.length >= row.length && (names.length > 1 || !looksLikeUrl(row[0] ?? "")));
  const urlIndexes = urlIndexesOf(sample[first]?.text ?? "", delimiter);
  const telling = layoutsOf([...above, sample[first]?.comment, sample[0]?.comment]).find(
    ({ names }) => (row.length > 1 || names.length === 1) && speaksOfFiles(names, urlIndexes),
  );
  const adjacent = layoutsOf([above[0], sample[first]?.comment]).find(
    ({ names }) =>
      names.length === row.length &&
      names.every(isHeading) &&
      urlIndexes.every((index) => columnKey(names[index] ?? "")),
  );
  return telling ?? adjacent ?? { delimiter, headerLine: 0, names: [] };
}

function speaksOfFiles(names: readonly string[], urlIndexes: readonly number[]): boolean {
  return names.some(
    (name, index) => isHeading(name) && (urlIndexes.includes(index) ? URL_WORDS : FILE_HEADING).test(columnKey(name)),
  );
}

function firstRowOf(sample: readonly SampleLine[], delimiters: readonly string[]): number {
  return sample.findIndex(({ text }) => delimiters.some((each) => urlIndexesOf(text, each).length > 0));
}

function urlIndexesOf(text: string, delimiter: string): number[] {
  if (!text.includes("/")) return [];
  return splitRow(text, delimiter).flatMap((cell, index) => (isAddress(cell) ? [index] : []));
}

function isAddress(cell: string): boolean {
  return looksLikeUrl(cell) || isHostAndPath(cell.trim());
}

function isHeading(cell: string): boolean {
  return /^[^/]{0,60}$/.test(cell);
}

function isValue(cell: string): boolean {
  return /^\s*[\da-f]{32,}\s*$/i.test(cell);
}
