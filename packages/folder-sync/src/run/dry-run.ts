import type { Entry } from "@dl/manifest";
import type { Input } from "@dl/resolve";
import { type Preview, preview } from "../preview.js";
import { findUnlisted, type Unlisted } from "../unlisted.js";
import { openSite, type RunRequest, type Site } from "./site.js";

export interface DryRun extends Site {
  /** The files that `delete` would remove. */
  doomed: Unlisted[];
}

/** Says what a sync would do with each file. It writes nothing, and requests only listings, lists and checksum files. */
export async function dryRun(
  inputs: readonly Input[],
  request: RunRequest,
  visit: (entry: Entry, found: Preview) => Promise<void> | undefined,
): Promise<DryRun> {
  const site = await openSite(inputs, request);
  const { resolution, folder, precedent } = site;
  await resolution.list((entry) => visit(entry, preview(folder, entry)), precedent);
  const unlisted = request.delete ? findUnlisted(folder, resolution.census()) : [];
  return { ...site, doomed: unlisted.filter(({ size }) => size !== undefined) };
}
