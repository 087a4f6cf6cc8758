import { DownloadError } from "@dl/paths-errors";
import picomatch from "picomatch";

export interface Globs {
  include?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
}

/** Judges relative paths, with forward slashes and none at either end. */
export interface Filter {
  takes(path: string): boolean;
  /** False when nothing below the folder can be taken. */
  entersFolder(path: string): boolean;
}

const SYNTAX = { dot: true, nonegate: true, noextglob: true, windows: false, flags: "s", strictSlashes: true };

/** A glob with no slash matches a name at any depth, one that matches a folder covers its contents, and exclusion wins. */
export function createFilter({ include = [], exclude = [] }: Globs): Filter {
  const [included, excluded] = [include.map(anchored), exclude.map(anchored)];
  const isIncluded = picomatch(included.flatMap(withContents), SYNTAX);
  const isExcluded = picomatch(excluded.flatMap(withContents), SYNTAX);
  const isExcludedFolder = picomatch(excluded.map((glob) => glob.replace(/\/\*\*$/, "")).flatMap(withContents), SYNTAX);
  const leadsToIncluded = picomatch(included.flatMap(foldersOnTheWay), SYNTAX);
  const takesAll = include.length === 0;
  return {
    takes: (path) => (takesAll || isIncluded(path)) && !isExcluded(path),
    entersFolder: (path) => (takesAll || isIncluded(path) || leadsToIncluded(path)) && !isExcludedFolder(path),
  };
}

function anchored(text: string): string {
  if (text.trim() === "") throw new DownloadError("validation", "A glob to include or exclude is empty.");
  // picomatch would read these as a regular expression's, but they are common in names.
  const glob = text.replace(/(?<!\\)[()|+]/g, "\\$&");
  return (/\/./.test(glob) ? glob.replace(/^\.?\//, "") : `**/${glob}`).replace(/\/$/, "/**");
}

function withContents(glob: string): string[] {
  return [glob, `${glob}/**`];
}

function foldersOnTheWay(glob: string): string[] {
  // Alternatives that hold a slash cannot be cut into folders.
  if (/\{[^}]*\//.test(glob)) return ["**"];
  // A name such as `**.csv` reaches into folders, as `**` does.
  const names = glob.replace(/[^/]*\*\*.*/s, "**/*").split("/");
  return names.slice(0, -1).map((_, index) => names.slice(0, index + 1).join("/"));
}
