// What plans show of an entry. URLs are redacted and headers left out, since plans end up in logs.

import type { Entry } from "@dl/manifest";
import { redactUrl } from "@dl/paths-errors";
import { formatBytes, plural } from "@dl/progress/internal";

/** The table cells for an entry that goes to `destination`. */
export function entryCells(entry: Entry, destination: string, state?: string): string[] {
  const { url, checksum, mirrors, size = entry.sizeHint } = entry;
  let details = state;
  if (checksum) details = followedBy(details, checksum.algorithm);
  if (mirrors?.length) details = followedBy(details, plural(mirrors.length, "mirror"));
  return [
    destination,
    (size === undefined ? "" : formatBytes(size)).padStart(10),
    details ? `(${details})` : "",
    redactUrl(url),
  ];
}

function followedBy(details: string | undefined, more: string): string {
  return details ? `${details}, ${more}` : more;
}

/** `path` is null while only the server knows it. */
export function entryJson({ line, url, host, mirrors, checksum, size }: Entry, path: string | null): object {
  return { line, url: redactUrl(url), host, path, mirrors: mirrors?.map(redactUrl), checksum, size };
}

export const SERVER_NAME = "<the server's name>";
