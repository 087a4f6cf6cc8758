// An RSS or Atom feed, as a list of its enclosures. Their stated lengths are often wrong, and are not used.
import { createHash } from "node:crypto";
import { DownloadError, filenameFromUrl, sanitizeFilename, splitExtension } from "@dl/paths-errors";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Parser } from "htmlparser2";
import type { Draft, Format } from "../draft.js";
import { MAX_DOCUMENT_BYTES, type Text } from "../text.js";

const MAX_DEPTH = 64;
const TITLE_BYTES = 180;
/** The children of an item that name it. */
const FIELDS = new Set(["title", "guid", "id", "pubDate", "published", "dc:date"]);
const EXTENSIONS: Readonly<Record<string, string>> = {
  "audio/mpeg": ".mp3",
  "audio/mp4": ".m4a",
  "audio/x-m4a": ".m4a",
  "audio/mp3": ".mp3",
  "audio/aac": ".aac",
  "audio/ogg": ".ogg",
  "video/mp4": ".mp4",
};

interface FeedItem {
  fields: Record<string, string>;
  enclosures: Array<{ url: string; type: string }>;
}

export interface Feed {
  items: FeedItem[];
  /** The link to its next page (RFC 5005). */
  next: string | undefined;
}

/** `base` is what its links are relative to, unless it says otherwise with `xml:base`. */
export function readFeed(text: Text, base?: string): Feed {
  const feed: Feed = { items: [], next: undefined };
  const open: string[] = [];
  const bases = [base];
  let item: (FeedItem & { depth: number }) | undefined;
  let isWhole = false;
  const parser = new Parser(
    {
      onopentag(tag, { url, href, rel, type = "", "xml:base": ownBase }) {
        if (open.push(tag) > MAX_DEPTH) throw damaged();
        bases.push(resolved(ownBase, bases.at(-1)) ?? bases.at(-1));
        const isLink = /^(\w+:)?link$/.test(tag);
        if (!item && (tag === "item" || tag === "entry")) item = { fields: {}, enclosures: [], depth: open.length };
        else if (!item && isLink && rel === "next") feed.next = href;
        const address = resolved(tag === "enclosure" ? url : isLink && rel === "enclosure" ? href : "", bases.at(-1));
        if (address && !item?.enclosures.some((each) => each.url === address))
          item?.enclosures.push({ url: address, type: type.replace(/;.*/s, "").trim().toLowerCase() });
      },
      ontext(part) {
        const field = item && open[item.depth];
        if (item && field && FIELDS.has(field)) item.fields[field] = (item.fields[field] ?? "") + part;
      },
      onclosetag(_, isImplied) {
        if (item?.depth === open.length) {
          feed.items.push(item);
          item = undefined;
        }
        open.pop();
        bases.pop();
        isWhole = open.length === 0 && !isImplied;
      },
    },
    { xmlMode: true },
  );
  parser.end(decoded(text));
  if (!isWhole) throw damaged();
  return feed;
}

/** A whole URL stays as it is written, since a signature covers the very characters. */
function resolved(link = "", base: string | undefined): string | undefined {
  const text = link.trim();
  if (text === "") return undefined;
  return URL.canParse(text) ? text : (URL.parse(text, base)?.href ?? text);
}

export function feedFormat(feeds: readonly Feed[]): Format & { length: number } {
  const drafts = feeds.flatMap(({ items }) => items).flatMap(draftsOf);
  if (drafts.length === 0) {
    throw new DownloadError("validation", "The list is a feed with no enclosures, so it names no files.", {
      hint: "Look for the feed that is meant for podcast apps.",
    });
  }
  return { drafts: () => drafts.map((draft) => ({ ...draft })), mayName: () => true, length: drafts.length };
}

/** A name comes from its item alone, so that no other can shift it. Many hosts call every episode's file the same. */
function draftsOf({ fields, enclosures }: FeedItem, index: number): Draft[] {
  const { title = "", guid, id, pubDate, published, "dc:date": date } = fields;
  const ownId = (guid ?? id)?.trim();
  const identity = ownId || (enclosures[0]?.url ?? "");
  const mark = createHash("sha256").update(identity).digest("hex").slice(0, 6);
  const words = title.replace(/[/\\]/g, "-").replace(/\s+/g, " ").trim();
  const shown = sanitizeFilename(words, { maxLength: TITLE_BYTES, fallback: "" });
  const stem = [dayOf(pubDate ?? published ?? date), shown, `[${mark}]`].filter(Boolean).join(" ");
  return enclosures.map(({ url, type }) => {
    const [path = ""] = url.split(/[?#]/);
    // Hosts put a new tracking query on the same episode each time.
    const draft = { line: index + 1, url, key: ownId && enclosures.length === 1 ? `${path}#${mark}` : undefined };
    if (enclosures.length > 1 || !/^(audio|video)\//.test(type)) return { ...draft, dir: stem };
    return { ...draft, out: stem + (EXTENSIONS[type] ?? splitExtension(filenameFromUrl({ pathname: path }))[1]) };
  });
}

/** As it is written, whatever the time zone of the feed or of this machine. */
function dayOf(date = ""): string | undefined {
  const day = /\d{4}-\d\d-\d\d|\d\d? [a-z]{3,9} \d{2,4}/i.exec(date.replace(/\s+/g, " "))?.[0];
  return new Date(`${day} 00:00 UTC`).toJSON()?.slice(0, 10);
}

function decoded(text: Text): string {
  if (text.reduce((sum, { length }) => sum + length, 0) > MAX_DOCUMENT_BYTES) {
    throw new DownloadError("validation", "The feed is over the limit of 256 MiB.");
  }
  // UTF-16 has become UTF-8 by now.
  const label = /^\s*<\?xml[^>]*encoding=["']((?:iso-8859|windows)-\d+)/i.exec(`${text[0]?.subarray(0, 200)}`)?.[1];
  return legacyHookDecode(Buffer.concat(text), label);
}

function damaged(): DownloadError {
  return new DownloadError("validation", "The list starts as a feed, and is cut short or damaged.", {
    hint: "Fetch it again.",
  });
}
