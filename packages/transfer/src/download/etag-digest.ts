import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

const MiB = 1024 * 1024;
/** The part sizes of the usual uploaders, commonest first. */
const USUAL_PART_BYTES = [8, 5, 16, 15, 64, 10, 32, 50, 100, 128, 256, 512, 1024].map((count) => count * MiB);
const MOST_GUESSES = 4;

/** An ETag shaped as S3 makes them: the file's MD5, or for an upload in parts the MD5 of their MD5s, and their count. */
const S3_ETAG = /^"?([\da-f]{32})(?:-([1-9]\d{0,4}))?"?$/i;

export const mayBeDigest = (etag: string | undefined): etag is string => S3_ETAG.test(etag ?? "");

/** Whether the file's bytes give that ETag. False shows nothing, since the size of the parts is only guessed. */
export async function reproducesEtag(path: string, size: number, etag: string, signal: AbortSignal): Promise<boolean> {
  const [, hex = "", count] = S3_ETAG.exec(etag) ?? [];
  for (const partBytes of partSizes(size, Number(count ?? 1))) {
    const parts: Buffer[] = [];
    for (let start = 0; start < size; start += partBytes) {
      const hash = createHash("md5");
      const range = { start, end: start + partBytes - 1, highWaterMark: MiB, signal };
      for await (const chunk of createReadStream(path, range)) hash.update(chunk);
      parts.push(hash.digest());
    }
    const digest = count ? createHash("md5").update(Buffer.concat(parts)).digest() : parts[0];
    if (digest?.toString("hex") === hex.toLowerCase()) return true;
  }
  return false;
}

function partSizes(size: number, count: number): number[] {
  if (count === 1) return [size];
  const least = Math.ceil(size / count);
  const guesses = new Set([...USUAL_PART_BYTES, Math.ceil(least / MiB) * MiB, Math.ceil(least / 1e6) * 1e6, least]);
  return [...guesses].filter((bytes) => Math.ceil(size / bytes) === count).slice(0, MOST_GUESSES);
}
