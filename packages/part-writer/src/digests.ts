/// <reference path="./hash-wasm.d.ts" />
import { createHash, type Hash, hash } from "node:crypto";
import { type Checksum, type ChecksumAlgorithm, DownloadError } from "@dl/paths-errors";

/** Digests in hex. */
export type Digests = Partial<Record<ChecksumAlgorithm, string>>;

/** A digest that a file must have. */
export interface Expected extends Checksum {
  /** Where a server stated it, such as a header's name. Absent for the user's own. */
  statedBy?: string;
}

export class ChecksumError extends DownloadError {
  constructor(
    readonly expected: Expected,
    actual: string | undefined,
  ) {
    const { algorithm, hex, statedBy } = expected;
    const which = statedBy ? `The ${algorithm} checksum in the server's ${statedBy}` : `The ${algorithm} checksum`;
    super("integrity", `${which} does not match: expected ${hex}, got ${actual}.`, {
      hint: hintFor(statedBy),
    });
  }
}

function hintFor(statedBy: string | undefined): string {
  if (!statedBy) return "Check that the checksum is for this version of the file.";
  if (statedBy === "etag") return "The file may be damaged. If this store's ETags are not MD5s, give --no-etag-check.";
  return "The file was damaged on the server or on its way. Try again, or use another source.";
}

export interface Hasher {
  update(bytes: Uint8Array): unknown;
  digest(encoding: "hex"): string;
}

const crc32 = () => import("hash-wasm/dist/crc32.umd.min.js").then((module) => module.default);
const crc64 = () => import("hash-wasm/dist/crc64.umd.min.js").then((module) => module.default);

// The polynomials are in reversed form.
const CRCS: Partial<Record<ChecksumAlgorithm, () => Promise<Hasher>>> = {
  crc32: async () => (await crc32()).createCRC32(),
  crc32c: async () => (await crc32()).createCRC32(0x82f63b78),
  crc64nvme: async () => (await crc64()).createCRC64("9a6c9329ac4bc9b5"),
};

/** SHA-256, which every download reports, and then the others that `checksums` need. */
export function algorithmsFor(checksums: readonly Checksum[]): ChecksumAlgorithm[] {
  const algorithms: ChecksumAlgorithm[] = ["sha256"];
  for (const { algorithm } of checksums) if (!algorithms.includes(algorithm)) algorithms.push(algorithm);
  return algorithms;
}

/** Whether hashing cannot start until the file's size is known. */
export function needsSize(algorithm: ChecksumAlgorithm): boolean {
  return algorithm === "git-sha1";
}

export async function createHasher(algorithm: ChecksumAlgorithm, size: number | undefined): Promise<Hasher> {
  return CRCS[algorithm]?.() ?? startHash(algorithm, size);
}

function startHash(algorithm: ChecksumAlgorithm, size: number | undefined): Hash {
  return needsSize(algorithm) ? createHash("sha1").update(`blob ${size}\0`) : createHash(algorithm);
}

/** The digest in hex, unless it is a CRC, whose library has to be awaited. */
export function digestNow(bytes: Uint8Array, algorithm: ChecksumAlgorithm): string | undefined {
  if (algorithm in CRCS) return undefined;
  return needsSize(algorithm) ? startHash(algorithm, bytes.length).update(bytes).digest("hex") : hash(algorithm, bytes);
}

/** The digest of bytes in memory, in hex. */
export async function hashBytes(chunks: readonly Uint8Array[], algorithm: ChecksumAlgorithm): Promise<string> {
  const hasher = await createHasher(algorithm, lengthOf(chunks));
  for (const chunk of chunks) hasher.update(chunk);
  return hasher.digest("hex");
}

export function lengthOf(chunks: readonly Uint8Array[]): number {
  return chunks.reduce((sum, chunk) => sum + chunk.length, 0);
}

/** Collects the digests for `algorithmsFor(checksums)`, and returns the SHA-256 if every checksum is met. */
export async function verify(
  checksums: readonly Expected[],
  digestOf: (algorithm: ChecksumAlgorithm) => Promise<string>,
): Promise<string> {
  const entries = algorithmsFor(checksums).map(async (algorithm) => [algorithm, await digestOf(algorithm)]);
  return check(checksums, Object.fromEntries(await Promise.all(entries)));
}

/** `verify`, for digests that are already known. */
export function check(checksums: readonly Expected[], digests: Digests): string {
  const unmet = checksums.find(({ algorithm, hex }) => digests[algorithm] !== hex);
  if (unmet) throw new ChecksumError(unmet, digests[unmet.algorithm]);
  return digests.sha256 as string;
}
