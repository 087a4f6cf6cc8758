import type { Checksum } from "@dl/paths-errors";
import { AddressReader, parseBase } from "./address.js";
import { withChecksums } from "./checksums/match.js";
import { type ChecksumFile, impliedName } from "./checksums/read.js";
import { type Format, type PathOptions, wantedEntriesOf } from "./draft.js";
import type { ListEntry } from "./entry.js";
import { startsAsFailedList } from "./failed-list.js";
import type { Findings, Manifest } from "./findings.js";
import { draftsOfRecords, OFFLINE_BASE } from "./formats/checksum-list.js";
import { endingIn, readPages } from "./formats/pages.js";
import { recognise } from "./formats/recognise.js";
import { endsAsLock, startsAsLock } from "./lock/line.js";
import { readLock } from "./lock/read.js";
import { nameEntries } from "./names/name-entries.js";
import type { ListOptions } from "./options.js";
import { Remarks } from "./remarks.js";
import { type StructuredLine, structuredLines } from "./structured-lines.js";
import type { Text, TextInput } from "./text.js";

const HEAD_ENTRIES = 10_000;

/** A list whose text has been read and whose format is known. It holds no entry. */
export interface List {
  /** About how many entries it has. */
  estimatedLength: number;
  /** Its entries have their exact paths, sizes and digests, and it is all that there is of them. */
  isLock?: boolean;
  /** A lock's entries, of which each pass gives copies. */
  locked?: readonly ListEntry[];
  /** It has columns to choose among. */
  isTable?: boolean;
  /** It holds what failed in an earlier run, and so only a part of what that run wanted. */
  isOfFailures?: boolean;
  /** Every usable URL, at a fraction of the cost of `read`. */
  urls(): Iterable<string>;
  /** Starts a pass from the top. Each gives the same names. */
  read(options?: ReadOptions): Reading;
}

export interface ReadOptions {
  /** Gives entries their digests from these, as `applyChecksums` does. */
  checksums?: readonly ChecksumFile[];
}

/** One pass over a list. Its findings grow as its entries are taken. */
export interface Reading extends Findings {
  /** In the list's order, once. What is wrong with the list past its head is thrown when it is reached. */
  entries: Iterable<ListEntry>;
  /** The first 10,000 of `entries`. They are read at once, so that most lists are refused before any file is fetched. */
  head: ListEntry[];
  /** Whether the head is all of the list. */
  isWhole: boolean;
}

/**
 * Opens a list in any format. A bad line becomes a problem and the rest is still read. A list that cannot be read at
 * all throws a `DownloadError`.
 */
export async function openList(source: TextInput, options: ListOptions = {}): Promise<List> {
  const given = options.base ?? (options.listUrl && new URL(".", options.listUrl).href);
  const base = given === undefined ? undefined : parseBase(given);
  const countIn = async (page: Text): Promise<number> => (await recognise([page], options)).estimatedLength;
  const { pages, gap } = await readPages(source, options, countIn);
  const [text] = pages;
  if (startsAsLock(text[0]) || endsAsLock(text)) return listOfLock(readLock(text).entries);
  const { format, estimatedLength, needsBase } = await recognise(pages, options);
  const placeholder = needsBase && options.isOffline ? parseBase(OFFLINE_BASE) : undefined;
  const { isAddress } = options;
  const isBaseImplied = options.base === undefined && base !== undefined && base.pathname !== "/";
  const paths = { base: base ?? placeholder, isBaseImplied, cutDirs: cutDirsOf(options), isAddress };
  const list = listOf(gap ? endingIn(gap, format) : format, estimatedLength, paths);
  return { ...list, isTable: format.isTable, isOfFailures: startsAsFailedList(text[0]) };
}

/** Names URLs as a list's are. Each is one file, taken to the letter, so none is split or loses a last comma. */
export function listOfUrls(
  urls: readonly string[],
  options: Pick<ListOptions, "keepPaths" | "cutDirs"> = {},
  checksum?: Checksum,
): List {
  const format: Format = {
    drafts: () => urls.map((url, index) => ({ line: index + 1, url, checksum })),
    mayName: () => false,
  };
  return listOf(format, urls.length, { base: undefined, cutDirs: cutDirsOf(options) });
}

