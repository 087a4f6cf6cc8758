import { isUtf8 } from "node:buffer";
import { filenameFromUrl, sanitizeFilename } from "@dl/paths-errors";
import { parse as parseDisposition } from "content-disposition";

export type RawHeaders = Record<string, string | string[] | undefined>;

/** A response's status line and headers, and the URL that gave them. */
export interface Head {
  status: number;
  headers: RawHeaders;
  url: URL;
}

/** The first value of a header, with each byte as one latin1 character. */
export function header({ headers }: Pick<Head, "headers">, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

export function contentLength(head: Pick<Head, "headers">): number | undefined {
  const length = Number(header(head, "content-length"));
  return Number.isSafeInteger(length) ? length : undefined;
}

export interface ContentRange {
  start: number;
  /** One past the last byte. */
  end: number;
  size: number;
}

/** Undefined unless it is well formed, names the total, and agrees with Content-Length. */
export function contentRange(head: Head): ContentRange | undefined {
  const text = header(head, "content-range");
  const match = text && /^bytes[ =](\d+)-(\d+)\/(\d+)$/i.exec(text.trim());
  if (!match) return undefined;
  const [start, end, size] = [Number(match[1]), Number(match[2]) + 1, Number(match[3])];
  const sound = start < end && end <= size && Number.isSafeInteger(size);
  return sound && (contentLength(head) ?? end - start) === end - start ? { start, end, size } : undefined;
}

/** Where a redirect leads. Raw bytes in Location are percent-encoded once, and existing escapes are left alone. */
export function redirectTarget(head: Head): string | undefined {
  if (![301, 302, 303, 307, 308].includes(head.status)) return undefined;
  const percentEncode = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
  return header(head, "location")?.replace(/[\x80-\xff]/g, percentEncode) || undefined;
}

/** A safe name from Content-Disposition, or else from the URL that was asked for or the one that answered. */
export function offeredFilename(head: Head, asked: URL): string {
  const inAsked = filenameFromUrl(asked);
  const inAnswered = inAsked.includes(".") ? inAsked : filenameFromUrl(head.url);
  const fallback = inAnswered.includes(".") ? inAnswered : inAsked;
  const stated = header(head, "content-disposition");
  if (!stated) return fallback;
  const bytes = Buffer.from(stated, "latin1");
  // The standard says latin1, but most servers that send raw bytes mean UTF-8.
  const disposition = bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
  const { filename = "" } = parseDisposition(`attachment;${disposition}`).parameters;
  const name = /filename\*\s*=/i.test(disposition) ? filename : percentDecoded(filename);
  return sanitizeFilename(name.split(/[/\\]/).at(-1) ?? "", { fallback });
}

/** As browsers read a plain `filename=`: its escapes are undone if they spell UTF-8, and `75%.pdf` stays as it is. */
function percentDecoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
