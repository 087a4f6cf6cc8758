import { join, resolve, sep } from "node:path";
import type { Entry } from "@dl/manifest";
import { hashFile } from "@dl/part-writer";
import type { Checksum } from "@dl/paths-errors";
import { statOf } from "@dl/paths-errors";
import { limitFunction } from "p-limit";
import { Aliases } from "./archives/aliases.js";
import { type Decision, decide, digestIn, type FileState, type Found, stateOf } from "./judge.js";
import { PathGuard } from "./path-guard.js";
import { linkTargetOf } from "./paths.js";
import { type HeldEntry, holderOf } from "./record/holders.js";
import type { FileRecord, Holder } from "./record/lines.js";
import { FolderRecord } from "./record/record.js";
import { Copies } from "./reuse/copies.js";
import { recordFolderFor } from "./reuse/user-index.js";
import { ServerNames, type ServerNamesOptions } from "./server-names.js";
import { Wanted, type Wants } from "./wanted.js";

// Enough to keep a disk busy while another file is being hashed.
const HASHES_AT_ONCE = 4;

export interface FolderOptions {
  /** Fetch everything, whatever is there. */
  force?: boolean;
  /** Trust every file that is there, with no request and no hashing. */
  skipExisting?: boolean;
  /** Take a file that is on no record as current if it has the right size, unless its checksum says otherwise. */
  adopt?: boolean;
  /** The folder must hold nothing hidden, so its record is in the user's index, or nowhere if that cannot be written. */
  isRecordApart?: boolean;
  /** Whether a place may be made for it there. */
  mayWrite?: boolean;
  /** @internal */
  wants?: Wants;
  /** Fetch a large file even if this machine already holds its bytes. */
  noReuse?: boolean;
  /** Lets servers name the entries whose `isNamed` is false. */
  serverNames?: ServerNamesOptions & {
    /** The checksum of an entry, which may depend on the name that it gets. */
    checksumOf?: (entry: Entry, path: string) => Checksum | undefined;
  };
  /** Told when the record cannot be written, which costs later runs time and this one nothing. */
  onRecordFailure?: (error: unknown) => void;
}

/** An entry's path as the disk and the record have it now, and what to do about it. */
export interface Judgement {
  holder: Holder & { key: string };
  recorded: FileRecord | undefined;
  found: Found | undefined;
  state: FileState;
  decision: Decision;
}

/** A folder and its record. Opening one writes nothing; close it if it has been synced or verified. */
export class Folder {
  readonly root: string;
  /** @internal */
  readonly record: FolderRecord;
  /** @internal */
  readonly keepsRecord: boolean;
  /** @internal */
  readonly pathGuard: PathGuard;
  /** @internal */
  readonly wanted: Wanted;
  /** @internal Undefined where nothing is to be reused. */
  readonly copies: Copies | undefined;
  /** @internal */
  readonly names: ServerNames | undefined;
  /** @internal */
  readonly aliases: Aliases;
  readonly #prefix: string;
  /** @internal */
  readonly hash = limitFunction(hashFile, { concurrency: HASHES_AT_ONCE });

  constructor(
    path: string,
    readonly options: FolderOptions = {},
  ) {
    this.root = resolve(path);
    this.#prefix = join(this.root, sep);
    const apart = options.isRecordApart ? recordFolderFor(this.root, !!options.mayWrite) : undefined;
    this.keepsRecord = !options.isRecordApart || apart !== undefined;
    this.record = new FolderRecord(this.root, options.onRecordFailure, apart);
    this.copies = options.force || options.noReuse ? undefined : new Copies(this);
    const isMemberLink = (link: string): boolean => !!this.record.get(link)?.link && this.stateAt(link) === "untouched";
    this.pathGuard = new PathGuard(this.root, isMemberLink, !options.isRecordApart);
    this.aliases = new Aliases(this.record);
    this.wanted = new Wanted(this.root, options.wants);
    this.names = options.serverNames && new ServerNames(this.root, this.record, options.serverNames);
  }

  absolute(path: string): string {
    // Paths are already normal, and joining them is a cost for each file.
    return sep === "/" ? this.#prefix + path : join(this.root, path);
  }

  /** @internal The entry under the name that it is known to have. Undefined while only its server knows. */
  named<E extends Entry>(entry: E): E | undefined {
    if (!this.names || entry.isNamed !== false) return this.#underAlias(entry);
    const path = this.names.recall(entry);
    const isAnothers = path !== undefined && !this.names.areKept && this.wanted.hasFile(path, entry);
    return path === undefined || isAnothers ? undefined : this.withName(entry, path);
  }

