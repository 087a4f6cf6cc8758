import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { formatBytes, plural } from "@dl/progress/internal";
import { archiveFormatOf, type DiskNames } from "@dl/resolve/internal";
import { TAIL_BYTES, type Zip } from "@dl/unpack/internal";
import type { FileSync } from "../file-sync.js";
import { RECORD_FOLDER, removeIfEmpty } from "../paths.js";
import { heldBy, holderOf, withHolder } from "../record/holders.js";
import { digestOf, keyOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import type { EndedTransfer } from "../transfers.js";
import { ArchiveFile, decisionOn, FailedAttempt, filesOf } from "./archive-files.js";
import {
  type ArchiveRecord,
  archiveOf,
  choiceOf,
  type MemberRecord,
  readArchiveRecord,
  recordedMembers,
  writeArchiveRecord,
} from "./archive-record.js";
import { differenceOf, pinnedOf } from "./choice.js";
import { EarlyUnpacker } from "./early-unpacker.js";
import { Members } from "./members.js";
import { RemoteZip } from "./remote-zip.js";
import type { Stage } from "./stage.js";
import { Stager } from "./stager.js";
import { ZipRanges } from "./zip-ranges.js";

/** With more members lost, the archive is unpacked afresh. */
const MOST_REPAIRS = 50_000;
/** The same ranges would fail in the same way, so they are not kept. */
const HOPELESS = ["integrity", "validation", "disk_full"];

/** Brings one archive's members up to date, in the cheapest way that proves them right. */
export class ArchiveSync<E extends Entry> {
  readonly #work: string;
  readonly #files: Array<ArchiveFile<E>>;
  readonly #members: Members<E>;
  readonly #stager: Stager;
  readonly #ranges: ZipRanges<E>;
  readonly #isZip: boolean;
  /** The members that are to be placed, if any are, and whether only their ranges were fetched. */
  #staged: { stage: Stage; isPartial: boolean } | undefined;

  /** @param fetched The transfer that has shown it to be an archive, if that took one. */
  constructor(
    private readonly sync: FileSync<E>,
    readonly entry: E,
    names: DiskNames,
    private readonly signal: AbortSignal,
    private readonly fetched: EndedTransfer<E> | undefined,
  ) {
    const { folder } = sync;
    const keepArchive = entry.unpack?.keepArchive === true;
    this.#work = join(folder.root, RECORD_FOLDER, "unpacking", digestOf(entry.path));
    this.#files = filesOf(entry).map((file) => new ArchiveFile(sync, file, keepArchive, signal));
    this.#members = new Members(sync, entry, signal);
    this.#stager = new Stager(folder, entry, names, signal);
    this.#ranges = new ZipRanges(sync, entry, this.#stager, this.#work);
    this.#isZip = archiveFormatOf(entry.path) === "zip";
  }

  /** Every transfer that was made for it. */
  get attempts(): Array<EndedTransfer<E>> {
    const ofFiles = this.#files.flatMap(({ attempts }) => attempts);
    return [...(this.fetched ? [this.fetched] : []), ...this.#ranges.attempts, ...ofFiles];
  }

  /** Whether all of it lies in the folder. */
  get isOnDisk(): boolean {
    return this.#files.every((file) => file.isOnDisk && this.sync.folder.fileAt(file.entry.path));
  }

  /** Whether `finish` has to wait until the run's other entries have had their turn. */
  get hasDeferred(): boolean {
    return this.#members.hasDeferred;
  }

  /** Brings its record up to date, and places the members whose paths nothing else can want. */
  async read(): Promise<ArchiveRecord> {
    const { folder } = this.sync;
    const record = await this.#readOrDiscard();
    folder.wanted.sawRead(this.entry);
    if (this.#staged) await this.#members.placeEarly(this.#staged.stage);
    return record;
  }

  /** Places the rest, and says whether anything had to be unpacked. If it throws, the archive stays for a better try. */
  async finish(): Promise<boolean> {
    if (!this.#staged) return false;
    const { stage, isPartial } = this.#staged;
    await this.#members.placeLate(stage).finally(() => stage.remove());
    this.#tell(stage, isPartial);
    return true;
  }

  async #readOrDiscard(): Promise<ArchiveRecord> {
    let mayResume = false;
    try {
      for (const { entry } of this.#files) this.sync.folder.pathGuard.check(entry.path);
      if (this.fetched) this.#files[0]?.adopt(this.fetched);
      return await this.#bringUpToDate();
    } catch (error) {
      const code = error instanceof FailedAttempt ? "" : toDownloadError(error).code;
      mayResume = !HOPELESS.includes(code);
      if (code !== "integrity") throw error;
      if (this.#mayLackParts) throw asIncomplete(error);
      if (this.#files.every(({ isOnDisk, entry }) => isOnDisk && entry.checksum)) throw asPublished(error);
      for (const file of this.#files) await file.discard();
      throw error;
    } finally {
      if (!mayResume) await rm(this.#work, { recursive: true, force: true });
      for (const path of [join(this.#work, "ranges"), this.#work]) removeIfEmpty(path);
    }
  }

  /** Parts are cut to one size, so the last that was given is hardly the last there is if it has that size too. */
  get #mayLackParts(): boolean {
    const sizes = new Set(this.#files.map(({ line }) => line?.size));
    return this.entry.unpack?.parts !== undefined && this.isOnDisk && sizes.size === 1;
  }

  /** Once it has finished: removes the archive, unless it is kept or was there before. */
  async leave(): Promise<void> {
    for (const file of this.#files) await file.leave();
  }

  async #bringUpToDate(): Promise<ArchiveRecord> {
    const { entry } = this;
    const pinned = pinnedOf(entry);
    const earlier = this.#earlier(pinned);
    const lost = earlier && (await this.#members.lost(MOST_REPAIRS, this.#isOwn(earlier) ? () => {} : undefined));
    const intact = lost?.length === 0 ? earlier : undefined;
    const [first] = this.#files as [ArchiveFile<E>];
    const isLocal = this.#files.some((file) => file.isLocal);
    const decision =
      this.#files.length === 1 ? decisionOn(this.sync.folder, first.entry, earlier?.files[0]) : undefined;
    // A lock of version 1 names no links, so there only the archive's own digest, if it has one, speaks for those.
    const isAllPinned = pinned && (entry.unpack?.pinnedLinks || !entry.checksum);
    if (intact && !isLocal && (isAllPinned || decision === "keep")) return this.#keep(intact, intact.files);

    const isChoosy = !!entry.unpack?.members?.length && !this.#needsWhole;
    const isRepair = !!lost?.length && !entry.unpack?.nested && lost.length < MOST_REPAIRS && decision !== "fetch";
    const isSplittable = this.#isZip && !isLocal && decision && (entry.size ?? Infinity) > TAIL_BYTES;
    const remote = isSplittable && (isChoosy || isRepair) ? await this.#findRemote(entry) : undefined;
    if (remote) {
      const isUnchanged = decision !== "fetch" && remote.first.versionText === earlier?.files[0]?.validators;
      if (intact && isUnchanged) return this.#keep(intact, intact.files);
      this.sync.folder.wanted.staleArchives.add(entry.path);
      if (earlier && isRepair && isUnchanged && (await this.#repair(remote, lost)))
        return this.#keep(earlier, earlier.files);
      const stage = isChoosy && (await this.#ranges.stage(remote));
      if (stage) return this.#record(stage, { files: [this.#lineOf(remote, earlier?.files[0])], isPartial: true });
    }
    return this.#fromWhole(intact);
  }

  get #needsWhole(): boolean {
    return this.entry.unpack?.isWhole === true;
  }

  /** What is on record of this archive, if that is for the same request. */
  #earlier(pinned: MemberRecord[] | undefined): ArchiveRecord | undefined {
    const { folder } = this.sync;
    const record = folder.options.force ? undefined : archiveOf(folder, this.entry);
    if (record?.files.length !== this.#files.length || (record.isPartial && this.#needsWhole)) return undefined;
    return pinned && differenceOf(pinned, recordedMembers(folder.root, this.entry.path)) ? undefined : record;
  }

  async #fromWhole(intact: ArchiveRecord | undefined): Promise<ArchiveRecord> {
    const files = this.#files;
    const hasChecksum = files.some(({ entry }) => entry.checksum !== undefined);
    const stopReading = new AbortController();
    const readDirectory = (size: number): Promise<Zip | undefined> => this.#readDirectory(size, stopReading.signal);
    const paths = files.map(({ path }) => path);
    const follower = new EarlyUnpacker(this.#stager, paths, hasChecksum, readDirectory);
    const update = async (file: ArchiveFile<E>, index: number, earlier?: FileRecord): Promise<boolean> => {
      const isSame =
        !file.isOnDisk &&
        (await file.update(earlier, (partPath, length, transfer) => {
          follower.grow(index, partPath, length, transfer.progress().size);
        }));
      if (file.isOnDisk) follower.complete(index);
      return isSame;
    };
    const lines = (): FileRecord[] => files.map(({ line }) => line as FileRecord);
    try {
      const sameness = intact && (await allEnded(files.map((file, index) => update(file, index, intact.files[index]))));
      if (intact && !sameness?.includes(false)) return await this.#keep(intact, lines());
      await allEnded(files.map((file, index) => update(file, index)));
      stopReading.abort();
      return await this.#record(await follower.finish(), { files: lines() });
    } catch (error) {
      throw follower.fault ?? error;
    } finally {
      stopReading.abort();
      await follower.stop();
    }
  }

  /** Undefined if it cannot be had ahead of the rest, which costs only time. */
  async #readDirectory(size: number, stop: AbortSignal): Promise<Zip | undefined> {
    if (this.#files.length > 1) return undefined;
    const remote = this.#findRemote({ ...this.entry, size }, AbortSignal.any([this.signal, stop]));
    return remote.then((found) => found?.open()).catch(() => undefined);
  }

  async #findRemote(entry: E, signal = this.signal): Promise<RemoteZip | undefined> {
    const readRange = this.sync.transfers.rangeReader(entry, signal);
    return readRange && RemoteZip.find(readRange, entry);
  }

  /** Says whether the members that were lost have been staged as they were. */
  async #repair(remote: RemoteZip, lost: MemberRecord[]): Promise<boolean> {
    const byName = new Map(lost.map((member) => [member.name ?? member.path, member]));
    const stage = await this.#ranges.stage(remote, (name) => byName.has(name));
    // By itself, one that was numbered would not get its number.
    const isAsLost = ({ path, name = path, sha256, link }: MemberRecord): boolean =>
      byName.get(name)?.path === path && byName.get(name)?.sha256 === sha256 && byName.get(name)?.link === link;
    const staged = stage ? [...stage.members()] : [];
    if (stage && staged.length === byName.size && staged.every(isAsLost)) this.#staged = { stage, isPartial: true };
    else await stage?.remove();
    return this.#staged !== undefined;
  }

  /** For an archive that has not changed, though its address or the action may have. */
  async #keep(record: ArchiveRecord, files: FileRecord[]): Promise<ArchiveRecord> {
    const { sync, entry } = this;
    if (sync.options.action || entry.executable || !this.#isOwn(record))
      await this.#members.lost(Infinity, (line) => sync.act(entry, line));
    const renewed = { ...record, files: this.#withHolders(files, record) };
    if (JSON.stringify(renewed) !== JSON.stringify(record)) writeArchiveRecord(sync.folder.root, renewed);
    return renewed;
  }

  async #record(
    stage: Stage,
    { files, isPartial }: Pick<ArchiveRecord, "files" | "isPartial">,
  ): Promise<ArchiveRecord> {
    const { entry } = this;
    const { root } = this.sync.folder;
    const pinned = pinnedOf(entry);
    const difference = pinned && differenceOf(pinned, stage.members());
    if (difference) throw difference;
    const list = await this.#members.list(stage);
    const held = this.#withHolders(files, readArchiveRecord(root, entry.path));
    this.#staged = { stage, isPartial: isPartial === true };
    return writeArchiveRecord(
      root,
      {
        version: 1,
        path: entry.path,
        choice: choiceOf(entry),
        nameEncoding: (pinned ? entry.unpack?.nameEncoding : this.#stager.options.nameEncoding) ?? "",
        files: held,
        isPartial,
      },
      list,
    );
  }

  /** Its lines, for this source and for the others that have wanted it from the same address. */
  #withHolders(files: FileRecord[], earlier: ArchiveRecord | undefined): FileRecord[] {
    const holder = holderOf(this.entry);
    const before = earlier?.files[0];
    const others = before && before.key === holder.key ? withHolder(before, holder).slice(1) : [];
    return files.map((line) => ({ ...line, ...heldBy([{ ...holder, key: line.key }, ...others]) }));
  }

  /** Another address's archive may have had the same name. */
  #isOwn({ files }: ArchiveRecord): boolean {
    return files[0]?.key === keyOf(this.entry);
  }

  /** For a zip that was never on disk. */
  #lineOf({ first }: RemoteZip, earlier: FileRecord | undefined): FileRecord {
    const { path, checksum } = this.entry;
    return {
      path,
      at: Date.now(),
      size: first.size,
      key: keyOf(this.entry),
      checksum: checksum && `${checksum.algorithm}:${checksum.hex}`,
      validators: first.versionText,
      mark: this.#files[0]?.markFor(first.versionText, earlier),
    };
  }

  #tell({ notes }: Stage, isPartial: boolean): void {
    const { count, bytes } = this.#members.published;
    const { path } = this.entry;
    for (const note of notes)
      this.sync.emit({ type: "note", message: `In ${printable(path)}, ${note}`, archive: path });
    const how =
      isPartial && count > 0
        ? " Only their ranges were fetched, so they are checked by CRC-32 and not by the archive's digest."
        : "";
    const message = `Unpacked ${plural(count, "file")} (${formatBytes(bytes)}) from ${printable(path)}.${how}`;
    this.sync.emit({ type: "note", message });
  }
}

/** An archive that has its checksum is what its publisher made, so fetching it again would not help. */
function asPublished(cause: unknown): DownloadError {
  const message = `${toDownloadError(cause).message} It has its checksum, so it was published like this.`;
  return new DownloadError("validation", message, { hint: "Another program may get something out of it.", cause });
}

function asIncomplete(cause: unknown): DownloadError {
  const message = `${toDownloadError(cause).message} Its last parts may be missing.`;
  const hint = "Give every part in one run. If these are all, fetch them again with --force.";
  return new DownloadError("validation", message, { hint, cause });
}

/** Like `Promise.all`, but nothing is still under way when it rejects. */
async function allEnded<T>(promises: Array<Promise<T>>): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
