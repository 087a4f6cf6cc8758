import { Parser } from "htmlparser2";
import { decodeName, decodePath } from "../paths.js";

/** A file or folder that an index links to, directly inside its own folder. */
export interface Row {
  name: string;
  /** The last segment of its URL, with a folder's slash. */
  segment: string;
  isFolder: boolean;
  /** The date and size, as the page shows them. Undefined unless it shows a time of day. */
  version: string | undefined;
  sizeHint: number | undefined;
}

interface Link {
  href: string;
  label: string;
  /** What follows it on its line. */
  details: string;
}

const INDEX_HEADING = /^(index of|directory listing|listing (of|directory)|files within)\b.*\//i;
const SORT_LINK = /^\?(C=[NMSD]|[NMSD]=[AD]|sort=name)/;
const DATE = /\d{4}-\w{2,3}-\d\d|\d\d?[- ][a-z]{3}[- ]\d{4}|\d\d?\/\d\d?\/\d{4}/i;
const TIME = /\d\d?:\d\d(:\d\d)?\S*( ?[AP]M)?/i;
const SIZE = /(?:^|\s)(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?(?=\s|$)/i;

/** The rows of a folder's index, or undefined if the page is something else. */
export function readIndexPage(html: string, folder: URL): Row[] | undefined {
  const { headings, links, hasProse } = scan(html);
  const path = decodePath(folder.pathname).replace(/(?<=.)\/$/, "");
  const isIndex =
    headings.some((text) => INDEX_HEADING.test(text) || /(?:^|\s)(\/.*?)\/?$/.exec(text)?.[1] === path) ||
    (links.some(({ href }) => SORT_LINK.test(href)) && links.some(isDated)) ||
    // Go's file server writes nothing but the links.
    (!hasProse && /<pre>/.test(html));
  if (!isIndex) return undefined;

  const rows = new Map<string, Row>();
  const hasDatedRows = links.some((link) => isRelative(link) && isDated(link));
  for (const link of links) {
    const { href, details } = link;
    // Some indexes show a folder's slash, but leave it out of the link.
    const segment = segmentInside(
      folder,
      link.label.trim().endsWith("/") ? href.replace(/^[^?#]*[^/?#]$/, "$&/") : href,
    );
    // At the top of a site, the links of a header or footer lead inside the folder too, but look unlike its rows.
    if (!segment || (hasDatedRows && !isRelative(link) && !isDated(link))) continue;
    const isFolder = segment.endsWith("/");
    const name = decodeName(isFolder ? segment.slice(0, -1) : segment);
    const text = details.replace(/\s+/g, " ").trim();
    const version = DATE.test(text) && TIME.test(text) ? text : undefined;
    // An icon often links to the file too, and has nothing after it.
    if (!rows.get(name)?.version) rows.set(name, { name, segment, isFolder, version, sizeHint: sizeIn(text) });
  }
  return [...rows.values()];
}

const isRelative = ({ href }: Link): boolean => !/^(\/|https?:)/i.test(href);
const isDated = ({ details }: Link): boolean => DATE.test(details);

function scan(html: string): { headings: string[]; links: Link[]; hasProse: boolean } {
  const headings: string[] = [];
  const links: Link[] = [];
  let [heading, current]: [string | undefined, Link | undefined] = [undefined, undefined];
  let [isInLink, isInPre, hasProse] = [false, false, false];
  const parser = new Parser({
    onopentag(tag, attributes) {
      if (tag === "title" || tag === "h1" || tag === "h2") heading = "";
      if (tag === "pre") isInPre = true;
      if (tag === "a" && attributes.href !== undefined) {
        current = { href: attributes.href, label: "", details: "" };
        links.push(current);
        isInLink = true;
      } else if (current) {
        // Caddy keeps the exact size and time in attributes.
        current.details += ` ${attributes["data-size"] ?? attributes["data-order"] ?? attributes.datetime ?? ""} `;
      }
    },
    ontext(text) {
      if (heading !== undefined) heading += text;
      if (isInLink && current) current.label += text;
      if (isInLink) return;
      hasProse ||= /\S/.test(text);
      const lineEnd = isInPre ? text.indexOf("\n") : -1;
      if (current) current.details += lineEnd < 0 ? text : text.slice(0, lineEnd);
      if (lineEnd >= 0) current = undefined;
    },
    onclosetag(tag) {
      if (tag === "a") isInLink = false;
      else if (tag === "pre") isInPre = false;
      // What follows a row belongs to the next: IIS writes its date before the link.
      if (/^(tr|li|br|pre|p|div)$/.test(tag) && !isInLink) current = undefined;
      if (heading === undefined || !/^(title|h1|h2)$/.test(tag)) return;
      headings.push(heading.replace(/\s+/g, " ").trim());
      heading = undefined;
    },
  });
  parser.end(html);
  return { headings, links, hasProse };
}

/** What a link adds to the folder's URL, if that is just one name. Links that sort the page, or lead elsewhere, add none. */
function segmentInside(folder: URL, href: string): string | undefined {
  const url = URL.parse(href, folder.href);
  // A server behind a proxy may not know that it is reached by https.
  if (url?.host !== folder.host || !url.protocol.startsWith("http")) return undefined;
  const [, parent = "", segment = ""] = /^(.*\/)([^/]+\/?)$/.exec(url.pathname) ?? [];
  // Some servers carry the order of the page over to its folders' links.
  if (url.search && !segment.endsWith("/")) return undefined;
  return decodePath(parent) === decodePath(folder.pathname) ? segment : undefined;
}

function sizeIn(details: string): number | undefined {
  const [, amount, unit = ""] = SIZE.exec(details.replace(DATE, " ").replace(TIME, " ")) ?? [];
  return amount === undefined
    ? undefined
    : Math.round(Number(amount) * 1024 ** (unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0));
}
