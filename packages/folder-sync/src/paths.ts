import { readdirSync, readlinkSync, rmdirSync } from "node:fs";
import { sep } from "node:path";
import { errnoOf, lstatOf } from "@dl/paths-errors";
import { isRecordName, RECORD_FOLDER } from "@dl/resolve/internal";

export { RECORD_FOLDER };

const UNSAFE = process.platform === "win32" ? /(^|\/)[. ]*(\/|$)|[\0\\:]/ : /(^|\/)\.{0,2}(\/|$)|\0/;

/** Whether a path, by its text alone, is below the folder and not in the record. */
export function isSafePath(path: string): boolean {
  const slash = path.indexOf("/");
  return !UNSAFE.test(path) && !isRecordName(slash < 0 ? path : path.slice(0, slash));
}

/** The folder of a relative path, ending in a slash, or empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The sorted names in a folder, or none if there is no such folder. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "")) return [];
    throw error;
  }
}

/** With forward slashes. Undefined for anything but a link. */
export function linkTargetOf(path: string): string | undefined {
  return lstatOf(path)?.isSymbolicLink() ? readlinkSync(path).replaceAll(sep, "/") : undefined;
}

/** Says whether it did. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}
