import { DownloadError, printable } from "@dl/paths-errors";

/** Rows of cells, from CSV, TSV or JSON. */
export interface Table {
  /** Empty when there is no header. */
  names: readonly string[];
  /** Starts from the top at each call. `note` is for what is found on the way. */
  rows(note?: Note): Iterable<TableRow>;
  /** How the note on its columns begins. */
  description: string;
  /** The column of URLs, where the format has already settled it. */
  urlIndex?: number;
}

export type Note = (kind: string, sentence: () => string) => void;

export interface TableRow {
  cells: readonly string[];
  line: number;
  /** What is wrong with the row as a whole. */
  fault?: string;
}

/** What the first rows show of a column. */
export interface Column {
  index: number;
  /** By `columnKey`, and empty without a header. */
  key: string;
  /** Its name in quotes, or its number. */
  label: string;
  /** By row; a missing value is empty. */
  cells: readonly string[];
  /** Those that are not missing, with a cell of several files cut into each one's. */
  values: readonly string[];
}

const SAMPLE_ROWS = 200;
// How spreadsheets, R and databases write an empty cell.
const MISSING = /^(-|n\/?a|#n\/a|nan|null|none|\\n)$/i;

/** A cell's text, or nothing if it stands for a missing value. */
export function textOf(cell: string | undefined): string {
  const text = cell?.trim() ?? "";
  return text.length <= 4 && MISSING.test(text) ? "" : text;
}

/** Equal for `SHA-256`, `sha256` and ` Sha_256 `. */
export function columnKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function sampleColumns(table: Table): Column[] {
  const rows: Array<readonly string[]> = [];
  for (const { cells } of table.rows()) if (rows.push(cells) === SAMPLE_ROWS) break;
  const width = table.names.length || Math.max(0, ...rows.map(({ length }) => length));
  return Array.from({ length: width }, (_, index) => {
    const name = table.names[index]?.trim() ?? "";
    const cells = rows.map((row) => textOf(row[index]));
    const values = cells.flatMap((cell) => cell.split(";").map(textOf)).filter(Boolean);
    return { index, key: columnKey(name), label: name ? `"${printable(name)}"` : `${index + 1}`, cells, values };
  });
}

/** Whether a column has values, and more than half of them pass. */
export function mostly({ values }: Column, test: (value: string) => boolean): boolean {
  return values.filter(test).length * 2 > values.length;
}

/** The column that a flag names, by its header or its number from 1. */
export function chosenColumn(columns: readonly Column[], flag: string, choice: string): Column {
  const byName = columns.find(({ key }) => key !== "" && key === columnKey(choice));
  const column = /^[1-9]\d*$/.test(choice) ? columns[Number(choice) - 1] : byName;
  if (column) return column;
  throw noSuchColumn(
    flag,
    choice,
    columns.filter(({ key }) => key).map(({ label }) => label),
  );
}

export function noSuchColumn(flag: string, choice: string, labels: readonly string[] = []): DownloadError {
  const names = labels.length > 0 && labels.length <= 20 ? ` (${labels.join(", ")})` : "";
  return new DownloadError("validation", `The list has no column "${printable(choice)}".`, {
    hint: `Give ${flag} a name from the header${names}, or a column's number from 1.`,
  });
}

/** Throws unless the columns agree in every row where they have values, so that any of them would do. */
export function requireAgreement(columns: readonly Column[], holding: string, flag: string): void {
  const rows = Array.from(columns[0]?.cells ?? [], (_, row) => columns.map(({ cells }) => cells[row]).filter(Boolean));
  if (rows.every((values) => new Set(values).size <= 1)) return;
  throw new DownloadError("validation", `Columns ${listOf(columns)} of the list hold ${holding}.`, {
    hint: `Choose one with ${flag}${flag === "--url-column" ? "" : `, or give ${flag} none`}.`,
  });
}

export function listOf(columns: readonly Column[]): string {
  return columns
    .map(({ label }) => label)
    .join("\n")
    .replace(/\n(?=.*$)/, " and ")
    .replaceAll("\n", ", ");
}
