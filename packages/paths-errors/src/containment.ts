import { mkdirSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errnoOf, toDownloadError } from "./classify.js";
import { DownloadError } from "./download-error.js";
import { expandHome, homeFolder } from "./home.js";
import { printable } from "./redact.js";

const MAX_SYMLINKS = 40;

/**
 * Whether `candidate` is `root` or lies inside it once symlinks are followed, dangling ones included. Neither has to
 * exist. False when that cannot be found out.
 */
export function isContained(candidate: string, root: string): boolean {
  try {
    const physicalRoot = physicalPath(root);
    // The system takes `link/..` to the parent of the link's target, and `path.resolve` to the link's own.
    return [candidate, resolve(candidate)].every((reading) => {
      const route = relative(physicalRoot, physicalPath(reading));
      return !isAbsolute(route) && route.split(sep)[0] !== "..";
    });
  } catch {
    return false;
  }
}

function physicalPath(path: string, symlinks = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT" || dirname(path) === path || symlinks > MAX_SYMLINKS) throw error;
  }
  const parent = physicalPath(dirname(path), symlinks);
  const joined = join(parent, basename(path));
  const target = linkTarget(joined);
  if (target === undefined) return joined;
  return physicalPath(isAbsolute(target) ? target : parent + sep + target, symlinks + 1);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

export interface ResolveDirectoryOptions {
  /** Default: the home folder and the system's temporary folder. */
  allowedRoots?: readonly string[];
  /** What to do with a folder outside them. Default `fallback`. */
  onUnsafe?: "fallback" | "throw";
  /** Also used when the input is blank. Default `~/Downloads`. */
  fallback?: string;
  /** Default true. */
  create?: boolean;
  /** Called when a folder was refused, so that the user can be told. */
  onFallback?: (refused: string, used: string) => void;
}

/** Turns a folder as a user typed or pasted it into an absolute path within the allowed roots. */
export function resolveDirectory(input: string | null | undefined, options: ResolveDirectoryOptions = {}): string {
  const {
    allowedRoots = [homeFolder() ?? [], tmpdir()].flat(),
    onUnsafe = "fallback",
    fallback = "~/Downloads",
    create = true,
  } = options;
  // "Copy as path" puts quotes round it.
  const typed = input?.trim().replace(/^(["'])(.*)\1$/, "$2");
  const wanted = resolve(expandHome(typed || fallback));
  let folder = wanted;
  if (typed && !allowedRoots.some((root) => isContained(wanted, expandHome(root)))) {
    if (onUnsafe === "throw") {
      throw new DownloadError("validation", `${printable(wanted)} is outside the allowed folders.`, {
        hint: printable(`Choose a folder inside ${allowedRoots.join(" or ")}.`),
      });
    }
    folder = resolve(expandHome(fallback));
    options.onFallback?.(wanted, folder);
  }
  try {
    if (create) mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw toDownloadError(error);
  }
  return folder;
}
