import { fstatSync, readdirSync, renameSync, rmSync, type Stats } from "node:fs";
import { posix, relative, sep } from "node:path";
import { removeFile, whenNotBusy } from "@dl/file-claim";
import { alreadyExists, type OldFile, removePartial, type Seen } from "@dl/part-writer/internal";
import { DownloadError, errnoOf, lstatOf, printable, statOf, toDownloadError } from "@dl/paths-errors";
import { forgetArchive } from "./archives/archive-record.js";
import type { DropTest, Unlisted } from "./dropped.js";
import type { SyncEvent } from "./events.js";
import type { Folder, Judgement } from "./folder.js";
import { hasChangeTime, hasStamp, showsChanges, stateOf } from "./judge.js";
import { type IfTaken, LateNames, takesNumber } from "./late-names.js";
import { linkTargetOf, removeIfEmpty } from "./paths.js";
import { type HeldEntry, heldBy, holderOf, holdersOf, isSameAddress } from "./record/holders.js";
import type { FileRecord, Holder } from "./record/lines.js";
import { SetAsideFolder } from "./set-aside.js";

/** Two files that are both wanted have one path, and differ. */
export class Clash extends DownloadError {
  constructor(path: string, rival: string) {
    super("conflict", printable(`${path} is also wanted by ${rival}, with other bytes, so it stays as it is.`), {
      hint: "Give each archive a folder of its own with --subfolders, or leave one out with --members or --exclude.",
    });
  }
}

/** Decides what becomes of whatever is at a name, when a file or a link is to have it or its source has dropped it. */
export class Landing {
  readonly naming: LateNames;
  /** Set once it is known what this run deletes. Such a file may as well be replaced. */
  isDropped: DropTest | undefined;
  readonly #inputs: Stats[];
  readonly #setAsideFolder: SetAsideFolder;

  /** @param inputs The paths or descriptors of files that the run reads. */
  constructor(
    private readonly folder: Folder,
    inputs: ReadonlyArray<string | number>,
    private readonly emit: (event: SyncEvent<never>) => void,
  ) {
    this.#inputs = inputs.flatMap((input) => (typeof input === "number" ? fstatSync(input) : statOf(input)) ?? []);
    this.#setAsideFolder = new SetAsideFolder(folder.root);
    this.naming = new LateNames(folder);
  }

  /** The file at the path, if it is plain already that `makeWay` would do nothing about it. */
  replaceable({ holder, recorded, found, state }: Judgement, ifTaken: IfTaken): Seen | undefined {
    if (state !== "untouched" || !recorded || !found || ifTaken === "number-always") return undefined;
    const isOwn = recorded.key === holder.key && !recorded.adopted && !recorded.isShared && !recorded.others;
    const mayBeInput = this.#inputs.some(({ ctimeMs }) => ctimeMs === found.ctimeMs);
    const isDirect = this.folder.pathGuard.kindOf(recorded.path) === "direct";
    return isOwn && !mayBeInput && isDirect && showsChanges(recorded, found) ? found : undefined;
  }

