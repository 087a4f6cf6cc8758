// An index is known by its shape: rows that link to the folder's own children, under their own names.
import { tooLarge } from "../limits.js";
import { decodePath } from "../paths.js";
import { type PageLink, scanPage } from "./page-links.js";
import { type Child, childOf, type IndexRow, merged, scriptedFolderOf, strayKindOf } from "./rows.js";

export interface IndexPage {
  rows: IndexRow[];
  /** The labels of rows that look like the others, but whose links lead to no child of the folder. */
  strays: string[];
  /** The URLs of its other pages. */
  pages: string[];
  /** False for a page with only a link to the folder above, which is all that some servers show for an empty one. */
  isSure: boolean;
  /** A heading ends in the folder's path. */
  showsPath: boolean;
}

interface Stray {
  label: string;
  isPlain: boolean;
  /** The subfolder that it leads into, where it is found anyway. */
  within: string | undefined;
}

const MAX_ROWS = 1_000_000;
/** Servers take no longer URL. */
const MAX_LINK = 8192;
const MAX_OTHER_LINKS = 10_000;
const INDEX_HEADING = /^(index of|directory listing|listing (of|directory)|files within)\b.*\//i;
const UP_LABEL = /^\W*\.\.|parent|^\W*(up|go up)\b/i;
const NO_ROW_LABEL = /^[^\p{L}\d]*$|^\W*(parent dir|(up|back|home|root)\W*$)/iu;
const NEXT_LABEL = /^\W*(next|more|older|(show|load) more)\b/i;
const PAGE_QUERY = /[?&;](p|pg|\w{0,12}page\w{0,12}|offset|start|skip|from|after|marker|cursor|\w{0,16}token)=[^&;]/i;

/** The rows of a folder's index, or undefined if the page is something else. Its links start from `pageUrl`. */
export function readIndexPage(html: string, folder: URL, pageUrl = folder.href): IndexPage | undefined {
  const path = decodePath(folder.pathname);
  const children = new Map<string, Child>();
  const [strays, pages] = [new Map<number, Stray>(), new Set<string>()];
  let [base, others, lastChildLine, lastNamedLine, hasParentLink] = [pageUrl, 0, -1, -1, false];

  function visit(link: PageLink): void {
    if (link.href.length > MAX_LINK) return;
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
    } else if (link.line !== lastChildLine && url && url.protocol !== "mailto:" && !NO_ROW_LABEL.test(link.label)) {
      const kind = strayKindOf(link, url, path);
      const linked = decodePath(url.pathname);
      const top = url.host === folder.host && linked.startsWith(path) ? linked.slice(path.length) : undefined;
      if (!kind) others += Number(!url.search);
      else if (strays.size < MAX_OTHER_LINKS && !strays.has(link.line))
        strays.set(link.line, { label: link.label, isPlain: kind === "plainly", within: top?.split("/")[0] });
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
    strays: [...strays.values()]
      .filter(
        ({ label, isPlain, within = "" }) =>
          !children.has(label) && !children.get(within)?.folderSign && !(isPlain && hasDetails),
      )
      .map(({ label }) => label),
    pages: [...pages],
    isSure,
    showsPath,
  };
}

function isPageLink({ isNext, label }: PageLink, url: URL, path: string): boolean {
  const linked = decodePath(url.pathname);
  if (linked === path) return url.search !== "" && (isNext || NEXT_LABEL.test(label) || PAGE_QUERY.test(url.search));
  return (
    isNext ||
    (NEXT_LABEL.test(label) &&
      linked.startsWith(path) &&
      /\?|^(?![^/]*\/$).*\d/.test(linked.slice(path.length) + url.search))
  );
}
