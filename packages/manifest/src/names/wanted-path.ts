import { unescape as percentDecode } from "node:querystring";
import { filenameFromUrl, sanitizeFilename } from "@dl/paths-errors";
import type { NameChange } from "../remarks.js";

/** Where an entry would go if no other were in its way. Every segment is safe. */
export interface WantedPath {
  path: string;
  isNamed: boolean;
  /** Why it is not the path that was written. */
  change: NameChange | undefined;
}

const OUTSIDE = /^([/\\]|[a-z]:[/\\])|(^|[/\\])\.\.([/\\]|$)/i;

/** @param cutDirs How many of the URL's folders to leave out. Undefined keeps none. */
export function wantedPath(
  { dir = "", out = "", name = "" }: { dir?: string; out?: string; name?: string },
  pathname: string,
  cutDirs: number | undefined,
): WantedPath {
  const written = out || name;
  const keepsFolders = cutDirs !== undefined && !out && !/[/\\]/.test(name);
  if (!dir && !keepsFolders) {
    // The list's own text is kept where it needs no change, which is cheaper than an equal copy.
    if (written !== "" && isLegalPath(written)) return { path: written, isNamed: true, change: undefined };
    const path = written ? undefined : filenameFromUrl({ pathname });
    if (path && pathname.endsWith(`/${path}`)) return { path, isNamed: false, change: undefined };
  }
  const folders = [...segmentsOf(dir), ...segmentsOf(written)];
  // `out=images/` names a folder, and leaves the file's name to the URL.
  const given = /(^|[/\\])[.\s]*$/.test(written) ? undefined : folders.pop();
  const remote = pathname
    .split("/")
    .filter(Boolean)
    .map((segment) => (segment.includes("%") ? percentDecode(segment) : segment));
  const kept = keepsFolders ? remote.slice(cutDirs, -1) : [];
  folders.push(...kept.map((segment) => sanitizeFilename(segment, { fallback: "_" })));
  const used = [...`${dir}/${written}`.split(/[/\\]/), ...kept, given ?? remote.at(-1)];
  const isIllegal = used.some((segment) => segment && segment !== "." && !isLegal(segment));
  return {
    path: [...folders, given ?? filenameFromUrl({ pathname })].join("/"),
    isNamed: given !== undefined,
    change: OUTSIDE.test(dir) || OUTSIDE.test(written) ? "outside" : isIllegal ? "illegal" : undefined,
  };
}

/** The safe segments of a path as a list writes it. */
export function segmentsOf(path: string): string[] {
  if (path === "") return [];
  return path
    .replace(/^[a-z]:(?=[/\\])/i, "")
    .split(/[/\\]/)
    .map((segment) => sanitizeFilename(segment, { fallback: "" }))
    .filter(Boolean);
}

function isLegal(segment: string): boolean {
  return sanitizeFilename(segment) === segment;
}

/** Lists mostly stay in one folder for many entries. */
let lastLegalFolder = "";

function isLegalPath(path: string): boolean {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  if (folder !== lastLegalFolder && !folder.split("/").slice(0, -1).every(isLegal)) return false;
  lastLegalFolder = folder;
  return isLegal(path.slice(folder.length));
}
