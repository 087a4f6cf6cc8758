import { hash } from "node:crypto";
import type { Content, Expected } from "@dl/part-writer";
import { type Checksum, parseChecksum } from "@dl/paths-errors";
import type { Version } from "../job.js";
import type { Mismatch, RangeAsk } from "../transport.js";

type Provenance = Record<string, string>;

/** Whether a server can show that later bytes are of this version. */
export function isProvable({ tag, modified }: Version): boolean {
  return tag !== undefined || modified !== undefined;
}

/** For a protocol that knows a file by its size and its time alone. */
export function mismatchOf({ version, bySizeOnly }: RangeAsk, { size, modified }: Version): Mismatch | undefined {
  if (version.size !== undefined && size !== version.size) return size === undefined ? "unserved" : "changed";
  if (!bySizeOnly && modified !== version.modified) return modified === undefined ? "unserved" : "changed";
  return undefined;
}

export function dateOf({ modified }: Version): Date | undefined {
  const time = Date.parse(modified ?? "");
  return Number.isNaN(time) ? undefined : new Date(time);
}

/** A version as callers store it. Undefined if it has only a size, which cannot tell that a file is unchanged. */
export function versionText({ tag = "", weakTag = "", modified = "" }: Version, size: number): string | undefined {
  return tag || weakTag || modified
    ? `${size} ${(Date.parse(modified) / 1000 || modified) as string} ${tag} ${weakTag}`.trimEnd()
    : undefined;
}

export function isKnownVersion(text: string, version: Version): boolean {
  return text === versionText(version, version.size ?? sizeInVersion(text));
}

export function sizeInVersion(text: string): number {
  return Number.parseInt(text, 10) || 0;
}

// A checkpoint holds digests of a URL's parts, since they may be secret.
const resourceKey = (url: URL): string => hash("sha256", `${url.protocol}//${url.host}${url.pathname}`);
const queryKey = (url: URL): string | undefined => (url.search ? hash("sha256", url.search) : undefined);
const labelOf = (checksum: Checksum): string => `${checksum.algorithm}:${checksum.hex}`;

/** What a checkpoint records, so that a later attempt can tell whether it may continue. */
export function provenanceOf(
  version: Version,
  url: URL,
  checksum: Checksum | undefined,
  stated?: Checksum,
): Content["provenance"] {
  if (!checksum && !isProvable(version)) return undefined;
  // Most files are published without ever needing a checkpoint.
  return () => {
    const [etag, query] = [version.tag ?? version.weakTag, queryKey(url)];
    return {
      resource: resourceKey(url),
      ...(query && { query }),
      ...(etag && { etag }),
      ...(version.modified && { lastModified: version.modified }),
      ...(checksum && { checksum: labelOf(checksum) }),
      ...(stated && { stated: labelOf(stated) }),
    };
  };
}

/** The version that a checkpoint describes. Its format spells a weak tag with `W/`. */
export function versionIn({ etag, lastModified }: Provenance, size: number | undefined): Version {
  return { size, [etag?.startsWith("W/") ? "weakTag" : "tag"]: etag, modified: lastModified };
}

/** A digest that the server stated when the partial was begun. It may not state it again for a range. */
export function statedIn({ stated }: Provenance): Expected | undefined {
  try {
    return stated ? { ...parseChecksum(stated), statedBy: "first reply" } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Whether a partial may be continued from `url`. Another query may name another file of the same size and date, so
 * it takes a checksum, the caller's word, or a strong tag, which is then the only evidence that counts.
 */
export function mayContinue(
  provenance: Provenance,
  url: URL,
  checksum: Checksum | undefined,
  isVouchedFor: boolean,
): "yes" | "by tag" | "no" {
  // Pieces that were joined under a checksum have no other proof of belonging together.
  if (provenance.checksum) return checksum && provenance.checksum === labelOf(checksum) ? "yes" : "no";
  if (provenance.resource !== resourceKey(url)) return "no";
  if (checksum || isVouchedFor || provenance.query === queryKey(url)) return "yes";
  return versionIn(provenance, undefined).tag ? "by tag" : "no";
}
