// What one link of an index says.
import { decodeName, decodePath, encodeName } from "../paths.js";
import type { PageLink } from "./page-links.js";

/** A file or folder that an index links to, directly inside its own folder. */
export interface IndexRow {
  name: string;
  /** The last segment of its URL, with no slash. */
  segment: string;
  /** What a file's link has after its path. */
  query: string;
  /** The URL of a folder's index, where a script shows it as `?dir=name`. */
  page?: string;
  /** What says that it is a folder: the slash of its link, which is proof, or only how the row looks. */
  folderSign: "slash" | "look" | undefined;
  /** It shows the permissions of a file. */
  hasFileMode: boolean;
  /** The date and size, as the page shows them. Undefined unless it shows a time of day. */
  version: string | undefined;
  sizeHint: number | undefined;
}

const DATE =
  /\d{4}[-/.]\w{2,3}[-/.]\d\d|\d\d?[- ][a-z]{3,9}[- ]\d{4}|\d\d?[-/.]\d\d?[-/.]\d{4}|[a-z]{3} \d\d?,? \d{4}|\d\d[a-z]{3}\d{4}/i;
const TIME = /\d\d?:\d\d(:\d\d)?\S*( ?[AP]M)?/i;
const SIZE = /(?:^|\s)(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?(?=\s|$)/i;
const FOLDER_WORD = /<dir>|\[dir\]|\b(directory|folder)\b|(^|\s)d[rwx-]{5}/i;
const FILE_MODE = /(^|\s)-(?=-*r)[rwx-]{5}/;

export interface Child extends IndexRow {
  /** Its label is its name, or one word before a size, where a page's link has words. */
  isNamed: boolean;
  hasDetails: boolean;
  isRelative: boolean;
}

export function childOf(link: PageLink, folder: URL, base: string): Child | undefined {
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

function rowOf(link: PageLink, segment: string, name: string, rest: string | undefined): Child {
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
    hasFileMode: FILE_MODE.test(before),
    version: isDated && TIME.test(details) ? details : undefined,
    sizeHint,
    isNamed: rest !== undefined || (isRelative && /\d ?[KMGT]i?B?\b/.test(after) && !/\s/.test(label) && label !== ""),
    hasDetails: isDated || DATE.test(before) || sizeHint !== undefined,
    isRelative,
  };
}

/** A link such as `?dir=data/name` under the label `name`. One to a folder above names less of the path. */
export function scriptedFolderOf(link: PageLink, url: URL, path: string): Child | undefined {
  for (const value of url.searchParams.values()) {
    const names = value.split(/[/\\]/).filter((each) => each !== "" && each !== ".");
    const name = names.pop();
    if (!name || name === ".." || !path.endsWith(`/${names.map((each) => `${each}/`).join("")}`)) continue;
    const rest = beyondName(link.label, name);
    const isCrumb = names.length === 0 && path.includes(`/${name}/`);
    if (rest === undefined) continue;
    const child = rowOf(link, encodeName(name), name, rest);
    if (isCrumb && !child.hasDetails) continue;
    const isFolder = child.folderSign || /[/\\]$/.test(value) || /[?&](dir|directory|folder)=/i.test(url.search);
    if (isFolder) return { ...child, folderSign: "slash", page: url.href };
  }
  return undefined;
}

export function merged(known: Child | undefined, child: Child): Child {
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
  // XRootD doubles the slash before a name.
  const [above, names] = [folder.pathname.split(/\/+/), url.pathname.split(/\/+/)];
  const depth = above.length - 1;
  const isInside = decodePath(`${names.slice(0, depth).join("/")}/`) === decodePath(above.join("/"));
  return isInside ? names.slice(depth).join("/") + url.search : "";
}

/** What a label shows besides the name, which it may cut short. Undefined if it does not show the name. */
function beyondName(label: string, name: string): string | undefined {
  // A name that is not UTF-8 cannot be compared.
  if (label.includes("\ufffd") && name.includes("%")) return "";
  const shown = name.replace(/\s+/g, " ").trim();
  const at = label.indexOf(shown);
  const rest = label.slice(at + shown.length);
  // An icon font writes its icon's name before the row's.
  if (at >= 0 && /^([^\p{L}\d]*|(folder|[a-z]+_)[a-z_]* )$/u.test(label.slice(0, at)) && /^(\W|$)/.test(rest))
    return rest;
  const stem = /^(.{3,}?)(\.\.>|\.\.\.|…)/.exec(label)?.[1] ?? (label.length >= 20 ? label : undefined);
  return stem && shown.startsWith(stem.trim()) ? "" : undefined;
}

/**
 * Whether a link that leads to no child still looks like a row: `surely` by its date or icon, or `plainly` by being no
 * more than a file's name, which is how a row looks only in an index that shows no details.
 */
export function strayKindOf(link: PageLink, url: URL, path: string): "surely" | "plainly" | undefined {
  const { label, before, after, hasFolderIcon } = link;
  const name = label.replace(/\/$/, "");
  const target = decodePath(`${url.pathname}${url.search.replace(/%2f/gi, "/").replaceAll("+", " ")}`);
  const isDated = DATE.test(`${before} ${label} ${after}`);
  // A link that sorts the page, or a crumb of its path.
  if (/^\?(C=|[NMSD]=|.*\b(sort|order))/i.test(url.search) || (!isDated && path.includes(`/${name}/`)))
    return undefined;
  if (!target.includes(name)) return isDated && TIME.test(`${label} ${after}`) ? "surely" : undefined;
  if (isDated || (url.search !== "" && (hasFolderIcon || label.endsWith("/")))) return "surely";
  return /\.[a-z]\w*$/i.test(name) && target.endsWith(name) ? "plainly" : undefined;
}

function sizeIn(details: string): number | undefined {
  const [, amount, unit = ""] = SIZE.exec(details.replace(DATE, " ").replace(TIME, " ")) ?? [];
  return amount === undefined
    ? undefined
    : Math.round(Number(amount) * 1024 ** (unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0));
}
