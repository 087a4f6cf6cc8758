import { isUtf8 } from "node:buffer";
import { sanitizeFilename } from "@dl/paths-errors";
import type { Bencoded } from "./bencoded.js";

export type NameReader = (name: Bencoded) => string;

/** Reads names in the torrent's declared encoding, or else as UTF-8. Bytes that are neither are percent-encoded. */
export function nameReader(encoding: string | undefined): NameReader {
  const decoder = attempt(() => new TextDecoder(encoding, { fatal: true }));
  return (name) => {
    const plain = name.text("latin1");
    if (!/[\x80-\xff]/.test(plain)) return plain;
    const bytes = name.bytes();
    const declared = attempt(() => decoder?.decode(bytes));
    return declared ?? (isUtf8(bytes) ? name.text() : plain.replace(/[\x80-\xff]/g, percentEncoded));
  };
}

/** A relative path that cannot leave its folder, and is legal on every system. */
export function safePath(segments: readonly string[]): string {
  const folders = segments.slice(0, -1).filter((each) => !/^\.{0,2}$/.test(each));
  return [...folders, segments.at(-1) ?? ""].map((each) => sanitizeFilename(each, { fallback: "_" })).join("/");
}

function percentEncoded(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
