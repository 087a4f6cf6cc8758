import { lutimesSync, mkdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import { publish } from "@dl/part-writer";
import { DownloadError, isDownloadError, lstatOf, ownerOfSidecar, statOf } from "@dl/paths-errors";
import { plural } from "@dl/progress/internal";
import { makeExecutable } from "../executable.js";
import type { FileSync } from "../file-sync.js";
import type { Judgement } from "../folder.js";
import { folderOf, linkTargetOf } from "../paths.js";
import { type HeldEntry, holderOf, memberHolderOf } from "../record/holders.js";
import type { FileRecord, Holder, Stamp } from "../record/lines.js";
import { type MemberRecord, recordedMembers } from "./archive-record.js";
import { unpinnedTest } from "./choice.js";
import { LineWriter, readLines } from "./line-file.js";
import type { Stage, StagedMember } from "./stage.js";

/** The work is nearly all synchronous, and other downloads must go on. */
const MEMBERS_A_TURN = 256;
const NOT_YET = new DownloadError("conflict", "The name is taken.");

/** One archive's members as entries: each is judged, given its name and recorded as any file is. */
export class Members<E extends Entry> {
  /** The regular files that have been put in place, or found there. */
  readonly published = { count: 0, bytes: 0 };
  readonly #holder: Holder;
  readonly #isUnpinned: (member: MemberRecord) => boolean;
  /** Those whose paths something else may want. */
  #deferred: LineWriter<StagedMember> | undefined;
  readonly #folders: StagedMember[] = [];
  #madeFolder = "";

  constructor(
    private readonly files: FileSync<E>,
    private readonly archive: E,
    private readonly signal: AbortSignal,
  ) {
    this.#holder = holderOf(archive);
    this.#isUnpinned = unpinnedTest(archive);
  }

  get hasDeferred(): boolean {
    return this.#deferred !== undefined;
  }

  /**
   * Those on the archive's record that are gone or edited. It stops looking after `most`.
   * @param onThere Gets each of the others, on the folder's record as this archive's.
   */
  async lost(most: number, onThere?: (line: FileRecord) => void): Promise<MemberRecord[]> {
    const { folder, recorder } = this.files;
    const lost: MemberRecord[] = [];
    for await (const batch of this.#inTurns(recordedMembers(folder.root, this.archive.path))) {
      for (const member of batch.filter((each) => !this.#isUnpinned(each))) {
        const entry = this.#entryOf(member);
        let judgement = folder.judge(entry);
        if (judgement.state === "touched") judgement = await folder.lookCloser(entry, judgement, this.signal);
        const { decision, recorded, holder, found } = judgement;
        if (decision === "keep") {
          if (onThere && recorded && isVouchedFor(member, judgement)) onThere(folder.record.share(recorded, holder));
        } else if (decision === "compare" && (await this.#isEqual(member, judgement))) {
          const result = { status: "skipped", sha256: member.sha256, verified: true, written: found } as const;
          onThere?.(recorder.remember(entry, judgement, result) as FileRecord);
        } else if (lost.push(member) === most) return lost;
      }
    }
    return lost;
  }

  /** Writes a stage's list for the archive's record, and gives its file. */
  async list(stage: Stage): Promise<string> {
    const list = new LineWriter<MemberRecord>(join(stage.folder, "members"));
    for await (const batch of this.#inTurns(stage.members())) {
      for (const member of batch.filter(({ isFolder }) => !isFolder)) {
        const { path, name, size, sha256, link } = member;
        list.add({ path, name, size, sha256, link, isShadowed: this.#isUnpinned(member) || undefined });
      }
    }
    list.flush();
    return list.file;
  }

  /** Gives their names to the staged members that need not wait for the rest of the run. */
  async placeEarly(stage: Stage): Promise<void> {
    await this.#placeEach(stage.members(), async (member, entry, judgement) => {
      if (!this.#mayBeWanted(entry, judgement)) {
        try {
          return await this.#place(stage, member, entry, judgement, false);
        } catch (error) {
          if (error !== NOT_YET) throw error;
        }
      }
      this.#deferred ??= new LineWriter(join(stage.folder, "deferred"));
      this.#deferred.add(member);
    });
    this.#deferred?.flush();
  }

  /** Places the others, once it is known what else is wanted. Throws for any that cannot have its path. */
  async placeLate(stage: Stage): Promise<void> {
    const { landing } = this.files;
    let failure: DownloadError | undefined;
    let moreFailures = 0;
    await this.#placeEach(this.#deferred ? readLines(this.#deferred.file) : [], async (member, entry, judgement) => {
      try {
        if (judgement.decision !== "keep") await landing.clearWay(entry);
        if (judgement.state === "consumed" && judgement.decision !== "keep") await landing.refuseClash(entry);
        await this.#place(stage, member, entry, judgement, true);
      } catch (error) {
        if (!isDownloadError(error) || !["conflict", "validation"].includes(error.code)) throw error;
        if (failure) moreFailures++;
        failure ??= error;
      }
    });
    this.#placeFolders();
    if (!failure) return;
    const more = moreFailures > 0 ? ` ${plural(moreFailures, "more member")} could not be placed either.` : "";
    throw new DownloadError(failure.code, failure.message + more, { hint: failure.hint });
  }

  /** Notes the intent for a batch at a time, so that a killed run leaves no member that is not known to be ours. */
  async #placeEach(
    members: Iterable<StagedMember>,
    place: (member: StagedMember, entry: HeldEntry, judgement: Judgement) => Promise<void>,
  ): Promise<void> {
    const { folder, options } = this.files;
    const progress = options.syncOf?.(this.archive);
    const noteIntent = (batch: StagedMember[]): void => {
      for (const member of batch.filter((each) => !each.isFolder)) {
        const { path, size, sha256, link } = member;
        progress?.takeOn(path, this.#holderOf(member), { size, sha256, link });
      }
    };
    for await (const batch of this.#inTurns(members, noteIntent)) {
      for (const member of batch) {
        if (member.isFolder) this.#folders.push(member);
        if (member.isFolder || this.#isUnpinned(member)) continue;
        const entry = this.#entryOf(member);
        const judgement = folder.judge(entry, member.link === undefined);
        const isTouched = judgement.state === "touched";
        await place(member, entry, isTouched ? await folder.lookCloser(entry, judgement, this.signal) : judgement);
      }
    }
  }

  /** Whether the path, or what is there, may be for something else, or that is in the way. */
  #mayBeWanted(entry: HeldEntry, judgement: Judgement): boolean {
    const { wanted, pathGuard } = this.files.folder;
    const { path } = entry;
    // A plain file may be about to change, even if it has this member's bytes now.
    if (wanted.hasFile(path, this.archive)) return true;
    if (judgement.decision === "keep") return false;
    if (judgement.recorded && judgement.state !== "absent" && !isOwnAlone(judgement)) return true;
    // Its name may also be that of another file's partial.
    const owner = ownerOfSidecar(path);
    return (owner !== undefined && wanted.hasFile(owner, this.archive)) || pathGuard.kindOf(path) !== "direct";
  }

  /** Unless `isLate`, it throws `NOT_YET` if anything but its own earlier version is in the way. */
  async #place(
    stage: Stage,
    member: StagedMember,
    entry: HeldEntry,
    judgement: Judgement,
    isLate: boolean,
  ): Promise<void> {
    const { folder, landing, recorder } = this.files;
    const { index, size = 0, mtimeMs = 0, sha256, link } = member;
    const [path, partPath] = [folder.absolute(member.path), stage.fileOf(index)];
    let placed: { written?: Stamp; kept?: boolean } = { kept: true };
    if (judgement.decision === "keep") {
      if (!isVouchedFor(member, judgement)) return;
    } else if (link === undefined || linkTargetOf(path) !== link) {
      this.#makeFolderOf(member.path, isLate);
      if (link !== undefined) setKindOfLink(partPath, link, path);
      placed = await publish({
        path,
        partPath,
        flushed: { size, mtimeMs },
        keepEqual: link === undefined,
        replaceable: landing.replaceable(judgement, "set-aside"),
        async beforeReplace(old) {
          if (!isLate && !(isOwnAlone(judgement) && judgement.found)) throw NOT_YET;
          const isPrefix = link === undefined ? old.isPrefix : async () => false;
          await landing.makeWay(entry, { ...old, isPrefix }, "set-aside");
        },
        signal: this.signal,
      });
      if (link !== undefined) folder.pathGuard.forget();
    }
    if (placed.kept && member.isExecutable && judgement.state !== "consumed") makeExecutable(path);
    const status = placed.kept ? "skipped" : "downloaded";
    const line = recorder.remember(entry, judgement, { status, sha256, verified: true, written: placed.written });
    this.published.count += Number(link === undefined);
    this.published.bytes += size;
    this.files.act(this.archive, line);
  }

  #makeFolderOf(path: string, isLate: boolean): void {
    const { folder } = this.files;
    const wanted = folderOf(path);
    if (wanted === this.#madeFolder && !isLate) return;
    try {
      mkdirSync(folder.absolute(wanted), { recursive: true });
    } catch (error) {
      throw isLate ? error : NOT_YET;
    }
    this.#madeFolder = wanted;
    // A file that had one of these names may have gone by itself.
    for (let end = wanted.indexOf("/"); end >= 0; end = wanted.indexOf("/", end + 1)) {
      const name = wanted.slice(0, end);
      if (folder.record.get(name)) folder.record.forget(name);
    }
  }

  /** Empty ones included. Their times come last, since every new name in a folder changes its time. */
  #placeFolders(): void {
    const { folder } = this.files;
    const direct = this.#folders.filter(({ path }) => folder.pathGuard.kindOf(`${path}/_`) === "direct");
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

  /** By its bytes, for one that no line vouches for. */
  async #isEqual({ path, size, sha256, link }: MemberRecord, { found }: Judgement): Promise<boolean> {
    const { folder } = this.files;
    if ((link ?? found?.link) !== undefined) return link === found?.link;
    return found?.size === size && (await folder.hash(folder.absolute(path), "sha256", this.signal)) === sha256;
  }

  #entryOf(member: MemberRecord): HeldEntry {
    const { path, size, sha256: hex, link } = member;
    const checksum = hex === undefined ? undefined : ({ algorithm: "sha256", hex } as const);
    return { url: this.archive.url, path, size, checksum, link, holder: this.#holderOf(member) };
  }

  #holderOf({ name }: MemberRecord): Holder {
    return memberHolderOf(this.#holder, this.archive.path, name);
  }

  /** @param prepare Gets each batch a turn of the event loop before it is given. */
  async *#inTurns<T>(items: Iterable<T>, prepare?: (batch: T[]) => void): AsyncGenerator<T[]> {
    let batch: T[] = [];
    const ready = async (): Promise<T[]> => {
      prepare?.(batch);
      await nextTurn();
      this.signal.throwIfAborted();
      return batch;
    };
    for (const item of items) {
      if (batch.push(item) < MEMBERS_A_TURN) continue;
      yield await ready();
      batch = [];
    }
    if (batch.length > 0) yield await ready();
  }
}

/** Whether the path's line is this archive's, and nothing else has had the same bytes there. */
function isOwnAlone({ recorded, holder }: Judgement): boolean {
  return recorded?.key === holder.key && recorded.archive === holder.archive && !recorded.isShared;
}

/** A file that is trusted unseen is kept too, but goes on no record. */
function isVouchedFor({ sha256, link }: MemberRecord, { recorded, state }: Judgement): boolean {
  return (state === "untouched" || state === "consumed") && recorded?.sha256 === sha256 && recorded?.link === link;
}

/** Windows has one kind of link for files and one for folders, and a staged link led to neither. */
function setKindOfLink(staged: string, target: string, final: string): void {
  if (process.platform !== "win32" || !statOf(dirname(final) + sep + target)?.isDirectory()) return;
  unlinkSync(staged);
  symlinkSync(target, staged, "dir");
}
