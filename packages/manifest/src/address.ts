import {
  DownloadError,
  parseDownloadUrl,
  redactUrl,
  SCHEME_PATTERNS,
  TRANSPORT_SCHEMES,
  transportOf,
} from "@dl/paths-errors/internal";

/** A URL from a list: `text` is what to request. */
export interface ListedUrl {
  text: string;
  host: string;
  pathname: string;
}

/** Why some text is no usable URL. Not an Error: a list can hold a million of these, and a stack is slow to capture. */
export type UrlProblem = string;

const { transport, withFolders, bare } = SCHEME_PATTERNS;
const CLEAN_URL = new RegExp(`^${transport}://[!$-;=?-~]+$`);
// A URL that parsing would leave as it is: no credentials, no dot segments, nothing to encode.
const SIMPLE_URL = new RegExp(
  String.raw`^${transport}://[\w.:-]+(?:/(?!\.|%2[eE])[\w.~%+=,@:!$&()*;-]*)+(?:\?[!$-;=?-~]*)?$`,
);
const TEXT_BEFORE_URL = new RegExp(String.raw`\s["'<]?${transport}://`, "i");
const SIMPLE_PATH = /^[\w-][\w./=-]*$/;
const BULLET = new RegExp(String.raw`^\s*([-*\u2022]|\d+[.)])\s+(?=\W?(\w+://|${bare}:))`, "i");
const HOST_AND_PATH = /^(([a-z\d-]+\.)+[a-z]{2,}|localhost|\d+(\.\d+){3})(:\d+)?\//i;
// Any URL, one with a slip in its `://`, an address with no slashes, or a path to a file.
const MISTYPED_ADDRESS = new RegExp(
  String.raw`\w://|^\W*((h?t+ps?|${transport})[:;/\\]+\w|www\.\w|${bare}:\S)|^[^\s/]*/\S*\.\w{1,8}$`,
  "i",
);
// Words and then a page's URL, with no command, file name or query to show that a download is meant.
const MENTION =
  /^(?!.*\b(wget2?|curl|aria2c)\b)(?!\S+\.\w+\s)[^/]+[\s(]https?:\/\/[^\s/]+(?!\S*\?|\S*\/[^\s/]*\.(?!html?\b)[a-z][^\s/]*(\s|$))/i;
// No FTP file's name ends in a slash, whereas an http URL that does may well be a page.
const OWN_SCHEME = new RegExp(
  String.raw`^(?!([fhpst]*(ht|tp)[fhpst]*|${transport}):)[a-z][a-z\d]+:(//|\?|\d)|^${withFolders}://\S+/$`,
  "i",
);
const MARKDOWN_LINK = /^(?:[-*] )?\[[^\]]*\]\((\S+)\)$/;
const WRAPPED = /^["'“”‘’`<](.*)["'“”‘’`>][,;]*$/;

/** Whether a cell or a line is meant as a whole URL, supported or not. */
export function looksLikeUrl(text: string): boolean {
  return /^[\s\u200b"'“”‘’`<]*[a-z][a-z0-9+.-]*:\/\//i.test(text);
}

/** Whether text is an FTP folder, or has a scheme that is neither a transport's nor a slip for one. */
export function hasOwnScheme(text: string): boolean {
  return !text.startsWith("http") && OWN_SCHEME.test(text);
}

/** Whether text that cannot be fetched was meant as a file's address, unlike a title or a stray word. */
export function isMeantAsAddress(text: string): boolean {
  return isHostAndPath(text) || MISTYPED_ADDRESS.test(text);
}

/** Whether text only refers to a page, as in `Files from https://example.org/study`. */
export function isMention(text: string): boolean {
  return MENTION.test(text.slice(0, 500));
}

/** Whether text is a URL without its scheme: `ftp.example.org/pub/a.gz`. */
export function isHostAndPath(text: string): boolean {
  return HOST_AND_PATH.test(text);
}

/** The end of a URL's path, as it is written. */
export function lastNameOf(url: string): string {
  const [path = ""] = url.split("?", 1);
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A base always names a folder, whether or not it ends in a slash. */
export function parseBase(text: string): URL {
  const { href } = parseDownloadUrl(text.trim());
  return parseDownloadUrl(href.replace(/#.*/, "").replace(/\/?(?=\?|$)/, "/"));
}

/** Drops a trailing ` # note`. A `#` that touches the URL starts its fragment. */
export function withoutComment(text: string): string {
  const start = text.includes("#") ? text.search(/\s#/) : -1;
  return start < 0 ? text : text.slice(0, start);
}

/** Reads the URLs of one list. For most, only the origin needs parsing, and only once. */
export class AddressReader {
  readonly #base: URL | undefined;
  readonly #hostByOrigin = new Map<string, string | undefined>();
  #last: { origin?: string; host?: string } = {};

  constructor(base: URL | undefined) {
    this.#base = base;
  }

  read(written: string): ListedUrl | UrlProblem {
    const base = this.#base;
    const text = base && SIMPLE_PATH.test(written) ? base.href + written : written;
    if (base?.search || !SIMPLE_URL.test(text)) return readPasted(written, base);
    const pathStart = text.indexOf("/", text.indexOf(":") + "://".length);
    const queryStart = text.indexOf("?", pathStart);
    const host = this.#hostOf(text.slice(0, pathStart));
    const pathname = text.slice(pathStart, queryStart < 0 ? undefined : queryStart);
    return host ? { text, host, pathname } : readPasted(written, base);
  }

  #hostOf(origin: string): string | undefined {
    // Most entries have the origin of the one before, and comparing is cheaper than hashing.
    if (origin === this.#last.origin) return this.#last.host;
    const host = this.#hostByOrigin.get(origin) ?? URL.parse(origin)?.host;
    this.#hostByOrigin.set(origin, host);
    this.#last = { origin, host };
    return host;
  }
}

/** An address without what people paste round it. */
export function unwrap(written: string): string {
  if (written.startsWith("http") && !/[^!-~]/.test(written)) return written;
  const spaced = written
    .replace(/[\u200b\u2060\ufeff]/g, "")
    .replaceAll("\u00a0", " ")
    .replace(BULLET, "")
    .trim();
  return ((WRAPPED.exec(spaced) ?? MARKDOWN_LINK.exec(spaced))?.[1] ?? spaced).trim();
}

/** The URL that was meant by text as people paste it. */
function readPasted(written: string, base: URL | undefined): ListedUrl | UrlProblem {
  const text = unwrap(written);
  if (text === "") return "There is no URL here.";
  if (text.includes("\ufffd")) return "This line is not UTF-8. Save the list as UTF-8.";
  if (TEXT_BEFORE_URL.test(text))
    return `${quote(text)} has text before a URL. Put each URL on its own line, or a # before a remark.`;
  if (looksLikeUrl(text)) return readAbsolute(text);
  if (!base) {
    const forPaths = /[/.]\w/.test(text) ? " For paths, give --base." : "";
    return `${quote(text)} is not a URL. Start it with http:// or https://.${forPaths}`;
  }
  // The dot keeps `a:b/c` from being read as a scheme.
  const address = addressOf(/^[/\\]/.test(text) ? text : `./${text}`, base);
  if (!address) return `${quote(text)} is not a usable path.`;
  if (base.search && !address.text.includes("?") && address.host === base.host) {
    address.text += base.href.slice(base.href.indexOf("?"));
  }
  return address;
}

/** The reference to a file from its literal path, in which `%`, `#` and `?` are ordinary characters. */
export function referenceTo(path: string): string {
  return path.replace(/[%#?\s"'`<>]/g, (character) => (character === "'" ? "%27" : encodeURIComponent(character)));
}

/** An error's message and hint, as one problem. */
export function explain(error: unknown): string {
  if (!(error instanceof DownloadError)) throw error;
  return error.hint ? `${error.message} ${error.hint}` : error.message;
}

function readAbsolute(text: string): ListedUrl | UrlProblem {
  if (!transportOf(text)) return `${quote(text)} has none of the schemes ${TRANSPORT_SCHEMES.join(", ")}.`;
  const address = addressOf(text);
  if (!address) return `${quote(text)} is not a valid URL. Check its host and port.`;
  // Kept exactly as written where possible, since a signature covers the very characters.
  return CLEAN_URL.test(text) ? { ...address, text } : address;
}

function addressOf(text: string, base?: URL): ListedUrl | undefined {
  if (!URL.parse(text, base?.href)?.host) return undefined;
  const { href, host, pathname } = parseDownloadUrl(text, base);
  return { text: href.replace(/#.*/, ""), host, pathname };
}

function quote(text: string): string {
  const shown = redactUrl(text);
  return `"${shown.length > 120 ? `${shown.slice(0, 120)}…` : shown}"`;
}
