// A JSON item as a row: each of its keys is a column, with `a.b` for a key inside another.
import { DIGEST_WORDS } from "./digest-columns.js";

const MAX_DEPTH = 4;

export type JsonObject = Record<string, unknown>;
type CellListener = (name: string, cell: string) => void;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A bare string is a URL. The values of an array share a cell, as in a table, but those of a row such as `[url, md5]` do not. */
export function forEachField(value: unknown, visit: CellListener, name = "", depth = 0): void {
  if (value === undefined || value === null) return;
  if (typeof value !== "object") return visit(name || "url", String(value));
  if (depth === MAX_DEPTH) return;
  const isDigest = DIGEST_WORDS.test(name.toLowerCase());
  if (Array.isArray(value) && depth > 0) {
    if (value.every((each) => typeof each !== "object")) visit(name, value.join(";"));
    else if (isDigest) {
      for (const each of value) forEachField(each, visit, `${name}.${algorithmIn(each) ?? ""}`, depth + 1);
    }
    return;
  }
  const algorithm = isDigest ? algorithmIn(value) : undefined;
  for (const [key, inner] of Object.entries(value)) {
    if (algorithm !== undefined && inner === algorithm) continue;
    // The length of a digest does not tell git-sha1 from sha1, or blake2 from sha256.
    const cell = algorithm !== undefined && typeof inner === "string" ? `${algorithm}:${inner}` : inner;
    forEachField(cell, visit, name ? `${name}.${key}` : key, depth + 1);
  }
}

/** Of a digest such as `{"type": "md5", "value": "…"}`. */
function algorithmIn(digest: unknown): string | undefined {
  const algorithm = isObject(digest) ? (digest.algorithm ?? digest.type) : undefined;
  return typeof algorithm === "string" ? algorithm : undefined;
}
