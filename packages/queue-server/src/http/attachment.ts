import { constants, type FileHandle, open } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import { create as dispositionOf } from "content-disposition";
import parseRange from "range-parser";
import { COMMON_HEADERS, send } from "./replies.js";

const CHUNK_BYTES = 1024 * 1024;
const UNSATISFIABLE = -1;

/** Sends a file, or one range of it, for the browser to save. It is never shown: a page would run with our secret. */
export async function sendAttachment(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    await sendOpened(request, response, file, basename(path));
  } finally {
    await file.close();
  }
}

async function sendOpened(
  { method, headers }: IncomingMessage,
  response: ServerResponse,
  file: FileHandle,
  name: string,
): Promise<void> {
  const { size, mtime, mtimeMs, ino } = await file.stat();
  const validators = { etag: `"${ino}-${size}-${mtimeMs}"`, "last-modified": mtime.toUTCString() };
  // Chromium resumes with If-Range, and Firefox with If-Match.
  if (![undefined, "*", validators.etag].includes(headers["if-match"])) return send(response, 412, "It has changed.");
  const isSame = [undefined, ...Object.values(validators)].includes(headers["if-range"] as string | undefined);
  const ranges = isSame && headers.range?.startsWith("bytes=") ? parseRange(size, headers.range) : [];
  if (ranges === UNSATISFIABLE) return send(response, 416, "", { "content-range": `bytes */${size}` });
  const range = typeof ranges === "object" && ranges.length === 1 ? ranges[0] : undefined;
  const { start, end } = range ?? { start: 0, end: size - 1 };
  // Otherwise a file that is cut short meanwhile would leave the browser waiting for the rest.
  response.strictContentLength = true;
  response.writeHead(range ? 206 : 200, {
    ...COMMON_HEADERS,
    ...validators,
    ...(range && { "content-range": `bytes ${start}-${end}/${size}` }),
    "content-type": "application/octet-stream",
    "content-disposition": dispositionOf(name),
    "content-length": end + 1 - start,
    "accept-ranges": "bytes",
    // nginx would first copy it to its own disk.
    "x-accel-buffering": "no",
  });
  if (method !== "HEAD" && size > 0) {
    const bytes = file.createReadStream({ start, end, autoClose: false, highWaterMark: CHUNK_BYTES });
    await pipeline(bytes, response, { end: false });
  }
  response.end();
}
