import { randomBytes } from "node:crypto";
import { closeSync, fdatasyncSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Claim, claimPath, isFlushUnsupported, liveOwner, removeFile } from "@dl/file-claim/internal";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import { listFolder } from "../paths.js";

const HEADING = '{"version":1}';
const BATCH_MS = 200;
const BATCH_LENGTH = 64 * 1024;
const READ_BYTES = 1024 * 1024;
const JOIN_ATTEMPTS = 5;
const NEWLINE = 10;

/** A line in a buffer that will be used again, and where it is on disk. */
export interface RawLine {
  bytes: Buffer;
  start: number;
  end: number;
  file: string;
  offset: number;
  /** The size of that file. */
  logBytes: number;
}

/**
 * Lines that any number of processes add to. Each appends only to a log of its own, because NFS has no atomic append,
 * and holds a claim while it does, so that the others know whether they are alone.
 */
export class Journal {
  /** How far each log has been read. */
  readonly #positions = new Map<string, number>();
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  #claim: Claim | undefined;
  #log: { name: string; descriptor: number } | undefined;
  #batch = "";
  #timer: NodeJS.Timeout | undefined;
  #urgentWrite: NodeJS.Immediate | undefined;

  /** @param onFailure Told when a batch cannot be written, which costs later runs time and this one nothing. */
  constructor(
    private readonly folder: string,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get hasJoined(): boolean {
    return this.#claim !== undefined;
  }

  /** Gives the whole lines that have been written since the last call, by any process. */
  read(onLine: (line: RawLine) => void): void {
    // A log that has gone was merged into a new one.
    while (!this.logs().every((name) => this.#readLog(name, onLine)));
  }

  /** Makes the folder, and tells others that this process is writing. Gives the name of its claim. */
  join(): string {
    for (let attempt = 1; !this.#claim; attempt++) {
      try {
        mkdirSync(this.folder, { recursive: true });
        this.#claim = claimPath(join(this.folder, `${newId()}.claim`));
      } catch (error) {
        // A run that ends with nothing on record removes the empty folder.
        if (errnoOf(error) !== "ENOENT" || attempt === JOIN_ATTEMPTS) throw error;
      }
    }
    return basename(this.#claim.file, ".claim");
  }

  /** An urgent line is written in this turn of the event loop. */
  append(line: object, isUrgent = false): void {
    this.#batch += `${JSON.stringify(line)}\n`;
    if (isUrgent) this.#urgentWrite ??= setImmediate(() => this.flush());
    if (this.#batch.length >= BATCH_LENGTH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS).unref();
  }

  flush(): void {
    try {
      this.#write();
    } catch (error) {
      this.onFailure(error);
    }
  }

  /** Like `flush`, but outlasts a power cut, and throws if it cannot. */
  commit(): void {
    this.#write();
    try {
      if (this.#log) fdatasyncSync(this.#log.descriptor);
    } catch (error) {
      if (!isFlushUnsupported(error)) throw error;
    }
  }

  logs(): string[] {
    return listFolder(this.folder).filter((name) => /^[\w-]+\.jsonl$/.test(name));
  }

  /** Also clears the claims of processes that have died. */
  isAlone(): boolean {
    const claims = listFolder(this.folder).filter((name) => name.endsWith(".claim"));
    const others = claims.map((name) => join(this.folder, name)).filter((file) => file !== this.#claim?.file);
    if (others.some((file) => liveOwner(file))) return false;
    for (const file of others) removeFile(file);
    return true;
  }

  /** Puts lines in the place of logs that have been read, and that nobody is writing. */
  rewrite(merged: readonly string[], ...parts: Array<Iterable<object>>): void {
    this.#closeLog();
    for (const lines of parts) {
      for (const line of lines) {
        this.#batch += `${JSON.stringify(line)}\n`;
        if (this.#batch.length >= BATCH_LENGTH) this.#write();
      }
    }
    this.commit();
    for (const name of merged) removeFile(join(this.folder, name));
  }

  close(): void {
    this.flush();
    this.#closeLog();
    this.#claim?.release();
    this.#claim = undefined;
  }

  #write(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#urgentWrite);
    const batch = this.#batch;
    [this.#timer, this.#urgentWrite, this.#batch] = [undefined, undefined, ""];
    if (batch === "") return;
    this.join();
    try {
      writeFileSync((this.#log ?? this.#openLog()).descriptor, batch);
    } catch (error) {
      // It may end in half a line, which would spoil the next.
      this.#closeLog();
      throw error;
    }
  }

  #openLog(): { descriptor: number } {
    const name = `${newId()}.jsonl`;
    this.#log = { name, descriptor: openSync(join(this.folder, name), "wx") };
    writeFileSync(this.#log.descriptor, `${HEADING}\n`);
    return this.#log;
  }

  #closeLog(): void {
    if (this.#log) closeSync(this.#log.descriptor);
    this.#log = undefined;
  }

  /** False if the log is no longer there. */
  #readLog(name: string, onLine: (line: RawLine) => void): boolean {
    const file = join(this.folder, name);
    let descriptor: number | undefined;
    try {
      descriptor = openSync(file, "r");
      const buffer = this.#buffer;
      const logBytes = fstatSync(descriptor).size;
      for (let position = this.#positions.get(name) ?? 0; ; ) {
        const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, READ_BYTES, position));
        const whole = bytes.lastIndexOf(NEWLINE) + 1;
        if (whole === 0) return true;
        for (let start = 0, end = 0; start < whole; start = end + 1) {
          end = bytes.indexOf(NEWLINE, start);
          if (position + start === 0) checkVersion(bytes.toString("utf8", 0, end), file);
          else onLine({ bytes, start, end, file, offset: position + start, logBytes });
        }
        position += whole;
        this.#positions.set(name, position);
      }
    } catch (error) {
      if (!["ENOENT", "ESTALE"].includes(errnoOf(error) ?? "")) throw error;
      return this.logs().includes(name);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}

function checkVersion(heading: string, file: string): void {
  if (Number(/^\{"version":(\d+)/.exec(heading)?.[1] ?? 1) === 1) return;
  throw new DownloadError("validation", printable(`${file} was written by a newer release.`), {
    hint: "Upgrade, or delete the folder that it is in, which costs only time.",
  });
}

/** Sorts by age. */
function newId(): string {
  return `${Date.now().toString(36)}-${randomBytes(6).toString("hex")}`;
}
