// An index is known by its shape: rows that link to the folder's own children, under their own names.
import { tooLarge } from "../limits.js";
import { decodeName, decodePath, encodeName } from "../paths.js";
import { type Link, scanPage } from "./page-links.js";

/** A file or folder that an index links to, directly inside its own folder. */
export interface Row {
  name: string;
  /** The last segment of its URL, with no slash. */
  segment: string;
  /** What a file's link has after its path. */
  query: string;
  /** The URL of a folder's index, where a script shows it as `?dir=name`. */
  page?: string;
  /** What says that it is a folder: the slash of its link, which is proof, or only how the row looks. */
  folderSign: "slash" | "look" | undefined;
  /** The date and size, as the page shows them. Undefined unless it shows a time of day. */
  version: string | undefined;
  sizeHint: number | undefined;
}

export interface IndexPage {
  rows: Row[];
  /** The labels of rows that look like the others, but whose links lead to no child of the folder. */
  strays: string[];
  /** The URLs of its other pages. */
  pages: string[];
  /** False for a page with only a link to the folder above, which is all that some servers show for an empty one. */
  isSure: boolean;
  /** A heading ends in the folder's path. */
  showsPath: boolean;
}

const MAX_ROWS = 1_000_000;
const MAX_OTHER_LINKS = 10_000;
const INDEX_HEADING = /^(index of|directory listing|listing (of|directory)|files within)\b.*\//i;
const DATE =
  /\d{4}[-/.]\w{2,3}[-/.]\d\d|\d\d?[- ][a-z]{3,9}[- ]\d{4}|\d\d?[-/.]\d\d?[-/.]\d{4}|[a-z]{3} \d\d?,? \d{4}|\d\d[a-z]{3}\d{4}/i;
