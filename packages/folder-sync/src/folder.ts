import { join, resolve, sep } from "node:path";
import type { Entry } from "@dl/manifest";
import { hashFile } from "@dl/part-writer";
import type { Checksum } from "@dl/paths-errors";
import { statOf } from "@dl/paths-errors";
import { limitFunction } from "p-limit";
import { type Decision, decide, digestIn, type Found, type Standing, standingOf } from "./decision.js";
import { folderOf } from "./paths.js";
import { keyOf } from "./record/keys.js";
import type { FileRecord } from "./record/lines.js";
import { FolderRecord } from "./record/record.js";
import { Copies } from "./reuse/copies.js";
import { Routes } from "./routes.js";
import { type NameRegister, ServerNames } from "./server-names.js";

// Enough to keep a disk busy while another file is being hashed.
const HASHES_AT_ONCE = 4;

export interface FolderOptions {
  /** Fetch everything, whatever is there. */
  force?: boolean;
  /** Trust every file that is there, with no request and no hashing. */
  skipExisting?: boolean;
  /** Take a file that is on no record as current if it has the right size, unless its checksum says otherwise. */
  adopt?: boolean;
  /** The folder is not a synced one, and gets no record. What is learned of its files goes in `recordFolder`, or nowhere. */
  isTransient?: boolean;
  recordFolder?: string;
  /** Fetch a large file even if this machine already holds its bytes. */
  noReuse?: boolean;
  /** Lets servers name the entries whose `isNamed` is false. */
  serverNames?: {
    /** Holds the paths of all other entries. */
    register: NameRegister;
    /** The checksum of an entry, which may depend on the name that it gets. */
    checksumOf?: (entry: Entry, path: string) => Checksum | undefined;
  };
  /** Told when the record cannot be written, which costs later runs time and this one nothing. */
  onRecordFailure?: (error: unknown) => void;
}

/** An entry's path, as the disk and the record have it now. */
export interface Sighting {
  key: string;
  recorded: FileRecord | undefined;
  found: Found | undefined;
  standing: Standing;
  decision: Decision;
}

/** A folder and its record. Opening one writes nothing; close it if it has been synced or verified. */
export class Folder {
  readonly root: string;
  readonly record: FolderRecord;
  readonly routes: Routes;
  /** Undefined where nothing is to be reused. */
  readonly copies: Copies | undefined;
  readonly #prefix: string;
  readonly #names: ServerNames | undefined;
  readonly hash = limitFunction(hashFile, { concurrency: HASHES_AT_ONCE });

  constructor(
    path: string,
    readonly options: FolderOptions = {},
  ) {
    this.root = resolve(path);
    this.#prefix = join(this.root, sep);
    this.record = new FolderRecord(this.root, options.onRecordFailure, options.recordFolder);
    this.copies = options.force || options.noReuse ? undefined : new Copies(this);
    this.routes = new Routes(this.root);
    this.#names = options.serverNames && new ServerNames(this.root, this.record, options.serverNames.register);
  }

  get keepsRecord(): boolean {
    return !this.options.isTransient || this.options.recordFolder !== undefined;
  }

  absolute(path: string): string {
    // Paths are already normal, and joining them is a cost for each file.
    return sep === "/" ? this.#prefix + path : join(this.root, path);
  }

  /** The entry under the name that it is known to have. Undefined while only its server knows. */
  named<E extends Entry>(entry: E): E | undefined {
    if (!this.#names || entry.isNamed !== false) return entry;
    const path = this.#names.recall(entry);
    return path === undefined ? undefined : this.#withName(entry, path);
  }

  /** The entry under the name that it gets for its server's offer. Writes to disk. */
  name<E extends Entry>(entry: E, offered: string, adoptsExisting: boolean): E {
    const names = this.options.isTransient ? undefined : this.#names;
    const path = names?.assign(entry, offered, adoptsExisting) ?? folderOf(entry.path) + offered;
    this.routes.check(path);
    if (!names && this.keepsRecord) this.#names?.note(entry, path);
    return this.#withName(entry, path);
  }

  /** With `isHasty`, a path on no record is left for the engine to look at, which spares a first run a call a file. */
  sight(entry: Entry, isHasty = false): Sighting {
    const key = keyOf(entry);
    const recorded = this.record.get(entry.path);
    if (isHasty && !recorded && !this.options.skipExisting) {
      return this.#judge(entry, { key, recorded, found: undefined, standing: "unrecorded" });
    }
    const found = this.fileAt(entry.path);
    return this.#judge(entry, { key, recorded, found, standing: standingOf(recorded, found) });
  }

  /** Settles whether a `touched` file was edited, or only copied or given another time. */
  async lookCloser(entry: Entry, sighting: Sighting, signal?: AbortSignal): Promise<Sighting> {
    const { recorded, found } = sighting;
    if (!recorded || !found) return sighting;
    const at = this.record.timeFor(entry.path);
    if (!(await this.holds(recorded, signal))) return this.#judge(entry, { ...sighting, standing: "edited" });
    const renewed = { ...recorded, at, mtimeMs: found.mtimeMs, left: undefined };
    this.record.put(renewed);
    return this.#judge(entry, { ...sighting, recorded: renewed, standing: "untouched" });
  }

  /** A file's SHA-256, from the record if it is untouched. Undefined if there is no file. */
  async sha256Of(path: string, signal?: AbortSignal): Promise<string | undefined> {
    const [recorded, found] = [this.record.get(path), this.fileAt(path)];
    const known = standingOf(recorded, found) === "untouched" ? recorded?.sha256 : undefined;
    return found && (known ?? this.hash(this.absolute(path), "sha256", signal));
  }

  /** Whether the file has its recorded digest. */
  async holds(recorded: FileRecord, signal?: AbortSignal): Promise<boolean> {
    const digest = digestIn(recorded);
    return !!digest && (await this.hash(this.absolute(recorded.path), digest.algorithm, signal)) === digest.hex;
  }

  fileAt(path: string): Found | undefined {
    const stats = statOf(this.absolute(path));
    return stats?.isFile() ? { size: stats.size, mtimeMs: stats.mtimeMs, ctimeMs: stats.ctimeMs } : undefined;
  }

  /** Writes what the record has waiting. Never throws. */
  close(): void {
    this.record.close();
  }

  #withName<E extends Entry>(entry: E, path: string): E {
    const checksum = this.options.serverNames?.checksumOf?.(entry, path) ?? entry.checksum;
    return { ...entry, path, isNamed: true, checksum };
  }

  #judge(entry: Entry, { key, recorded, found, standing }: Omit<Sighting, "decision">): Sighting {
    const { force, skipExisting } = this.options;
    const isTrusted = skipExisting && standing !== "absent";
    const decision = force ? "fetch" : isTrusted ? "keep" : decide(entry, key, recorded, standing);
    return { key, recorded, found, standing, decision };
  }
}
