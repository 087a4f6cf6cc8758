import { stat } from "node:fs/promises";
import type { Entry } from "@dl/manifest";
import { type Checksum, errnoOf, lstatOf, printable, toDownloadError } from "@dl/paths-errors";
import { lacksExecuteBit } from "./executable.js";
import type { Folder } from "./folder.js";
import { digestIn, stateOf } from "./judge.js";
import { linkTargetOf } from "./paths.js";
import { keyOf } from "./record/keys.js";
import type { FileRecord } from "./record/lines.js";

/** What a file is held to. */
export interface Expectation {
  path: string;
  size?: number;
  checksum?: Checksum;
  /** For a link from an archive, where it must lead. */
  link?: string;
  executable?: boolean;
}

export function expectationOf(file: Omit<FileRecord, "at">): Expectation {
  const { path, size, link } = file;
  return link === undefined ? { path, size, checksum: digestIn(file) } : { path, link };
}

export interface Verdict {
  /** `unverified` is a file with no checksum to hold it to, or one that its action has rewritten or removed. */
  status: "ok" | "unverified" | "missing" | "corrupt" | "unreadable";
  reason?: string;
}

/** Every file and link on the folder's record, by path. */
export function recordedFiles(folder: Folder): Expectation[] {
  return Array.from(folder.record.files(), expectationOf)
    .filter(({ size, link }) => (size ?? link) !== undefined)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The entry's own checksum, or else the digest that its file had when it was fetched. */
export function checksumFor(folder: Folder, entry: Entry): Checksum | undefined {
  const recorded = entry.checksum ? undefined : folder.record.get(entry.path);
  return recorded && recorded.key === keyOf(entry) ? digestIn(recorded) : entry.checksum;
}

/**
 * Hashes a file. The record stops vouching for a corrupt one, so that the next sync repairs it. One whose hashing is
 * stopped is `unreadable`.
 */
export async function verifyFile(folder: Folder, expected: Expectation, signal?: AbortSignal): Promise<Verdict> {
  if (expected.link !== undefined) return examineLink(folder.absolute(expected.path), expected.link);
  const recorded = folder.record.get(expected.path);
  if (recorded?.left && stateOf(recorded, folder.fileAt(expected.path)) === "consumed") {
    return {
      status: "unverified",
      reason: `its command has ${recorded.left === "nothing" ? "removed" : "changed"} it`,
    };
  }
  const verdict = await examine(folder, expected, signal);
  if (verdict.status === "corrupt") folder.record.withdraw(expected.path);
  else if (expected.executable && lacksExecuteBit(folder.absolute(expected.path))) {
    return { status: "corrupt", reason: "it is not executable" };
  }
  return verdict;
}

function examineLink(file: string, expected: string): Verdict {
  const target = linkTargetOf(file);
  if (target === expected) return { status: "ok" };
  if (!lstatOf(file)) return { status: "missing" };
  return {
    status: "corrupt",
    reason: printable(`it is ${target ? `a link to ${target}` : "no link"}, and should lead to ${expected}`),
  };
}

async function examine(folder: Folder, { path, size, checksum }: Expectation, signal?: AbortSignal): Promise<Verdict> {
  const file = folder.absolute(path);
  try {
    const found = await stat(file);
    if (!found.isFile()) return { status: "missing", reason: "it is not a file" };
    if (size !== undefined && found.size !== size) {
      return { status: "corrupt", reason: `it has ${found.size} bytes, not ${size}` };
    }
    if (!checksum) return { status: "unverified" };
    const hex = await folder.hash(file, checksum.algorithm, signal);
    if (hex === checksum.hex) return { status: "ok" };
    return { status: "corrupt", reason: `its ${checksum.algorithm} is ${hex}, not ${checksum.hex}` };
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "")) return { status: "missing" };
    return { status: "unreadable", reason: toDownloadError(error).message };
  }
}
