// A list that goes on in further pages.
import { nextLinkIn, parseHttpUrl, toDownloadError } from "@dl/paths-errors/internal";
import type { Draft, Format } from "../draft.js";
import type { ListOptions } from "../options.js";
import type { Remarks } from "../remarks.js";
import { isObject } from "../tables/json-fields.js";
import { readText, type Text, type TextInput } from "../text.js";
import { kindOf } from "./recognise.js";

const MAX_PAGES = 10_000;
const MAX_BYTES = 1024 ** 3;
const NEXT_KEY = /^(?:@odata\.)?next_?(?:page)?_?(?:link|ur[li]|(token|cursor))?$/i;
/** The keys under which a document says which page it is. */
const PAGING_KEY = /^(meta|paging|pagination)$/i;

/** A link, or true where there is a next page and no link that a GET could follow. */
type Next = string | true | undefined;

interface Pages {
  pages: [Text, ...Text[]];
  /** Why they are not all. */
  gap?: string;
}

/** `countIn` gives the number of a page's files. */
export async function readPages(
  source: TextInput,
  { listUrl, fetchPage, enough = Infinity }: ListOptions,
  countIn: (page: Text) => Promise<number>,
): Promise<Pages> {
  let place: { url: string; link: string | null } | undefined;
  async function* bytesAt(url: string): AsyncIterable<Uint8Array> {
    const page = await fetchPage?.(url);
    place = page;
    if (page) yield page.body;
  }
  const label = typeof source === "string" ? source : (listUrl ?? "the list");
  const first = await readText(fetchPage && source === listUrl ? bytesAt(source) : source, label);
  const pages: Pages["pages"] = [first];
  const seen = new Set([listUrl]);
  const stopped = (reason: string): Pages => ({ pages, gap: `The list goes on past page ${pages.length}, ${reason}` });
  let [text, bytes, files] = [first, 0, 0];
  for (;;) {
    const next = (await nextIn(text)) ?? nextLinkIn(place?.link);
    if (next === undefined) return { pages };
    if (enough < Infinity) files += await countIn(text);
    if (files >= enough) return { pages };
    if (next === true)
      return stopped("by no link that can be followed. Ask for it in one page, or by a search that is all in its URL.");
    if (!place) return stopped("which is all that is here. Give the list's URL with --list.");
    bytes += text.reduce((sum, { length }) => sum + length, 0);
    if (pages.length === MAX_PAGES || bytes > MAX_BYTES)
      return stopped("and the limit is 10,000 pages and 1 GiB. Ask for larger pages, or for fewer files.");
    try {
      const url = withLoginOf(listUrl, parseHttpUrl(next, place.url));
      if (seen.size === seen.add(url).size) return stopped("by a link to a page that has been read already.");
      text = await readText(bytesAt(url), "the next");
    } catch (error) {
      const { code, message } = toDownloadError(error);
      if (code === "cancelled") throw error;
      return stopped(`and is incomplete. ${message}`);
    }
    if (kindOf(text) !== kindOf(first)) return stopped("but the next is in another format.");
    pages.push(text);
  }
}

async function nextIn(text: Text): Promise<Next> {
  const kind = kindOf(text);
  if ((kind !== "json" && kind !== "feed") || !text.some((run) => run.includes("next") || run.includes("Next")))
    return undefined;
  if (kind === "feed") return (await import("./feed.js")).readFeed(text).next;
  const document = parsed(text);
  // The next of a lone STAC item is another item.
  if (!isObject(document) || document.type === "Feature") return undefined;
  const links = [document.links, document._links].flat().filter(isObject);
  const related = links.find(({ rel }) => [rel].flat().includes("next"));
  if (related) return targetOf(related);
  const paging = Object.keys(document).flatMap((key) => (PAGING_KEY.test(key) ? [document[key]] : []));
  for (const holder of [...links, ...paging.filter(isObject), document]) {
    for (const [key, value] of Object.entries(holder)) {
      const found = value ? NEXT_KEY.exec(key) : null;
      if (!found || (holder === document && isItemOf(document, value))) continue;
      const next = found[1] || typeof value === "number" ? true : targetOf(value);
      if (next === true || (next && /[/?]|\.json$/.test(next))) return next;
      // Beside a list, any other text is a cursor.
      if (next && Object.values(document).some(Array.isArray)) return true;
    }
  }
  return undefined;
}

/** Where a document's files are keyed by name, one may be called "next", as a release channel is. */
function isItemOf(document: Record<string, unknown>, value: unknown): boolean {
  const keysOf = (each: unknown): string => (isObject(each) ? Object.keys(each).sort().join() : "");
  const keys = keysOf(value);
  return keys !== "" && Object.values(document).every((each) => keysOf(each) === keys);
}

function targetOf(link: unknown): Next {
  if (!isObject(link)) return typeof link === "string" ? link : undefined;
  // Some servers end their last page with an empty link.
  if (link.href === null || link.href === "") return undefined;
  const isGet = `${link.method ?? "GET"}`.toUpperCase() === "GET";
  return isGet && typeof link.href === "string" ? link.href : true;
}

/** Undefined for JSON Lines. Whoever reads the items reports a fault. */
function parsed(text: Text): unknown {
  try {
    return JSON.parse(text.join(""));
  } catch {
    return undefined;
  }
}

/** A server's links leave out the login that it was given. */
function withLoginOf(listUrl = "", url: URL): string {
  const { origin, username, password } = URL.parse(listUrl) ?? {};
  return (origin === url.origin && username ? Object.assign(url, { username, password }) : url).href;
}

/** The same format, with a last line that says why files are missing. */
export function endingIn(gap: string, format: Format): Format {
  function* drafts(remarks: Remarks): Generator<Draft> {
    let line = 0;
    for (const draft of format.drafts(remarks)) {
      line = draft.line;
      yield draft;
    }
    remarks.problems.push({ line: line + 1, message: gap, isDownload: true });
  }
  return { ...format, drafts };
}
