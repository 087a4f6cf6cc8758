// Which column of a table is for what. A header proposes a role, and the values must bear it out.
import { type ChecksumAlgorithm, checksumAlgorithmOf, DownloadError, parseChecksum } from "@dl/paths-errors";
import { isHostAndPath, looksLikeUrl } from "../address.js";
import type { ListOptions } from "../entry.js";
import { type Column, chosenColumn, mostly, requireAgreement } from "./column.js";
import { parseSize } from "./size.js";

export interface Roles {
  url: Column;
  /** Its addresses may lack their `https://`. */
  impliesScheme: boolean;
  dir: Column | undefined;
  /** In each of these three, a row's first value counts. */
  names: Column[];
  sizes: Column[];
  /** Strongest first. */
  digests: DigestColumn[];
  /** Columns that look like digests of the files, and may be something else. */
  doubtful: Column[];
}

interface DigestColumn extends Column {
  algorithm: ChecksumAlgorithm | undefined;
}

export const URL_WORDS = /ur[li]s?|links?|href|ftp|https?|download|src|source|address|location/;
export const DIGEST_WORDS = /md5|sha\d*|crc32c?|crc64nvme|checksums?|digests?|hash(es)?|integrity|sum$/;
const NAME_WORDS = /name|path|^file$/;
const SIZE_WORDS = /size|bytes|(?<=content|file)length/;
/** Words that do not tell one of a row's files from another. */
const FILLER = /file|content|data|download|relative|local|output|target|expected|total|value|hex|base64|in$/g;
const NOT_THE_FILE = /un(compressed|packed|zipped)|extracted|installed|^url/;
const UNSUPPORTED = /blake|xxh|sha3(?!84)|shake|ripemd|rmd|md2|md4|adler|whirlpool/;
const IDENTIFIER = /(id|key|tag|hash|digest|commit|token|revision|version|^sha|^ref)$/;
const FILE_NAME = /^[^@:]*[^@:./\\]\.(?=\d*[a-z])[a-z\d]{1,8}$/i;

export function findRoles(columns: readonly Column[], urlIndex: number | undefined, options: ListOptions): Roles {
  const { base, listUrl, urlColumn, nameColumn, checksumColumn, sizeColumn } = options;
  // Beside a list's own URL, `store.zarr/0` is a path unless the header says otherwise.
  const impliesScheme = ({ key }: Column): boolean => !base && (!listUrl || URL_WORDS.test(key));
  const holdsUrls = (column: Column): boolean =>
    // A caption that happens to be a URL does not make its column one of URLs.
    column.values.filter((each) => looksLikeUrl(each) || (impliesScheme(column) && isHostAndPath(each))).length * 4 >
    column.values.length;
  const given = urlColumn === undefined ? undefined : chosenColumn(columns, "--url-column", urlColumn);
  const url = given ?? columns[urlIndex ?? -1] ?? findUrls(columns.filter(holdsUrls)) ?? findPaths(columns, options);

  const rest = columns.filter((column) => column !== url && !holdsUrls(column));
  const rank = ranking(
    url,
    columns.filter((column) => holdsUrls(column) || isHeadedAsUrls(column)),
  );
  const pick = (flag: string, choice: string | undefined, find: () => Column[]): Column[] =>
    choice === undefined ? find() : /^none$/i.test(choice) ? [] : [chosenColumn(columns, flag, choice)];
  const digests = pick("--checksum-column", checksumColumn, () => findDigests(rest, url, rank));
  const isUnchecked = digests.length === 0 && checksumColumn === undefined;
  return {
    url,
    impliesScheme: impliesScheme(url),
    dir: rest.find(({ key }) => key === "dir"),
    names: pick("--name-column", nameColumn, () => findNames(rest, url, rank)),
    sizes: pick("--size-column", sizeColumn, () => findSizes(rest, url, rank, digests.length > 0)),
    digests: digests.map((column) => ({ ...column, algorithm: algorithmOf(column) })),
    doubtful: isUnchecked ? rest.filter(mayBeDigests) : [],
  };
}

