// A program's entries are the lines of a list, with each option as a key in camel case.
import { posix } from "node:path";
import {
  applyChecksums,
  collect,
  type DIGEST_NAMES,
  type Entry,
  LINE_OPTIONS,
  type List,
  type ListEntry,
  type ListOptions,
  listOfLines,
  Namer,
  type StructuredLine,
} from "@dl/manifest/internal";
import { closest, flagName, optionName, usageError } from "@dl/options/internal";
import { type Checksum, parseChecksum, parseDownloadUrl, printable } from "@dl/paths-errors";

/** What a line of a list can say. */
export interface GivenEntry extends Partial<Record<(typeof DIGEST_NAMES)[number], string | undefined>> {
  /** A file's URL, or an address. A web URL that ends in a slash is a folder's, unless `path` or `out` does not. */
  url: string | URL;
  /** The file's exact path in the folder, or the folder of an address's files. By default the URL names it. */
  path?: string | undefined;
  /** In place of `path`: a folder and a name, either of which may be left out. A name that is taken gets a number. */
  dir?: string | undefined;
  out?: string | undefined;
  mirrors?: readonly string[] | undefined;
  /** Any digest, as `md5:HEX` or told by its length. */
  checksum?: string | Checksum | undefined;
  size?: number | undefined;
  /** The URL of a checksum file for it. */
  sidecar?: string | undefined;
  /** What stands for it in a shard and in the record, in place of its URL. */
  key?: string | undefined;
  executable?: boolean | undefined;
  headers?: Readonly<Record<string, string>> | undefined;
  /** As `Name: value`. */
  header?: string | readonly string[] | undefined;
  referer?: string | undefined;
  userAgent?: string | undefined;
  httpUser?: string | undefined;
  httpPasswd?: string | undefined;
  ftpUser?: string | undefined;
  ftpPasswd?: string | undefined;
  /** The URL is a web folder, to be listed. */
  follow?: boolean | undefined;
  include?: string | readonly string[] | undefined;
  exclude?: string | readonly string[] | undefined;
  extract?: boolean | undefined;
  members?: string | readonly string[] | undefined;
  strip?: number | undefined;
  subfolders?: boolean | undefined;
  nested?: boolean | undefined;
  decompress?: boolean | undefined;
  nameEncoding?: string | undefined;
  keepArchive?: boolean | undefined;
}

