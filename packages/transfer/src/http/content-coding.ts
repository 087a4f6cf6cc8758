import type { Transform } from "node:stream";
import { DownloadError, printable } from "@dl/paths-errors";
import { EitherInflate } from "./either-inflate.js";
import { contentLength, type Head } from "./head.js";

const CODINGS = {
  gzip: { decoder: "createGunzip", stored: /\.(gz|tgz|gzip|bgz|svgz)$/i },
  deflate: { decoder: "createInflate", stored: /\.zz$/i },
  br: { decoder: "createBrotliDecompress", stored: /\.br$/i },
  zstd: { decoder: "createZstdDecompress", stored: /\.(zst|tzst|zstd)$/i },
  compress: { decoder: "", stored: /\.(z|taz)$/i },
} as const;

export type Coding = keyof typeof CODINGS;

/** `bytesWritten` is how much of its input it has used. */
export type Decoder = Transform & { readonly bytesWritten: number };

/**
 * The codings to undo, outermost first. We ask for none, but some servers apply one anyway, and others label a stored
 * archive with its own format, which is then the file itself. Labels that name no compression are ignored.
 */
export function codingsToUndo(head: Head, names: readonly string[]): Coding[] {
  const labels = head.headers["content-encoding"];
  if (!labels || contentLength(head) === 0) return [];
  const codings = String(labels)
    .toLowerCase()
    .split(",")
    .map((name) => name.trim().replace(/^x-/, ""))
    .filter((name): name is Coding => Object.hasOwn(CODINGS, name));
  const [innermost] = codings;
  const stored = innermost && isStoredAs(innermost, names);
  return codings.slice(stored ? 1 : 0).reverse();
}

/** Whether one of a file's names says that `coding` is its own format. */
export function isStoredAs(coding: Coding, names: readonly string[]): boolean {
  return names.some((name) => CODINGS[coding].stored.test(name));
}

export function createDecoder([coding, ...more]: readonly Coding[]): Decoder {
  const zlib: Record<string, unknown> = process.getBuiltinModule("node:zlib");
  const create = coding && more.length === 0 && zlib[CODINGS[coding].decoder];
  const options = { chunkSize: 64 * 1024 };
  if (typeof create === "function") return coding === "deflate" ? new EitherInflate(options) : create(options);
  const label = printable([coding, ...more].join(" and "));
  throw new DownloadError("http_client", `The server compressed the file with ${label}, which cannot be undone here.`, {
    hint: "Save the file under a name with that format's extension, to keep it as sent.",
  });
}
