/** What the URL standard escapes or drops, although a server may have signed it as it stood. */
const REWRITTEN = /['"<>`{}^]|%2e/i;
const TO_MASK = new RegExp(`${REWRITTEN.source}|~`, "gi");
const MASKED = /~([\da-f]+)~/g;
const PARTS = /^([^/]*\/\/[^/]*)([^#]*)(.*)$/s;

/**
 * Makes the `href` of `url`, which was parsed from `text`, keep the path and query as they were written. Spaces,
 * control characters and non-ASCII are still escaped, and `.` and `..` still resolved. Its other fields do not change.
 */
export function keepAsWritten(url: URL, text: string, base: string | undefined): URL {
  if (!REWRITTEN.test(text) && !REWRITTEN.test(base ?? "")) return url;
  const masked = URL.parse(mask(text), base && mask(base));
  const parsed = split(url.href)[1];
  const written = masked ? unmask(split(masked.href)[1]) : parsed;
  if (written === parsed) return url;
  const href = (): string => {
    const [start, target, fragment] = split(URL.prototype.toString.call(url));
    return start + (target === parsed ? written : target) + fragment;
  };
  return Object.defineProperties(url, { href: { get: href }, toString: { value: href }, toJSON: { value: href } });
}

function split(href: string): [start: string, pathAndQuery: string, fragment: string] {
  const [, start = "", target = "", fragment = ""] = PARTS.exec(href) ?? [];
  return [start, target, fragment];
}

/** Hides characters from the parser, as text that it leaves alone. */
function mask(text: string): string {
  return text.replace(TO_MASK, (hidden) => `~${Buffer.from(hidden).toString("hex")}~`);
}

function unmask(text: string): string {
  return text.replace(MASKED, (_, hex: string) => Buffer.from(hex, "hex").toString());
}
