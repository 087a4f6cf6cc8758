// Whether a text is a table, what separates its cells, and where its header is.
import { isHostAndPath, looksLikeUrl, withoutComment } from "../address.js";
import type { SampleLine } from "../formats/sample.js";
import type { ListOptions } from "../options.js";
import { columnKey, noSuchColumn } from "./column.js";
import { splitRow, type TableLayout } from "./rows.js";

const DELIMITERS = ["\t", ",", ";", "|"];
const URL_HEADING = /(ur[li]s?|link|ftp|download)$|href|src|source|address|location/;
const FILE_HEADING = /^(file)?(name|path|size|bytes|(md5|sha\d+)(sum)?|checksum)$/;
const WHOLE_URL = /^\w+:\/\/\S*[^\s.,;:!)]$/;
// After a bare URL, where these marks are legal, only another URL or a digest shows that one starts a cell.
const CELL_AFTER_URL = /^[^?]*[,;|](https?:\/\/|\s*([\da-f]{32,128}|[\w+/]{22}==|[\w+/]{43}=)\s*([,;|]|$))/i;

/** How the list is laid out, if it is a table with URLs, or one that `urlColumn` says has them. */
export function findLayout(sample: readonly SampleLine[], { base, urlColumn }: ListOptions): TableLayout | undefined {
  // Under a base, `store.zarr/0` is a path and not a host.
  const arePaths = base !== undefined && !sample.some(hasUrl);
  if (urlColumn === undefined) return findByName(sample, "url") ?? (arePaths ? undefined : findByContent(sample));
  const layout = /^[1-9]\d*$/.test(urlColumn)
    ? findByNumber(sample, Number(urlColumn) - 1)
    : (findByName(sample, urlColumn) ?? findByContent(sample) ?? findByHeadings(sample));
  if (layout || sample.length === 0) return layout;
  throw noSuchColumn("--url-column", urlColumn);
}

