import type { DownloadError } from "@dl/paths-errors";
import { malformedReply, NOT_HTTP } from "./fault.js";

export const MAX_HEAD_BYTES = 256 * 1024;

const LF = 0x0a;
const NOTHING = Buffer.alloc(0);
const TEXT = String.raw`[\t\x20-\x7e\x80-\xff]*\r\n`;
const PLAIN_FIELDS = String.raw`(?:(?!content-length|transfer-encoding)[\w-]+:${TEXT})*`;
/** Nearly every head is this, and goes on untouched. */
const FLAWLESS_HEAD = new RegExp(
  String.raw`^HTTP/1\.[01] [2-5]\d\d ${TEXT}${PLAIN_FIELDS}content-length: \d+\r\n${PLAIN_FIELDS}$`,
  "i",
);
const STATUS_LINE = /^\s*HTTP\/(\d(?:\.\d)?)\s+([1-9]\d\d)(?!\d)/i;
const FIELD = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/;
const CHUNK_SIZE = /^\s*0*([\da-f]{1,13})\s*(?:;|$)/i;

/**
 * Rewrites an HTTP/1.1 reply into the strict form that undici's parser takes, wherever its meaning is plain: bare
 * line feeds, folded lines, stray bytes and spaces, a repeated length, a length beside chunks, interim replies.
 * Every lone reply comes through here, since asking again after a refusal would spend a link that works once.
 */
export class ReplyTidier {
  #expected: "status" | "field" | "chunk size" | "chunk end" | "trailer" | "anything" = "anything";
  #partialLine = "";
  #framingBytes = 0;
  #dataBytesLeft = 0;
  #version = "";
  #status = 0;
  #lines: string[] = [];

  constructor(private readonly host: string) {}

  /** Call as each request goes out. Where a pipelined reply starts only the parser knows, so those are left alone. */
  expect(replies: number): void {
    this.#expected = replies === 1 ? "status" : "anything";
    this.#partialLine = "";
    this.#framingBytes = this.#dataBytesLeft = 0;
  }

  /** What the parser should see in place of `bytes`. Throws a `DownloadError` for a reply that is really ambiguous. */
  tidy(bytes: Buffer): Buffer {
    if (this.#expected === "status" && this.#framingBytes === 0 && startsFlawlessly(bytes)) this.#expected = "anything";
    if (this.#expected === "anything") return bytes;
    const parts: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) at = this.#step(bytes, at, parts);
    return parts.length > 1 ? Buffer.concat(parts) : (parts[0] ?? NOTHING);
  }

  /** Takes a run of data or a line, and returns where that ends. */
  #step(bytes: Buffer, at: number, parts: Buffer[]): number {
    if (this.#dataBytesLeft > 0) {
      const data = bytes.subarray(at, at + this.#dataBytesLeft);
      this.#dataBytesLeft -= data.length;
      parts.push(data);
      return at + data.length;
    }
    const end = bytes.indexOf(LF, at) + 1 || bytes.length;
    this.#framingBytes += end - at;
    if (this.#framingBytes > MAX_HEAD_BYTES) throw this.#refusal(`its headers are over ${MAX_HEAD_BYTES / 1024} KiB`);
    this.#partialLine += bytes.toString("latin1", at, end);
    // An HTTP/2 frame starts with a zero, and may hold no line feed.
    if (this.#expected === "status" && this.#partialLine.startsWith("\0\0")) throw new Error(NOT_HTTP);
    if (bytes[end - 1] !== LF) return end;
    const line = this.#partialLine.replace(/\r?\r?\n$/, "").replace(/[^\t\x20-\x7e\x80-\xff]/g, " ");
    this.#partialLine = "";
    const tidied = this.#take(line);
    if (tidied) parts.push(Buffer.from(tidied, "latin1"));
    return end;
  }

  #take(line: string): string | undefined {
    switch (this.#expected) {
      case "status":
        return line.trim() === "" ? undefined : void this.#takeStatus(line);
      case "field":
        return line === "" ? this.#endHead() : void this.#takeField(line);
      case "chunk size":
        return this.#takeChunkSize(line);
      case "chunk end":
        if (line !== "") throw this.#refusal("a chunk of its body is not of the size that it states");
        this.#expected = "chunk size";
        return "\r\n";
      default:
        if (line !== "") return undefined;
        this.#expected = "anything";
        this.#dataBytesLeft = Infinity;
        return "\r\n";
    }
  }

  #takeStatus(line: string): void {
    const [, version, status] = STATUS_LINE.exec(line) ?? [];
    if (!status) throw new Error(NOT_HTTP);
    this.#version = version === "1.0" ? version : "1.1";
    this.#status = Number(status);
    this.#lines = [];
    this.#expected = "field";
  }

  #takeField(line: string): void {
    const continues = /^[ \t]/.test(line) && this.#lines.length > 0;
    this.#lines.push(continues ? `${this.#lines.pop()} ${line.replace(/^[ \t]+/, "")}` : line);
  }

  #endHead(): string | undefined {
    if (this.#status < 200) {
      this.#expected = "status";
      return undefined;
    }
    const kept: string[] = [];
    const lengths = new Set<string>();
    const codings = new Set<string>();
    for (const line of this.#lines) {
      const [, name, value = ""] = FIELD.exec(line) ?? [];
      const framing = /^content-length$/i.test(name ?? "")
        ? lengths
        : /^transfer-encoding$/i.test(name ?? "") && codings;
      if (framing)
        for (const item of value.split(","))
          framing.add(
            item
              .trim()
              .toLowerCase()
              .replace(/^0+(?=\d)/, ""),
          );
      else if (name) kept.push(`${name}:${value}`);
    }
    return [`HTTP/${this.#version} ${this.#status} `, ...kept, ...this.#frame(lengths, codings), "", ""].join("\r\n");
  }

  /** The fields that say where the body ends (RFC 9112, 6.3). */
  #frame(lengths: Set<string>, codings: Set<string>): string[] {
    if ([...codings].some((coding) => !["chunked", "identity", ""].includes(coding))) {
      throw this.#refusal("it has a Transfer-Encoding that was not asked for");
    }
    if (codings.has("chunked")) {
      this.#expected = "chunk size";
      return ["transfer-encoding: chunked", ...(lengths.size > 0 ? ["connection: close"] : [])];
    }
    if (lengths.size > 1) throw this.#refusal("it has two different Content-Length values");
    const [length] = lengths;
    if (length !== undefined && !/^\d{1,16}$/.test(length)) throw this.#refusal("its Content-Length is not a number");
    this.#expected = "anything";
    this.#dataBytesLeft = Infinity;
    return length === undefined ? [] : [`content-length: ${length}`];
  }

  #takeChunkSize(line: string): string {
    const [, hex] = CHUNK_SIZE.exec(line) ?? [];
    if (!hex) throw this.#refusal("a chunk of its body has a damaged size");
    this.#dataBytesLeft = Number.parseInt(hex, 16);
    this.#framingBytes = 0;
    this.#expected = this.#dataBytesLeft > 0 ? "chunk end" : "trailer";
    return `${hex}\r\n`;
  }

  #refusal(problem: string): DownloadError {
    return malformedReply(this.host, problem);
  }
}

function startsFlawlessly(bytes: Buffer): boolean {
  const end = bytes.indexOf("\r\n\r\n", 0, "latin1");
  return end > 0 && FLAWLESS_HEAD.test(bytes.toString("latin1", 0, end + 2));
}
