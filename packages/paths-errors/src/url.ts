import { DownloadError } from "./download-error.js";
import { keepAsWritten } from "./exact-url.js";
import { redactUrl } from "./redact.js";
import { TRANSPORT_SCHEMES } from "./schemes.js";

/** Parses an http or https URL, or throws a `validation` error that says what is wrong with it. */
export function parseHttpUrl(text: string, base?: string | URL): URL {
  return parseUrl(text, base, ["http", "https"]);
}

/** The same for the URL of a file, which may have the scheme of any transport. */
export function parseDownloadUrl(text: string, base?: string | URL): URL {
  return parseUrl(text, base, TRANSPORT_SCHEMES);
}

function parseUrl(text: string, base: string | URL | undefined, schemes: readonly string[]): URL {
  const url = URL.parse(text, base?.toString());
  if (url?.host && schemes.includes(url.protocol.slice(0, -1))) return keepAsWritten(url, text, base?.toString());
  const shown = redactUrl(text).slice(0, 200);
  if (url?.host) {
    throw new DownloadError("validation", `${shown} uses ${url.protocol.slice(0, -1)}, which is not supported.`, {
      hint: `Use a URL with one of the schemes ${schemes.join(", ")}.`,
    });
  }
  throw new DownloadError("validation", `"${shown}" is not a URL.`, { hint: hintFor(shown) });
}

function hintFor(shown: string): string {
  // As scp's addresses are written.
  if (/^\w+:\/\/[^/:]+:(?!\d*(\/|$))/.test(shown))
    return "Only a port may follow the host's colon. Start the path with a slash.";
  if (shown.includes("//***@")) return "In a user name or password, write / as %2F, ? as %3F and # as %23.";
  return "Give a whole URL, starting with http:// or https://.";
}

/** The target of `<…>; rel="next"` in a Link header. */
export function nextLinkIn(header: string | null | undefined): string | undefined {
  return /<([^<>]*)>[^,<]*\brel="?next\b/.exec(header ?? "")?.[1];
}
