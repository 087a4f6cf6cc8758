import { readFileSync } from "node:fs";
import { type Claim, removeFile } from "@dl/file-claim";
import { type ChecksumAlgorithm, lstatOf, releaseReservation, sidecarsOf } from "@dl/paths-errors";
import {
  algorithmsFor,
  check,
  type Digests,
  type Expected,
  hashBytes,
  lengthOf,
  type Recipe,
  recipeFor,
} from "./digests.js";
import { markOf } from "./part-file.js";
import { briefName, clearLeftovers, removePartial } from "./partials.js";
import { keepsEqual } from "./publish.js";
import { inBatch } from "./small-batches.js";
import type { RenameTask } from "./small-work.js";
import type { Published, PublishOptions } from "./writer.js";

/** A whole file of up to `SMALL_FILE_BYTES`, in memory. */
export interface SmallFile extends PublishOptions {
  path: string;
  chunks: readonly Buffer[];
  checksums?: readonly Expected[];
  /** The caller's own claim on `sidecarsOf(path).claim`, which the caller releases. */
  claim?: Claim;
  /** Where the name is free, `onVerified` need not be called, which saves a trip to the thread that writes. */
  mayRenameAtOnce?: boolean;
}

interface Declined {
  /** What is left for the long way to do: the same, without an `onVerified` that has been called. */
  remaining: SmallFile;
}

/**
 * Publishes a small file with no claim and no checkpoint. It declines if anything is in its way, such as a rival or a
 * virus scanner, or if a `beforePublish` needs the file for longer than a moment.
 */
export async function tryShortPath(file: SmallFile): Promise<Published | Declined> {
  const { path, chunks, checksums = [], modified, replace = true, signal } = file;
  if (file.beforePublish) return { remaining: file };
  const size = lengthOf(chunks);
  const digests: Digests = {};
  const algorithms: ChecksumAlgorithm[] = [];
  const recipes: Recipe[] = [];
  for (const algorithm of algorithmsFor(checksums)) {
    const recipe = recipeFor(algorithm, size);
    if (recipe) {
      algorithms.push(algorithm);
      recipes.push(recipe);
    } else digests[algorithm] = await hashBytes(chunks, algorithm);
  }
  const { part } = sidecarsOf(path);
  const modifiedMs = modified?.getTime() ?? null;
  signal?.throwIfAborted();
  // A checksum with no recipe has no index, and so leaves the verdict to us.
  const required = file.mayRenameAtOnce
    ? checksums.map(({ algorithm, hex }): [number, string] => [algorithms.indexOf(algorithm), hex])
    : null;
  const reply = await inBatch(
    ["stage", path, part, 0, size, modifiedMs, keepsEqual(file), replace, recipes, required],
    chunks,
  );
  if (reply[0] === "failed") throw Object.assign(new Error(reply[2]), { code: reply[1] });
  if (reply[0] !== "staged" && reply[0] !== "published" && reply[0] !== "equal") return { remaining: file };

  const [kind, mtimeMs, hasSidecars, briefMark, ...hexes] = reply;
  for (const [index, algorithm] of algorithms.entries()) digests[algorithm] = hexes[index];
  const published: Published = { size, sha256: digests.sha256 as string, written: { size, mtimeMs } };
  if (kind === "equal") {
    check(checksums, digests);
    published.kept = true;
  } else if (kind === "staged") {
    let task: RenameTask = ["rename", path, part];
    try {
      check(checksums, digests);
      signal?.throwIfAborted();
      file.onVerified?.(published);
      if (briefMark) task = ["rename", path, part, briefMark, await makeWay(file)];
    } catch (error) {
      removeFile(briefName(part));
      throw error;
    }
    if ((await inBatch(task))[0] !== "renamed") return { remaining: { ...file, onVerified: undefined } };
  }
  if (hasSidecars) tidy(file);
  return published;
}

/** Asks about the file that has the name, and returns the mark of what may then be replaced. */
async function makeWay({ path, chunks, beforeReplace }: SmallFile): Promise<string | undefined> {
  const isPrefix = async (): Promise<boolean> => {
    const [old, bytes] = [lstatOf(path), Buffer.concat(chunks)];
    return old?.isFile() === true && old.size <= bytes.length && readFileSync(path).equals(bytes.subarray(0, old.size));
  };
  if (lstatOf(path)) await beforeReplace?.({ path, isPrefix });
  return markOf(lstatOf(path));
}

/** Removes a reservation, or a partial that the file has made needless. */
function tidy({ path, claim }: SmallFile): void {
  try {
    if (claim) return clearLeftovers(path);
    // Most often that is all there is, and it needs no claim.
    releaseReservation(path);
    removePartial(path);
  } catch {
    // Another writer has them.
  }
}
