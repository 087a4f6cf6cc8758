import { DownloadError } from "./download-error.js";
import { printable } from "./redact.js";

const BYTES_OF_HASH = { md5: 16, sha1: 20, sha224: 28, sha256: 32, sha384: 48, sha512: 64 } as const;
/** These are never guessed from a length. `git-sha1` is the SHA-1 of `blob <size>\0` and the bytes. */
const BYTES_OF_NAMED = { "git-sha1": 20, crc32: 4, crc32c: 4, crc64nvme: 8 } as const;
const BYTES = { ...BYTES_OF_HASH, ...BYTES_OF_NAMED };

export type ChecksumAlgorithm = keyof typeof BYTES;

/** An expected digest, in lower-case hex. */
export interface Checksum {
  algorithm: ChecksumAlgorithm;
  hex: string;
}

const ALGORITHMS = Object.keys(BYTES) as ChecksumAlgorithm[];
const HASHES = Object.keys(BYTES_OF_HASH) as ChecksumAlgorithm[];
const BY_SPELLING = new Map(ALGORITHMS.map((algorithm) => [algorithm.replace("-", ""), algorithm]));

/** The algorithm that a name such as `SHA-256`, `sha2-256` or `MD5Sum` stands for. */
export function checksumAlgorithmOf(name: string): ChecksumAlgorithm | undefined {
  return BY_SPELLING.get(name) ?? BY_SPELLING.get(name.toLowerCase().replace(/(?<=^sha)2(?=[-_])|[-_ ]|sum$/g, ""));
}

/**
 * Reads a digest in hex or base64, which may start with its algorithm: `md5:…`, `sha-256=…` or `sha384-…`.
 * Where neither that nor `algorithm` names one, the length decides. Throws a `validation` error for anything else.
 */
export function parseChecksum(digest: string, algorithm?: string): Checksum {
  const named = algorithm ? supported(algorithm) : undefined;
  // Most digests are plain, and a table can hold millions.
  const plain = /^[0-9a-f]+$/.test(digest) && ofLength(digest, named);
  if (plain) return plain;
  const [label, value] = splitLabel(digest.trim());
  const stated = label ? supported(label) : named;
  const found = decode(value, stated);
  if (found && (named ?? found.algorithm) === found.algorithm) return found;
  const expected = named ?? stated;
  throw new DownloadError(
    "validation",
    `"${printable(digest.slice(0, 140))}" is not a valid ${expected ?? "hex"} digest.`,
    {
      hint: expected
        ? `Give ${2 * BYTES[expected]} hexadecimal digits.`
        : "Give an md5, sha1 or sha2 digest in hexadecimal.",
    },
  );
}

function splitLabel(text: string): [label: string | undefined, value: string] {
  // A label that ends in "-" must be known, and base64's own "=" has nothing after it.
  const match = /^(?:([\w-]{2,12}) *[:=] *(?=[^=])|(md5|sha\d+)-)(.*)$/i.exec(text);
  return match ? [match[1] ?? match[2], match[3] as string] : [undefined, text];
}

function supported(name: string): ChecksumAlgorithm {
  const algorithm = checksumAlgorithmOf(name);
  if (algorithm) return algorithm;
  throw new DownloadError("validation", `"${printable(name.toLowerCase())}" is not a supported checksum algorithm.`, {
    hint: `Use one of ${ALGORITHMS.join(", ")}.`,
  });
}

function decode(value: string, named: ChecksumAlgorithm | undefined): Checksum | undefined {
  // Hex digits are base64 too, but a real base64 digest is all but never made of them alone.
  const isHex = /^[0-9a-f]+$/i.test(value);
  const bytes = isHex ? undefined : Buffer.from(value, "base64");
  if (bytes && bytes.toString("base64") !== value) return undefined;
  return ofLength(bytes?.toString("hex") ?? value.toLowerCase(), named);
}

function ofLength(hex: string, named: ChecksumAlgorithm | undefined): Checksum | undefined {
  const algorithm = named ?? HASHES.find((each) => 2 * BYTES[each] === hex.length);
  return algorithm && 2 * BYTES[algorithm] === hex.length ? { algorithm, hex } : undefined;
}