/** The same for a table with no URL in it, whose header speaks of files. */
export function findByHeadings(sample: readonly SampleLine[]): TableLayout | undefined {
  if (sample.some(hasUrl)) return undefined;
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

function findByName(sample: readonly SampleLine[], name: string): TableLayout | undefined {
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

function findByNumber(sample: readonly SampleLine[], urlIndex: number): TableLayout | undefined {
  const delimiter =
    DELIMITERS.find((each) =>
      sample.some(({ text }) => text.includes(each) && urlIndexesOf(text, each).includes(urlIndex)),
    ) ?? DELIMITERS.find((each) => sample.some(({ text }) => splitRow(text, each).length > urlIndex));
  return findByHeadings(sample) ?? (delimiter ? withHeader(sample, delimiter) : undefined);
}

function findByContent(sample: readonly SampleLine[]): TableLayout | undefined {
  for (const delimiter of DELIMITERS) {
    const rows = sample.filter(({ text }) => urlIndexesOf(text, delimiter).length > 0);
    if (rows.length === 0) continue;
    const layout = withHeader(sample, delimiter);
    if (isMessage(sample, layout)) continue;
    const indexes = urlIndexesOf(rows[0]?.text ?? "", delimiter);
    const isHeaded = layout.headerLine > 0 && speaksOfFiles(layout.names, indexes);
    if (isHeaded || rows.filter(({ text }) => hasOtherCells(text, delimiter)).length * 2 > rows.length) return layout;
  }
  return undefined;
}

/**
 * Whether the delimiter is only a sentence's punctuation, as in `Hi all, download link`. With a space after it, it makes
 * a table only if that describes files, or if every URL is alone in its row and is a whole cell of one column.
 */
function isMessage(sample: readonly SampleLine[], { delimiter, headerLine, names }: TableLayout): boolean {
  const lines = sample.filter((each) => each.line === headerLine || hasUrl(each));
  const rows = lines.filter(hasUrl).map(({ text }) => splitRow(text, delimiter).map((cell) => cell.trim()));
  const isSpaced = lines.find(({ text }) => text.includes(delimiter))?.text.includes(`${delimiter} `);
  const describesFiles = names.some((name) => FILE_HEADING.test(columnKey(name))) || rows.flat().some(isValue);
  if (delimiter === "\t" || !isSpaced || describesFiles) return false;
  const column = rows[0]?.findIndex(looksLikeUrl);
  const isInPlace = (cell: string, index: number): boolean =>
    index === column ? WHOLE_URL.test(cell) : !cell.includes("://");
  return !rows.every((cells) => cells.every(isInPlace));
}

/** Whether a line holds more than URLs. */
function hasOtherCells(text: string, delimiter: string): boolean {
  const line = looksLikeUrl(text) ? withoutComment(text) : text;
  const cells = splitRow(line, delimiter).filter((cell) => cell.trim() !== "");
  if (cells.every(isAddress)) return false;
  if (delimiter === "\t") return true;
  if (/^\W{0,5}[a-z]+:\/\/[^"]*$/i.test(line)) return CELL_AFTER_URL.test(line);
  // In a sentence, words and a URL share what would be a cell.
  return line.includes('"') || !cells.some((cell) => /^[^/]*\S\s+\w+:\/\//.test(cell));
}

/**
 * The header is the nearest line above the URLs that speaks of them or of files, since the first rows may have no URL.
 * Failing that, it is a comment that speaks of files, or the line just above if it has as many cells, all short names.
 */
function withHeader(sample: readonly SampleLine[], delimiter: string): TableLayout {
  const first = firstRowOf(sample, [delimiter]);
  const { text = "", comment } = sample[first] ?? {};
  const width = splitRow(text, delimiter).length;
  const urlIndexes = urlIndexesOf(text, delimiter);
  const layoutOf = (line: SampleLine | undefined): TableLayout => ({
    delimiter,
    headerLine: line?.line ?? 0,
    names: line ? splitRow(line.text, delimiter) : [],
  });
  const above = sample.slice(0, Math.max(0, first)).map(layoutOf);
  // One word above whole URLs is a title, but above `example.com/a` it says that this is an address.
  const fits = ({ names }: TableLayout): boolean =>
    width > 1 ? names.length >= width : names.length === 1 && !looksLikeUrl(text) && !names[0]?.includes(".");
  const isPlain = ({ names }: TableLayout): boolean =>
    names.length === width && names.every(isHeading) && urlIndexes.every((index) => columnKey(names[index] ?? ""));
  return (
    above.findLast((each) => fits(each) && speaksOfFiles(each.names, urlIndexes)) ??
    [comment, sample[0]?.comment].map(layoutOf).find((each) => fits(each) && speaksOfFiles(each.names, [])) ??
    above.slice(-1).find((each) => fits(each) && isPlain(each)) ??
    layoutOf(undefined)
  );
}

function speaksOfFiles(names: readonly string[], urlIndexes: readonly number[]): boolean {
  const headingOf = (index: number): RegExp => (urlIndexes.includes(index) ? URL_HEADING : FILE_HEADING);
  return names.some((name, index) => isHeading(name) && headingOf(index).test(columnKey(name)));
}

function firstRowOf(sample: readonly SampleLine[], delimiters: readonly string[]): number {
  return sample.findIndex(({ text }, index) =>
    delimiters.some((each) => urlIndexesOf(text, each).length > 0 && !isPreamble(sample, index, each)),
  );
}

/** Whether a line is such as `Source,URL`, and the header is still to come. */
function isPreamble(sample: readonly SampleLine[], index: number, delimiter: string): boolean {
  const cellsOf = ({ text }: SampleLine): string[] => splitRow(text, delimiter).filter((cell) => cell.trim() !== "");
  const isHeader = (line: SampleLine): boolean =>
    !hasUrl(line) && cellsOf(line).some((cell) => isHeading(cell) && /^(\w*url|link)$/.test(columnKey(cell)));
  const [label = "", ...rest] = cellsOf(sample[index] as SampleLine);
  return rest.length === 1 && /^[\p{L} ]+:?$/u.test(label) && sample.findIndex(isHeader) > index;
}

function urlIndexesOf(text: string, delimiter: string): number[] {
  if (!text.includes("/")) return [];
  return splitRow(text, delimiter).flatMap((cell, index) => (isAddress(cell) ? [index] : []));
}

function hasUrl({ text }: SampleLine): boolean {
  return text.includes("://");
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
