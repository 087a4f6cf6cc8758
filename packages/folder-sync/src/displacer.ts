import { fstatSync, mkdirSync, mkdtempSync, renameSync, type Stats } from "node:fs";
import { basename, dirname, posix } from "node:path";
import { removeFile, whenNotBusy } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { removePartial } from "@dl/part-writer";
import { DownloadError, errnoOf, lstatOf, printable, statOf, toDownloadError } from "@dl/paths-errors";
import type { OldFile } from "@dl/transfer";
import { hasStamp, standingOf } from "./decision.js";
import type { SyncEvent } from "./events.js";
import type { Folder } from "./folder.js";
import { linkTargetOf, RECORD_FOLDER, removeIfEmpty } from "./paths.js";
import { digestOf, keyOf } from "./record/keys.js";
import type { Unlisted } from "./unlisted.js";

const REPLACED_FOLDER = `${RECORD_FOLDER}/replaced`;

/** All that takes a file from its path. Only our own untouched downloads are let go, and only for their own address. */
export class Displacer {
  readonly #inputs: Stats[];
  #shelf: string | undefined;

  /** @param inputs The paths or descriptors of files that the run reads. */
  constructor(
    private readonly folder: Folder,
    inputs: ReadonlyArray<string | number>,
    private readonly emit: (event: SyncEvent<never>) => void,
  ) {
    this.#inputs = inputs.flatMap((input) => (typeof input === "number" ? fstatSync(input) : statOf(input)) ?? []);
  }

  /** Call just before a file with other bytes takes the path. `entry` is what that file comes from. */
  async makeWay(path: string, old: OldFile, entry: Entry | undefined): Promise<void> {
    if (this.folder.routes.of(path) === "linked") this.#refuseAlias(path);
    if (await this.isOwnDownload(path, entry)) return;
    if (!(lstatOf(old.path)?.isFile() && (await old.isPrefix()))) await this.#setAside(path);
  }

  /** Whether the path holds nothing, or an untouched download from the entry's own address. */
  async isOwnDownload(path: string, entry: Entry | undefined): Promise<boolean> {
    const stats = this.#movable(path);
    return !stats || (this.#isFrom(path, entry) && (await this.#isOwn(path, stats)));
  }

  async delete({ path, size }: Unlisted): Promise<void> {
    try {
      const stats = size === undefined ? undefined : this.#movable(path);
      if (stats && (await this.#isOwn(path, stats))) {
        await whenNotBusy(() => removeFile(this.folder.absolute(path)));
        this.emit({ type: "deleted", path });
      } else if (stats) await this.#setAside(path);
      if (stats) removePartial(this.folder.absolute(path));
    } catch (error) {
      // Another shard may have been first.
      if (errnoOf(error) !== "ENOENT") return this.emit({ type: "delete-failed", path, error: toDownloadError(error) });
    }
    this.folder.record.forget(path);
    let parent = posix.dirname(path);
    while (size !== undefined && parent !== "." && removeIfEmpty(this.folder.absolute(parent))) {
      parent = posix.dirname(parent);
    }
  }

  async #move(path: string, to: string): Promise<void> {
    const destination = this.folder.absolute(to);
    mkdirSync(dirname(destination), { recursive: true });
    await whenNotBusy(() => renameSync(this.folder.absolute(path), destination));
  }

  #movable(path: string): Stats | undefined {
    const stats = lstatOf(this.folder.absolute(path));
    // Some network disks give every file the inode 0.
    if (!stats?.ino || !this.#inputs.some(({ dev, ino }) => dev === stats.dev && ino === stats.ino)) return stats;
    throw new DownloadError("validation", printable(`${path} is a file that this run reads, so it is left as it is.`), {
      hint: "Move it out of the folder, or give the download another name.",
    });
  }

  /** Two files that a link leads to one place would otherwise replace each other on every run. */
  #refuseAlias(path: string): void {
    const { record, routes } = this.folder;
    const { place, others } = routes.aliasesOf(path);
    record.refresh();
    const rival = record.get(place) ? place : others[0];
    if (rival === undefined) return;
    throw new DownloadError("conflict", printable(`A link makes ${path} the same file as ${rival}, but they differ.`), {
      hint: "Remove the link, or leave one of them out.",
    });
  }

  #isFrom(path: string, entry: Entry | undefined): boolean {
    const { key, listing } = this.folder.record.get(path) ?? {};
    return !!entry && (key === keyOf(entry) || (entry.listing !== undefined && listing === digestOf(entry.listing)));
  }

  async #isOwn(path: string, stats: Stats): Promise<boolean> {
    const recorded = this.folder.record.get(path);
    if (stats.isSymbolicLink()) return linkTargetOf(this.folder.absolute(path)) === recorded?.link;
    if (!recorded || recorded.adopted || !stats.isFile()) return false;
    if (recorded.spoiled?.ctimeMs === stats.ctimeMs && hasStamp(stats, recorded.spoiled)) return true;
    if (stats.size !== recorded.size) return false;
    // FAT keeps no time of an inode's last change, and gives the other in its place.
    const isUnchanged = stats.ctimeMs !== stats.mtimeMs && standingOf(recorded, stats) === "untouched";
    return isUnchanged || this.folder.holds(recorded);
  }

  async #setAside(path: string): Promise<void> {
    this.#shelf ??= this.#makeShelf();
    const to = `${this.#shelf}/${path}`;
    await this.#move(path, to);
    this.emit({ type: "set-aside", path, to });
  }

  /** A new folder for each run, so that nothing which was set aside is ever replaced. */
  #makeShelf(): string {
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    mkdirSync(this.folder.absolute(REPLACED_FOLDER), { recursive: true });
    return `${REPLACED_FOLDER}/${basename(mkdtempSync(this.folder.absolute(`${REPLACED_FOLDER}/${time}Z-`)))}`;
  }
}
