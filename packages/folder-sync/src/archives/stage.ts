import { createReadStream, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join, posix, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { FingerprintMap, Namer } from "@dl/manifest/internal";
import { DownloadError, errnoOf, isContained, lstatOf, printable } from "@dl/paths-errors";
import { DiskSpace } from "@dl/transfer";
import { checkCount, checkExpansion, type FileMember, type Member } from "@dl/unpack/internal";
import type { Folder } from "../folder.js";
import { RECORD_FOLDER } from "../paths.js";
import type { MemberRecord } from "./archive-record.js";
import { Flusher } from "./flusher.js";
import { LineWriter, readLines } from "./line-file.js";
import { PAUSE_BYTES, type WriteTerms, writeMember, writeScratch } from "./writing.js";

const FILES_A_FOLDER = 4096;
/** The disk is asked for its free space once in so many bytes, of which a file takes at least a block. */
const [ROOM_STEP_BYTES, BLOCK_BYTES] = [16 * 1024 * 1024, 4096];
/** Writes are synchronous, so the sockets get a turn after so many members. */
const PAUSE_MEMBERS = 128;
const MOST_NOTES = 20;
/** Too short to be refused by any system, whatever its characters. */
const SHORT_PATH_LENGTH = 200;

/** A member that waits for its name. A link, or a file that is whole, dated and flushed, lies at `Stage.fileOf(index)`. */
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
  #bytes = 0;
  readonly #notes: string[] = [];
  #noteCount = 0;
  readonly #files: LineWriter<StagedMember>;
  readonly #others: LineWriter<StagedMember>;
  readonly #flusher: Flusher;
  #madeFolder = "";
  #room = 0;
  #count = 0;
  #heldCount = 0;
  /** The first member of each name, and for the few names that come again, the last. */
  #firstOfName = new FingerprintMap();
  readonly #lastOfName = new Map<string, number>();
  readonly #numbered = new Map<string, string>();

  constructor(
    readonly folder: string,
    private readonly terms: StageTerms,
  ) {
    mkdirSync(folder, { recursive: true });
    this.#flusher = new Flusher(folder, (index) => this.fileOf(index));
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
    return [this.folder, Math.floor(index / FILES_A_FOLDER), index].join(sep);
  }

  /** Throws `disk_full` unless so many more bytes fit. */
  needRoom(bytes: number): void {
    const progress = () => ({ bytes: 0, fetchedBytes: 0, size: bytes });
    new DiskSpace().reserve({ path: this.terms.folder.absolute(this.terms.archivePath), progress, evict() {} }, bytes);
  }

  /** Nothing is still being written once this has settled. */
  async fill(members: Iterable<Member> | AsyncIterable<Member>): Promise<void> {
    const namer = new Namer({ isExact: this.terms.isExact, hasSidecars: false });
    for (const path of this.terms.reserved) namer.claim(path);
    try {
      for await (const member of members) {
        if (this.#count % PAUSE_MEMBERS === 0) await nextTurn();
        this.terms.signal.throwIfAborted();
        await this.#take(member, namer);
      }
      await this.#flusher.finish();
      this.#files.flush();
      this.#others.flush();
    } finally {
      await this.#flusher.stop();
      this.#firstOfName = new FingerprintMap();
    }
  }

  /** Writes bytes that are only to be looked into, such as an archive inside this one. Gives their file. */
  async hold(content: Pick<FileMember, "size" | "holeBytes" | "body">): Promise<string> {
    checkCount(this.#count + ++this.#heldCount);
    const path = join(this.folder, `held-${this.#heldCount}`);
    await writeScratch(path, content, this.#termsOfWriting);
    return path;
  }

  /** For an archive inside this one that is read as it passes. */
  countPassing(bytes: number): void {
    checkCount(this.#count + ++this.#heldCount);
    this.#bytes += bytes;
    checkExpansion(this.#bytes, this.terms.archiveSize);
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
    checkCount(this.#count + this.#heldCount);
    if (member.kind === "folder") {
      return this.#others.add({ index, path: member.path, isFolder: true, mtimeMs: member.modified?.getTime() });
    }
    const file = member.kind === "copy" ? this.#original(member) : member;
    if (!file) return this.note(`${member.name} is left out: it is a hard link to no file in the archive.`);
    const path = this.#pathOf(member, index, namer);
    // Now, while nothing has been published.
    this.terms.folder.pathGuard.check(path);
    if (path.length > SHORT_PATH_LENGTH) checkLength(this.terms.folder.absolute(path));
    const placed = { index, path, name: member.name === path ? undefined : member.name };
    const staged = this.fileOf(index);
    if (dirname(staged) !== this.#madeFolder) mkdirSync(dirname(staged));
    this.#madeFolder = dirname(staged);
    if (file.kind === "link") return this.#link({ ...placed, link: file.target }, staged);

    const written = await writeMember(staged, file, this.#termsOfWriting);
    this.#files.add({ ...placed, ...written, isExecutable: file.isExecutable || undefined });
    this.#flusher.add(index, written.size);
  }

  #link(member: StagedMember & { link: string }, staged: string): void {
    const { path, name = path, link } = member;
    if (leadsOut(this.terms.folder, path, link))
      return this.note(`${name} is left out: it is a link to ${link}, which is outside the folder.`);
    try {
      symlinkSync(link, staged);
      this.#others.add(member);
    } catch (error) {
      if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(errnoOf(error) ?? "")) throw error;
      this.note(`${name} is left out: it is a link, and none can be made here.`);
    }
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
  #original(copy: Extract<Member, { kind: "copy" }>): FileMember | undefined {
    const index = this.#lastOfName.get(copy.of) ?? this.#firstOfName.get(copy.of);
    if (index === undefined) return undefined;
    const path = this.fileOf(index);
    const stats = lstatOf(path);
    if (!stats?.isFile()) return undefined;
    const { size } = stats;
    return {
      ...copy,
      kind: "file",
      size,
      body: createReadStream(path, { highWaterMark: Math.min(size + 1, PAUSE_BYTES) }),
    };
  }

  get #termsOfWriting(): WriteTerms {
    return { signal: this.terms.signal, makeRoom: (bytes) => this.#makeRoom(bytes) };
  }

  #makeRoom(size: number): void {
    this.#bytes += size;
    checkExpansion(this.#bytes, this.terms.archiveSize);
    this.#room -= Math.max(size, BLOCK_BYTES);
    if (this.#room >= 0) return;
    this.needRoom(size);
    this.#room = ROOM_STEP_BYTES;
  }
}

/** An archive's links cannot lead one out, but the user's can: on the way to it, or on the way to its target. */
function leadsOut(folder: Folder, path: string, target: string): boolean {
  const { root, pathGuard } = folder;
  if (pathGuard.kindOf(path) === "linked") {
    const end = dirname(folder.absolute(path)) + sep + target;
    return !isContained(end, root) || isContained(end, join(root, RECORD_FOLDER));
  }
  return pathGuard.kindOf(posix.join(path, "..", target, "_")) === "outside";
}

function checkLength(path: string): void {
  try {
    lstatSync(path);
  } catch (error) {
    if (errnoOf(error) !== "ENAMETOOLONG") return;
    const message = `The path that starts with ${path.slice(0, SHORT_PATH_LENGTH)} is too long for this system.`;
    throw new DownloadError("validation", printable(message), { hint: "Leave it out with --members." });
  }
}
