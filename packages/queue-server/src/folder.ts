import { mkdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { DownloadError, isContained, printable, sanitizeFilename } from "@dl/paths-errors";

/** Linux's limit for a whole path, which is the most generous. */
const MAX_PATH_LENGTH = 4096;

/** The fields of an item that is in the download folder. Without `out`, the server will name the file. */
export interface ItemDestination {
  dir: string;
  out: string | undefined;
  keepExisting: true;
  /** Tells it from an item of `downloadpilot add`, which may go anywhere. */
  extra: { confined: true };
}

export interface DownloadFolder {
  root: string;
  /** Turns a caller's `dir` and `out` into a destination, or throws a `permission` error if they lead outside. */
  confine(dir?: string, out?: string): ItemDestination;
  /** Throws if a folder that was stored as a real path within the root is no longer one that `confine` allows. */
  recheck(folder: string): void;
}

/** The only folder that calls may write in. */
export function openFolder(path: string, queueFile: string): DownloadFolder {
  const root = resolve(path);
  mkdirSync(root, { recursive: true });
  const queue = realpathSync.native(queueFile);

  const realRoot = realpathSync.native(root);

  // The queue keeps downloads off the names of its locks and temporary files. A folder there would jam it as well.
  const jamsQueue = (folder: string): boolean =>
    relative(root, folder)
      .split(sep)
      .filter((name) => name.toLowerCase().startsWith(`${basename(queue).toLowerCase()}.`))
      .some((name) => isContained(folder, join(dirname(queue), name)));

  function check(folder: string): void {
    if (!isContained(folder, root)) {
      throw refuse(folder, "is outside the download folder", `Choose a folder within ${printable(root)}.`);
    }
    if (jamsQueue(folder)) throw refuse(folder, "has a name that the queue keeps for itself", "Choose another.");
  }

  return {
    root,
    confine(dir = "", out = "") {
      if (dir.length + out.length > MAX_PATH_LENGTH) throw refuse(dir + out, "is too long", "Choose a shorter path.");
      // `out` is often a web site's idea of a name, so its parts are made legal. `dir` is the user's own choice.
      const parts = out.split(/[/\\]/).map((part) => (/^\.{0,2}$/.test(part) ? part : sanitizeFilename(part)));
      const name = /^\.*$/.test(parts.at(-1) ?? "") ? undefined : parts.pop();
      const folder = resolve(root, dir, /^[/\\]/.test(out) ? dirname(out) : parts.join(sep));
      check(folder);
      if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw refuse(folder, "is a file", "Give a folder.");
      return { dir: folder, out: name, keepExisting: true, extra: { confined: true } };
    },
    recheck(folder) {
      if (folder.startsWith(realRoot + sep)) check(folder);
    },
  };
}

function refuse(path: string, reason: string, hint: string): DownloadError {
  return new DownloadError("permission", `${printable(path.slice(0, 300))} ${reason}.`, { hint });
}
