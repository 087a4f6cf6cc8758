// A name says whether a file is to be unpacked, since many that nobody wants unpacked, such as `.npz`, are zips inside.
import { extname, posix } from "node:path";
import type { Entry } from "@dl/manifest";

const TAR = /\.(tar(\.(gz|zstd?|xz|bz2))?|tgz|tzst|tp?xz|tbz2?)$/i;
const ZIP = /\.zip$/i;
const OTHERS = /\.(7z|rar|tar\.(lz4?|lzma|lzo|br|z))$/i;
const COMPRESSED = /\.(gz|zstd?|xz|bz2)$/i;
/** PyTorch's examples name checkpoints so, and they are pickles or zips. */
const CHECKPOINT = /\.pth?\.tar$/i;
/** As `split` and 7-Zip name them: `.00`, `.001`, `.aa`, `.zaaa`, `.partaa`, `.part-3`, `_part_ab`. */
const PART = /^(.+?)(?:[._-]part[._-]?(\d{1,6}|[a-z]{2,4})|\.(\d{1,6}|[a-z]{2}|z[a-y][a-z]{2}))$/i;
const ZIP_VOLUME = /^(.+\.)(z)(\d{2,5})$/i;
const RAR_VOLUME = /^(.+)\.part(\d{1,5})(\.rar)$/i;

/** What a name says that a file is: a `tar` whatever its compression, a `zip`, or an `other`, which takes bsdtar. */
export function archiveFormatOf(path: string): "tar" | "zip" | "other" | undefined {
  if (TAR.test(path)) return CHECKPOINT.test(path) ? undefined : "tar";
  return ZIP.test(path) ? "zip" : OTHERS.test(path) ? "other" : undefined;
}

/** Whether a name is that of one compressed file, such as `a.csv.gz`. */
export function isLoneCompressed(path: string): boolean {
  return COMPRESSED.test(path) && !TAR.test(path);
}

export function isPacked(path: string): boolean {
  return archiveFormatOf(path) !== undefined || isLoneCompressed(path);
}

/** Whether an entry is to be unpacked under the name that it has. An earlier release may have locked a `.pth.tar` so. */
export function isToUnpack({ path, unpack }: Pick<Entry, "path" | "unpack">): boolean {
  if (!unpack) return false;
  return !!(archiveFormatOf(path) || unpack.pinned || (unpack.decompress && isLoneCompressed(path)));
}

/** Whether it is, or its bytes may yet show that it is to be. */
export function mayBeToUnpack(entry: Pick<Entry, "path" | "unpack">): boolean {
  return isToUnpack(entry) || (entry.unpack !== undefined && posix.extname(entry.path) === "");
}

/**
 * What to save the download called `name` as, when a user says `out`. An archive is known by its name, and a lone
 * compressed file's content may be given a file's. For any other, which is a folder for members, it gives undefined.
 */
export function packedPathFor(out: string, name: string, unpack: Entry["unpack"]): string | undefined {
  if (isToUnpack({ path: out, unpack })) return out;
  const isForContent = unpack?.decompress && isLoneCompressed(name) && extname(out).length > 1;
  return isForContent ? out + extname(name) : undefined;
}

/** The path without the ending that says how it is packed. */
export function stemOf(path: string): string {
  return path.replace([TAR, OTHERS, ZIP].find((ending) => ending.test(path)) ?? COMPRESSED, "");
}

export interface ArchivePart {
  /** The path of the archive that it is a part of. A zip in volumes has that of its last. */
  whole: string;
  /** Its number or its letters. */
  mark: string;
  /** The same as a number, where `aa` is 0. */
  index: number;
  /** Bare letters are more often an extension. */
  isDoubtful: boolean;
  isZipVolume?: boolean;
}

export function partOf(path: string): ArchivePart | undefined {
  const [, zipStem, z, zipMark = ""] = ZIP_VOLUME.exec(path) ?? [];
  if (zipStem) return { ...marked(zipStem + (z === "Z" ? "ZIP" : "zip"), zipMark), isZipVolume: true };
  const [, rarStem, rarMark = "", rar] = RAR_VOLUME.exec(path) ?? [];
  if (rarStem) return marked(rarStem + rar, rarMark);
  const [, whole = "", worded, bare = ""] = PART.exec(path) ?? [];
  if (!archiveFormatOf(whole) || archiveFormatOf(path)) return undefined;
  return { ...marked(whole, (worded ?? bare).toLowerCase()), isDoubtful: /[a-z]/i.test(bare) };
}

/** GNU's `split` widens its marks before they run out: 89 is followed by 9000, 9899 by 990000, and yz by zaaa. */
export function follows(part: ArchivePart, { mark, index }: ArchivePart): boolean {
  const [top, bottom] = /\d/.test(mark) ? ["9", "0"] : ["z", "a"];
  const widened = /^(9*89+|z*yz+)$/.test(mark) && top.repeat(mark.length / 2).padEnd(mark.length + 2, bottom);
  return part.index === index + 1 || part.mark === widened;
}

function marked(whole: string, mark: string): ArchivePart {
  const index = /\d/.test(mark)
    ? Number(mark)
    : [...mark].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 97, 0);
  return { whole, mark, index, isDoubtful: false };
}
