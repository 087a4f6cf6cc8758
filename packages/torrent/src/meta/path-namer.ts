import { numberedName, sanitizeFilename } from "@dl/paths-errors";

interface Folder {
  path: string;
  /** The last number that was added to each name here, in the form that file systems compare. */
  taken: Map<string, number>;
  /** By the torrent's own spelling. */
  folders: Map<string, Folder>;
}

const newFolder = (path: string): Folder => ({ path, taken: new Map(), folders: new Map() });
const compared = (name: string): string => name.normalize("NFC").toLowerCase();

/**
 * Gives each of a torrent's files in turn a relative path that cannot leave its folder. Names that a file system could
 * take for one, by case, Unicode form or after cleaning, get `-2`, `-3` and so on, the same on every system.
 */
export function createPathNamer(): (segments: string[]) => string {
  const root = newFolder("");
  return (segments) => {
    let folder = root;
    for (const segment of segments.slice(0, -1).filter((each) => !/^\.{0,2}$/.test(each))) {
      const inner = folder.folders.get(segment) ?? newFolder(`${takeName(folder, segment)}/`);
      folder.folders.set(segment, inner);
      folder = inner;
    }
    return takeName(folder, segments.at(-1) ?? "");
  };
}

function takeName({ path, taken }: Folder, wanted: string): string {
  const first = sanitizeFilename(wanted, { fallback: "_" });
  let number = taken.get(compared(first)) ?? 1;
  let name = first;
  while (taken.has(compared(name))) name = numberedName(first, ++number);
  taken.set(compared(name), 1).set(compared(first), number);
  return path + name;
}
