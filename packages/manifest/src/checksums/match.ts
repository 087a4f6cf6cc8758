import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { type Checksum, DownloadError, printable } from "@dl/paths-errors";
import { looksLikeUrl, referenceTo } from "../address.js";
import type { Entry } from "../entry.js";
import { type ChecksumFile, impliedName, labelOf } from "./read.js";

/** The digest that the files give for an entry saved at `path`, or else its own. Throws when they disagree. */
export type ChecksumLookup = (entry: ChecksumSubject, path?: string) => Checksum | undefined;

export type ChecksumSubject = Pick<Entry, "line" | "url" | "path" | "checksum">;

/** Every file of a list. It is gone through more than once, and only as far as needed. */
export type ListedUrls = Iterable<Pick<Entry, "url">>;

/** SHA-224 and longer. */
const SOUND_DIGITS = 56;

interface ListedChecksum {
  checksum: Checksum;
  file: ChecksumFile;
  line: number;
}

/**
 * Gives each entry its digest from the files, and returns notes on what went unused.
 * Throws a `validation` error if nothing matches, or if two digests for one entry disagree.
 */
export function applyChecksums(entries: readonly Entry[], files: readonly ChecksumFile[]): string[] {
  const notes: string[] = [];
  for (const _ of withChecksums(entries, entries, files, notes));
  return notes;
}

/** The same as the entries go by. The notes, and the error for no match, come at the end. */
export function* withChecksums<E extends Entry>(
  entries: Iterable<E>,
  all: ListedUrls,
  files: readonly ChecksumFile[],
  notes: string[],
): Generator<E> {
  const unused = new Set(files);
  const lookUp = createChecksumLookup(all, files, (file) => unused.delete(file));
  let first: Entry | undefined;
  for (const entry of entries) {
    first ??= entry;
    const checksum = lookUp(entry);
    if (checksum) entry.checksum = checksum;
    yield entry;
  }
  if (!first || files.length === 0) return;
  if (unused.size === files.length) {
    const example = files[0]?.records[0]?.name ?? "a digest with no name";
    const names = files.map(labelOf).join(" or ");
    throw new DownloadError("validation", `No checksum in ${names} matches a file in the list.`, {
      hint: printable(`It lists ${example}, and the list has ${first.path}.`),
    });
  }
  for (const file of files) {
    const [problem] = file.problems;
    if (unused.has(file)) notes.push(`No checksum in ${labelOf(file)} matches a file in the list.`);
    if (problem) notes.push(`Line ${problem.line} of ${labelOf(file)} is ignored: ${problem.message}`);
  }
}

/**
 * The most exact match wins: the whole URL, the longest end of its path that has a folder, the path on disk, the
 * URL's file name, and last a file name that only one entry and one listed path have. `byPathOnly` leaves out the
 * last two, for a tree in which many folders have a file of one name.
 */
export function createChecksumLookup(
  entries: ListedUrls,
  files: readonly ChecksumFile[],
  onUse?: (file: ChecksumFile) => void,
  { byPathOnly = false } = {},
): ChecksumLookup {
  const [, second] = entries;
  const listings = indexListings(files, second === undefined);
  let loneInFiles: Map<string, string | undefined> | undefined;
  let repeatedInList: Set<string> | undefined;

  function find(entry: ChecksumSubject, path: string): ListedChecksum[] | undefined {
    const { host, pathname } = new URL(entry.url);
    const remote = keyOf(percentDecode(pathname));
    const name = posix.basename(remote);
    const keys = [`//${host}${remote}`];
    for (let slash = 0; slash < remote.length - name.length - 1; slash = remote.indexOf("/", slash + 1)) {
      if (slash < 0) break;
      keys.push(remote.slice(slash + 1));
    }
    keys.push(keyOf(path), ...(byPathOnly ? [] : [name]), "");
    for (const key of keys) if (listings.has(key)) return listings.get(key);
    if (byPathOnly) return undefined;
    loneInFiles ??= findLoneNames(files);
    const listed = loneInFiles.get(name);
    if (listed === undefined) return undefined;
    repeatedInList ??= findRepeatedNames(entries, loneInFiles);
    return repeatedInList.has(name) ? undefined : listings.get(listed);
  }

  return (entry, path = entry.path) => {
    const found = find(entry, path) ?? [];
    for (const { file } of found) onUse?.(file);
    return strongest(entry, found);
  };
}

