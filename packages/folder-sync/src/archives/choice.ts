import { posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import { archiveFormatOf, type DiskNames, memberFilterOf, stemOf } from "@dl/resolve/internal";
import type { UnpackOptions } from "@dl/unpack";
import { folderOf } from "../paths.js";
import { type MemberRecord, recordedEncoding } from "./archive-record.js";

/** Throws if the name shows that a program is needed which is not installed. */
export async function checkFormat(path: string): Promise<void> {
  if (archiveFormatOf(path) === "other") await (await import("@dl/unpack")).checkBsdtar();
}

/** Which members an entry asks for, and where they go. */
export function unpackOptionsOf(folder: { root: string }, entry: Entry, { legalPath }: DiskNames): UnpackOptions {
  const { path, unpack } = entry;
  const subfolder = unpack?.subfolders ? `${legalPath(stemOf(posix.basename(path)))}/` : "";
  // Locks from before there was a choice mean code page 437, and any other would not give the paths that they pin.
  const locked = unpack?.pinned && archiveFormatOf(path) === "zip" ? "cp437" : undefined;
  const nameEncoding = unpack?.nameEncoding ?? locked ?? recordedEncoding(folder.root, path);
  return { ...memberFilterOf(unpack), strip: unpack?.strip, into: folderOf(path) + subfolder, legalPath, nameEncoding };
}

/** What a lock says that an entry gives, by paths in the folder. */
export function pinnedOf({ path, unpack }: Pick<Entry, "path" | "unpack">): MemberRecord[] | undefined {
  if (!unpack?.pinned) return undefined;
  const members = [...unpack.pinned, ...(unpack.pinnedLinks ?? [])];
  return members.map((member) => ({ ...member, path: folderOf(path) + member.path }));
}

/** Under a lock, the members that it does not pin are another input's, or not wanted. */
export function unpinnedTest(entry: Pick<Entry, "path" | "unpack">): (member: MemberRecord) => boolean {
  const pinned = pinnedOf(entry);
  const paths = new Set(pinned?.map(({ path }) => path));
  const pinsLinks = entry.unpack?.pinnedLinks !== undefined;
  return ({ path, sha256 }) => pinned !== undefined && (sha256 !== undefined || pinsLinks) && !paths.has(path);
}

/** Undefined if `found` has all the files and links that are `expected`. */
export function differenceOf(expected: MemberRecord[], found: Iterable<MemberRecord>): DownloadError | undefined {
  const contentOf = ({ sha256, link }: MemberRecord): string | undefined =>
    link === undefined ? sha256 && `the SHA-256 ${sha256}` : `the target ${link}`;
  const left = new Map(expected.map((member) => [member.path, contentOf(member)]));
  const fault = (message: string): DownloadError =>
    new DownloadError("integrity", printable(message), { hint: "The archive has changed since the lock was written." });
  for (const member of found) {
    const { path } = member;
    const content = left.has(path) ? contentOf(member) : undefined;
    if (content === undefined) continue;
    if (content !== left.get(path)) return fault(`${path} has ${content}, not ${left.get(path)}.`);
    left.delete(path);
  }
  const [missing] = left.keys();
  return missing === undefined ? undefined : fault(`The archive does not give ${missing}.`);
}
