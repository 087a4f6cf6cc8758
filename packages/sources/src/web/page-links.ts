import { type Attributes, readMarkup } from "../markup.js";

/** A link, with what the page shows on its line. */
export interface PageLink {
  href: string;
  label: string;
  /** The text of its line since the link before it. */
  before: string;
  /** The text of its line up to the next link. */
  after: string;
  /** An icon or a class on its line is a folder's. */
  hasFolderIcon: boolean;
  /** The page marks it as the way to its next page. */
  isNext: boolean;
  /** The same for all the links of a line. */
  line: number;
}

export interface Outline {
  /** The title and the first few headings. */
  headings: string[];
  /** There is text outside links and headings. */
  hasProse: boolean;
  hasPre: boolean;
}

/** More than any row needs. It keeps the patterns that are matched against a row's text quick. */
const MAX_TEXT = 600;
const MAX_HEADINGS = 8;
const HEADING = /^(title|h1|h2)$/;
const LINE_BREAK = /^(tr|li|br|hr|pre|p|dt|table|ul)$/;
const INLINE = /^(b|i|u|em|strong|font|tt|wbr|mark)$/;
const FOLDER_ICON = /folder|(?<![a-z])dir(?![a-z])|directory/i;

/** Reports each link of a page in turn, and holds none. `rebase` is told of a `<base>`. */
export function scanPage(html: string, visit: (link: PageLink) => void, rebase: (href: string) => void): Outline {
  const outline: Outline = { headings: [], hasProse: false, hasPre: false };
  let heading: string | undefined;
  let current: PageLink | undefined;
  let [lead, line, hasFolderIcon, isInLink, isInPre, isInCode] = ["", 0, false, false, false, false];

  function endLink(): void {
    if (current)
      visit(Object.assign(current, { label: tidy(current.label), after: tidy(current.after), hasFolderIcon }));
    current = undefined;
    isInLink = false;
  }
  function endLine(): void {
    endLink();
    lead = "";
    line++;
    hasFolderIcon = false;
  }
  function write(text: string): void {
    if (current && isInLink) current.label = longer(current.label, text);
    else {
      lead = longer(lead, text);
      if (current) current.after = longer(current.after, text);
    }
  }

  readMarkup(html, {
    open(tag, attributes) {
      const { href = attributes["data-href"], rel = "" } = attributes;
      const isNext = /\bnext\b/i.test(rel);
      if (HEADING.test(tag)) heading = "";
      if (tag === "pre") outline.hasPre = isInPre = true;
      if (tag === "script" || tag === "style") isInCode = true;
      if (tag === "base" && href) rebase(href);
      if (tag === "tr" || tag === "li" || (LINE_BREAK.test(tag) && !isInLink)) endLine();
      if (href !== undefined && (tag === "a" || (tag === "link" && isNext))) {
        // Where rows follow each other with no break, an icon is its own row's alone.
        if (current && current.href !== href && current.label.trim()) {
          const hadIcon = hasFolderIcon;
          endLink();
          hasFolderIcon = hadIcon && isInPre;
        } else endLink();
        current = { href: href.trim(), label: "", before: tidy(lead), after: "", hasFolderIcon, isNext, line };
        lead = "";
        isInLink = tag === "a";
      } else if (!INLINE.test(tag) || !isInLink) {
        // Caddy keeps the exact size and time in attributes.
        write(` ${attributes["data-size"] ?? attributes["data-order"] ?? attributes.datetime ?? ""} `);
      }
      hasFolderIcon ||= isFolderIcon(tag, attributes);
    },
    text(text) {
      if (isInCode) return;
      if (heading !== undefined) heading = longer(heading, text);
      else if (!isInLink) outline.hasProse ||= /\S/.test(text);
      const end = isInPre && !isInLink ? text.indexOf("\n") : -1;
      if (end < 0) return write(text);
      write(text.slice(0, end));
      endLine();
      write(text.slice(text.lastIndexOf("\n") + 1));
    },
    close(tag) {
      if (tag === "a") isInLink = false;
      else if (tag === "pre") isInPre = false;
      else if (tag === "script" || tag === "style") isInCode = false;
      if (!isInLink && (LINE_BREAK.test(tag) || tag === "div")) endLine();
      if (heading === undefined || !HEADING.test(tag)) return;
      if (outline.headings.length < MAX_HEADINGS) outline.headings.push(tidy(heading));
      heading = undefined;
    },
  });
  endLink();
  return outline;
}

function isFolderIcon(
  tag: string,
  { class: classes = "", alt = "", src = "", href = "", ...rest }: Attributes,
): boolean {
  if (!/^(img|i|span|use|svg|a|td|tr|li)$/.test(tag)) return false;
  const picture = (tag === "use" ? href || (rest["xlink:href"] ?? "") : src).slice(-40).replace(/.*\//, "");
  return /^\[?dir\]?$/i.test(alt) || FOLDER_ICON.test(`${classes} ${picture}`);
}

function longer(text: string, more: string): string {
  if (text.length > MAX_TEXT) return text;
  return text + (more.length > 16 ? more.replace(/\s+/g, " ").slice(0, MAX_TEXT) : more);
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