function indexListings(files: readonly ChecksumFile[], hasOneEntry: boolean): Map<string, ListedChecksum[]> {
  const listings = new Map<string, ListedChecksum[]>();
  for (const file of files) {
    const home = looksLikeUrl(file.name) ? URL.parse(file.name) : null;
    // A bare digest is for the only entry, or else for the file that this one is named after.
    const implied = impliedName(file);
    for (const { line, name, checksum } of file.records) {
      const written = name ?? implied;
      const url = looksLikeUrl(written)
        ? URL.parse(written)
        : home && URL.parse(`./${referenceTo(written)}`, home.href);
      const keys = [name === undefined && hasOneEntry ? "" : written];
      if (url) keys.push(`//${url.host}${percentDecode(url.pathname)}`);
      for (const key of keys.map(keyOf)) {
        const known = listings.get(key);
        if (known) known.push({ checksum, file, line });
        else listings.set(key, [{ checksum, file, line }]);
      }
    }
  }
  return listings;
}

/** The listed path for each file name, or undefined if several have that name. */
function findLoneNames(files: readonly ChecksumFile[]): Map<string, string | undefined> {
  const pathByName = new Map<string, string | undefined>();
  for (const { name } of files.flatMap((file) => file.records)) {
    if (name === undefined) continue;
    const path = keyOf(name);
    const last = posix.basename(path);
    pathByName.set(last, pathByName.has(last) && pathByName.get(last) !== path ? undefined : path);
  }
  return pathByName;
}

function findRepeatedNames(entries: ListedUrls, among: ReadonlyMap<string, unknown>): Set<string> {
  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const { url } of entries) {
    const name = posix.basename(keyOf(percentDecode(new URL(url).pathname)));
    if (among.has(name)) (seen.has(name) ? repeated : seen).add(name);
  }
  return repeated;
}

function strongest(entry: ChecksumSubject, found: readonly ListedChecksum[]): Checksum | undefined {
  const chosen = new Map<string, { checksum: Checksum; where: string }>();
  if (entry.checksum)
    chosen.set(entry.checksum.algorithm, {
      checksum: entry.checksum,
      where: entry.line ? `line ${entry.line} of the list` : "its own",
    });
  for (const { checksum, file, line } of found) {
    const where = `line ${line} of ${labelOf(file)}`;
    const earlier = chosen.get(checksum.algorithm);
    if (earlier && earlier.checksum.hex !== checksum.hex) {
      throw new DownloadError(
        "validation",
        `${entry.path} has two different checksums: ${earlier.where} and ${where}.`,
        {
          hint: "Remove the wrong one, or write each name with its folder.",
        },
      );
    }
    chosen.set(checksum.algorithm, { checksum, where });
  }
  const [best] = [...chosen.values()].sort((a, b) => b.checksum.hex.length - a.checksum.hex.length);
  // A file is checked by one digest, and a checksum file must not be able to push aside a sound one of the user's.
  const own = entry.checksum;
  if (own && best && own.hex.length >= SOUND_DIGITS && best.checksum.algorithm !== own.algorithm) {
    const message = `${entry.path} has a ${own.algorithm} of its own, and a ${best.checksum.algorithm} on ${best.where}. Only one can be checked.`;
    throw new DownloadError("validation", printable(message), {
      hint: `Remove its own, or give a file of ${own.algorithm} digests.`,
    });
  }
  return best?.checksum;
}

function keyOf(path: string): string {
  return path.normalize("NFC");
}
