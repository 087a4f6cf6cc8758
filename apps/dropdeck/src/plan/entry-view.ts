// What plans show of an entry. URLs are redacted and headers left out, since plans end up in logs.

import { plural, type Wanted } from "@dl/cli-kit";
import { redactUrl } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";

/** The table cells for an entry that goes to `destination`. */
export function entryCells(entry: Wanted, destination: string, state?: string): string[] {
  const { url, checksum, mirrors, size = entry.sizeHint } = entry;
  const cells = [redactUrl(url), `-> ${destination}`];
  if (!state && size === undefined && !checksum && !mirrors?.length) return cells;
  const details = [
    state,
    size !== undefined && formatBytes(size),
    checksum?.algorithm,
    mirrors?.length && plural(mirrors.length, "mirror"),
  ];
  return [...cells, `(${details.filter(Boolean).join(", ")})`];
}

/** `path` is null while only the server knows it. */
export function entryJson({ line, url, host, mirrors, checksum, size }: Wanted, path: string | null): object {
  return { line, url: redactUrl(url), host, path, mirrors: mirrors?.map(redactUrl), checksum, size };
}

export const SERVER_NAME = "<the server's name>";
