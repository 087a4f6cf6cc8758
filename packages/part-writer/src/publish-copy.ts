import fs from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { promisify } from "node:util";
import { type Claim, claimPath, removeFile } from "@dl/file-claim";
import { type Checksum, sidecarsOf } from "@dl/paths-errors";
import { HashFollower } from "./hash-follower.js";
import { briefName, makeFolderOf, PartFile } from "./part-file.js";
import { clearLeftovers } from "./partials.js";
import { publish } from "./publish.js";
import type { Published, PublishOptions } from "./writer.js";

const CHUNK_BYTES = 4 * 1024 * 1024;
/** The disk starts on what has been copied, so that the last flush has little left to do. */
const FLUSH_EVERY_BYTES = 64 * 1024 * 1024;

const writeAll = promisify(fs.writeFile);

export interface CopyOptions extends Pick<PublishOptions, "replace" | "beforePublish" | "beforeReplace" | "signal"> {
  path: string;
  /** The caller's own claim on `sidecarsOf(path).claim`, which the caller releases. */
  claim?: Claim;
  source: string;
  checksum: Checksum;
}

/**
 * Gives `path` a copy of a file, which shares its blocks where the disk can clone and is never a link. It is the copy
 * that is hashed. Undefined, with nothing changed, if that is not the file that was wanted or the source is unreadable.
 */
export async function publishCopy({
  source,
  checksum,
  beforePublish,
  claim: given,
  ...file
}: CopyOptions): Promise<Published | undefined> {
  const { path, signal } = file;
  const { part, claim: claimFile } = sidecarsOf(path);
  const partPath = briefName(part);
  makeFolderOf(path);
  const claim = given ?? claimPath(claimFile, { subject: path });
  try {
    const staged = await stage(source, partPath, checksum, signal).catch(() => signal?.throwIfAborted());
    if (!staged) return undefined;
    const { size, sha256, modified } = staged;
    const onReady = async (): Promise<void> => beforePublish?.({ path, partPath, size, sha256 });
    const placed = await publish({ ...file, partPath, modified, onReady });
    clearLeftovers(path);
    return { size, sha256, ...placed };
  } finally {
    removeFile(partPath);
    if (!given) claim.release();
  }
}

/** Undefined unless the copy has the checksum. */
async function stage(
  source: string,
  partPath: string,
  checksum: Checksum,
  signal?: AbortSignal,
): Promise<{ size: number; sha256: string; modified: Date } | undefined> {
  const from = await fs.promises.open(source);
  let copy: PartFile | undefined;
  let followers: HashFollower[] = [];
  try {
    const { size, mtime: modified } = await from.stat();
    const clone = await cloneOf(source, partPath);
    copy = clone ?? PartFile.replace(partPath);
    const { descriptor } = copy;
    followers = [...new Set([checksum.algorithm, "sha256" as const])].map(
      (each) => new HashFollower(descriptor, each, size),
    );
    if (!clone) await copyBytes(from, copy, followers, signal);
    const [[hex = "", sha256 = hex]] = await Promise.all([
      Promise.all(followers.map((each) => each.finish(size))),
      copy.flush(),
    ]);
    return hex === checksum.hex && copy.written().size === size ? { size, sha256, modified } : undefined;
  } finally {
    for (const follower of followers) follower.stop();
    await copy?.idle();
    copy?.close();
    await from.close();
  }
}

async function cloneOf(source: string, partPath: string): Promise<PartFile | undefined> {
  const made = PartFile.replace(partPath);
  const { mode } = fs.fstatSync(made.descriptor);
  made.close();
  try {
    await fs.promises.copyFile(source, partPath, fs.constants.COPYFILE_FICLONE_FORCE);
    // A clone takes its source's mode, which may be read-only or private.
    fs.chmodSync(partPath, mode);
    return PartFile.reopen(partPath, 0);
  } catch {
    return undefined;
  }
}

async function copyBytes(
  from: FileHandle,
  to: PartFile,
  followers: HashFollower[],
  signal?: AbortSignal,
): Promise<void> {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  for (let copied = 0, flushed = 0; ; ) {
    signal?.throwIfAborted();
    const { bytesRead } = await from.read(buffer, 0, CHUNK_BYTES, copied);
    if (bytesRead === 0) return;
    await writeAll(to.descriptor, buffer.subarray(0, bytesRead));
    copied += bytesRead;
    for (const follower of followers) follower.follow(copied);
    if (copied - flushed < FLUSH_EVERY_BYTES) continue;
    await to.idle();
    flushed = copied;
    // A failure stays with the file, and the last flush reports it.
    to.flush().catch(() => {});
  }
}
