import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DownloadError, printable } from "@dl/paths-errors";
import type { Entry } from "./entry.js";
import type { Findings, LineRequest } from "./findings.js";
import { optionsOf } from "./formats/line-options.js";
import { saveLines } from "./save-lines.js";

const HEADING = "# Downloads that did not finish. Give this file as the list to try them again.\n";

export interface FailedListOptions extends Partial<Pick<Findings, "problems" | "sources">> {
  /** An entry that is not named keeps only its folder, and leaves the name to its server. */
  serverNames?: boolean;
}

/**
 * Writes entries as a list that reads back to the same paths, with any sources that failed and the problems that stand
 * for a file. Only its owner may read it, since URLs and headers can hold secrets.
 */
export async function writeFailedList(
  file: string,
  entries: Iterable<Entry>,
  { serverNames = false, problems = [], sources = [] }: FailedListOptions = {},
): Promise<void> {
  const lines = [HEADING];
  for (const entry of Array.from(entries).flatMap(partsOf)) {
    const { path, isNamed = true } = entry;
    lines.push(format({ ...entry, out: serverNames && !isNamed ? path.slice(0, path.lastIndexOf("/") + 1) : path }));
  }
  for (const source of sources) lines.push(format({ ...source, url: source.address }));
  for (const { line, request } of problems) {
    if (request) lines.push(format({ ...request, url: request.url || `(the URL of line ${line})` }));
  }
  await saveLines(file, lines, 0o600);
}

/** An archive in parts is listed as those, which are joined again when they are read back. */
function partsOf(entry: Entry): Entry[] {
  const { parts, ...unpack } = entry.unpack ?? {};
  return parts?.map((part) => ({ ...part, unpack })) ?? [entry];
}

/** Whether `writeFailedList` wrote the file, so that writing it again loses nobody's work. */
async function isFailedList(file: string): Promise<boolean> {
  return startsAsFailedList(Buffer.concat(await createReadStream(file, { end: HEADING.length + 2 }).toArray()));
}

export function startsAsFailedList(start: Buffer | undefined): boolean {
  // An editor may have added a byte order mark, or changed the line endings.
  return `${start?.subarray(0, HEADING.length + 3)}`.trimStart().startsWith(HEADING.trimEnd());
}

/** Call before a run. Throws if writing the list would replace a file that is something else. */
export async function checkFailedListPath(file: string): Promise<void> {
  const existing = await stat(file).catch(() => undefined);
  if (!existing?.isFile() || existing.size === 0 || (await isFailedList(file))) return;
  throw new DownloadError("validation", `--failed would replace ${printable(file)}, which is not a list of failures.`, {
    hint: "Choose another name.",
  });
}

function format(request: LineRequest): string {
  const { url, mirrors = [] } = request;
  const options = optionsOf(request);
  // A table's cell may hold a line break, which would start an entry or an option of its own.
  const lines = [[url, ...mirrors].join("\t"), ...options].map((line) => line.replaceAll("\n", " "));
  return `${lines.join("\n  ")}\n`;
}
