import { isMagnet, isSourceAddress } from "@dl/paths-errors";
import type { AddressArgs } from "./request.js";

export type Kind = "list" | "url" | "listing" | "torrent";

export function hasScheme(text: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(text);
}

/** What an argument stands for, by its text alone. */
export async function kindOf(text: string, { endpoint, noFollow }: AddressArgs): Promise<Kind> {
  if (isMagnet(text)) return "torrent";
  if (isSourceAddress(text)) return "listing";
  const plain = hasScheme(text) ? "url" : "list";
  if (noFollow) return plain;
  if (/\.torrent$/i.test(plain === "url" ? text.replace(/[?#].*/s, "") : text)) return "torrent";
  return (await import("@dl/sources")).namesManyFiles(text, { endpoint }) ? "listing" : plain;
}
