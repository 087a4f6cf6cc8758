import { randomBytes } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { sanitizeFilename } from "@dl/paths-errors";

/** The hidden folder that holds the record and what was set aside. */
export const RECORD_FOLDER = ".dropdeck";

/** Whether some disk takes the name for the record's: by case, ignored characters, trailing dots or a short name. */
export function isRecordName(name: string): boolean {
  return /^[.d\p{Cf}]/iu.test(name) && /^(\.dropdeck|dropde~\d)[. ]*$/iu.test(name.replace(/\p{Cf}/gu, ""));
}

/** What a disk allows in the names of files. */
export interface DiskNames {
  /** Whether names that differ only by case or Unicode form are different files. */
  isExact: boolean;
  /** A path from a server as this disk can hold it, inside the folder and out of any record. Unchanged if it can be. */
  legalPath(path: string): string;
}

const MAX_NAME_BYTES = 255;
// Legal on most disks, but they would drive the terminal of whoever lists the folder.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/u;

/**
 * Finds out by making two empty files in the folder, or in the nearest above it that exists, and removing them. Without
 * `mayWrite`, or where that fails, it goes by the system's usual disk.
 */
export function diskNamesOf(folder: string, mayWrite = true): DiskNames {
  const usual = { isExact: !["win32", "darwin"].includes(process.platform), takesAny: process.platform !== "win32" };
  const { isExact, takesAny } = (mayWrite ? probe(resolve(folder)) : undefined) ?? usual;

  function legalName(name: string): string {
    if (name === "." || name === "..") return "_".repeat(name.length);
    if (isRecordName(name)) return sanitizeFilename(`_${name}`);
    const fits = name.length * 3 <= MAX_NAME_BYTES || Buffer.byteLength(name) <= MAX_NAME_BYTES;
    return takesAny && fits && !UNPRINTABLE.test(name) ? name : sanitizeFilename(name, { fallback: "_" });
  }

  return { isExact, legalPath: (path) => path.split("/").filter(Boolean).map(legalName).join("/") || "_" };
}

function probe(folder: string): { isExact: boolean; takesAny: boolean } | undefined {
  if (!existsSync(folder) && dirname(folder) !== folder) return probe(dirname(folder));
  const stem = join(folder, `${RECORD_FOLDER}-${randomBytes(6).toString("hex")}`);
  const isExact = whileThere(`${stem}a\u00e9`, () => !existsSync(`${stem}A\u00e9`) && !existsSync(`${stem}ae\u0301`));
  if (isExact === undefined) return undefined;
  // A disk that takes the name may still drop its last dot.
  const takesAny = process.platform !== "win32" && whileThere(`${stem}:?\\.`, () => !existsSync(`${stem}:?\\`));
  return { isExact, takesAny: takesAny ?? false };
}

/** Undefined if the file cannot be made. */
function whileThere(file: string, look: () => boolean): boolean | undefined {
  try {
    writeFileSync(file, "", { flag: "wx" });
  } catch {
    return undefined;
  }
  const result = look();
  rmSync(file, { force: true });
  return result;
}