/** Only a list of failures has these. */
const OF_FAILURES = ["unusable", "pinned"];
const REPEATABLE = ["header", "include", "exclude", "members"];
const KEYS = ["url", "path", "mirrors", "headers", ...LINE_OPTIONS.filter((name) => !OF_FAILURES.includes(name))].map(
  optionName,
);
const NAMED_KEYS = Object.keys({
  ...{
    url: 1,
    path: 1,
    key: 1,
    isNamed: 1,
    host: 1,
    line: 1,
    input: 1,
    takenPath: 1,
    size: 1,
    sizeHint: 1,
    checksum: 1,
  },
  ...{ mirrors: 1, headers: 1, version: 1, isVersionRough: 1, etagIsMd5: 1, address: 1, source: 1, listing: 1, hub: 1 },
  ...{ listedAs: 1, pace: 1, pinnedUrl: 1, needs: 1, unpack: 1, staysPacked: 1, executable: 1, sidecar: 1 },
} satisfies Record<keyof Entry, 1>);
const WEB_FOLDER = /^https?:[^?#]*\/$/i;

/**
 * One list of the entries that a reader of lists has named already, and one of the rest, if there are any. An entry's
 * line is its place among the inputs. Unlike a list's bad line, a bad entry is a mistake in the call, so it is thrown.
 */
export function listsOfEntries(
  given: ReadonlyArray<[input: number, entry: GivenEntry | Entry]>,
  options: ListOptions & { noFollow: boolean; isDiskExact(): boolean },
): List[] {
  const isFolder = (url: string): boolean => !options.noFollow && WEB_FOLDER.test(url) && !options.isAddress?.(url);
  const named: ListEntry[] = [];
  const lines: StructuredLine[] = [];
  for (const [input, entry] of given) {
    if ("isNamed" in entry && "host" in entry) named.push(checkedAgain(entry as Entry, input + 1));
    else lines.push(lineOf(entry as GivenEntry, input + 1, isFolder));
  }
  const paths = new Set<string>();
  for (const { path } of [...named, ...lines]) {
    if (!path || path.endsWith("/") || paths.size < paths.add(posix.normalize(path)).size) continue;
    throw usageError(printable(`Two entries have the path ${path}.`), "Give each a path of its own.");
  }
  const isFile = ({ url, options: keys }: StructuredLine): boolean =>
    !options.isAddress?.(url) && !keys.some(([name, value]) => name === "follow" && value !== "false");
  refuseMisfit([...named, ...lines.filter(isFile)], options.isDiskExact);
  return [
    ...(named.length > 0 ? [listOfNamed(named)] : []),
    ...(lines.length > 0 ? [strict(listOfLines(lines, options))] : []),
  ];
}

/** A file cannot give way with a number once its path is exact, so the paths must fit in one folder as they are. */
function refuseMisfit(files: ReadonlyArray<{ line: number; path?: string }>, isDiskExact: () => boolean): void {
  function misfitOn(isExact: boolean): (typeof files)[number] | undefined {
    const namer = new Namer({ isExact, hasSidecars: false });
    return files.find(({ path }) => path && !path.endsWith("/") && !namer.claimExactly(posix.normalize(path)));
  }
  // The disk is tried only if it matters.
  const misfit = misfitOn(false) && misfitOn(isDiskExact());
  if (!misfit) return;
  refuse(
    misfit.line,
    `has the path ${misfit.path}, which collides with another entry's or with .dropdeck`,
    "A file cannot have a folder's name, and some disks take names that differ only by case for one.",
  );
}

function strict(list: List): List {
  const read: List["read"] = (options) => {
    const { entries, ...findings } = collect(list.read(options));
    const [problem] = findings.problems;
    if (problem) throw usageError(`Entry ${problem.line}: ${problem.message}`);
    return { ...findings, entries, head: entries, isWhole: true };
  };
  return { ...list, read };
}

function listOfNamed(entries: readonly ListEntry[]): List {
  const read: List["read"] = ({ checksums = [] } = {}) => {
    const head = entries.map((entry) => ({ ...entry }));
    const notes = checksums.length > 0 ? applyChecksums(head, checksums) : [];
    return { entries: head, head, isWhole: true, sources: [], problems: [], duplicates: [], notes };
  };
  return { estimatedLength: entries.length, urls: () => entries.map(({ url }) => url), read };
}

/** The program may have changed it. */
function checkedAgain(entry: Entry, line: number): ListEntry {
  refuseUnknown(entry, NAMED_KEYS, line);
  const { url, path, isNamed = true, checksum } = entry;
  if (typeof path !== "string") refuse(line, "has no path");
  const { host } = parseDownloadUrl(url);
  return { ...entry, line, host, isNamed, checksum: typeof checksum === "string" ? parseChecksum(checksum) : checksum };
}

function lineOf(entry: GivenEntry, line: number, isFolder: (url: string) => boolean): StructuredLine {
  function textOf(key: string, value: unknown): string {
    if (value instanceof URL || ["string", "number", "boolean"].includes(typeof value)) return String(value);
    return refuse(line, `has a value for ${key} that is not a text, a number, true or false`);
  }
  refuseUnknown(entry, KEYS, line);
  const { url: address, path, mirrors, headers = {}, ...rest } = entry;
  const url = textOf("url", address ?? refuse(line, "has no url"));
  const { checksum } = rest;
  if (typeof checksum === "object" && checksum) rest.checksum = `${checksum.algorithm}:${checksum.hex}`;
  if (String(path ?? rest.out ?? "/").endsWith("/") && isFolder(url)) rest.follow ??= true;
  const options = Object.entries(rest).flatMap(([key, value]) => {
    const values = value === undefined ? [] : REPEATABLE.includes(key) ? [value].flat() : [value];
    return values.map((each): [string, string] => [flagName(key), textOf(key, each)]);
  });
  if (Object.prototype.toString.call(headers) !== "[object Object]")
    refuse(line, "has headers that are not a plain object");
  for (const [name, value] of Object.entries(headers)) options.push(["header", `${name}: ${textOf(name, value)}`]);
  return {
    line,
    url,
    path: path === undefined ? undefined : textOf("path", path),
    mirrors: mirrors && [mirrors].flat().map((each) => textOf("mirrors", each)),
    options,
  };
}

function refuseUnknown(entry: object, keys: readonly string[], line: number): void {
  const unknown = Object.keys(entry).find((key) => !keys.includes(key));
  if (unknown === undefined) return;
  const meant = closest(unknown, keys);
  refuse(
    line,
    `has the unknown key "${unknown}"`,
    meant ? `Did you mean ${meant}?` : `The keys are ${keys.join(", ")}.`,
  );
}

function refuse(line: number, what: string, hint?: string): never {
  throw usageError(printable(`Entry ${line} ${what}.`), hint);
}
