import { posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import { archiveFormatOf, type DiskNames, memberFilterOf, stemOf } from "@dl/resolve";
import type { UnpackOptions } from "@dl/unpack";
import { folderOf } from "../paths.js";
import type { MemberRecord } from "./archive-record.js";

export function checkFormat(path: string): void {
  const format = archiveFormatOf(path);
  if (format === "tar" || format === "zip") return;
  throw new DownloadError("validation", printable(`${path} is a ${format} archive, which cannot be unpacked.`), {
    hint: "Only tar and zip can be. Fetch this one without unpacking, or leave it out with --exclude.",
  });
}

/** Which members an entry asks for, and where they go. */
export function unpackOptionsOf({ path, unpack }: Entry, { legalPath }: DiskNames): UnpackOptions {
  const subfolder = unpack?.subfolders ? `${legalPath(stemOf(posix.basename(path)) || "_")}/` : "";
  return { takes: filterOf(unpack?.members), strip: unpack?.strip, into: folderOf(path) + subfolder, legalPath };
}

export function filterOf(globs: readonly string[] | undefined): ((name: string) => boolean) | undefined {
  return memberFilterOf(globs)?.takes;
}

/** What a lock says that an entry gives, by paths in the folder. */
export function pinnedOf({ path, unpack }: Pick<Entry, "path" | "unpack">): MemberRecord[] | undefined {
  return unpack?.pinned?.map((member) => ({ ...member, path: folderOf(path) + member.path }));
}

/** Under a lock, the files that it does not pin are another input's, or not wanted. */
export function unpinnedTest(entry: Pick<Entry, "path" | "unpack">): (member: MemberRecord) => boolean {
  const pinned = pinnedOf(entry);
  const paths = new Set(pinned?.map(({ path }) => path));
  return ({ path, sha256 }) => pinned !== undefined && sha256 !== undefined && !paths.has(path);
}

/** Undefined if `found` has all the files that are `expected`. */
export function differenceOf(expected: MemberRecord[], found: Iterable<MemberRecord>): DownloadError | undefined {
  const left = new Map(expected.flatMap(({ path, sha256 }) => (sha256 ? [[path, sha256]] : [])));
  const fault = (message: string): DownloadError =>
    new DownloadError("integrity", printable(message), { hint: "The archive has changed since the lock was written." });
  for (const { path, sha256 } of found) {
    if (sha256 === undefined || !left.has(path)) continue;
    if (left.get(path) !== sha256) return fault(`${path} has the SHA-256 ${sha256}, not ${left.get(path)}.`);
    left.delete(path);
  }
  const [missing] = left.keys();
  return missing === undefined ? undefined : fault(`The archive does not give ${missing}.`);
}
