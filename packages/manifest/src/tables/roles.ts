// Which column of a table is for what. A header proposes a role, and the values must bear it out.
import { type ChecksumAlgorithm, DownloadError } from "@dl/paths-errors";
import { isHostAndPath, looksLikeUrl } from "../address.js";
import type { ListOptions } from "../options.js";
import { type Column, chosenColumn, mostly, requireAgreement } from "./column.js";
import { algorithmOf, DIGEST_WORDS, findDigests, mayBeDigests } from "./digest-columns.js";
import { ABOUT_WORDS, type Rank, ranking, SURE, surestOf, URL_WORDS } from "./ranking.js";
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
  /** The user has said that it holds digests. */
  isChosen: boolean;
}

const NAME_WORDS = /name|path|^file$/;
const SIZE_WORDS = /size|bytes|(?<=content|file)length/;
export const FILE_NAME = /^[^@:]*[^@:./\\]\.(?=\d*[a-z])[a-z\d]{1,8}$/i;

export function findRoles(columns: readonly Column[], urlIndex: number | undefined, options: ListOptions): Roles {
  const { base, listUrl, urlColumn, nameColumn, checksumColumn, sizeColumn } = options;
  // Beside a list's own URL, `store.zarr/0` is a path unless the header says otherwise.
  const impliesScheme = ({ key }: Column): boolean => !base && (!listUrl || URL_WORDS.test(key));
  // A caption that happens to be a URL does not make its column one of URLs.
  const holding = (test: (value: string) => boolean): Column[] =>
    columns.filter(({ key, values }) => !ABOUT_WORDS.test(key) && values.filter(test).length * 4 > values.length);
  const whole = holding(looksLikeUrl);
  const urlColumns = whole.length > 0 ? whole : holding(isHostAndPath).filter(impliesScheme);
  const given = urlColumn === undefined ? undefined : chosenColumn(columns, "--url-column", urlColumn);
  const url = given ?? columns[urlIndex ?? -1] ?? findUrls(urlColumns) ?? findPaths(columns, options);

  const rest = columns.filter((column) => column !== url && !urlColumns.includes(column));
  const rank = ranking(url, [...urlColumns, ...columns.filter(isHeadedAsUrls)]);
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
    digests: digests.map((column) => ({
      ...column,
      algorithm: algorithmOf(column),
      isChosen: checksumColumn !== undefined,
    })),
    doubtful: isUnchecked ? rest.filter(mayBeDigests) : [],
  };
}

function findUrls(candidates: readonly Column[]): Column | undefined {
  const downloads = candidates.filter(({ key }) => key.includes("download"));
  const plain = candidates.filter(({ key }) => /^(url|href|contenturl)$/.test(key));
  const best = [downloads, plain].find(({ length }) => length === 1) ?? candidates;
  // Where each has rows that the others lack, no one of them would do.
  const full = best.map((column) => ({ ...column, cells: column.cells.map((cell) => cell || "none") }));
  requireAgreement(full, "URLs", "--url-column");
  return best[0];
}

/** For a table with no URL, the column to put after the base: a path, an id that is no mere row number, or a name. */
function findPaths(columns: readonly Column[], { base, listUrl, isOffline }: ListOptions): Column {
  const withKey = (key: RegExp): Column[] =>
    columns.filter((column) => key.test(column.key) && !ABOUT_WORDS.test(column.key));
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

function isHeadedAsUrls({ key }: Column): boolean {
  return URL_WORDS.test(key) && !DIGEST_WORDS.test(key) && !SIZE_WORDS.test(key);
}

function findNames(columns: readonly Column[], url: Column, rank: Rank): Column[] {
  const out = columns.find(({ key }) => key === "out");
  if (out) return [out];
  // Where URLs end in a file's name, it takes a header to put another in its place, and a mere title never does.
  const urlsName = mostly(url, (each) => FILE_NAME.test(each.replace(/[?#].*/, "").replace(/^\w+:\/\/[^/]*/, "")));
  const found = surestOf(columns, (column) => {
    const { key, values } = column;
    const byHeader = rank(column, NAME_WORDS);
    if (!mostly(column, (each) => FILE_NAME.test(each))) {
      const isMeant = byHeader >= SURE.plain && (key.includes("filename") || (key === "name" && !urlsName));
      return isMeant ? SURE.byHeader : SURE.not;
    }
    if (byHeader >= SURE.plain || (byHeader === SURE.qualified && key.includes("filename"))) return byHeader;
    const isDistinct = new Set(values).size === values.length;
    return isDistinct && !URL_WORDS.test(key) && (!urlsName || key === "") ? SURE.byValues : SURE.not;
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
  const plain = columns.find((column) => column.key === "size" && areWhole(column));
  if (plain) return [plain];
  const found = surestOf(columns, (column) => {
    const byHeader = rank(column, SIZE_WORDS);
    // `sample_size` and `size_mb` are not what a file must measure.
    if (byHeader === SURE.qualified && !/(?<!kilo|mega|giga|size[kmg]i?)bytes/.test(column.key)) return SURE.not;
    if (areWhole(column)) return byHeader;
    return byHeader >= SURE.plain ? SURE.byHeader : SURE.not;
  });
  requireAgreement(found, "sizes", "--size-column");
  return found;
}
