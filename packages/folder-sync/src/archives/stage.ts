import { chmodSync, createReadStream, mkdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Namer } from "@dl/manifest";
import { FileWriter, type Published, publishSmall, SMALL_FILE_BYTES } from "@dl/part-writer";
import { FingerprintMap, printable, statOf } from "@dl/paths-errors";
import { DiskSpace } from "@dl/transfer";
import { type Body, checkExpansion, type FileMember, type Member } from "@dl/unpack";
import type { Folder } from "../folder.js";
import type { MemberRecord } from "./archive-record.js";
import { LineWriter, readLines } from "./line-file.js";

/** What may be on its way to the disk while later members are read. */
const [FILES_AHEAD, BYTES_AHEAD] = [1024, 24 * 1024 * 1024];
const FILES_A_FOLDER = 4096;
/** The disk is asked for its free space once in so many bytes, of which a file takes at least a block. */
const [ROOM_STEP_BYTES, BLOCK_BYTES] = [16 * 1024 * 1024, 4096];
const MOST_NOTES = 20;

/** A member that waits for its name. A file lies whole, dated and flushed at `Stage.fileOf(index)`. */
export interface StagedMember extends MemberRecord {
  index: number;
  mtimeMs?: number;
  isExecutable?: boolean;
  isFolder?: boolean;
}

export interface StageTerms {
  folder: Folder;
  archivePath: string;
  archiveSize: number;
  /** Whether the disk tells apart names that differ by case. */
  isExact: boolean;
  /** Paths that no member may have. */
  reserved: readonly string[];
  signal: AbortSignal;
}

/** One archive's members, written to a folder of their own until the archive has passed its checks. */
export class Stage {
  /** Of regular files. */
  count = 0;
  bytes = 0;
  readonly #notes: string[] = [];
  #noteCount = 0;
  readonly #files: LineWriter<StagedMember>;
  readonly #others: LineWriter<StagedMember>;
  readonly #writing: Array<{ done: Promise<StagedMember>; size: number }> = [];
  #bytesAhead = 0;
  #room = 0;
  #count = 0;
  /** The first member of each name, and for the few names that come again, the last. */
  #firstOfName = new FingerprintMap();
  readonly #lastOfName = new Map<string, number>();
  readonly #numbered = new Map<string, string>();

  constructor(
    readonly folder: string,
    private readonly terms: StageTerms,
  ) {
    mkdirSync(folder, { recursive: true });
    this.#files = new LineWriter(join(folder, "files"));
    this.#others = new LineWriter(join(folder, "others"));
  }

