import type { Entry } from "@dl/manifest";
import type { Resolution } from "@dl/resolve";
import type { JobExtras } from "../transfers.js";
import type { RunRequest } from "./site.js";

const LARGE_BYTES = 8 * 1024 * 1024;

/** What a run's options and sources add to an entry's requests. */
export function prepareJob(entry: Entry, resolution: Resolution, request: RunRequest): JobExtras {
  const listing = resolution.listings.of(entry);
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
