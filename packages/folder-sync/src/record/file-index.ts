import { closeSync, openSync, readSync } from "node:fs";
import { type FileRecord, parseLine } from "./lines.js";

/** A log's number and an offset in it share one number, which takes a tenth of the memory of a parsed line. */
const LOG_SPAN = 2 ** 40;
const LINE_BYTES = 1024;
const LONGEST_LINE_BYTES = 1024 * 1024;

/** The latest line for each path. Those of a very long log stay on disk until they are asked for. */
export class FileIndex {
  readonly #lines = new Map<string, FileRecord | number>();
  /** Held open, so that another run may merge them away meanwhile. */
  readonly #logs: Array<{ file: string; descriptor: number }> = [];
  readonly #buffer = Buffer.allocUnsafe(LINE_BYTES);

  get size(): number {
    return this.#lines.size;
  }

  has(path: string): boolean {
    return this.#lines.has(path);
  }

  get(path: string): FileRecord | undefined {
    const held = this.#lines.get(path);
    return typeof held === "number" ? this.#load(held) : held;
  }

  *values(): Iterable<FileRecord> {
    for (const path of this.#lines.keys()) {
      const line = this.get(path);
      if (line) yield line;
    }
  }

  set(path: string, line: FileRecord): void {
    this.#lines.set(path, line);
  }

  setPlace(path: string, file: string, offset: number): void {
    if (this.#logs.at(-1)?.file !== file) this.#logs.push({ file, descriptor: openSync(file, "r") });
    this.#lines.set(path, (this.#logs.length - 1) * LOG_SPAN + offset);
  }

  close(): void {
    for (const { descriptor } of this.#logs.splice(0)) closeSync(descriptor);
  }

  /** A line that can no longer be read is no line, which is always safe. */
  #load(place: number, buffer = this.#buffer): FileRecord | undefined {
    try {
      const { descriptor } = this.#logs[Math.floor(place / LOG_SPAN)] as { descriptor: number };
      const length = readSync(descriptor, buffer, 0, buffer.length, place % LOG_SPAN);
      const end = buffer.indexOf(10);
      if (end >= 0 && end < length) return parseLine(buffer.toString("utf8", 0, end)) as FileRecord | undefined;
      return buffer === this.#buffer ? this.#load(place, Buffer.allocUnsafe(LONGEST_LINE_BYTES)) : undefined;
    } catch {
      return undefined;
    }
  }
}
