import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { hashBytes } from "./digests.js";
import { HashFollower, SMALL_FILE_BYTES } from "./hash-follower.js";

/** The digest in hex of a file. A large one does not block, and `signal` stops it. */
export async function hashFile(path: string, algorithm: ChecksumAlgorithm, signal?: AbortSignal): Promise<string> {
  signal?.throwIfAborted();
  const descriptor = openSync(path, "r");
  let follower: HashFollower | undefined;
  const stop = (): void => follower?.stop();
  try {
    const { size } = fstatSync(descriptor);
    // In one step, so that any number of calls at once hold a single descriptor.
    if (size <= SMALL_FILE_BYTES) return hashBytes([readFileSync(descriptor)], algorithm);
    follower = new HashFollower(descriptor, algorithm, size);
    signal?.addEventListener("abort", stop);
    return await follower.finish(size);
  } finally {
    signal?.removeEventListener("abort", stop);
    closeSync(descriptor);
  }
}
