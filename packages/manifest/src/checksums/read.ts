import { basename } from "node:path";
import { DownloadError, filenameFromUrl, printable, redactText } from "@dl/paths-errors";
import { looksLikeUrl } from "../address.js";
import type { Problem } from "../findings.js";
import { linesOf, readText, type TextInput } from "../text.js";
import { type ChecksumRecord, checksumsOf, isClearsigned } from "./lines.js";

export type { ChecksumRecord };

export interface ChecksumFile {
  /** Its path or URL. */
  name: string;
  records: ChecksumRecord[];
  /** Lines that hold no usable digest. */
  problems: Problem[];
  /** It has a signature, which has not been checked. */
  isClearsigned?: boolean;
}

/**
 * Reads GNU and BSD checksum lines and bare digests. `name` is the file's path, or the URL that `source` came from.
 * Throws a `validation` error when there is no digest at all.
 */
export async function readChecksumFile(name: string, source: TextInput = name): Promise<ChecksumFile> {
  const file: ChecksumFile = { name, records: [], problems: [] };
  const text = await readText(source, name);
  if (isClearsigned(text[0])) file.isClearsigned = true;
  file.records = [
    ...checksumsOf(linesOf(text), (line, message) => file.problems.push({ line, message, isDownload: false })),
  ];
  if (file.records.length > 0) return file;
  const [first] = file.problems;
  throw new DownloadError("validation", `${labelOf(file)} holds no checksums.`, {
    hint: first ? `Line ${first.line}: ${first.message}` : "Give a file as sha256sum writes it.",
  });
}

/** The file that a bare digest is for: `x.iso`, when it is in `x.iso.sha256`. */
export function impliedName({ name }: ChecksumFile): string {
  const url = looksLikeUrl(name) ? URL.parse(name) : null;
  const own = url ? filenameFromUrl(url) : basename(name);
  return own.replace(/\.(md5|sha\d*|checksum|digest|hash)?(sums?)?(\.txt)?$/i, "");
}

export function labelOf({ name }: ChecksumFile): string {
  return printable(redactText(name));
}
