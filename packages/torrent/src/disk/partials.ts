import { readdirSync, rmdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { removeFile, tryClaim } from "@dl/file-claim";
import { sidecarsOf } from "@dl/paths-errors";

const suffixOf = (infoHash: string): string => `.${infoHash.slice(0, 8)}.part`;

/** The hash in the name says whose partial it is, so it needs no checkpoint and is never somebody else's file. */
export function partialOf(path: string, infoHash: string): string {
  return sidecarsOf(path).part.replace(/\.part$/, suffixOf(infoHash));
}

/** Removes a partial, and the folders up to `root` that held nothing else. */
export function removePartial(partial: string, root: string): void {
  removeFile(partial);
  try {
    for (let folder = dirname(partial); folder.length >= root.length; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}

/** Removes the partials that a torrent left at `path`, unless a download is writing them. Other files stay. */
export function removeTorrentPartials(path: string, infoHash: string): void {
  const root = resolve(path);
  const claim = statSync(dirname(root), { throwIfNoEntry: false }) && tryClaim(sidecarsOf(root).claim);
  if (!claim) return;
  try {
    removePartial(partialOf(root, infoHash), root);
    if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) sweep(root);
  } finally {
    claim.release();
  }

  function sweep(folder: string): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) sweep(join(folder, entry.name));
      else if (entry.name.endsWith(suffixOf(infoHash))) removePartial(join(folder, entry.name), root);
    }
  }
}
