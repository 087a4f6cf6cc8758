import { DownloadError } from "@dl/paths-errors";

/** Text as a control connection carries it, with one character for each byte of its UTF-8. */
export function toWire(text: string, subject: string): string {
  return checked(Buffer.from(text).toString("latin1"), subject);
}

/**
 * The bytes of a URL's path, which need not be UTF-8. It is relative to where the login starts, unless it begins with
 * a second slash or `%2F` (RFC 1738, 3.2.2). FTP has no queries, so a `?` is part of the name.
 */
export function pathOf({ pathname, search }: URL): string {
  return checked(bytesIn(withoutType(pathname.slice(1) + search)), "The URL");
}

/** What part of a URL spells, with one character for each byte. */
export function bytesIn(encoded: string): string {
  const bytes = Buffer.from(encoded).toString("latin1");
  return bytes.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Files always come as they are, whatever type of transfer a URL names. */
export const withoutType = (path: string): string => path.replace(/;type=[aid]$/i, "");

export function segmentOf(name: string): string {
  return name.replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

function checked(text: string, subject: string): string {
  if (!/[\r\n\0]/.test(text)) return text;
  throw new DownloadError("validation", `${subject} holds a line break or a null, which FTP cannot send.`);
}
