import type { Entry } from "@dl/manifest";
import { parseHubAddress, type Resolution, type Walk } from "@dl/resolve/internal";

/** What a lock should say of each of a run's entries, so that those of the hub can go in its cache. */
export function hubPlacesOf(
  entries: readonly Entry[],
  { request, listingOf }: Resolution,
  { repeats }: Walk,
): (entry: Entry) => Entry["hub"] {
  const counts = new Map<string | undefined, number>();
  for (const entry of [...entries, ...repeats])
    counts.set(entry.listing, (counts.get(entry.listing) ?? 0) + (entry.unpack?.parts?.length ?? 1));
  return (entry) => {
    const { repository, revision: commit, from, isFiltered } = listingOf(entry) ?? {};
    if (!repository || !from) return entry.hub;
    const isNarrowed = scopeOf(from.address) !== "" || isFiltered || request.limit !== undefined;
    return {
      revision: repository.revision === commit ? undefined : repository.revision,
      blob: entry.checksum?.algorithm === "git-sha1" ? entry.checksum.hex : undefined,
      files: isNarrowed ? undefined : counts.get(entry.listing),
    };
  };
}

/** An address's path and quantisation. Empty for the whole repository. */
export function scopeOf(address: string): string {
  const { path, quantisation } = parseHubAddress(address, undefined);
  return quantisation ? `${path}:${quantisation.toLowerCase()}` : path;
}
