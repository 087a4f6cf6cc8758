import { Readable } from "node:stream";
import {
  applyChecksums,
  DIGEST_NAMES,
  digestInFragment,
  LINE_OPTIONS,
  type List,
  type ListEntry,
  openList,
  strongerOf,
} from "@dl/manifest";
import { flagName, usageError } from "@dl/options";
import { type Checksum, parseChecksum, parseDownloadUrl, printable, SCHEMES } from "@dl/paths-errors";
import { classify, isRemote } from "@dl/sources";
import { listOptionsOf, openListAt } from "./lists.js";
import type { Address, Document, GivenEntry, Input, ResolveRequest } from "./request.js";

/** What a program's own entries are called, as a list. */
export const ENTRIES = "the entries";
/** Those of an entry's fields that a line's option is named as. */
const ENTRY_FIELDS = new Set(["key", "size", "checksum", "sidecar", "executable", ...DIGEST_NAMES]);

/** A list, by the name that it was given. The URLs among the arguments are one too, with no name. */
export interface NamedList {
  name: string | undefined;
  list: List;
  /** As in an entry. */
  source: string | undefined;
}

/** A run's inputs by kind, each once. */
export interface SortedInputs {
  urls: string[];
  addresses: Address[];
  torrents: Address[];
  /** In the order given. One that is on a server has yet to be read. */
  lists: Array<{ name: string; list: List | undefined; isInMemory?: boolean }>;
}

/** Reads the lists that are on this machine, and makes no request. */
export async function sortInputs(inputs: readonly Input[], request: ResolveRequest): Promise<SortedInputs> {
  const sorted: SortedInputs = { urls: [], addresses: [], torrents: [], lists: [] };
  const entries: GivenEntry[] = [];
  const addList = async (name: string): Promise<void> => {
    if (sorted.lists.some((each) => each.name === name)) return;
    sorted.lists.push({ name, list: isRemote(name) ? undefined : await openListAt(name, request) });
  };
  for (const input of new Set(inputs)) {
    if (typeof input !== "string") {
      if ("bytes" in input) await addDocument(sorted, input, request);
      else entries.push(input);
      continue;
    }
    const kind = request.following ? "listing" : classify(input, request);
    if (kind === "list") await addList(input);
    else if (kind === "url") sorted.urls.push(withKnownScheme(input));
    else
      sorted[kind === "torrent" ? "torrents" : "addresses"].push({
        address: input,
        dir: "",
        checksum: isRemote(input) ? digestInFragment(input) : undefined,
        following: request.following,
      });
  }
  for (const name of request.list) await addList(name);
  if (entries.length > 0) sorted.lists.unshift({ name: ENTRIES, list: listOfEntries(entries), isInMemory: true });
  return sorted;
}

function withKnownScheme(url: string): string {
  if (SCHEMES.some((scheme) => url.toLowerCase().startsWith(scheme))) return url;
  throw usageError(
    printable(`${url.slice(0, url.indexOf(":"))}:// is not supported.`),
    `An address starts with one of ${SCHEMES.join(" ")}`,
  );
}

async function addDocument(sorted: SortedInputs, document: Document, request: ResolveRequest): Promise<void> {
  const { name, bytes, isTyped } = document;
  const start = Buffer.from(bytes.subarray(0, 2048)).toString("latin1");
  if (/^d\d+:/.test(start)) sorted.torrents.push({ address: name, dir: "", bytes });
  else if (/<\?xml|<(\w+:)?metalink[\s>]/.test(start) && !/<(rss|feed|rdf:RDF)[\s>]/.test(start))
    sorted.addresses.push({ address: name, dir: "", bytes });
  else {
    const list = await openList(Readable.from([bytes]), listOptionsOf(request, !isTyped));
    sorted.lists.push({ name, list, isInMemory: true });
  }
}

function checksumOf(entry: GivenEntry): Checksum | undefined {
  const { url, checksum } = entry;
  const named = DIGEST_NAMES.flatMap((name) => (entry[name] === undefined ? [] : parseChecksum(entry[name], name)));
  const own = typeof checksum === "string" ? parseChecksum(checksum) : checksum;
  return [own, ...named, digestInFragment(url)].reduce(strongerOf);
}

/** An entry may carry a program's own fields, but not one that reads as a digest or a wish, which would be passed over. */
function isMisplaced(name: string): boolean {
  if (ENTRY_FIELDS.has(name)) return false;
  return (
    LINE_OPTIONS.includes(flagName(name)) ||
    /^(sha[-_]?\d*|md5|crc32c?|checksums?|digest|hash|integrity)(sum)?$/i.test(name)
  );
}

/** A program's entries keep the paths that it gave them, so two with one path are its mistake. */
function listOfEntries(given: readonly GivenEntry[]): List {
  const paths = new Set<string>();
  const entries = given.map((entry, index): ListEntry => {
    if (typeof entry.path !== "string" || typeof entry.url !== "string") {
      throw usageError(`Entry ${index + 1} needs a url and a path.`);
    }
    if (paths.size === paths.add(entry.path).size) {
      throw usageError(printable(`Two entries have the path ${entry.path}.`), "Give each a path of its own.");
    }
    const { host } = parseDownloadUrl(entry.url);
    const stray = Object.entries(entry).find(([name, value]) => value !== undefined && isMisplaced(name));
    if (stray) {
      throw usageError(
        printable(`Entry ${index + 1} has "${stray[0]}", which is no field of an entry.`),
        "Give a digest as sha256 or checksum, and say how to unpack with unpack.",
      );
    }
    return { isNamed: true, ...entry, line: index + 1, host, checksum: checksumOf(entry) };
  });
  const read: List["read"] = ({ checksums = [] } = {}) => {
    const head = entries.map((entry) => ({ ...entry }));
    const notes = checksums.length > 0 ? applyChecksums(head, checksums) : [];
    return { entries: head, head, isWhole: true, sources: [], problems: [], duplicates: [], notes };
  };
  return { estimatedLength: entries.length, urls: () => entries.map(({ url }) => url), read };
}
