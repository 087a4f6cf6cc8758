import { createHash } from "node:crypto";
import { closeSync, fstatSync, ftruncateSync, futimesSync, openSync, writeSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type FileMember, isHole } from "@dl/unpack";
import { flushFile } from "./flusher.js";

/** Writes are synchronous, so the sockets get a turn after so many bytes. */
export const PAUSE_BYTES = 4 * 1024 * 1024;
/** A large member is flushed behind its writer, so that little is left to wait for at its end. */
const FLUSH_BYTES = 32 * 1024 * 1024;

type Content = Pick<FileMember, "size" | "holeBytes" | "body">;

export interface WriteTerms {
  signal: AbortSignal;
  /** Told of bytes before they are written. It throws if they may not be. */
  makeRoom(bytes: number): void;
}

/** Gives it its time and its mode. It has yet to be flushed. */
export async function writeMember(
  path: string,
  member: FileMember,
  terms: WriteTerms,
): Promise<{ size: number; sha256: string; mtimeMs: number }> {
  const hash = createHash("sha256");
  let unflushed = 0;
  let flushing: Promise<void> | undefined;
  let isFlushing = false;
  // The user's umask decides who may use it.
  const descriptor = openSync(path, "wx", member.isExecutable ? 0o777 : 0o666);
  try {
    await write(descriptor, member, terms, (chunk) => {
      hash.update(chunk);
      unflushed += chunk.length;
      if (unflushed < FLUSH_BYTES || isFlushing) return;
      [unflushed, isFlushing] = [0, true];
      // A disk reports a failed write only once, so the first failure is the last flush.
      flushing = flushFile(path).then(() => {
        isFlushing = false;
      });
      flushing.catch(() => {});
    });
    if (flushing) await flushing;
    try {
      if (member.modified) futimesSync(descriptor, new Date(), member.modified);
    } catch {
      // Some mounts refuse it, and the bytes matter more.
    }
    const { size, mtimeMs } = fstatSync(descriptor);
    return { size, mtimeMs, sha256: hash.digest("hex") };
  } finally {
    if (isFlushing) await flushing?.catch(() => {});
    closeSync(descriptor);
  }
}

export async function writeScratch(path: string, content: Content, terms: WriteTerms): Promise<void> {
  const descriptor = openSync(path, "wx");
  await write(descriptor, content, terms).finally(() => closeSync(descriptor));
}

/** Holes stay holes. A body may be longer than its stated size, which is 0 for a lone compressed file. */
async function write(
  descriptor: number,
  { size, holeBytes = 0, body }: Content,
  { signal, makeRoom }: WriteTerms,
  onChunk?: (chunk: Buffer) => void,
): Promise<void> {
  makeRoom(size - holeBytes);
  let [position, sincePause] = [0, 0];
  for await (const chunk of body) {
    if (position + chunk.length > size) makeRoom(chunk.length);
    for (let done = holeBytes > 0 && isHole(chunk) ? chunk.length : 0; done < chunk.length; ) {
      done += writeSync(descriptor, chunk, done, chunk.length - done, position + done);
    }
    onChunk?.(chunk);
    position += chunk.length;
    // The holes of a sparse file come with no read to wait for.
    sincePause += chunk.length;
    if (sincePause < PAUSE_BYTES) continue;
    sincePause = 0;
    await nextTurn(undefined, { signal });
  }
  if (holeBytes > 0) ftruncateSync(descriptor, position);
}
