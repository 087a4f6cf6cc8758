import { sep } from "node:path";
import { type DownloadError, printable } from "@dl/paths-errors";

// One long URL must not pad every other row.
const MAX_PADDED_WIDTH = 72;

/** Rows as lines with aligned columns. */
export function* formatTable(rows: ReadonlyArray<readonly string[]>): Iterable<string> {
  const widths: number[] = [];
  for (const row of rows) {
    for (let column = 0; column < row.length - 1; column++) {
      const { length } = row[column] as string;
      if (length <= MAX_PADDED_WIDTH) widths[column] = Math.max(widths[column] ?? 0, length);
    }
  }
  for (const row of rows) {
    let line = "";
    for (let column = 0; column < row.length - 1; column++) line += `${row[column]?.padEnd(widths[column] ?? 0)}  `;
    yield printable((line + (row.at(-1) ?? "")).trimEnd());
  }
}

/** The message and the hint, on one line. */
export function describeError({ message, hint }: DownloadError): string {
  return hint ? `${message.replace(/(?<![.?!])$/, ".")} ${hint}` : message;
}

/** A path as short as it can be from the current folder without `..`. */
export function shortPath(path: string): string {
  const here = process.cwd() + sep;
  return printable(path.startsWith(here) ? path.slice(here.length) : path);
}

const COLOURS = { red: 31, green: 32, yellow: 33, cyan: 36 };
export type Colour = keyof typeof COLOURS;
export type Palette = (colour: Colour, text: string) => string;

/** Colours text for a terminal that wants it, which NO_COLOR and TERM decide. */
export function paletteOf(stream: NodeJS.WriteStream): Palette {
  return stream.isTTY && stream.hasColors()
    ? (colour, text) => `\x1b[${COLOURS[colour]}m${text}\x1b[39m`
    : (_, text) => text;
}
