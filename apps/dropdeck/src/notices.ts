import { printable, redactUrl } from "@dl/paths-errors";
import type { Resolution, UnreadSource } from "@dl/resolve";

const LINES_A_WRITE = 1000;

/** Tells stderr what was found besides files, and gives the exit status of a command that only lists. */
export function reportNotices({ notices }: Resolution, quiet = false): number {
  printToStderr(notices.take().flatMap(({ message, isUrgent }) => (isUrgent || !quiet ? message : [])));
  return reportFaults(notices.faults);
}

export function reportFaults(faults: readonly UnreadSource[]): number {
  const lines = faults.map(({ from, error: { message, hint = "" } }) => {
    const address = redactUrl(from.address);
    return printable(`${message.includes(address) ? "" : `${address}: `}${message} ${hint}`.trim());
  });
  printToStderr(lines);
  return faults.length > 0 ? 1 : 0;
}

export function printToStderr(lines: readonly string[]): void {
  for (let start = 0; start < lines.length; start += LINES_A_WRITE) {
    process.stderr.write(`${lines.slice(start, start + LINES_A_WRITE).join("\n")}\n`);
  }
}

export function nothingToDo({ notices, outline, shard }: Resolution): string[] {
  if (notices.faults.length > 0) return [];
  if (outline.isEmpty) return [`The list has no ${notices.problems.length > 0 ? "usable " : ""}URLs: nothing to do.`];
  return [`${shard ? "No file falls in this shard" : "There are no files"}: nothing to do.`];
}
