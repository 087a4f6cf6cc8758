import { DownloadError } from "@dl/paths-errors";
import Papa from "papaparse";
import { linesOf, MAX_LINE_LENGTH, type Text } from "../text.js";

const SIMPLE_CELL = /^(?:"[^"]*"|[^"]*)$/;
const parsers = new Map<string, Papa.Parser>();

/** The cells of each row that starts below the header. */
export function* rowsOf(
  text: Text,
  { delimiter, headerLine, columns }: { delimiter: string; headerLine: number; columns: readonly string[] },
): Generator<{ cells: string[]; line: number }> {
  let line = 0;
  let open: { text: string; line: number } | undefined;
  for (const row of linesOf(text)) {
    if (++line <= headerLine) continue;
    if (!open) {
      const cells = isLiteral(row, delimiter, columns.length) ? "stray" : parseRow(row, delimiter);
      if (cells === "open" && !row.startsWith("#")) open = { text: row, line };
      else yield { cells: typeof cells === "string" ? splitLiterally(row, delimiter) : cells, line };
      continue;
    }
    open.text += `\n${row}`;
    const cells = row.includes('"') ? parseRow(open.text, delimiter) : "open";
    if (cells === "stray" || open.text.length > MAX_LINE_LENGTH) break;
    if (cells === "open") continue;
    yield { cells, line: open.line };
    open = undefined;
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
  if (!row.includes('"')) return row.split(delimiter);
  // A call to the parser costs microseconds, and most rows quote only cells that hold nothing special.
  const pieces = row.split(delimiter);
  if (pieces.every((piece) => SIMPLE_CELL.test(piece))) {
    return pieces.map((piece) => (piece.startsWith('"') ? piece.slice(1, -1) : piece));
  }
  const parser = parsers.get(delimiter) ?? new Papa.Parser({ delimiter, newline: "\n" });
  parsers.set(delimiter, parser);
  const { data, errors }: Papa.ParseResult<string[]> = parser.parse(row.trimEnd(), 0, false);
  if (errors[0]) return errors[0].code === "MissingQuotes" ? "open" : "stray";
  return (data[0] ?? []).map((cell) => (cell.startsWith(' "') ? unquote(cell) : cell));
}

function splitLiterally(row: string, delimiter: string): string[] {
  return row.split(delimiter).map(unquote);
}

function unquote(cell: string): string {
  return /^\s*"(.*)"\s*$/s.exec(cell)?.[1]?.replaceAll('""', '"') ?? cell;
}