/** The list that has these lines. */
export function listOfLines(lines: readonly StructuredLine[], options: ListOptions): List {
  const paths = { base: undefined, cutDirs: cutDirsOf(options), isAddress: options.isAddress };
  return listOf(structuredLines(lines), lines.length, paths);
}

function cutDirsOf({ cutDirs, keepPaths }: ListOptions): number | undefined {
  return cutDirs ?? (keepPaths ? 0 : undefined);
}

/** All of a list at once. */
export async function readManifest(source: TextInput, options: ListOptions = {}): Promise<Manifest> {
  return collect((await openList(source, options)).read());
}

/** The files that a checksum file names, at the paths they get when it is the list. The URLs are placeholders. */
export function checksumManifest(file: ChecksumFile): Manifest {
  const records = file.records.map((record) => ({ ...record, name: record.name ?? impliedName(file) }));
  const format: Format = { drafts: (remarks) => draftsOfRecords(records, remarks, true), mayName: () => true };
  const manifest = collect(
    listOf(format, records.length, { base: parseBase(OFFLINE_BASE), cutDirs: undefined }).read(),
  );
  return { ...manifest, problems: [...file.problems, ...manifest.problems] };
}

/** Takes all of a reading's entries. */
export function collect({ entries, sources, problems, duplicates, notes }: Reading): Manifest {
  return { entries: [...entries], sources, problems, duplicates, notes };
}

function listOf(format: Format, estimatedLength: number, options: PathOptions): List {
  function* located(): Generator<{ url: string }> {
    const addresses = new AddressReader(options.base);
    for (const draft of format.drafts(new Remarks())) {
      const address = addresses.read(draft.url);
      if (typeof address !== "string") yield { url: address.text };
    }
  }

  const wanted = {
    estimatedLength,
    read: (remarks: Remarks) => wantedEntriesOf(format, options, remarks),
    mayName: format.mayName,
    mayBeExact: format.isExact,
  };
  return {
    estimatedLength,
    *urls() {
      for (const { url } of located()) yield url;
    },
    read({ checksums = [] } = {}) {
      const remarks = new Remarks();
      const named = nameEntries(wanted, remarks);
      const all = { [Symbol.iterator]: located };
      const rest = checksums.length > 0 ? withChecksums(named, all, checksums, remarks.notes) : named;
      const { sources, problems, duplicates, notes } = remarks;
      return { ...readHead(rest), sources, problems, duplicates, notes };
    },
  };
}

function listOfLock(locked: readonly ListEntry[]): List {
  return {
    estimatedLength: locked.length,
    isLock: true,
    locked,
    urls: () => locked.flatMap(({ url, host }) => (host ? url : [])),
    read() {
      function* copies(): Generator<ListEntry> {
        for (const entry of locked) yield { ...entry };
      }
      return { ...readHead(copies()), sources: [], problems: [], duplicates: [], notes: [] };
    },
  };
}

function readHead(rest: Generator<ListEntry>): Pick<Reading, "entries" | "head" | "isWhole"> {
  const head: ListEntry[] = [];
  while (head.length < HEAD_ENTRIES) {
    const next = rest.next();
    if (next.done) return { entries: head, head, isWhole: true };
    // Copies: if V8 sees the first entries live long, it puts all later ones in the old heap, which is slower.
    const { checksum } = next.value;
    head.push(checksum ? { ...next.value, checksum: { ...checksum } } : { ...next.value });
  }
  let taken = 0;
  // Not a generator, since each that an entry passes through costs a tenth of a second in a million.
  const next = (): IteratorResult<ListEntry> =>
    taken < head.length ? { value: head[taken++] as ListEntry } : rest.next();
  return { entries: { [Symbol.iterator]: () => ({ next }) }, head, isWhole: false };
}