  get notes(): string[] {
    const untold = this.#noteCount - this.#notes.length;
    return untold > 0 ? [...this.#notes, `${untold} more members are left out or renamed.`] : this.#notes;
  }

  note(note: string): void {
    if (++this.#noteCount <= MOST_NOTES) this.#notes.push(printable(note));
  }

  fileOf(index: number): string {
    return join(this.folder, String(Math.floor(index / FILES_A_FOLDER)), String(index));
  }

  /** Throws `disk_full` unless so many more bytes fit. */
  needRoom(bytes: number): void {
    const progress = () => ({ bytes: 0, fetchedBytes: 0, size: bytes });
    new DiskSpace().reserve({ path: this.terms.folder.absolute(this.terms.archivePath), progress, evict() {} }, bytes);
  }

  /** Nothing is still being written once this has settled. */
  async fill(members: AsyncIterable<Member>): Promise<void> {
    const namer = new Namer({ isExact: this.terms.isExact, hasSidecars: false });
    for (const path of this.terms.reserved) namer.claim(path);
    try {
      for await (const member of members) {
        this.terms.signal.throwIfAborted();
        await this.#take(member, namer);
        while (this.#writing.length > FILES_AHEAD || this.#bytesAhead > BYTES_AHEAD) await this.#finishOldest();
      }
      while (this.#writing.length > 0) await this.#finishOldest();
      this.#files.flush();
      this.#others.flush();
    } finally {
      await Promise.allSettled(this.#writing.map(({ done }) => done));
      this.#firstOfName = new FingerprintMap();
    }
  }

  /** The files first, then the links and folders. */
  *members(): Generator<StagedMember> {
    for (const { file } of [this.#files, this.#others]) {
      for (const member of readLines<StagedMember>(file)) {
        const last = member.isFolder ? undefined : this.#lastOfName.get(member.name ?? member.path);
        if ((last ?? member.index) === member.index) yield member;
      }
    }
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  async #take(member: Member, namer: Namer): Promise<void> {
    const index = this.#count++;
    if (member.kind === "folder") {
      return this.#others.add({ index, path: member.path, isFolder: true, mtimeMs: member.modified?.getTime() });
    }
    const file = member.kind === "copy" ? await this.#original(member) : member;
    if (!file) return this.note(`${member.name} is left out: it is a hard link to no file in the archive.`);
    const path = this.#pathOf(member, index, namer);
    // Now, while nothing has been published.
    this.terms.folder.routes.check(path);
    const placed = { index, path, name: member.name === path ? undefined : member.name };
    if (file.kind === "link") return this.#others.add({ ...placed, link: file.target });

    this.#makeRoom(file.size);
    const { published } = await write(this.fileOf(index), file, this.terms.signal);
    const done = published.then(({ size, sha256, written }) => {
      if (file.isExecutable) makeExecutable(this.fileOf(index));
      return { ...placed, size, sha256, mtimeMs: written?.mtimeMs, isExecutable: file.isExecutable || undefined };
    });
    // It is awaited in its turn.
    done.catch(() => {});
    this.#writing.push({ done, size: file.size });
    this.#bytesAhead += file.size;
  }

  #pathOf({ name, path: wanted }: Member, index: number, namer: Namer): string {
    if (this.#firstOfName.get(name) !== undefined) {
      this.#lastOfName.set(name, index);
      return this.#numbered.get(name) ?? wanted;
    }
    this.#firstOfName.add(name, index);
    const path = namer.claim(wanted);
    if (path === wanted) return path;
    this.#numbered.set(name, path);
    this.note(`${name} cannot have that path here, and becomes ${path}.`);
    return path;
  }

  /** A hard link is unpacked as a file of its own, so that editing one does not change another. */
  async #original(copy: Extract<Member, { kind: "copy" }>): Promise<FileMember | undefined> {
    const index = this.#lastOfName.get(copy.of) ?? this.#firstOfName.get(copy.of);
    if (index === undefined) return undefined;
    const path = this.fileOf(index);
    while (!statOf(path) && this.#writing.length > 0) await this.#finishOldest();
    const size = statOf(path)?.size;
    if (size === undefined) return undefined;
    return { ...copy, kind: "file", size, body: createReadStream(path, { highWaterMark: SMALL_FILE_BYTES }) };
  }

  #makeRoom(size: number): void {
    this.count++;
    this.bytes += size;
    checkExpansion(this.bytes, this.terms.archiveSize);
    this.#room -= Math.max(size, BLOCK_BYTES);
    if (this.#room >= 0) return;
    this.needRoom(size);
    this.#room = ROOM_STEP_BYTES;
  }

  async #finishOldest(): Promise<void> {
    const { done, size } = this.#writing.shift() as { done: Promise<StagedMember>; size: number };
    this.#files.add(await done);
    this.#bytesAhead -= size;
  }
}

/** For whoever may read it, as the user's umask has decided. A disk with no modes refuses. */
export function makeExecutable(path: string): void {
  try {
    const { mode } = statSync(path);
    if ((mode & 0o100) === 0) chmodSync(path, mode | ((mode & 0o444) >> 2));
  } catch {}
}

/** Resolves once the body has been read. Hashing and flushing go on beside the next member. */
async function write(path: string, file: FileMember, signal: AbortSignal): Promise<{ published: Promise<Published> }> {
  const { size, modified, body } = file;
  if (size <= SMALL_FILE_BYTES) {
    return { published: publishSmall({ path, chunks: await gather(body), modified, mayRenameAtOnce: true }) };
  }
  mkdirSync(dirname(path), { recursive: true });
  const writer = new FileWriter(path, { resume: false });
  try {
    writer.begin({ size, provenance: undefined });
    for await (const chunk of body) {
      signal.throwIfAborted();
      if (chunk.length > 0) writer.write(writer.held.prefix, chunk);
    }
  } catch (error) {
    await writer.close({ keep: false });
    throw error;
  }
  return { published: writer.publish({ modified, signal }).finally(() => writer.close({ keep: false })) };
}

async function gather(body: Body): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return chunks;
}