function findUrls(columns: readonly Column[]): Column | undefined {
  const whole = columns.filter((column) => column.values.some(looksLikeUrl));
  const candidates = whole.length > 0 ? whole : columns;
  const downloads = candidates.filter(({ key }) => key.includes("download"));
  const plain = candidates.filter(({ key }) => key === "url");
  const best = [downloads, plain].find(({ length }) => length === 1) ?? candidates;
  // Where each has rows that the others lack, no one of them would do.
  const full = best.map((column) => ({ ...column, cells: column.cells.map((cell) => cell || "none") }));
  requireAgreement(full, "URLs", "--url-column");
  return best[0];
}

/** For a table with no URL, the column to put after the base: a path, an id that is no mere row number, or a name. */
function findPaths(columns: readonly Column[], { base, listUrl, isOffline }: ListOptions): Column {
  const withKey = (key: RegExp): Column[] => columns.filter((column) => key.test(column.key));
  const ids = withKey(/^(file)?(uu)?id$/).filter((column) => !mostly(column, (each) => /^\d+$/.test(each)));
  const [column] = [...withKey(/path$/), ...withKey(URL_WORDS), ...ids, ...withKey(/^(file|filename|name|key)$/)];
  const isEmpty = columns.every(({ cells }) => cells.length === 0);
  if (column && (base || listUrl || isOffline || isEmpty)) return column;
  throw new DownloadError("validation", "The list is a table with no column of URLs.", {
    hint: column
      ? `Give --base the URL that goes before each value of column ${column.label}.`
      : "Name the column of paths with --url-column, and the URL that goes before them with --base.",
  });
}

/**
 * How surely a column whose header has one of `words` is about the URL's file. `fastq_md5` beside `fastq_ftp` is 3,
 * `md5` is 2, `computed_md5` is 1, and `thumbnail_md5` beside another column `thumbnail_url` is 0.
 */
type Rank = (column: Column, words: RegExp) => number;

function ranking(url: Column, urlColumns: readonly Column[]): Rank {
  const subjectOf = ({ key }: Column, words: RegExp): string =>
    key.replace(new RegExp(words, "g"), "").replace(FILLER, "");
  const own = subjectOf(url, URL_WORDS);
  return (column, words) => {
    if (!words.test(column.key) || NOT_THE_FILE.test(column.key)) return 0;
    const subject = subjectOf(column, words);
    if (subject === "") return 2;
    if (subject === own) return 3;
    return urlColumns.some((other) => other !== column && subjectOf(other, URL_WORDS) === subject) ? 0 : 1;
  };
}

function isHeadedAsUrls({ key }: Column): boolean {
  return URL_WORDS.test(key) && !DIGEST_WORDS.test(key) && !SIZE_WORDS.test(key);
}

/** The columns with the highest score, if it is over 0. */
function bestOf(columns: readonly Column[], score: (column: Column) => number): Column[] {
  const scores = columns.map(score);
  const best = Math.max(...scores);
  return columns.filter((_, index) => best > 0 && scores[index] === best);
}

