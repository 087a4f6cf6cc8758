import { closeSync, writeFileSync } from "node:fs";
import { errnoOf } from "@dl/paths-errors";
import { removeFile, renameSyncPatiently, sleepSync } from "./busy-files.js";
import { type ClaimSnapshot, isAbandoned, openClaim, snapshotOf } from "./claim-file.js";

/**
 * Makes `text` the contents of `file` if it is absent or abandoned, and otherwise returns what is in the way.
 *
 * No file system can replace a file only if it is unchanged. So those who would replace one claim first compete for a
 * guard named after it; the winner looks again, then renames its guard over the claim. A guard is itself a claim, so
 * one left by a crash is taken over in the same way. Exclusive creation and rename are all that this needs.
 */
export function acquire(file: string, text: string): ClaimSnapshot | undefined {
  return acquireAt(file, 0);

  function acquireAt(path: string, depth: number): ClaimSnapshot | undefined {
    const guardFor = (claimText: string): string => `${file}.${shortHash(`${depth} ${claimText}`)}`;
    while (!(createExclusively(path, text) && isStillOurs(path, text, guardFor("")))) {
      const found = snapshotOf(path);
      if (!found) continue;
      if (!isAbandoned(found)) {
        // An empty claim is about to get its owner's name or to expire, and says nothing until then.
        if (found.text !== "") return found;
        sleepSync(2);
        continue;
      }
      const guard = guardFor(found.text);
      const rival = acquireAt(guard, depth + 1);
      if (rival) return rival;
      let replaced = false;
      try {
        const again = snapshotOf(path);
        if (again?.text === found.text && isAbandoned(again)) {
          renameSyncPatiently(guard, path);
          replaced = true;
          return undefined;
        }
      } finally {
        if (!replaced) removeFile(guard);
      }
    }
    return undefined;
  }
}

function createExclusively(path: string, text: string): boolean {
  let descriptor: number;
  try {
    descriptor = openClaim(path, "wx");
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  }
  try {
    writeFileSync(descriptor, text);
  } catch (error) {
    removeFile(path);
    throw error;
  } finally {
    closeSync(descriptor);
  }
  return true;
}

/**
 * Had we been suspended before the write, the empty file could have been taken for a dead owner's. A rival that saw it
 * empty on its second look holds its guard from before our write until its rename, so that is waited for.
 */
function isStillOurs(path: string, text: string, guard: string): boolean {
  for (let rival = snapshotOf(guard); rival?.text && !isAbandoned(rival); rival = snapshotOf(guard)) sleepSync(2);
  return snapshotOf(path)?.text === text;
}

function shortHash(text: string): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("hex").slice(0, 16);
}
