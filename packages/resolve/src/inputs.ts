import { Readable } from "node:stream";
import { digestInFragment, type Entry, type List, openList } from "@dl/manifest/internal";
import { usageError } from "@dl/options/internal";
import { printable, SCHEMES } from "@dl/paths-errors/internal";
import { classify, isRemote } from "@dl/sources";
import { diskNamesOf } from "./disk-names.js";
import { type GivenEntry, listsOfEntries } from "./given-entries.js";
import { listOptionsOf, openListAt } from "./lists.js";
import type { Address, Document, Input, ResolveRequest } from "./request.js";

/** What a program's own entries are called, as a list. */
export const ENTRIES = "the entries";

/** A list, by the name that it was given. The URLs among the arguments are one too, with no name. */
export interface NamedList {
  name: string | undefined;
  list: List;
  /** As in an entry. */
  source: string | undefined;
  /** Which of the inputs a line came from. */
  inputOf(line: number): number;
}

/** A run's inputs by kind, each once. */
export interface SortedInputs {
  /** Each with its place among the inputs. */
  urls: Map<string, number>;
  addresses: Address[];
  torrents: Address[];
  /** In the order given. One that is on a server has yet to be read. */
  lists: Array<{ name: string; list: List | undefined; isInMemory?: boolean } & Pick<NamedList, "inputOf">>;
}

/** Reads the lists that are on this machine, and makes no request. */
export async function sortInputs(inputs: readonly Input[], request: ResolveRequest): Promise<SortedInputs> {
  const sorted: SortedInputs = { urls: new Map(), addresses: [], torrents: [], lists: [] };
  const entries: Array<[number, GivenEntry | Entry]> = [];
  const addList = async (name: string, input: number): Promise<void> => {
    if (sorted.lists.some((each) => each.name === name)) return;
    sorted.lists.push({
      name,
      list: isRemote(name) ? undefined : await openListAt(name, request),
      inputOf: () => input,
    });
  };
  const seen = new Set<Input>();
  for (const [input, given] of inputs.entries()) {
    if (seen.size === seen.add(given).size) continue;
    if (typeof given !== "string") {
      if (typeof given !== "object" || given === null)
        throw usageError(`Source ${input + 1} is ${given}, and not a text, an entry or a document.`);
      if (isDocument(given)) await addDocument(sorted, given, input, request);
      else entries.push([input, given]);
      continue;
    }
    const kind = request.following ? "listing" : classify(given, request);
    if (kind === "list") await addList(given, input);
    else if (kind === "url") sorted.urls.set(withKnownScheme(given), input);
    else
      sorted[kind === "torrent" ? "torrents" : "addresses"].push({
        address: given,
        input,
        dir: "",
        checksum: isRemote(given) ? digestInFragment(given) : undefined,
        following: request.following,
      });
  }
  for (const [index, name] of request.list.entries()) await addList(name, inputs.length + index);
  const { out = ".", mayWrite = false, noFollow } = request;
  const isDiskExact = (): boolean => diskNamesOf(out, mayWrite).isExact;
  const own = listsOfEntries(entries, { ...listOptionsOf(request), noFollow, isDiskExact });
  sorted.lists.unshift(
    ...own.map((list) => ({ name: ENTRIES, list, isInMemory: true, inputOf: (line: number) => line - 1 })),
  );
  return sorted;
}

function isDocument(given: object): given is Document {
  return "bytes" in given && !("url" in given);
}

function withKnownScheme(url: string): string {
  if (SCHEMES.some((scheme) => url.toLowerCase().startsWith(scheme))) return url;
  throw usageError(
    printable(`${url.slice(0, url.indexOf(":"))}:// is not supported.`),
    `An address starts with one of ${SCHEMES.join(" ")}`,
  );
}

async function addDocument(
  sorted: SortedInputs,
  document: Document,
  input: number,
  request: ResolveRequest,
): Promise<void> {
  const { name, bytes, isTyped } = document;
  if (!ArrayBuffer.isView(bytes))
    throw usageError(`The bytes of source ${input + 1} are not a Buffer or a Uint8Array.`);
  const start = Buffer.from(bytes.subarray(0, 2048)).toString("latin1");
  if (/^d\d+:/.test(start)) sorted.torrents.push({ address: name, input, dir: "", bytes });
  else if (/<\?xml|<(\w+:)?metalink[\s>]/.test(start) && !/<(rss|feed|rdf:RDF)[\s>]/.test(start))
    sorted.addresses.push({ address: name, input, dir: "", bytes });
  else {
    const list = await openList(Readable.from([bytes]), listOptionsOf(request, !isTyped));
    sorted.lists.push({ name, list, isInMemory: true, inputOf: () => input });
  }
}
