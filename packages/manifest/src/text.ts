import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DownloadError, errnoOf, isDownloadError, printable, redactText, toDownloadError } from "@dl/paths-errors";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file's path, or its bytes as a stream. Either may be gzipped. */
export type TextInput = string | AsyncIterable<Uint8Array>;

/**
 * UTF-8 as runs of whole lines, each line ended by `\n`. The largest list would not fit in one string, and as strings
 * it would let the heap grow to several times its size.
 */
export type Text = readonly Buffer[];

const MAX_TEXT_BYTES = 1024 ** 3;
export const MAX_LINE_LENGTH = 64 * 1024;
const MAX_GZIP_RATIO = 1032;
export const MAX_DOCUMENT_BYTES = 256 * 1024 ** 2;
const RUN_BYTES = MAX_LINE_LENGTH;
const MAGIC_BYTES = 3;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const REASON_BY_ERRNO: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  Z_BUF_ERROR: "the gzip data is cut short",
  Z_DATA_ERROR: "the gzip data is damaged",
};

/** UTF-8, unless a byte order mark says UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Reads all of a source, within the limits on its size and line length. Errors call it `label`. */
export async function readText(source: TextInput, label: string): Promise<Text> {
  try {
    if (typeof source === "string") checkSize((await stat(source)).size);
    const bytes = typeof source === "string" ? createReadStream(source, { highWaterMark: 1 << 20 }) : source;
    return await runsOf(asUtf8(await unpack(bytes)));
  } catch (cause) {
    const { code, message, hint } = toDownloadError(cause);
    const reason = REASON_BY_ERRNO[errnoOf(cause) ?? ""] ?? message.replace(/\.$/, "");
    const sentence = `Cannot read ${printable(redactText(label))}: ${reason}.`;
    const options = { hint: isDownloadError(cause) ? hint : undefined, cause };
    throw new DownloadError(code === "unknown" ? "validation" : code, sentence, options);
  }
}

/** Whether a text that starts like this is JSON, or HTML or XML. */
export function structureOf(start: string): "json" | "markup" | undefined {
  if (/^\s*(\[\s*(["[{]|\]\s*$)|\{\s*["'}])/.test(start)) return "json";
  return /^\s*<([!?]|[a-z][a-z\d]*(>|\s+[\w:-]+=))/i.test(start) ? "markup" : undefined;
}

/** Whether a line is a comment, or the fence of a block that was copied from Markdown. */
export function isComment(line: string): boolean {
  return /^\s*(#|\/\/\s|```)/.test(line);
}

/** Each line without its ending. */
export function* linesOf(text: Text): Generator<string> {
  for (const run of text) for (const line of run.toString("utf8", 0, run.length - 1).split("\n")) yield line;
}

async function unpack(source: AsyncIterable<Uint8Array>): Promise<AsyncIterable<Uint8Array>> {
  const [head, bytes] = await peek(source);
  if (head[0] !== 0x1f || head[1] !== 0x8b) return bytes;
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  const packed: Uint8Array[] = [];
  const packedBytes = await measure(bytes, (chunk) => packed.push(chunk));
  // Errors reach whoever reads the result.
  const inflate = (): AsyncIterable<Uint8Array> => pipeline(packed, createGunzip({ chunkSize: 1 << 20 }), () => {});
  // Counting first refuses a bomb without holding it.
  if (packedBytes * MAX_GZIP_RATIO > MAX_TEXT_BYTES) await measure(inflate());
  return inflate();
}

/** The length of a stream, which must be within the limit. */
async function measure(bytes: AsyncIterable<Uint8Array>, visit?: (chunk: Uint8Array) => void): Promise<number> {
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    checkSize(size);
    visit?.(chunk);
  }
  return size;
}

/** The same text in UTF-8, with no byte order mark. */
async function* asUtf8(source: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const [head, bytes] = await peek(source);
  const encoding = getBOMEncoding(head);
  if (!encoding) return yield* bytes;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of bytes) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

async function runsOf(bytes: AsyncIterable<Uint8Array>): Promise<Text> {
  const runs: Buffer[] = [];
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  let endedWithReturn = false;
  let maxLineLength: number | undefined;
  const append = (more: Buffer): void => {
    if (more.includes(0)) refuse("it is not text", "Save it as plain text or CSV, in UTF-8.");
    // The \n of a \r\n may be in the next chunk.
    const text = withNewlines(endedWithReturn && more[0] === NEWLINE ? more.subarray(1) : more);
    endedWithReturn = more.at(-1) === RETURN;
    const end = text.lastIndexOf(NEWLINE) + 1;
    // No chunk is longer than a line may be, so only the line that it continues can be too long.
    const length = unfinishedBytes + (end > 0 ? text.indexOf(NEWLINE) : text.length);
    if (length > MAX_LINE_LENGTH) {
      // JSON and HTML are often written on one line.
      maxLineLength ??= structureOf(`${runs[0] ?? ""}${unfinished.join("")}`) ? MAX_DOCUMENT_BYTES : MAX_LINE_LENGTH;
      if (length > maxLineLength) refuseLine(runs, maxLineLength);
    }
    if (end > 0) {
      runs.push(Buffer.concat([...unfinished, text.subarray(0, end)]));
      [unfinished, unfinishedBytes] = [[], 0];
    }
    unfinished.push(text.subarray(end));
    unfinishedBytes += text.length - end;
  };
  await measure(bytes, (chunk) => {
    const whole = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let start = 0; start < whole.length; start += RUN_BYTES) append(whole.subarray(start, start + RUN_BYTES));
  });
  if (unfinishedBytes > 0) append(Buffer.of(NEWLINE));
  return runs;
}

function withNewlines(text: Buffer): Buffer {
  return text.includes(RETURN) ? Buffer.from(text.toString("latin1").replace(/\r\n?/g, "\n"), "latin1") : text;
}

/** The first few bytes, and the whole stream still to be read. */
async function peek(source: AsyncIterable<Uint8Array>): Promise<[Buffer, AsyncIterable<Uint8Array>]> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < MAGIC_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, whole()];
}

function checkSize(bytes: number): void {
  if (bytes > MAX_TEXT_BYTES) refuse("it is over the limit of 1 GiB unpacked", "Split it into several lists.");
}

function refuseLine(before: Text, limit: number): never {
  const line = before.reduce((sum, run) => sum + run.toString("latin1").split("\n").length - 1, 1);
  const shown = limit === MAX_LINE_LENGTH ? "64 KiB" : "256 MiB";
  refuse(`line ${line} is over the limit of ${shown}`, "Put each entry on a line of its own.");
}

function refuse(reason: string, hint: string): never {
  throw new DownloadError("validation", reason, { hint });
}
