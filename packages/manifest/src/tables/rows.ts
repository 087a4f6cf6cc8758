import { DownloadError } from "@dl/paths-errors";
import Papa from "papaparse";
import { looksLikeUrl } from "../address.js";
import { isComment, linesOf, MAX_LINE_LENGTH, type Text } from "../text.js";
import type { Note, Table, TableRow } from "./column.js";

export interface TableLayout {
  delimiter: string;
  /** 0 when there is no header. */
  headerLine: number;
  names: readonly string[];
  /** Set when the header calls a column `url`. */
  urlIndex?: number;
}

const parsers = new Map<string, Papa.Parser>();

/** CSV or TSV as a table, without its empty rows and comments. */
export function delimitedTable(text: Text, layout: TableLayout): Table {
  const { headerLine, names, urlIndex } = layout;
  return {
    names,
    urlIndex,
    description: `Read as a table${headerLine ? `, with its header on line ${headerLine}` : ""}`,
    rows: (note) => rowsOf(text, layout, note),
  };
}

/** The cells of each row that starts below the header. */
function* rowsOf(text: Text, { delimiter, headerLine, names }: TableLayout, note?: Note): Generator<TableRow> {
  const fault = `It has more cells than the header. Quote any cell that holds "${delimiter}".`;
  let line = 0;
  let open: { text: string; line: number } | undefined;
  for (const row of linesOf(text)) {
    if (++line <= headerLine) {
      if (row.includes("://") && !isComment(row))
        note?.(`title ${line}`, () => `The URL on line ${line} is above the table, and is not fetched.`);
      continue;
    }
    let cells: ReturnType<typeof parseRow>;
    if (open) {
      open.text += `\n${row}`;
      cells = row.includes('"') ? parseRow(open.text, delimiter) : "open";
      if (cells === "stray" || open.text.length > MAX_LINE_LENGTH) break;
    } else {
      cells = isLiteral(row, delimiter, names.length) ? "stray" : parseRow(row, delimiter);
      if (cells === "open" && !row.startsWith("#")) open = { text: row, line };
      else if (typeof cells === "string") cells = splitLiterally(row, delimiter);
    }
    if (typeof cells === "string") continue;
    const start = open?.line ?? line;
    open = undefined;
    // A caption may start with a hash, but then the row is whole.
    if (!cells.some(isFilled) || (isComment(cells[0] ?? "") && !cells.slice(1).some(looksLikeUrl))) continue;
    const isSpilt = headerLine > 0 && cells.length > names.length && cells.slice(names.length).some(isFilled);
    yield { cells, line: start, fault: isSpilt ? fault : undefined };
  }
  if (!open) return;
  throw new DownloadError("validation", `A quote that opens on line ${open.line} of the list is never closed.`, {
    hint: 'Close it, and write a quote inside a cell as "".',
  });
}

/** The cells of a line taken alone. */
export function splitRow(row: string, delimiter: string): string[] {
  const cells = isLiteral(row, delimiter, 0) ? "stray" : parseRow(row, delimiter);
  return typeof cells === "string" ? splitLiterally(row, delimiter) : cells;
}

/** TSV is mostly written with no quoting at all, so quotes count only in a row that does not fit the header without. */
function isLiteral(row: string, delimiter: string, width: number): boolean {
  return delimiter === "\t" && row.includes('"') && (width === 0 || row.split("\t").length === width);
}

/** `open` when a quoted cell goes on in the next line, and `stray` when the quotes are not CSV's. */
function parseRow(row: string, delimiter: string): string[] | "open" | "stray" {
  const cells = cut(row, delimiter);
  if (cells) return cells;
  const parser = parsers.get(delimiter) ?? new Papa.Parser({ delimiter, newline: "\n" });
  parsers.set(delimiter, parser);
  const { data, errors }: Papa.ParseResult<string[]> = parser.parse(row.trimEnd(), 0, false);
  if (errors[0]) return errors[0].code === "MissingQuotes" ? "open" : "stray";
  return (data[0] ?? []).map((cell) => (cell.startsWith(' "') ? unquote(cell) : cell));
}

/** The cells of a row whose quotes only enclose whole cells. Most rows are such, and the parser costs microseconds. */
function cut(row: string, delimiter: string): string[] | undefined {
  const cells: string[] = [];
  for (let start = 0, end = -1; end < row.length; start = end + 1) {
    if (row[start] === '"') {
      end = row.indexOf('"', start + 1) + 1;
      if (end === 0 || (end < row.length && row[end] !== delimiter)) return undefined;
      cells.push(row.slice(start + 1, end - 1));
    } else {
      if (row[start] === " " && row[start + 1] === '"') return undefined;
      end = row.indexOf(delimiter, start);
      if (end < 0) end = row.length;
      cells.push(row.slice(start, end));
    }
  }
  return cells;
}

function splitLiterally(row: string, delimiter: string): string[] {
  return row.split(delimiter).map(unquote);
}

function unquote(cell: string): string {
  return /^\s*"(.*)"\s*$/s.exec(cell)?.[1]?.replaceAll('""', '"') ?? cell;
}

function isFilled(cell: string): boolean {
  return cell.trim() !== "";
}
