import { unescape as percentDecode } from "node:querystring";

/** The longest name that common file systems take, in bytes. */
export const MAX_NAME_BYTES = 255;
/** In characters, of up to four bytes each. */
const ENDING_LENGTH = 24;
const MIN_BYTES_FOR_ENDING = 8 * ENDING_LENGTH;

export interface SanitizeOptions {
  /** In UTF-8 bytes. Default 255. */
  maxLength?: number;
  /** Room to leave for a suffix that the caller will add. */
  reserveBytes?: number;
  /** The name to use when nothing is left. Default `download`. */
  fallback?: string;
}

const PLAIN_NAME = /^[\w.-]*[\w-]$/;
// The superscripts are escaped, since one character beyond ASCII makes Node decode a whole bundle slowly.
const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9\xb9\xb2\xb3]) *(\.|$)/i;

/** One path segment that is legal on Linux, macOS and Windows, keeping as much of the name and its extension as fits. */
export function sanitizeFilename(name: string, options: SanitizeOptions = {}): string {
  const { maxLength = MAX_NAME_BYTES, reserveBytes = 0, fallback = "download" } = options;
  // Most names need nothing, and a list can hold millions.
  if (name.length <= maxLength - reserveBytes && PLAIN_NAME.test(name) && !WINDOWS_DEVICE.test(name)) return name;
  const legal = name
    .split(/[/\\]/)
    .filter((segment) => !/^\.*$/.test(segment))
    .join("_")
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\ufffd<>:"|?*]/gu, "_")
    .trim();
  const [stem, extension] = splitExtension(WINDOWS_DEVICE.test(legal) ? `_${legal}` : legal);
  const room = maxLength - reserveBytes;
  const fitted = extension.length < room ? shorten(stem, room - extension.length) + extension : shorten(stem, room);
  // Windows drops trailing dots and spaces, which would merge distinct names.
  return fitted.replace(/[. ]+$/, "") || fallback;
}

/** `a.tar.gz` gives `["a", ".tar.gz"]`; a leading dot does not start an extension. */
export function splitExtension(name: string): [stem: string, extension: string] {
  const extension = /(?<=.)(\.tar)?\.[a-z0-9_-]{1,16}$/i.exec(name)?.[0] ?? "";
  return [name.slice(0, name.length - extension.length), extension];
}

/** Fits a stem in `bytes` of UTF-8. A long one loses its middle, since the names of a series differ at the end. */
export function shorten(stem: string, bytes: number): string {
  if (Buffer.byteLength(stem) <= bytes) return stem;
  const ending = bytes < MIN_BYTES_FOR_ENDING ? "" : [...stem.slice(-4 * ENDING_LENGTH)].slice(-ENDING_LENGTH).join("");
  return truncateBytes(stem, bytes - Buffer.byteLength(ending)) + ending;
}

/** The longest prefix that fits in `bytes` of UTF-8 without cutting a character. */
export function truncateBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes))).read);
}

/** A safe name from the last segment of a URL's path, or `index` when it has none. */
export function filenameFromUrl({ pathname }: Pick<URL, "pathname">): string {
  const segment = pathname.slice(pathname.lastIndexOf("/") + 1) || (pathname.split("/").findLast(Boolean) ?? "");
  // Java's servers add their session to every link. It is a secret, and another each time.
  const name = segment.includes(";") ? segment.replace(/;jsessionid=[^;]*/i, "") : segment;
  return sanitizeFilename(name.includes("%") ? percentDecode(name) : name, { fallback: "index" });
}