const TIME = /\d\d?:\d\d(:\d\d)?\S*( ?[AP]M)?/i;
const SIZE = /(?:^|\s)(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?(?=\s|$)/i;
const FOLDER_WORD = /<dir>|\[dir\]|\b(directory|folder)\b|(^|\s)d[r-][w-][x-][r-]/i;
const UP_LABEL = /^\W*\.\.|parent|^\W*(up|go up)\b/i;
const NO_ROW_LABEL = /^[^\p{L}\d]*$|^\W*(parent dir|(up|back|home|root)\W*$)/iu;
const NEXT_LABEL = /^\W*(next|more|older|(show|load) more)\b/i;
const PAGE_QUERY = /[?&;](p|pg|\w*page\w*|offset|start|skip|from|after|marker|cursor|\w*token)=[^&;]/i;

/** The rows of a folder's index, or undefined if the page is something else. Its links start from `pageUrl`. */
export function readIndexPage(html: string, folder: URL, pageUrl = folder.href): IndexPage | undefined {
  const path = decodePath(folder.pathname);
  const children = new Map<string, Child>();
  const [strays, pages] = [new Map<number, string>(), new Set<string>()];
  let [base, others, lastChildLine, lastNamedLine, hasParentLink] = [pageUrl, 0, -1, -1, false];

  function visit(link: Link): void {
    let child = childOf(link, folder, base);
    const url = child?.isNamed ? undefined : URL.parse(link.href, base);
    if (url?.host === folder.host && url.href !== pageUrl) child = scriptedFolderOf(link, url, path) ?? child;
    if (!child?.isNamed && url?.host === folder.host && isPageLink(link, url, path)) {
      if (pages.size < MAX_OTHER_LINKS) pages.add(folder.origin + url.pathname + url.search);
    } else if (child) {
      // A second link on a row is an action, such as "as zip".
      if (!child.isNamed && link.line === lastNamedLine && !children.has(child.name)) return;
      if (child.isNamed) lastNamedLine = link.line;
      // An icon often links to the file too, and has nothing after it.
      children.set(child.name, merged(children.get(child.name), child));
      if (children.size > MAX_ROWS) throw tooLarge(`A folder's index has over ${MAX_ROWS.toLocaleString("en")} rows.`);
      lastChildLine = link.line;
      strays.delete(link.line);
    } else if (
      url?.host === folder.host &&
      !url.search &&
      path.startsWith(decodePath(url.pathname).replace(/\/?$/, "/"))
    ) {
      hasParentLink ||= url.pathname.length < folder.pathname.length && UP_LABEL.test(link.label);
    } else if (link.line !== lastChildLine && url?.protocol.startsWith("http") && !NO_ROW_LABEL.test(link.label)) {
      if (!isStray(link, url, path)) others += Number(!url.search);
      else if (strays.size < MAX_OTHER_LINKS && !strays.has(link.line)) strays.set(link.line, link.label);
    }
  }
  const { headings, hasProse, hasPre } = scanPage(html, visit, (href) => {
    base = URL.parse(href, pageUrl)?.href ?? base;
  });

  const all = [...children.values()];
  const named = all.filter((child) => child.isNamed);
  const hasDetails = named.some((child) => child.hasDetails);
  const showsPath = headings.some((text) => /(?:^|\s)(\/.*?)\/?$/.exec(text)?.[1] === path.replace(/(?<=.)\/$/, ""));
  const hasShape =
    named.length * 2 > all.length &&
    (hasDetails ||
      named.length >= 5 ||
      (named.length >= others && (hasParentLink || (!hasProse && (hasPre || named.length > 1)) || named.length >= 3)));
  const isSure =
    hasShape ||
    (showsPath && named.length > 0) ||
    headings.some((text) => INDEX_HEADING.test(text)) ||
    // Go's file server writes nothing but an empty block for an empty folder.
    (hasPre && !hasProse && all.length + others + headings.length === 0);
  if (!isSure && (all.length + strays.size > 0 || !hasParentLink)) return undefined;
  // At the top of a site, the links of a header or footer lead inside the folder too, but look unlike its rows.
  const rows = all.filter(
    (child) => child.isNamed || child.hasDetails || !(child.isRelative ? hasDetails : named.length > 0),
  );
  return {
    rows,
    strays: [...strays.values()].filter((label) => !children.has(label)),
    pages: [...pages],
    isSure,
    showsPath,
  };
}

interface Child extends Row {
  /** Its label is its name, or one word before a size, where a page's link has words. */
  isNamed: boolean;
  hasDetails: boolean;
  isRelative: boolean;
}

function childOf(link: Link, folder: URL, base: string): Child | undefined {
  const { href, label } = link;
  const [, segment, slash, query = ""] = /^([^/?]+)(\/(?:index\.\w+)?)?(\?.*)?$/s.exec(below(folder, href, base)) ?? [];
  if (!segment) return undefined;
  const name = decodeName(segment);
  const rest = beyondName(label, name);
  // Some servers carry the order of the page over to its folders' links. A file's query must be under the file's name.
  if (rest === undefined && (slash ? slash !== "/" : query)) return undefined;
  const row = rowOf(link, segment, name, rest);
  return slash ? { ...row, folderSign: "slash" } : { ...row, query };
}

function rowOf(link: Link, segment: string, name: string, rest: string | undefined): Child {
  const { href, label, before, after } = link;
  const details = `${rest ?? ""} ${after}`.replace(/^[\s/@]+|\s+$/g, "");
  const sizeHint = sizeIn(details);
  const isDated = DATE.test(details);
  const isRelative = !/^(\/|https?:)/i.test(href);
  const looksLikeFolder =
    label.endsWith("/") || /^\/(\s|$)/.test(after) || link.hasFolderIcon || FOLDER_WORD.test(`${before} ${details}`);
  return {
    name,
    segment,
    query: "",
    folderSign: looksLikeFolder ? "look" : undefined,
    version: isDated && TIME.test(details) ? details : undefined,
    sizeHint,
    isNamed: rest !== undefined || (isRelative && /\d ?[KMGT]i?B?\b/.test(after) && !/\s/.test(label) && label !== ""),
    hasDetails: isDated || DATE.test(before) || sizeHint !== undefined,
    isRelative,
  };
}

/** A link such as `?dir=data/name` under the label `name`. One to a folder above names less of the path. */
function scriptedFolderOf(link: Link, url: URL, path: string): Child | undefined {
  for (const value of url.searchParams.values()) {
    const names = value.split(/[/\\]/).filter((each) => each !== "" && each !== ".");
    const name = names.pop();
    if (!name || name === ".." || !path.endsWith(`/${names.map((each) => `${each}/`).join("")}`)) continue;
    const rest = beyondName(link.label, name);
    const isCrumb = names.length === 0 && path.includes(`/${name}/`);
    if (rest === undefined || isCrumb) continue;
    const child = rowOf(link, encodeName(name), name, rest);
    const isFolder = child.folderSign || /[/\\]$/.test(value) || /[?&](dir|directory|folder)=/i.test(url.search);
    if (isFolder) return { ...child, folderSign: "slash", page: url.href };
  }
  return undefined;
}

function merged(known: Child | undefined, child: Child): Child {
  if (!known) return child;
  const rank = ({ isNamed, version, hasDetails }: Child): number =>
    Number(isNamed) + Number(!!version) + Number(hasDetails);
  const signs = [known.folderSign, child.folderSign];
  return {
    ...(rank(child) > rank(known) ? child : known),
    isNamed: known.isNamed || child.isNamed,
    folderSign: signs.includes("slash") ? "slash" : signs.find(Boolean),
  };
}

/** What a link adds to the folder's URL, or nothing if it leads elsewhere. */
function below(folder: URL, href: string, base: string): string {
  if (base === folder.href && /^[\w-][\w.-]*\/?$/.test(href)) return href;
  const url = URL.parse(href, base);
  // A server behind a proxy may not know that it is reached by https.
  if (url?.host !== folder.host || !url.protocol.startsWith("http")) return "";
  const depth = folder.pathname.split("/").length - 1;
  const names = url.pathname.split("/");
  const isInside = decodePath(`${names.slice(0, depth).join("/")}/`) === decodePath(folder.pathname);
  return isInside ? names.slice(depth).join("/") + url.search : "";
}

/** What a label shows besides the name, which it may cut short. Undefined if it does not show the name. */
function beyondName(label: string, name: string): string | undefined {
  const shown = name.replace(/\s+/g, " ").trim();
  const at = label.indexOf(shown);
  const rest = label.slice(at + shown.length);
  // An icon font writes its icon's name before the row's.
  if (at >= 0 && /^([^\p{L}\d]*|(folder|[a-z]+_)[a-z_]* )$/u.test(label.slice(0, at)) && /^(\W|$)/.test(rest))
    return rest;
  const stem = /^(.{3,}?)(\.\.>|\.\.\.|…)/.exec(label)?.[1] ?? (label.length >= 20 ? label : undefined);
  return stem && shown.startsWith(stem.trim()) ? "" : undefined;
}

function isPageLink({ isNext, label }: Link, url: URL, path: string): boolean {
  const linked = decodePath(url.pathname);
  if (linked === path) return url.search !== "" && (isNext || NEXT_LABEL.test(label) || PAGE_QUERY.test(url.search));
  return (
    isNext ||
    (NEXT_LABEL.test(label) &&
      linked.startsWith(path) &&
      /\?|^(?![^/]*\/$).*\d/.test(linked.slice(path.length) + url.search))
  );
}

/** Whether a link that leads to no child is still a row: it has a date or a folder's icon, and its label is in its URL. */
function isStray({ label, before, after, hasFolderIcon }: Link, url: URL, path: string): boolean {
  const name = label.replace(/\/$/, "");
  const isSpelt = decodePath(`${url.pathname}${url.search.replace(/%2f/gi, "/").replaceAll("+", " ")}`).includes(name);
  // A link that sorts the page, or a crumb of its path.
  if (/^\?(C=|[NMSD]=|.*\b(sort|order))/i.test(url.search) || path.includes(`/${name}/`)) return false;
  const isDated = DATE.test(`${before} ${label} ${after}`);
  return isSpelt
    ? isDated || (url.search !== "" && (hasFolderIcon || label.endsWith("/")))
    : isDated && TIME.test(`${label} ${after}`);
}

function sizeIn(details: string): number | undefined {
  const [, amount, unit = ""] = SIZE.exec(details.replace(DATE, " ").replace(TIME, " ")) ?? [];
  return amount === undefined
    ? undefined
    : Math.round(Number(amount) * 1024 ** (unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0));
}
