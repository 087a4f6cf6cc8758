import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Entry } from "@dl/manifest";
import { printable, toDownloadError } from "@dl/paths-errors";
import { formatBytes, plural } from "@dl/progress";
import { archiveFormatOf, type DiskNames } from "@dl/resolve";
import { TAIL_BYTES, type Zip } from "@dl/unpack";
import { listFolder, RECORD_FOLDER, removeIfEmpty } from "../paths.js";
import { digestOf, keyOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import type { Attempt } from "../transfers.js";
import { ArchiveFile, decisionOn, FailedAttempt, filesOf } from "./archive-files.js";
import {
  type ArchiveRecord,
  archiveOf,
  choiceOf,
  forgetArchive,
  type MemberRecord,
  recordedMembers,
  writeArchiveRecord,
} from "./archive-record.js";
import { differenceOf, pinnedOf } from "./choice.js";
import { Follower } from "./follower.js";
import { LineWriter } from "./line-file.js";
import { Members } from "./members.js";
import { RemoteZip } from "./remote-zip.js";
import type { Stage } from "./stage.js";
import { Stager } from "./stager.js";
import type { Turn, Workshop } from "./workshop.js";
import { ZipRanges } from "./zip-ranges.js";

/** With more members lost, the archive is unpacked afresh. */
const MOST_REPAIRS = 50_000;
/** The same bytes would fail in the same way, so none of them is kept. */
const HOPELESS = ["integrity", "validation", "disk_full"];

/** Brings one archive's members up to date, in the cheapest way that proves them right. */
export class Unpacking<E extends Entry> {
  readonly #work: string;
  readonly #files: Array<ArchiveFile<E>>;
  readonly #members: Members<E>;
  readonly #stager: Stager;
  readonly #ranges: ZipRanges<E>;
  readonly #isZip: boolean;
  /** Whether any member was given its name. */
  hasPublished = false;

  constructor(
    private readonly shop: Workshop<E>,
    private readonly entry: E,
    names: DiskNames,
    private readonly turn: Turn,
    private readonly signal: AbortSignal,
  ) {
    const { folder } = shop;
    const keepArchive = entry.unpack?.keepArchive === true;
    this.#work = join(folder.root, RECORD_FOLDER, "unpacking", digestOf(entry.path));
    this.#files = filesOf(entry).map((file) => new ArchiveFile(shop, file, keepArchive, signal));
    this.#members = new Members(shop, entry, turn, signal);
    this.#stager = new Stager(folder, entry, names, this.#work, signal);
    this.#ranges = new ZipRanges(shop, entry, this.#stager, this.#work);
    this.#isZip = archiveFormatOf(entry.path) === "zip";
  }

  /** Every transfer that was made for it. */
  get attempts(): Array<Attempt<E>> {
    return [...this.#ranges.attempts, ...this.#files.flatMap(({ attempts }) => attempts)];
  }

  /** @param fetched The transfer that gave it its name, if its server had to. */
  async run(fetched: Attempt<E> | undefined): Promise<ArchiveRecord> {
    const { folder } = this.shop;
    let mayResume = false;
    try {
      for (const { entry } of this.#files) folder.routes.check(entry.path);
      if (fetched) this.#files[0]?.adopt(fetched);
      await this.#clearStages();
      const record = await this.#bringUpToDate();
      this.turn.pass();
      return record;
    } catch (error) {
      mayResume = error instanceof FailedAttempt || !HOPELESS.includes(toDownloadError(error).code);
      for (const file of mayResume ? [] : this.#files) await file.discard();
      throw error;
    } finally {
      if (mayResume) await this.#clearStages();
      else await rm(this.#work, { recursive: true, force: true });
      for (const path of [join(this.#work, "ranges"), this.#work, dirname(this.#work)]) removeIfEmpty(path);
    }
  }

  /** Once it has run: removes the archive, unless it is kept or was there before. */
  async leave(): Promise<void> {
    for (const file of this.#files) await file.leave();
  }

  async #bringUpToDate(): Promise<ArchiveRecord> {
    const { entry } = this;
    const pinned = pinnedOf(entry);
    const earlier = this.#earlier(pinned);
    const lost = earlier && (await this.#members.lost(MOST_REPAIRS));
    const intact = lost?.length === 0 ? earlier : undefined;
    const [first] = this.#files as [ArchiveFile<E>];
    const isLocal = this.#files.some((file) => file.isLocal);
    const decision =
      this.#files.length === 1 ? decisionOn(this.shop.folder, first.entry, earlier?.files[0]) : undefined;
    if (intact && !isLocal && (pinned || decision === "keep")) return this.#keep(intact, intact.files);

    const isChoosy = !!entry.unpack?.members?.length && !this.#needsWhole;
    const isRepair = !!lost?.length && lost.length < MOST_REPAIRS && decision !== "fetch";
    const isSplittable = this.#isZip && !isLocal && decision && (entry.size ?? Infinity) > TAIL_BYTES;
    const remote = isSplittable && (isChoosy || isRepair) ? await this.#findRemote(entry) : undefined;
    if (remote) {
      const isUnchanged = decision !== "fetch" && remote.first.versionText === earlier?.files[0]?.validators;
      if (intact && isUnchanged) return this.#keep(intact, intact.files);
      if (earlier && isRepair && isUnchanged && (await this.#repair(remote, lost)))
        return this.#keep(earlier, earlier.files);
      const stage = isChoosy && (await this.#ranges.stage(remote));
      if (stage) return this.#publish(stage, { files: [this.#lineOf(remote, earlier?.files[0])], isPartial: true });
    }
    return this.#fromWhole(intact);
  }

  get #needsWhole(): boolean {
    return this.entry.unpack?.isWhole === true;
  }

  /** What is on record of this archive, if that is for the same request. */
  #earlier(pinned: MemberRecord[] | undefined): ArchiveRecord | undefined {
    const { folder } = this.shop;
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
    const follower = new Follower(this.#stager, paths, hasChecksum, this.#isZip ? readDirectory : undefined);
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
      return await this.#publish(await follower.finish(), { files: lines() });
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
    const readRange = this.shop.transfers.rangeReader(entry, signal);
    return readRange && RemoteZip.find(readRange, entry);
  }

  /** Says whether the members that were lost have come back as they were. */
  async #repair(remote: RemoteZip, lost: MemberRecord[]): Promise<boolean> {
    const names = new Set(lost.map(({ path, name = path }) => name));
    const stage = await this.#ranges.stage(remote, (name) => names.has(name));
    if (!stage || differenceOf(lost, stage.members())) return false;
    await this.turn.come();
    await this.#members.publish(stage, undefined);
    this.#tell(stage, true);
    return true;
  }

  async #keep(record: ArchiveRecord, files: FileRecord[]): Promise<ArchiveRecord> {
    const { folder, act } = this.shop;
    const origin = this.#members.origin;
    const renewed = { ...record, files, origin };
    if (act || origin !== record.origin) await this.#members.renew();
    if (JSON.stringify(renewed) !== JSON.stringify(record)) writeArchiveRecord(folder.root, renewed);
    return renewed;
  }

  async #publish(stage: Stage, source: Pick<ArchiveRecord, "files" | "isPartial">): Promise<ArchiveRecord> {
    const { entry } = this;
    const { root } = this.shop.folder;
    const pinned = pinnedOf(entry);
    const difference = pinned && differenceOf(pinned, stage.members());
    if (difference) throw difference;
    await this.turn.come();
    // Cut short from here on, the folder has members of two versions, and nothing may vouch for it.
    forgetArchive(root, entry.path);
    const list = new LineWriter<MemberRecord>(join(stage.folder, "members"));
    await this.#members.publish(stage, list);
    const record = {
      version: 1,
      path: entry.path,
      choice: choiceOf(entry),
      origin: this.#members.origin,
      ...source,
    } as const;
    this.#tell(stage, source.isPartial === true);
    return writeArchiveRecord(root, record, list.file);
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
    this.hasPublished = true;
    for (const note of notes) this.shop.emit({ type: "note", message: `In ${printable(path)}, ${note}` });
    const how =
      isPartial && count > 0
        ? " Only their ranges were fetched, so they are checked by CRC-32 and not by the archive's digest."
        : "";
    const message = `Unpacked ${plural(count, "file")} (${formatBytes(bytes)}) from ${printable(path)}.${how}`;
    this.shop.emit({ type: "note", message });
  }

  /** Those of a run that was killed. */
  async #clearStages(): Promise<void> {
    for (const name of listFolder(this.#work)) {
      if (name !== "ranges") await rm(join(this.#work, name), { recursive: true, force: true });
    }
  }
}

/** Like `Promise.all`, but nothing is still under way when it rejects. */
async function allEnded<T>(promises: Array<Promise<T>>): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
