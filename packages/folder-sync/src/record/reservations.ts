// A name from a server is reserved by creating a file for it, which only one process can do, on NFS too.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeFile, sleepSync } from "@dl/file-claim/internal";
import { errnoOf } from "@dl/paths-errors";
import { listFolder, removeIfEmpty } from "../paths.js";
import { digestOf } from "./keys.js";
import { type NameRecord, parseLine } from "./lines.js";

const WRITER_WAIT_MS = 1000;
const POLL_MS = 5;

export class Reservations {
  readonly #seen = new Set<string>();

  constructor(private readonly folder: string) {}

  get count(): number {
    return this.#seen.size;
  }

  /** Those made since the last call, by other processes. */
  read(): NameRecord[] {
    const files = listFolder(this.folder).map((name) => join(this.folder, name));
    return files.filter((file) => !this.#seen.has(file)).flatMap((file) => this.#readFile(file) ?? []);
  }

  has(name: string): boolean {
    return existsSync(this.#fileOf(name));
  }

  /** The reservation that stands for the name: this one, an earlier one, or undefined if a crash tore that. */
  make(reservation: NameRecord): NameRecord | undefined {
    const file = this.#fileOf(reservation.name);
    mkdirSync(this.folder, { recursive: true });
    try {
      writeFileSync(file, `${JSON.stringify(reservation)}\n`, { flag: "wx" });
      this.#seen.add(file);
      return reservation;
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") throw error;
    }
    for (let waitedMs = 0; waitedMs < WRITER_WAIT_MS; waitedMs += POLL_MS) {
      const earlier = this.#readFile(file);
      if (earlier) return earlier;
      sleepSync(POLL_MS);
    }
    return undefined;
  }

  /** Removes those that have been read, once they are in a log. */
  clear(): void {
    for (const file of this.#seen) removeFile(file);
    this.#seen.clear();
    removeIfEmpty(this.folder);
  }

  #fileOf(name: string): string {
    return join(this.folder, digestOf(name.normalize("NFC").toLowerCase()));
  }

  #readFile(file: string): NameRecord | undefined {
    this.#seen.add(file);
    try {
      const line = parseLine(readFileSync(file, "utf8"));
      return line && "name" in line ? line : undefined;
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }
}
