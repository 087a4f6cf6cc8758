import { closeSync, fstatSync, openSync } from "node:fs";
import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { followHash, type HashFollower } from "./hash-follower.js";

/** The digest in hex of a file, or of its first `length` bytes. A large one does not block, and `signal` stops it. */
export async function hashFile(
  path: string,
  algorithm: ChecksumAlgorithm,
  signal?: AbortSignal,
  length?: number,
): Promise<string> {
  signal?.throwIfAborted();
  const descriptor = openSync(path, "r");
  let follower: HashFollower | undefined;
  const stop = (): void => follower?.stop();
  try {
    const size = length ?? fstatSync(descriptor).size;
    follower = followHash(descriptor, algorithm, size);
    signal?.addEventListener("abort", stop);
    return await follower.finish(size);
  } finally {
    signal?.removeEventListener("abort", stop);
    closeSync(descriptor);
  }
}