  /**
   * Call just before other bytes take the entry's path, as `beforeReplace`. Gives the entry under another path if it is
   * to try that instead, and throws if it may have none.
   */
  async makeWay<E extends HeldEntry>(entry: E, old: OldFile, ifTaken: IfTaken): Promise<E | undefined> {
    const { folder } = this;
    const { path } = entry;
    const stats = ifTaken === "replace" ? undefined : lstatOf(folder.absolute(path));
    if (!stats) return undefined;
    if (stats.isDirectory() && ifTaken === "set-aside") return void (await this.clearWay(entry));
    const line = folder.record.latest(path);
    const isOwn = ifTaken !== "number-always" && (await this.#isReplaceable(line, stats, holderOf(entry)));
    if (takesNumber(ifTaken) && (!isOwn || this.#isInput(stats))) {
      const renumbered = this.naming.renumbered(entry);
      old.useInstead(folder.absolute(renumbered.path));
      return renumbered;
    }
    this.#refuseInput(path, stats);
    if (folder.pathGuard.kindOf(path) === "linked") this.#refuseLinkedTwin(path);
    await this.refuseClash(entry);
    if (line && stats.isFile() && !showsChanges(line, stats)) {
      // After a crash, a new file with the old one's size and time would pass for it, unless the record is told first.
      folder.record.withdraw(path);
      await folder.record.commit();
    }
    if (isOwn) return undefined;
    if (ifTaken === "refuse") throw alreadyExists(old.path);
    if (await old.isPrefix()) return undefined;
    return void (await (ifTaken === "number-old" ? this.#moveBeside(entry) : this.#setAside(path)));
  }

  /** Throws if something else wants what is at the path, or what a command has taken from there. */
  async refuseClash(entry: HeldEntry, path = entry.path): Promise<void> {
    const { folder } = this;
    const { wanted } = folder;
    const line = folder.record.get(path);
    const { key, archive } = holderOf(entry);
    if (line?.key === key && line.archive === archive && !line.isShared) return;
    const mayBeFile = line?.archive === undefined || line.isShared;
    if (mayBeFile && (archive !== undefined || path !== entry.path) && wanted.hasFile(path, entry)) {
      throw new Clash(path, "a file that is not from an archive");
    }
    if (wanted.archiveWith(path) === undefined) return;
    const state = folder.stateAt(path);
    const content =
      state === "untouched" || state === "consumed"
        ? (line?.sha256 ?? line?.link)
        : (linkTargetOf(folder.absolute(path)) ?? (await folder.sha256Of(path)));
    const rival = content && wanted.archiveWith(path, content);
    if (rival) throw new Clash(path, relative(folder.root, rival));
  }

  /** Takes away a file that has the name of one of the entry's folders, or a folder that has its own. */
  async clearWay(entry: HeldEntry): Promise<void> {
    const { folder } = this;
    const obstacle = folder.pathGuard.obstacleTo(entry.path);
    if (obstacle === undefined) return;
    const absolute = folder.absolute(obstacle);
    // One link can take another's place as a file can.
    if (obstacle === entry.path && entry.link !== undefined && linkTargetOf(absolute) !== undefined) return;
    const stats = lstatOf(absolute) as Stats;
    const paths = stats.isDirectory() ? filesUnder(absolute).map((name) => `${obstacle}/${name}`) : [obstacle];
    const lines = paths.map((path) => folder.record.latest(path));
    // A server's choice of a name must not move a folder that is all the user's.
    if (stats.isDirectory() && paths.length > 0 && !lines.some(Boolean)) {
      throw new DownloadError("validation", printable(`${absolute} is a folder.`), { hint: "Move it away." });
    }
    let areAllOwn = true;
    for (const [index, path] of paths.entries()) {
      const found = lstatOf(folder.absolute(path)) as Stats;
      this.#refuseInput(path, found);
      await this.refuseClash(entry, path);
      areAllOwn &&= await this.#isReplaceable(lines[index], found, holderOf(entry));
    }
    if (areAllOwn) await whenNotBusy(() => rmSync(absolute, { recursive: true }));
    else await this.#setAside(obstacle);
    for (const path of paths) folder.record.forget(path);
    folder.pathGuard.forget();
  }

  async delete({ path, size, holders = [], isArchive }: Unlisted): Promise<void> {
    const { folder } = this;
    const line = folder.record.get(path);
    if (isArchive) return forgetArchive(folder.root, path);
    if (holders.length > 0) return void (line && folder.record.amend(line, leftTo(holders, line)));
    try {
      const stats = size === undefined ? undefined : lstatOf(folder.absolute(path));
      if (stats) this.#refuseInput(path, stats);
      if (stats && (await this.#isUntouched(line, stats))) {
        await whenNotBusy(() => removeFile(folder.absolute(path)));
        this.emit({ type: "deleted", path });
      } else if (stats) await this.#setAside(path);
      if (stats) removePartial(folder.absolute(path));
    } catch (error) {
      // Another shard may have been first.
      if (errnoOf(error) !== "ENOENT") return this.emit({ type: "delete-failed", path, error: toDownloadError(error) });
    }
    folder.record.forget(path);
    let parent = posix.dirname(path);
    while (size !== undefined && parent !== "." && removeIfEmpty(folder.absolute(parent))) {
      parent = posix.dirname(parent);
    }
  }

  #isInput({ dev, ino }: Stats): boolean {
    // Some network disks give every file the inode 0.
    return ino !== 0 && this.#inputs.some((input) => input.dev === dev && input.ino === ino);
  }

  #refuseInput(path: string, stats: Stats): void {
    if (!this.#isInput(stats)) return;
    throw new DownloadError("validation", printable(`${path} is a file that this run reads, so it is left as it is.`), {
      hint: "Move it out of the folder, or give the download another name.",
    });
  }

  /** Two files that a link leads to one place would otherwise replace each other on every run. */
  #refuseLinkedTwin(path: string): void {
    const { record, pathGuard } = this.folder;
    const { place, others } = pathGuard.twinsOf(path);
    record.refresh();
    const rival = record.get(place) ? place : others[0];
    if (rival === undefined) return;
    throw new DownloadError("conflict", printable(`A link makes ${path} the same file as ${rival}, but they differ.`), {
      hint: "Remove the link, or leave one of them out.",
    });
  }

  /** Whether it is our own untouched download, that no source wants but from the same address as `holder`. */
  async #isReplaceable(line: FileRecord | undefined, stats: Stats, holder: Holder): Promise<boolean> {
    const letsGo = (each: Holder): boolean =>
      isSameAddress(each, holder) || !!this.isDropped?.(each, (line as FileRecord).path);
    return !!line && holdersOf(line).every(letsGo) && this.#isUntouched(line, stats);
  }

  async #isUntouched(line: FileRecord | undefined, stats: Stats): Promise<boolean> {
    if (!line || line.adopted) return false;
    if (!stats.isFile()) return stats.isSymbolicLink() && linkTargetOf(this.folder.absolute(line.path)) === line.link;
    if (line.spoiled?.ctimeMs === stats.ctimeMs && hasStamp(stats, line.spoiled)) return true;
    if (stats.size !== line.size) return false;
    return (hasChangeTime(stats) && stateOf(line, stats) === "untouched") || this.folder.holds(line);
  }

  async #setAside(path: string): Promise<void> {
    this.emit({ type: "set-aside", path, to: await this.#setAsideFolder.take(path) });
  }

  async #moveBeside(entry: HeldEntry): Promise<void> {
    const { folder } = this;
    const { path } = entry;
    const to = await whenNotBusy(() => {
      const free = this.naming.numbered(entry, path, (each) => lstatOf(folder.absolute(each)) !== undefined);
      renameSync(folder.absolute(path), folder.absolute(free));
      return free;
    });
    this.emit({ type: "set-aside", path, to });
  }
}

/** Links count as files, and are not followed. */
function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((each) =>
    each.isDirectory() ? filesUnder(folder + sep + each.name).map((name) => `${each.name}/${name}`) : each.name,
  );
}

/** The validators of one URL say nothing of another. */
function leftTo(holders: readonly Holder[], line: FileRecord): Partial<FileRecord> {
  const fields = heldBy(holders);
  return fields.key === line.key ? fields : { ...fields, validators: undefined, mark: undefined };
}
