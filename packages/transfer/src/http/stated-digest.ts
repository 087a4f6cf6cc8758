import { type Checksum, type ChecksumAlgorithm, checksumAlgorithmOf, parseChecksum } from "@dl/paths-errors";
import { type Head, header } from "./head.js";

export interface StatedDigest extends Checksum {
  /** The header, for messages. */
  statedBy: string;
}

/** Best first. SHA-256 costs nothing, since it is computed for every file anyway. */
const PREFERENCE: ChecksumAlgorithm[] = ["sha256", "sha512", "sha384", "sha1", "md5", "crc32", "crc32c", "crc64nvme"];

interface Field {
  name: string;
  /** Absent for a list of `algorithm=digest`. */
  algorithm?: ChecksumAlgorithm;
  /** Which responses' values are of the whole file, and not of a part or of an empty body. */
  holdsFor: "any" | "whole" | "whole body";
}

const FIELDS: Field[] = [
  // RFC 9530 and RFC 3230.
  { name: "repr-digest", holdsFor: "any" },
  { name: "digest", holdsFor: "any" },
  { name: "content-digest", holdsFor: "whole body" },
  { name: "content-md5", algorithm: "md5", holdsFor: "whole body" },
  { name: "x-goog-hash", holdsFor: "any" },
  { name: "x-ms-blob-content-md5", algorithm: "md5", holdsFor: "any" },
  // For a range that is one part of an upload, S3 states that part's.
  ...PREFERENCE.map((algorithm): Field => ({ name: `x-amz-checksum-${algorithm}`, algorithm, holdsFor: "whole" })),
];

interface Coverage {
  /** The response is about the whole file, and not a range of it. */
  isWhole: boolean;
  hasBody: boolean;
  etagIsMd5: boolean;
}

/** The best digest that a response states of the whole file as it is sent: before any Content-Encoding is undone. */
export function statedDigest(head: Head, { isWhole, hasBody, etagIsMd5 }: Coverage): StatedDigest | undefined {
  const found: StatedDigest[] = [];
  for (const { name, algorithm, holdsFor } of FIELDS) {
    const value = head.headers[name];
    if (value === undefined || (holdsFor !== "any" && !isWhole) || (holdsFor === "whole body" && !hasBody)) continue;
    // That of an upload in parts may be a digest of the parts' digests.
    if (name.startsWith("x-amz") && /composite/i.test(header(head, "x-amz-checksum-type") ?? "")) continue;
    for (const item of [value].flat().join(",").split(",")) found.push(...digestIn(item, algorithm, name));
  }
  if (etagIsMd5 && !isEncrypted(head)) found.push(...digestIn(header(head, "etag") ?? "", "md5", "etag"));
  return found.sort((a, b) => PREFERENCE.indexOf(a.algorithm) - PREFERENCE.indexOf(b.algorithm))[0];
}

/** Hugging Face names the file that it redirects to: by SHA-256, or by its hash in git if it is small. */
export function linkedDigest(redirect: Head): StatedDigest | undefined {
  const [, hex] = /^"?([\da-f]{64}|[\da-f]{40})"?$/i.exec(header(redirect, "x-linked-etag") ?? "") ?? [];
  return hex ? digestIn(hex, hex.length === 64 ? "sha256" : "git-sha1", "x-linked-etag")[0] : undefined;
}

/** With a key of KMS or of the customer, S3's ETag looks like an MD5 and is not one. */
function isEncrypted(head: Head): boolean {
  const isKms = header(head, "x-amz-server-side-encryption")?.startsWith("aws:") === true;
  return isKms || header(head, "x-amz-server-side-encryption-customer-algorithm") !== undefined;
}

/** None for an algorithm that we lack or a value that is no digest, since neither says anything against the file. */
function digestIn(item: string, fixed: ChecksumAlgorithm | undefined, statedBy: string): StatedDigest[] {
  const [, label = "", text = item] = (!fixed && /^\s*([\w-]+)=(.*)$/.exec(item)) || [];
  const algorithm = fixed ?? checksumAlgorithmOf(label.replace(/^sha$/i, "sha1"));
  const [, value] = /^\s*[:"]?([\w+/]+=*)[:"]?\s*(;.*)?$/.exec(text) ?? [];
  try {
    return algorithm && value ? [{ ...parseChecksum(value, algorithm), statedBy }] : [];
  } catch {
    return [];
  }
}