function findDigests(columns: readonly Column[], url: Column, rank: Rank): Column[] {
  const found = bestOf(columns, (column) => {
    const { key, values } = column;
    if (UNSUPPORTED.test(key)) return 0;
    const place = rank(column, DIGEST_WORDS);
    const algorithm = algorithmOf(column);
    // A damaged digest under a header such as `sha256` fails its row, and does not hide the column.
    if (place > 1 && algorithm?.match(/md5|sha/)) return place;
    if (values.length === 0) return algorithm || key.includes("checksum") ? place : 0;
    if (!mostly(column, (each) => lengthOf(each, algorithm) > 0)) return 0;
    const isLabelled = mostly(column, (each) => /^(md5|sha-?\d+)[:=-]/i.test(each));
    const isSure = algorithm || isLabelled || key.includes("checksum") || (place > 1 && key !== "sha");
    if (DIGEST_WORDS.test(key)) return isSure ? place : 0;
    const isId = key ? IDENTIFIER.test(key) : column.index < url.index && (values[0]?.length ?? 0) < 64;
    return isLabelled || !(isId || url.values[0]?.includes(values[0] ?? "")) ? 0.5 : 0;
  });
  const strengthOf = (column: Column): number =>
    STRENGTHS[algorithmOf(column) ?? ""] ?? lengthOf(column.values[0] ?? "", algorithmOf(column));
  const sorted = found.toSorted((a, b) => strengthOf(b) - strengthOf(a));
  const strongest = sorted.filter((column) => strengthOf(column) === strengthOf(sorted[0] as Column));
  requireAgreement(strongest, "digests", "--checksum-column");
  return sorted;
}

const STRENGTHS: Record<string, number> = { md5: 32, sha1: 40, sha224: 56, sha256: 64, sha384: 96, sha512: 128 };

function mayBeDigests(column: Column): boolean {
  const isNamed = /md5|sha\d|crc|checksum/.test(column.key) || UNSUPPORTED.test(column.key);
  return (isNamed && column.values.length > 0) || mostly(column, (each) => lengthOf(each) > 0);
}

function algorithmOf({ key }: Column): ChecksumAlgorithm | undefined {
  return checksumAlgorithmOf(/md5|sha(1|224|256|384|512)|crc32c?(?!h)|crc64nvme/.exec(key)?.[0] ?? "");
}

/** In hex digits, or 0 if the text is no digest. */
function lengthOf(text: string, algorithm?: string): number {
  try {
    // A long number is made of hex digits too.
    return /^\d+$/.test(text) && !STRENGTHS[algorithm ?? ""] ? 0 : parseChecksum(text, algorithm).hex.length;
  } catch {
    return 0;
  }
}

function findNames(columns: readonly Column[], url: Column, rank: Rank): Column[] {
  const out = columns.find(({ key }) => key === "out");
  if (out) return [out];
  // Where URLs end in a file's name, it takes a header to put another in its place, and a mere title never does.
  const urlsName = mostly(url, (each) => FILE_NAME.test(each.replace(/[?#].*/, "").replace(/^\w+:\/\/[^/]*/, "")));
  const found = bestOf(columns, (column) => {
    const place = rank(column, NAME_WORDS);
    if (!mostly(column, (each) => FILE_NAME.test(each))) {
      return place > 1 && (column.key.includes("filename") || (column.key === "name" && !urlsName)) ? 0.5 : 0;
    }
    if (place > 1 || (place === 1 && column.key.includes("filename"))) return place;
    const isDistinct = new Set(column.values).size === column.values.length;
    return isDistinct && !URL_WORDS.test(column.key) && (!urlsName || column.key === "") ? 0.75 : 0;
  });
  requireAgreement(found, "names", "--name-column");
  return found;
}

function findSizes(columns: readonly Column[], url: Column, rank: Rank, hasDigests: boolean): Column[] {
  const areWhole = (column: Column): boolean => mostly(column, (each) => parseSize(each) !== undefined);
  if (url.key === "") {
    // With no header, a number may be anything. Alone beside a digest, it is a size.
    const numbers = columns.filter((column) => column.index > url.index && areWhole(column));
    return hasDigests && numbers.length === 1 ? numbers : [];
  }
  const found = bestOf(columns, (column) => {
    const place = rank(column, SIZE_WORDS);
    const isInBytes = column.key.includes("bytes") && !/(kilo|mega|giga|[kmg]i?)bytes/.test(column.key);
    if (place === 1 && !isInBytes) return 0;
    if (column.values.length > 0 && !areWhole(column)) return place > 1 ? 0.5 : 0;
    return place > 0 && column.key === "size" ? 2.5 : place;
  });
  requireAgreement(found, "sizes", "--size-column");
  return found;
}
