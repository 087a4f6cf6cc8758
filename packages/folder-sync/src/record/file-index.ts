import { closeSync, openSync, readSync } from "node:fs";
import { FingerprintMap } from "@dl/manifest/internal";
import { type FileRecord, parseLine } from "./lines.js";

/** A log's number and an offset in it share one number, which takes a tenth of the memory of a parsed line. */
const LOG_SPAN = 2 ** 40;
const LINE_BYTES = 1024;
const LONGEST_LINE_BYTES = 1024 * 1024;

/** The latest line for each path. Those of a very long log stay on disk until they are asked for. */
export class FileIndex {
  readonly #indexOf = new FingerprintMap();
  /** Each is a line, or its place in a log. */
  readonly #lines: Array<FileRecord | number> = [];
  /** Held open, so that another run may merge them away meanwhile. */
  readonly #logs: Array<{ file: string; descriptor: number }> = [];
  readonly #buffer = Buffer.allocUnsafe(LINE_BYTES);

  get size(): number {
    return this.#lines.length;
  }

  has(path: string): boolean {
    return this.#indexOf.get(path) !== undefined;
  }

  get(path: string): FileRecord | undefined {
    const index = this.#indexOf.get(path);
    return index === undefined ? undefined : this.#lineAt(index);
  }

  *values(): Iterable<FileRecord> {
    for (const index of this.#lines.keys()) {
      const line = this.#lineAt(index);
      if (line) yield line;
    }
  }

  set(path: string, line: FileRecord): void {
    this.#hold(path, line);
  }

  setPlace(path: string, file: string, offset: number): void {
    if (this.#logs.at(-1)?.file !== file) this.#logs.push({ file, descriptor: openSync(file, "r") });
    this.#hold(path, (this.#logs.length - 1) * LOG_SPAN + offset);
  }

  close(): void {
    for (const { descriptor } of this.#logs.splice(0)) closeSync(descriptor);
  }

  #hold(path: string, held: FileRecord | number): void {
    const index = this.#indexOf.get(path);
    if (index === undefined) this.#indexOf.add(path, this.#lines.push(held) - 1);
    else this.#lines[index] = held;
  }

  #lineAt(index: number): FileRecord | undefined {
    const held = this.#lines[index];
    return typeof held === "number" ? this.#load(held) : held;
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
