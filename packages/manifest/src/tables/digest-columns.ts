import { type ChecksumAlgorithm, checksumAlgorithmOf, parseChecksum } from "@dl/paths-errors";
import { type Column, mostly, requireAgreement } from "./column.js";
import { type Rank, SURE, surestOf } from "./ranking.js";

export const DIGEST_WORDS = /md5|sha\d*|crc32c?|crc64nvme|checksums?|digests?|hash(es)?|integrity|sum$/;
const UNSUPPORTED = /blake|xxh|sha3(?!84)|shake|ripemd|rmd|md2|md4|adler|whirlpool/;
const IDENTIFIER = /(id|key|tag|commit|token|revision|version|^ref)$/;
const HEX_DIGITS: Record<string, number> = { md5: 32, sha1: 40, sha224: 56, sha256: 64, sha384: 96, sha512: 128 };

/** The columns that hold the files' digests, strongest first. */
export function findDigests(columns: readonly Column[], url: Column, rank: Rank): Column[] {
  const usable = columns.filter(({ key }) => !UNSUPPORTED.test(key));
  const filled = usable.filter(({ values }) => values.length > 0);
  // A column that is empty so far may fill further down, but must not hide one that is not.
  const empty = usable.filter((column) => column.values.length === 0 && isHeadedAsDigests(column));
  const found = [
    ...surestOf(filled, (column) => surenessOf(column, url, rank(column, DIGEST_WORDS))),
    ...surestOf(empty, (column) => rank(column, DIGEST_WORDS)),
  ].sort((a, b) => strengthOf(b) - strengthOf(a));
  const [first] = found.filter(({ values }) => values.length > 0);
  const rivals = found.filter((column) => first && strengthOf(column) === strengthOf(first));
  requireAgreement(rivals, "digests", "--checksum-column");
  return found;
}

/** Whether to tell the user of a column that was not taken. */
export function mayBeDigests(column: Column): boolean {
  const isNamed = isHeadedAsDigests(column) || UNSUPPORTED.test(column.key);
  return (isNamed && column.values.length > 0) || column.values.some((each) => lengthOf(each) > 0);
}

export function algorithmOf({ key }: Column): ChecksumAlgorithm | undefined {
  return checksumAlgorithmOf(/md5|sha(1|224|256|384|512)|crc32c?(?!h)|crc64nvme/.exec(key)?.[0] ?? "");
}

function surenessOf(column: Column, url: Column, byHeader: number): number {
  const { key, values } = column;
  const [value = ""] = values;
  const algorithm = algorithmOf(column);
  // A damaged digest under a header such as `sha256` fails its row, and does not hide the column.
  if (byHeader >= SURE.plain && HEX_DIGITS[algorithm ?? ""]) return byHeader;
  if (!mostly(column, (each) => lengthOf(each, algorithm) > 0)) return SURE.not;
  const isLabelled = /^(md5|sha-?\d+)[:=-]/i.test(value);
  if (DIGEST_WORDS.test(key)) {
    // `RunHash` is a hash of something else, and `sha` is git's.
    return isLabelled || isHeadedAsDigests(column) || (byHeader >= SURE.plain && key !== "sha") ? byHeader : SURE.not;
  }
  // With no header, hex digits before the URL are as likely the row's id, unless there are too many.
  const isId = key ? IDENTIFIER.test(key) : column.index < url.index && value.length < 64;
  return isLabelled || !(isId || url.values[0]?.includes(value)) ? SURE.byValues : SURE.not;
}

function isHeadedAsDigests(column: Column): boolean {
  return algorithmOf(column) !== undefined || column.key.includes("checksum");
}

function strengthOf(column: Column): number {
  const algorithm = algorithmOf(column);
  return HEX_DIGITS[algorithm ?? ""] ?? lengthOf(column.values[0] ?? "", algorithm);
}

/** In hex digits, or 0 if the text is no digest. */
function lengthOf(text: string, algorithm?: string): number {
  try {
    // A number is made of hex digits too, and a CRC is often written as one.
    return /^\d+$/.test(text) && !HEX_DIGITS[algorithm ?? ""]
      ? 0
      : parseChecksum(withoutMultihash(text), algorithm).hex.length;
  } catch {
    return 0;
  }
}

/** STAC writes a digest as a multihash: after a code for md5, sha1, sha256 or sha512, and its length. */
export function withoutMultihash(text: string): string {
  if (text.length % 8 === 0) return text;
  return /^(?:d50110(?=.{32}$)|1114(?=.{40}$)|1220(?=.{64}$)|1340(?=.{128}$))([\da-f]+)$/i.exec(text)?.[1] ?? text;
}
