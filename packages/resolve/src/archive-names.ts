// An archive is known by its name alone, since many files that nobody wants unpacked, such as `.npz`, are zips inside.

const TAR = /\.(tar(\.(gz|zstd?|xz|bz2))?|tgz|tzst|txz|tbz2?)$/i;
const OTHERS = /\.(7z|rar|tar\.(lz4?|lzma|lzo|br|z))$/i;
/** As `split` and 7-Zip name them: `.00`, `.001`, `.aa`, `.partaa`, `.part-3`, `_part_ab`. */
const PART = /^(.+?)(?:[._-]part[._-]?(\d{1,5}|[a-z]{2,4})|\.(\d{1,5}|[a-z]{2}))$/i;

/** `tar` whatever its compression, `zip`, or else the extension of a format that cannot be unpacked. */
export function archiveFormatOf(path: string): string | undefined {
  return TAR.test(path) ? "tar" : /\.zip$/i.test(path) ? "zip" : OTHERS.exec(path)?.[1];
}

/** The path without the ending that makes it an archive's. */
export function stemOf(path: string): string {
  return path.replace(TAR.test(path) ? TAR : OTHERS.test(path) ? OTHERS : /\.zip$/i, "");
}

export interface Part {
  /** The path of the archive that it is a part of. */
  whole: string;
  /** Its number, where `aa` is 0. */
  index: number;
  /** Two bare letters are more often an extension. */
  isDoubtful: boolean;
}

export function partOf(path: string): Part | undefined {
  const [, whole = "", worded, bare = ""] = PART.exec(path) ?? [];
  if (!archiveFormatOf(whole) || archiveFormatOf(path)) return undefined;
  const mark = (worded ?? bare).toLowerCase();
  const index = /\d/.test(mark)
    ? Number(mark)
    : [...mark].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 97, 0);
  return { whole, index, isDoubtful: /[a-z]/i.test(bare) };
}
