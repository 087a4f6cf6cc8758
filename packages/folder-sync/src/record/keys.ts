// The record holds digests in place of URLs and commands, since those can hold secrets.
import { hash } from "node:crypto";
import type { Entry } from "@dl/manifest";
import { isCredentialHeader } from "@dl/paths-errors";
import { unsignedUrl } from "@dl/resolve/internal";

export function digestOf(text: string): string {
  return hash("sha256", text).slice(0, 32);
}

/** The digest of what an entry asks for. `scope` tells apart entries that share a URL. */
export function keyOf({ url, key = unsignedUrl(url), headers }: Entry, scope = ""): string {
  // A renewed token still asks for the same file.
  const choosing = headers && Object.entries(headers).filter(([name]) => !isCredentialHeader(name));
  return digestOf(JSON.stringify([key, scope, choosing]));
}