  /** @internal */
  withName<E extends Entry>(entry: E, path: string): E {
    const checksum = this.options.serverNames?.checksumOf?.(entry, path) ?? entry.checksum;
    return { ...entry, path, isNamed: true, checksum };
  }

  /** @internal With `isHasty`, a path on no record is left for the engine to look at, which spares a first run a call a file. */
  judge(entry: HeldEntry, isHasty = false): Judgement {
    const holder = holderOf(entry);
    const recorded = this.record.get(entry.path);
    if (isHasty && !recorded && !this.options.skipExisting) {
      return this.#decide(entry, { holder, recorded, found: undefined, state: "unrecorded" });
    }
    const found = this.#foundAt(entry.path, entry.link ?? recorded?.link);
    return this.#decide(entry, { holder, recorded, found, state: stateOf(recorded, found) });
  }

  /** @internal */
  stateAt(path: string, recorded = this.record.get(path)): FileState {
    return stateOf(recorded, this.#foundAt(path, recorded?.link));
  }

  /** @internal Settles whether a `touched` file was edited, or only copied or given another time. */
  async lookCloser(entry: Entry, judgement: Judgement, signal?: AbortSignal): Promise<Judgement> {
    const { recorded, found } = judgement;
    if (!recorded || !found) return judgement;
    const at = this.record.timeFor(entry.path);
    if (!(await this.holds(recorded, signal))) return this.#decide(entry, { ...judgement, state: "edited" });
    const renewed = { ...recorded, at, mtimeMs: found.mtimeMs, left: undefined };
    this.record.put(renewed);
    return this.#decide(entry, { ...judgement, recorded: renewed, state: "untouched" });
  }

  /** A file's SHA-256, from the record if it is untouched. Undefined if there is no file. */
  async sha256Of(path: string, signal?: AbortSignal): Promise<string | undefined> {
    const [recorded, found] = [this.record.get(path), this.fileAt(path)];
    const known = stateOf(recorded, found) === "untouched" ? recorded?.sha256 : undefined;
    return found && (known ?? this.hash(this.absolute(path), "sha256", signal));
  }

  /** @internal Whether the file has its recorded digest. */
  async holds(recorded: FileRecord, signal?: AbortSignal): Promise<boolean> {
    const digest = digestIn(recorded);
    return !!digest && (await this.hash(this.absolute(recorded.path), digest.algorithm, signal)) === digest.hex;
  }

  /** @internal */
  fileAt(path: string): Found | undefined {
    const stats = statOf(this.absolute(path));
    return stats?.isFile() ? { size: stats.size, mtimeMs: stats.mtimeMs, ctimeMs: stats.ctimeMs } : undefined;
  }

  /** Writes what the record has waiting. Never throws. */
  close(): void {
    this.record.close();
  }

  #underAlias<E extends Entry>(entry: E): E {
    const path = this.aliases.of(entry);
    const isAnothers = path !== undefined && !this.names?.areKept && this.wanted.hasFile(path, entry);
    return path === undefined || isAnothers ? entry : { ...entry, path, isNamed: true };
  }

  /** A link stands for the file that it leads to, except where an archive has or had one. */
  #foundAt(path: string, link: string | undefined): Found | undefined {
    const target = link === undefined ? undefined : linkTargetOf(this.absolute(path));
    return target === undefined ? this.fileAt(path) : { size: 0, mtimeMs: 0, ctimeMs: 0, link: target };
  }

  /** Whether a member's path is on record as another wanted file's, which no trust can make pass for this one. */
  #holdsRivalOf(entry: HeldEntry): boolean {
    const { path, holder } = entry;
    const line = holder?.archive === undefined ? undefined : this.record.latest(path);
    if (!line || line.key === holder?.key) return false;
    return this.wanted.hasFile(path, entry) || this.wanted.archiveWith(path, line.sha256 ?? line.link) !== undefined;
  }

  #decide(entry: HeldEntry, { holder, recorded, found, state }: Omit<Judgement, "decision">): Judgement {
    const { force, skipExisting } = this.options;
    const isTrusted = skipExisting && state !== "absent" && !this.#holdsRivalOf(entry);
    const decision = force ? "fetch" : isTrusted ? "keep" : decide(entry, holder.key, recorded, state);
    return { holder, recorded, found, state, decision };
  }
}
