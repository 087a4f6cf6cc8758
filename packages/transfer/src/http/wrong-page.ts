import { DownloadError, printable } from "@dl/paths-errors";
import { type Head, header } from "./head.js";

/** As in `.csv`, `.7z` and `.001`, but not the end of `release-1.2` or `2301.12345v2`. */
const EXTENSION = /\.(\d?[a-z][a-z\d_]{0,15}|00\d)$/i;
/** Pages, and the scripts that make them. */
const PAGE_EXTENSION = /\.([a-z]?html?|xht|mht|php\d?|as[hmp]x?|jspx?|jsf|cfm|cgi|pl|do|action)$/i;
const LOGIN_PATH = /(^|[/._-])(log[-_]?(in|on)|sign[-_]?(in|on)|servicelogin|o?auth2?|authorize|sso|saml2?)([/._-]|$)/i;
const PREAMBLE = /^(?:\s+|<\?xml[^>]*>|<!--.*?-->)*/s;
const HTML_START =
  /^<(!doctype html|(html|head|body|meta|title|link|style|script|noscript|iframe|h\d|div|span|center|table|form|font|pre|br|[abp])[\s/>])/i;
/** The longest that `HTML_START` needs. */
const TELLING_LENGTH = 16;

export function isLabelledHtml(head: Head): boolean {
  return /^\s*(text\/html|application\/xhtml)/i.test(header(head, "content-type") ?? "");
}

/** The error to raise if the body of a response labelled as HTML is that; undefined when a page may be what was meant. */
export function suspectWrongPage(head: Head, asked: URL, filename: string): DownloadError | undefined {
  const hint = "The link may need a login or may have expired: open it in a browser to see.";
  if (LOGIN_PATH.test(head.url.pathname) && head.url.pathname !== asked.pathname && !LOGIN_PATH.test(asked.pathname)) {
    return new DownloadError("auth", `${head.url.host} sent an HTML login page instead of the file.`, { hint });
  }
  const telling = [filename, asked.pathname].find((name) => EXTENSION.test(name));
  if (telling === undefined || PAGE_EXTENSION.test(telling)) return undefined;
  return new DownloadError("integrity", `${head.url.host} sent an HTML page instead of ${printable(filename)}.`, {
    hint: `${hint} If the page is what you want, save it as .html, or give its checksum.`,
  });
}

/** Undefined while the start of a body is too short to tell. */
export function looksLikeHtml(start: Buffer, isAll: boolean): boolean | undefined {
  const text = start.toString().replace(PREAMBLE, "");
  if (HTML_START.test(text)) return true;
  if (text.startsWith("<!--")) return isAll || undefined;
  const isUndecided = text === "" || /^<\?xml/.test(text) || (text[0] === "<" && text.length < TELLING_LENGTH);
  return isUndecided && !isAll ? undefined : false;
}
