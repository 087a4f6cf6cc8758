import { mkdirSync, readFileSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { removeFile, replaceFileSync } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { hashFile, publishCopy } from "@dl/part-writer";
import { type Checksum, DownloadError, lstatOf, printable, statOf } from "@dl/paths-errors";
import type { Repository } from "@dl/resolve/internal";
import { Folder } from "../folder.js";
import { isSafePath, linkTargetOf } from "../paths.js";
import { digestOf } from "../record/keys.js";
import { repositoryFolder } from "./layout.js";
import { noteListed, type Selection } from "./selections.js";

/** Some files of one commit, and how they were asked for. */
export interface SnapshotRequest {
  repository: Omit<Repository, "folder">;
  /** What the user knows it by. */
  id: string;
  commit: string;
  selection: Selection;
  /** By their paths in the snapshot. */
  files: Map<string, Entry>;
}

/** One commit of a repository in the cache, and the blobs that it needs. */
export class CacheSnapshot {
  readonly path: string;
  readonly blobsFolder: string;
  /** Each under its blob's name, with `listedAs` for its path in the snapshot. Equal files share one. */
  readonly blobs: Entry[] = [];
  /** The files that the snapshot already holds itself, which need no blob. */
  readonly copies: Entry[] = [];
  readonly #root: string;
  readonly #pathsByBlob = new Map<string, string[]>();
  #record: Folder | undefined;

  constructor(readonly wanted: SnapshotRequest) {
    this.#root = repositoryFolder(wanted.repository);
    this.path = join(this.#root, "snapshots", wanted.commit);
    this.blobsFolder = join(this.#root, "blobs");
    const unsafe = [...wanted.files.keys()].find((path) => !isSafePath(path));
    if (unsafe !== undefined)
      throw new DownloadError("validation", printable(`${unsafe} cannot be a path in the cache.`));
  }

  /** Fills `blobs` and `copies`, and writes nothing. */
  async survey(): Promise<void> {
    for (const [path, entry] of this.wanted.files) await this.#add(path, entry);
  }

  /** A repository's folder without the snapshot's is reported as corrupt. */
  prepare(): void {
    mkdirSync(this.path, { recursive: true });
    const files = Object.fromEntries(Array.from(this.wanted.files, ([path, { size }]) => [path, size ?? null]));
    noteListed(this.path, { ...this.wanted.selection, files });
  }

  /** Gives the snapshot its files for a blob that is in place, and says which they are. */
  async link({ path: name, checksum }: Entry): Promise<string[]> {
    const paths = this.#pathsByBlob.get(name) ?? [];
    const blob = join(this.blobsFolder, name);
    for (const path of paths) {
      // The blob has been checked against its name, which for a lock's small file is not what pins it.
      const pinned = this.wanted.files.get(path)?.checksum;
      if (pinned && pinned.hex !== name && (await hashFile(blob, pinned.algorithm)) !== pinned.hex) {
        throw new DownloadError("integrity", printable(`${path} is not as it was locked.`), {
          hint: "Write the lock again.",
        });
      }
      await point(join(this.path, path), blob, checksum);
    }
    return paths;
  }

  /** That of one of its files as it is now, from the record if its blob is untouched. Undefined if it is not there. */
  async sha256Of(path: string): Promise<string | undefined> {
    const pointer = join(this.path, path);
    this.#record ??= new Folder(this.blobsFolder, { isRecordApart: true });
    const blob = relative(this.blobsFolder, join(dirname(pointer), linkTargetOf(pointer) ?? ""));
    if (/^\w+$/.test(blob)) return this.#record.sha256Of(blob);
    return statOf(pointer)?.isFile() ? hashFile(pointer, "sha256") : undefined;
  }

  /** Call once it is whole: this is what an offline program finds it by. */
  name(): void {
    const { repository, commit } = this.wanted;
    if (repository.revision === commit || !isSafePath(repository.revision)) return;
    const ref = join(this.#root, "refs", repository.revision);
    // The cache may be read-only.
    if (statOf(ref)?.isFile() && readFileSync(ref, "utf8") === commit) return;
    mkdirSync(dirname(ref), { recursive: true });
    replaceFileSync(ref, commit);
  }

  async #add(path: string, { listing, listedAs, hub, ...entry }: Entry): Promise<void> {
    // Where links are not allowed, huggingface_hub keeps the file itself in the snapshot, and no blob.
    const pointer = join(this.path, path);
    const own = entry.checksum;
    if (own && lstatOf(pointer)?.isFile() && (await hashFile(pointer, own.algorithm)) === own.hex)
      return void this.copies.push({ ...entry, listedAs: path });
    const checksum: Checksum | undefined = hub?.blob ? { algorithm: "git-sha1", hex: hub.blob } : own;
    const name = checksum?.hex ?? digestOf(entry.url);
    if (this.#pathsByBlob.get(name)?.push(path)) return;
    this.#pathsByBlob.set(name, [path]);
    this.blobs.push({ ...entry, checksum, key: name, path: name, listedAs: path });
  }
}

async function point(pointer: string, blob: string, checksum: Checksum | undefined): Promise<void> {
  const target = relative(dirname(pointer), blob);
  const found = lstatOf(pointer);
  if (found?.isSymbolicLink() && readlinkSync(pointer) === target) return;
  if (found && !found.isSymbolicLink()) {
    throw new DownloadError("conflict", printable(`${pointer} is not the hub's file, and may be your own work.`), {
      hint: "Move it away, and run again.",
    });
  }
  mkdirSync(dirname(pointer), { recursive: true });
  if (tryLink(target, pointer)) return;
  const expected = checksum ?? { algorithm: "sha256", hex: await hashFile(blob, "sha256") };
  if (await publishCopy({ source: blob, path: pointer, checksum: expected })) return;
  throw new DownloadError("unknown", printable(`${blob} could be neither linked nor copied to ${pointer}.`), {
    hint: "Check the free space and the permissions.",
  });
}

/** By a rename, since another program may be making or reading the same link. */
function tryLink(target: string, pointer: string): boolean {
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_DISABLE_SYMLINKS ?? "")) return false;
  const brief = `${pointer}.${process.pid}.link`;
  try {
    symlinkSync(target, brief);
    renameSync(brief, pointer);
    return true;
  } catch {
    removeFile(brief);
    return false;
  }
}
