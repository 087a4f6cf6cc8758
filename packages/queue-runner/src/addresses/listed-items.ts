import { dirname, resolve } from "node:path";
import { diskNamesOf, unsignedUrl } from "@dl/folder-sync";
import { DownloadError, isContained, isCredentialHeader, originOf, printable, redactUrl } from "@dl/paths-errors";
import type { AddRequest, NewItem } from "@dl/queue-store";
import type { Listing } from "@dl/sources";
import type { Expansion, SharedFields } from "./types.js";

/** An item for each file of a listing. `source` is where a later run finds its token, if it came from an address. */
export async function listedItems(
  listing: Listing,
  source: { address: string; endpoint: string | undefined } | undefined,
  { dir = ".", out, suggestedOut, checksum, expectedSize, mirrors = [], ...shared }: SharedFields,
): Promise<Expansion> {
  const { isSingleFile, problems, notes, accessHint } = listing;
  if (!isSingleFile && (checksum || mirrors.length > 0)) {
    throw new DownloadError("validation", `${listing.name} has many files, so it takes no digest or mirror.`);
  }
  const folder = isSingleFile ? dir : resolve(dir, out || suggestedOut || listing.name);
  const group = source ? redactUrl(source.address) : listing.name;
  const { legalPath } = diskNamesOf(folder);
  const staysInside = containmentIn(folder);
  const requests: AddRequest[] = [];
  for await (const entry of listing.entries) {
    const { url, path: _, size, checksum: __, mirrors: ___, ...details } = entry;
    const path = legalPath(entry.path);
    if (!staysInside(path)) {
      problems.push(new DownloadError("validation", printable(`${path} leads outside ${folder}, by way of a link.`)));
      continue;
    }
    if (path !== entry.path) notes.push(printable(`${entry.path} is saved as ${path}.`));
    requests.push({
      ...shared,
      ...(isSingleFile
        ? { out, suggestedOut: out ? undefined : suggestedOut || path }
        : { suggestedOut: path, group, synced: true }),
      url,
      dir: folder,
      mirrors: [...(entry.mirrors ?? []), ...mirrors],
      checksum: checksum ?? entry.checksum,
      expectedSize: isSingleFile ? (expectedSize ?? entry.size) : entry.size,
      headers: headersFor(url, listing.origin, shared),
      listedBy: source && { ...source, accessHint },
      entry: { ...details, key: unsignedUrl(details.key), listing: `${listing.id}\n` },
    });
  }
  for (const request of requests) request.coverage = problems.length > 0 ? "broken" : "whole";
  return { requests, problems, notes };
}

/** A listing may name other hosts, which get none of the user's credentials. */
export function headersFor(url: string, home: string | undefined, { headers }: SharedFields): NewItem["headers"] {
  if (!headers || (home && URL.canParse(home) && URL.canParse(url) && originOf(url) === originOf(home))) return headers;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isCredentialHeader(name)));
}

/** Whether a relative path stays in the folder, with one look at the disk for each of its subfolders. */
function containmentIn(folder: string): (path: string) => boolean {
  const verdicts = new Map([[".", true]]);
  return (path) => {
    const parent = dirname(path);
    const verdict = verdicts.get(parent) ?? isContained(resolve(folder, parent), resolve(folder));
    verdicts.set(parent, verdict);
    return verdict;
  };
}
