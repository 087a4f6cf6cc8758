import type { Entry } from "@dl/manifest";
import type { Checksum } from "@dl/paths-errors";
import type { Resolution } from "@dl/resolve";
import { checksumInSidecar } from "../sidecar.js";
import type { JobExtras } from "../transfers.js";
import type { RunRequest } from "./context.js";

const LARGE_BYTES = 8 * 1024 * 1024;

/** An entry's checksum, from its sidecar if need be, for a run that has no folder's record to go by. */
export async function statedChecksumOf(
  entry: Entry,
  resolution: Resolution,
  note: (message: string) => void,
): Promise<Checksum | undefined> {
  if (!entry.sidecar) return entry.checksum;
  const terms = { headers: entry.headers, authorize: resolution.authorizerOf(entry) };
  return checksumInSidecar(entry, resolution.network.read, terms, note);
}

/** What a run's options and sources add to an entry's requests. */
export function prepareJob(entry: Entry, resolution: Resolution, request: RunRequest): JobExtras {
  const listing = resolution.listingOf(entry);
  return {
    authorize: resolution.authorizerOf(entry),
    headers: resolution.network.headersFor(entry.url, entry.headers),
    resume: request.resume || !!listing?.keepsPartials,
    allowHtml: request.allowHtml,
    allowMetalink: request.noFollow,
    // A listing's order means nothing. Large files wait on bandwidth and small ones on round trips, so they overlap.
    priority: listing && (entry.size ?? entry.sizeHint ?? 0) >= LARGE_BYTES ? 1 : undefined,
  };
}
