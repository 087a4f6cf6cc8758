import { DownloadError } from "@dl/paths-errors";
import Papa from "papaparse";
import { looksLikeUrl } from "../address.js";
import { isComment, linesOf, MAX_LINE_LENGTH, type Text } from "../text.js";
import type { Row, Table } from "./column.js";

export interface Layout {
  delimiter: string;
  /** 0 when there is no header. */
  headerLine: number;
  names: readonly string[];
  /** Set when the header calls a column `url`. */
  urlIndex?: number;
}

const parsers = new Map<string, Papa.Parser>();

/** CSV or TSV as a table, without its empty rows and comments. */
export function delimitedTable(text: Text, layout: Layout): Table {
  const { headerLine, names, urlIndex } = layout;
  return {
    names,
    urlIndex,
    description: `Read as a table${headerLine ? `, with its header on line ${headerLine}` : ""}`,
    rows: () => rowsOf(text, layout),
  };
}

/** The cells of each row that starts below the header. */
function* rowsOf(text: Text, { delimiter, headerLine, names }: Layout): Generator<Row> {
  const fault = `It has more cells than the header. Quote any cell that holds "${delimiter}".`;
  let line = 0;
  let open: { text: string; line: number } | undefined;
  for (const row of linesOf(text)) {
    if (++line <= headerLine) continue;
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
  if (!row.includes('"')) return cut(row, delimiter);
  // A call to the parser costs microseconds, and most rows quote only cells that hold nothing special.
  const pieces = cut(row, delimiter);
  if (pieces.every(isSimple)) return pieces.map((piece) => (piece[0] === '"' ? piece.slice(1, -1) : piece));
  const parser = parsers.get(delimiter) ?? new Papa.Parser({ delimiter, newline: "\n" });
  parsers.set(delimiter, parser);
  const { data, errors }: Papa.ParseResult<string[]> = parser.parse(row.trimEnd(), 0, false);
  if (errors[0]) return errors[0].code === "MissingQuotes" ? "open" : "stray";
  return (data[0] ?? []).map((cell) => (cell.startsWith(' "') ? unquote(cell) : cell));
}

/** Whether it has no quote, or only one at each end. */
function isSimple(cell: string): boolean {
  return cell[0] === '"' ? cell.indexOf('"', 1) === cell.length - 1 : !cell.includes('"');
}

/** `split`, in half its time. */
function cut(row: string, delimiter: string): string[] {
  const cells: string[] = [];
  let start = 0;
  for (let end = row.indexOf(delimiter); end >= 0; end = row.indexOf(delimiter, start)) {
    cells.push(row.slice(start, end));
    start = end + 1;
  }
  cells.push(row.slice(start));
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
