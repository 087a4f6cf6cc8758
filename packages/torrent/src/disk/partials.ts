import { lstatSync, readdirSync, rmdirSync, statSync } from "node:fs";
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
    for (const partial of partialsAt(root, infoHash)) removePartial(partial, root);
  } finally {
    claim.release();
  }
}

/** About how many bytes a torrent's partials at `path` hold, by the room that they take. Any process may ask. */
export function torrentPartialBytes(path: string, infoHash: string): number {
  let bytes = 0;
  for (const partial of partialsAt(resolve(path), infoHash)) bytes += allocatedBytes(partial);
  return bytes;
}

/** A file's size without its holes, where the disk has them. */
export function allocatedBytes(path: string): number {
  const { size = 0, blocks = 0 } = lstatSync(path, { throwIfNoEntry: false }) ?? {};
  return Math.min(size, blocks * 512);
}

function* partialsAt(root: string, infoHash: string): Generator<string> {
  function* within(folder: string): Generator<string> {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) yield* within(join(folder, entry.name));
      else if (entry.name.endsWith(suffixOf(infoHash))) yield join(folder, entry.name);
    }
  }
  yield partialOf(root, infoHash);
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) yield* within(root);
}
