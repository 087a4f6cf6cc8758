import { chmodSync, lutimesSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { removeFile } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { publish } from "@dl/part-writer";
import { errnoOf, isContained, lstatOf } from "@dl/paths-errors";
import type { OldFile } from "@dl/transfer";
import { standingOf } from "../decision.js";
import { folderOf, linkTargetOf, RECORD_FOLDER } from "../paths.js";
import { digestOf, keyOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import { Routes } from "../routes.js";
import { type MemberRecord, recordedMembers } from "./archive-record.js";
import { unpinnedTest } from "./choice.js";
import type { LineWriter } from "./line-file.js";
import type { Stage, StagedMember } from "./stage.js";
import type { Turn, Workshop } from "./workshop.js";

/** The work is nearly all synchronous, and other downloads must go on. */
const MEMBERS_A_TURN = 256;
const NO_PREFIX = { path: "", isPrefix: async () => false };

/** One archive's members under their final names: whether they are still there, and putting them there. */
export class Members<E extends Entry> {
  /** The regular files that `publish` has put in place, or found there. */
  readonly published = { count: 0, bytes: 0 };
  /** What each of their lines says of the archive. */
  readonly #origin: Pick<FileRecord, "key" | "archive" | "listing" | "listedAs">;
  /** The last folder that was found fit to write in. */
  #ready = "";
  #count = 0;
  readonly #isUnpinned: (member: MemberRecord) => boolean;

  constructor(
    private readonly shop: Workshop<E>,
    private readonly entry: E,
    private readonly turn: Turn,
    private readonly signal: AbortSignal,
  ) {
    const { path, listing, listedAs = path } = entry;
    this.#isUnpinned = unpinnedTest(entry);
    const listed = listing === undefined ? {} : { listing: digestOf(listing), listedAs };
    this.#origin = { key: keyOf(entry), archive: path, listing: undefined, listedAs: undefined, ...listed };
  }

  /** Changes when the members' lines have to. */
  get origin(): string {
    return digestOf(JSON.stringify(this.#origin));
  }

  /** Those on the archive's record that are gone or edited. It stops looking after `most`. */
  async lost(most: number): Promise<MemberRecord[]> {
    const { folder } = this.shop;
    const lost: MemberRecord[] = [];
    for (const member of recordedMembers(folder.root, this.entry.path)) {
      if (++this.#count % MEMBERS_A_TURN === 0) await this.#pause();
      if (this.#isUnpinned(member)) continue;
      const line = folder.record.get(member.path);
      if (member.isShadowed || (line && line.archive !== this.entry.path)) {
        await this.turn.come();
        if (this.#isAnothers(member.path)) continue;
      }
      if (this.#isVouchedFor(member, line) || (await this.#isThere(member, line))) continue;
      if (lost.push(member) === most) break;
    }
    return lost;
  }

  /** For an archive that has not changed, though its address or the action may have. */
  async renew(): Promise<void> {
    const { folder, act } = this.shop;
    for (const member of recordedMembers(folder.root, this.entry.path)) {
      if (++this.#count % MEMBERS_A_TURN === 0) await this.#pause();
      const line = folder.record.get(member.path);
      if (line?.archive !== this.entry.path) continue;
      const renewed = this.#withOrigin(line);
      if (line.sha256) act?.(this.entry, renewed);
    }
  }

  /** Gives staged members their names, and adds them to `list`. The archive's turn must have come. */
  async publish(stage: Stage, list: LineWriter<MemberRecord> | undefined): Promise<void> {
    const folders: StagedMember[] = [];
    for (const member of stage.members()) {
      if (++this.#count % MEMBERS_A_TURN === 0) await this.#pause();
      const { path, name, size, sha256, link } = member;
      const listed: MemberRecord = { path, name, size, sha256, link };
      if (member.isFolder) folders.push(member);
      else if (this.#isUnpinned(member)) list?.add({ ...listed, isShadowed: true });
      else if (this.#isAnothers(path)) {
        stage.note(`${name ?? path} is left out: another input has ${path}.`);
        list?.add({ ...listed, isShadowed: true });
      } else if (link === undefined) {
        await this.#publishFile(member, stage);
        this.published.count++;
        this.published.bytes += size ?? 0;
        list?.add(listed);
      } else if (await this.#publishLink(member, link, stage)) list?.add(listed);
    }
    list?.flush();
    this.#publishFolders(folders);
  }

  async #publishFile(member: StagedMember, stage: Stage): Promise<void> {
    const { folder, act } = this.shop;
    const { path, index, size = 0, mtimeMs = 0 } = member;
    const known = folder.record.get(path);
    const final = folder.absolute(path);
    if (folder.options.skipExisting && lstatOf(final)) return;
    let line = known && !folder.options.force && this.#isVouchedFor(member, known) && this.#withOrigin(known);
    if (!line) {
      await this.#makeFolderOf(path);
      const { written, kept } = await publish({
        path: final,
        partPath: stage.fileOf(index),
        flushed: { size, mtimeMs },
        beforeReplace: (old) => this.#makeWay(path, old),
        signal: this.signal,
      });
      if (kept && member.isExecutable) makeExecutable(final);
      line = this.#record(member, written.mtimeMs, kept ? (known ?? "found") : undefined);
    }
    act?.(this.entry, line);
  }

  /** False if it is left out. */
  async #publishLink(member: StagedMember, target: string, stage: Stage): Promise<boolean> {
    const { folder } = this.shop;
    const { path, name = path } = member;
    const final = folder.absolute(path);
    await this.#makeFolderOf(path);
    // The archive's own links cannot lead it out, but one of the user's can.
    const end = dirname(final) + sep + target;
    if (!isContained(end, folder.root) || isContained(end, join(folder.root, RECORD_FOLDER))) {
      stage.note(`${name} is left out: it is a link to ${target}, which is outside the folder.`);
      return false;
    }
    if (linkTargetOf(final) !== target) {
      if (folder.options.skipExisting && lstatOf(final)) return true;
      await this.#makeWay(path, NO_PREFIX);
      removeFile(final);
      try {
        symlinkSync(target, final);
      } catch (error) {
        if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(errnoOf(error) ?? "")) throw error;
        stage.note(`${name} is left out: it is a link, and none can be made here.`);
        return false;
      }
    }
    this.#record(member, undefined, undefined);
    return true;
  }

  /** Empty ones included. Their times come last, since every new name in a folder changes its time. */
  #publishFolders(folders: readonly StagedMember[]): void {
    const { folder } = this.shop;
    const routes = new Routes(folder.root);
    const direct = folders.filter(({ path }) => routes.of(`${path}/_`) === "direct");
    try {
      for (const { path } of direct)
        if (!lstatOf(folder.absolute(path))) mkdirSync(folder.absolute(path), { recursive: true });
      for (const { path, mtimeMs } of direct) {
        const final = folder.absolute(path);
        if (mtimeMs && lstatOf(final)?.isDirectory()) lutimesSync(final, new Date(), new Date(mtimeMs));
      }
    } catch {
      // No file depends on it.
    }
  }

  /** Moves aside a file that has the name of one of its folders, as an earlier version's may. */
  async #makeFolderOf(path: string): Promise<void> {
    const { folder } = this.shop;
    const wanted = folderOf(path);
    for (let end = wanted.indexOf("/"); end >= 0; end = wanted.indexOf("/", end + 1)) {
      if (this.#ready.startsWith(wanted.slice(0, end + 1))) continue;
      const name = wanted.slice(0, end);
      const stats = lstatOf(folder.absolute(name));
      if (stats?.isDirectory()) continue;
      if (stats?.isSymbolicLink() && folder.record.get(name)?.link === undefined) {
        new Routes(folder.root).check(path);
        continue;
      }
      if (stats) {
        await this.#makeWay(name, NO_PREFIX);
        removeFile(folder.absolute(name));
        folder.record.forget(name);
      }
      mkdirSync(folder.absolute(name), { recursive: true });
    }
    this.#ready = wanted;
  }

  /** A folder that is set aside, as an earlier version's may be, takes its files off the record. */
  async #makeWay(path: string, old: OldFile): Promise<void> {
    const { folder, displacer } = this.shop;
    const isFolder = lstatOf(folder.absolute(path))?.isDirectory();
    await displacer.makeWay(path, old, this.entry);
    if (!isFolder) return;
    folder.record.refresh();
    for (const line of folder.record.files()) if (line.path.startsWith(`${path}/`)) folder.record.forget(line.path);
  }

  #isAnothers(path: string): boolean {
    return this.turn.isTaken(path) || this.shop.isEntryPath?.(path) === true;
  }

  #isVouchedFor({ path, sha256, link }: MemberRecord, line: FileRecord | undefined): boolean {
    const { folder } = this.shop;
    if (link !== undefined) return linkTargetOf(folder.absolute(path)) === link;
    const standing = line && line.sha256 === sha256 && standingOf(line, folder.fileAt(path));
    return standing === "untouched" || standing === "consumed";
  }

  /** By its bytes, for one that was copied or given another time, or whose line a crash has lost. */
  async #isThere(member: MemberRecord, line: FileRecord | undefined): Promise<boolean> {
    const { folder } = this.shop;
    const found = folder.fileAt(member.path);
    if (!found || folder.options.skipExisting) return found !== undefined;
    if (found.size !== member.size) return false;
    const at = folder.record.timeFor(member.path);
    if ((await folder.hash(folder.absolute(member.path), "sha256", this.signal)) !== member.sha256) return false;
    this.#record(member, found.mtimeMs, line ?? "found", at);
    return true;
  }

  /** @param before For a file that was there already: the line that its path had, if any. */
  #record(
    { path, name, size, sha256, link }: MemberRecord,
    mtimeMs: number | undefined,
    before: FileRecord | "found" | undefined,
    at = this.shop.folder.record.timeFor(path),
  ): FileRecord {
    const same = typeof before === "object" && before.sha256 === sha256 ? before : undefined;
    const adopted = same ? same.adopted : before && true;
    const line = {
      path,
      at,
      size,
      mtimeMs,
      sha256,
      link,
      member: name,
      ...this.#origin,
      adopted,
      action: same?.action,
    };
    this.shop.folder.record.put(line);
    return line;
  }

  #withOrigin(line: FileRecord): FileRecord {
    const { key, archive, listing, listedAs } = this.#origin;
    const isSame =
      line.key === key && line.archive === archive && line.listing === listing && line.listedAs === listedAs;
    return isSame ? line : this.shop.folder.record.amend(line, this.#origin);
  }

  async #pause(): Promise<void> {
    await nextTurn();
    this.signal.throwIfAborted();
  }
}

/** For whoever may read it. A disk with no modes refuses. */
function makeExecutable(path: string): void {
  try {
    const { mode } = statSync(path);
    if ((mode & 0o100) === 0) chmodSync(path, mode | ((mode & 0o444) >> 2));
  } catch {}
}
