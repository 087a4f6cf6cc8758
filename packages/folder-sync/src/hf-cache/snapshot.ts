import { mkdirSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { removeFile, replaceFileSync } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { usageError } from "@dl/options";
import { hashFile, publishCopy } from "@dl/part-writer";
import { type Checksum, DownloadError, lstatOf, printable } from "@dl/paths-errors";
import { classify, type Repository, resolve } from "@dl/resolve";
import { isSafePath } from "../paths.js";
import { digestOf } from "../record/keys.js";
import type { RunRequest } from "../run/site.js";
import { repositoryFolder } from "./layout.js";

/** One commit of a repository in the cache, and the blobs that it needs. */
export class Snapshot {
  readonly path: string;
  readonly blobsFolder: string;
  /** Each under its blob's name, with `listedAs` for its path in the snapshot. Equal files share one. */
  readonly blobs: Entry[] = [];
  /** The files that the snapshot already holds itself, which need no blob. */
  readonly copies: Entry[] = [];
  readonly #root: string;
  readonly #pathsByBlob = new Map<string, string[]>();

  private constructor(
    private readonly repository: Repository,
    readonly id: string,
    readonly commit: string,
    readonly notes: readonly string[],
  ) {
    this.#root = repositoryFolder(repository);
    this.path = join(this.#root, "snapshots", commit);
    this.blobsFolder = join(this.#root, "blobs");
  }

  /** Lists an address of the hub to its end, and writes nothing. */
  static async list(address: string, request: RunRequest): Promise<Snapshot> {
    if (classify(address, request) !== "listing") throw notOfTheHub();
    const resolution = await resolve([address], { ...request, out: ".", ifSingle: undefined, shard: undefined });
    const entries: Entry[] = [];
    await resolution.list((entry) => void entries.push(entry));
    const [fault] = resolution.notices.faults;
    if (fault) throw fault.error;
    const [{ repository, revision, id = "" } = {}] = resolution.listings.all();
    if (!repository || !revision) throw notOfTheHub();
    const snapshot = new Snapshot(repository, id.replace(/\/$/, ""), revision, resolution.notices.notes);
    for (const entry of entries) await snapshot.#add(entry);
    return snapshot;
  }

  /** A repository's folder without this one is reported as corrupt. */
  prepare(): void {
    mkdirSync(this.path, { recursive: true });
  }

  /** Gives the snapshot its files for a blob that is in place, and says which they are. */
  async link({ path: name, checksum }: Entry): Promise<string[]> {
    const paths = this.#pathsByBlob.get(name) ?? [];
    const blob = join(this.blobsFolder, name);
    for (const path of paths) await point(join(this.path, path), blob, checksum);
    return paths;
  }

  /** Call once it is whole: this is what an offline program finds it by. */
  name(): void {
    const { revision } = this.repository;
    if (revision === this.commit || !isSafePath(revision)) return;
    const ref = join(this.#root, "refs", revision);
    mkdirSync(dirname(ref), { recursive: true });
    replaceFileSync(ref, this.commit);
  }

  async #add({ listing, listedAs, ...entry }: Entry): Promise<void> {
    const { checksum } = entry;
    const path = this.repository.folder + (listedAs ?? entry.path);
    if (!isSafePath(path)) throw new DownloadError("validation", printable(`${path} cannot be a path in the cache.`));
    // Where links are not allowed, huggingface_hub keeps the file itself in the snapshot, and no blob.
    const pointer = join(this.path, path);
    if (checksum && lstatOf(pointer)?.isFile() && (await hashFile(pointer, checksum.algorithm)) === checksum.hex)
      return void this.copies.push({ ...entry, listedAs: path });
    const name = checksum?.hex ?? digestOf(entry.url);
    if (this.#pathsByBlob.get(name)?.push(path)) return;
    this.#pathsByBlob.set(name, [path]);
    this.blobs.push({ ...entry, unpack: undefined, key: name, path: name, listedAs: path });
  }
}

export function notOfTheHub(): DownloadError {
  return usageError("--hf-cache takes only addresses of Hugging Face's hub.", "Give one, such as hf://org/model.");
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
