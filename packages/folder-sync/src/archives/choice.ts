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
