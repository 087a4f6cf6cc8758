import { relative, sep } from "node:path";
import {
  digestOf,
  Folder,
  FolderSync,
  noMemberLeft,
  recordFolderFor,
  type SyncEvent,
  SyncInProgress,
} from "@dl/folder-sync";
import type { Entry } from "@dl/manifest";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { entryOf, type GroupTotals, groupKeyOf, groupTotalsOf, type QueueItem, type QueueStore } from "@dl/queue-store";
import type { Downloader, Job, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import { failureOf } from "./attempt.js";
import type { Jobs } from "./jobs.js";
import { gaveNoMember, isItemPath, othersMayGiveMembers } from "./members.js";
import { rankOf } from "./order.js";
import { SyncedTransfer } from "./synced-transfer.js";
import type { QueueEvent, QueueJob, QueueRunnerOptions } from "./types.js";

type ItemEntry = Entry & { itemId: string };

interface FoldersParts {
  downloader: Downloader<QueueJob>;
  jobs: Jobs;
  signal: AbortSignal;
  store: QueueStore;
  options: Pick<QueueRunnerOptions, "skipExisting" | "adopt" | "noEtagCheck" | "noReuse" | "ownFiles" | "actionName">;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

/** Where a file goes. */
interface Place {
  root: string;
  path: string;
  /** The folder is not a synced one. Its record is in the user's index, and only our own untouched file is replaced. */
  isLone: boolean;
}

interface OpenFolder {
  folder: Folder;
  sync: FolderSync<ItemEntry>;
  /** By `groupKeyOf`. Each keeps on record that its address is unfinished, so that verifying the folder says so. */
  groups: Map<string, { progress: SyncInProgress; hasGap: boolean }>;
  /** Its items whose outcomes are not yet in the queue file, and its actions under way. */
  workingCount: number;
  /** Whether any archive has given it a member since it was opened. */
  hasMembers: boolean;
}

interface Work {
  item: QueueItem;
  open: OpenFolder;
  transfer: SyncedTransfer;
  outcome?: Outcome;
}

const CANCELLED = new DownloadError("cancelled", "The download was cancelled.");

/** Gives the items of synced folders to `@dl/folder-sync`, which alone judges, reuses, unpacks and records files. */
export class Folders {
  readonly #open = new Map<string, OpenFolder>();
  readonly #work = new Map<string, Work>();

  constructor(private readonly parts: FoldersParts) {
    parts.signal.addEventListener("abort", () => {
      for (const { transfer } of this.#work.values()) transfer.cancel();
    });
  }

  transferOf(id: string): SyncedTransfer | undefined {
    return this.#work.get(id)?.transfer;
  }

  /** Throws if the item cannot be downloaded as it stands. */
  start(item: QueueItem, { root, path, isLone }: Place): Transfer<QueueJob> {
    const { id, url } = item;
    const entry = Object.assign(entryOf(item), { path, itemId: id });
    const open = this.#folderAt(root, isLone);
    const priority = rankOf(this.parts.store.queue, id);
    const job = { context: { id }, url, to: open.folder.absolute(entry.path), size: entry.size, priority };
    const work: Work = { item, open, transfer: new SyncedTransfer(job, this.parts.onEvent) };
    this.#work.set(id, work);
    open.workingCount++;
    if (item.group !== undefined && !open.groups.has(groupKeyOf(item))) {
      const progress = new SyncInProgress(open.folder, item.listedBy?.address ?? item.group);
      open.groups.set(groupKeyOf(item), { progress, hasGap: false });
    }
    void open.sync.syncOne(entry, work.transfer.signal).then(async () => {
      if (entry.unpack && work.outcome && "verified" in work.outcome) await this.#checkMembers(work);
      work.transfer.end(work.outcome ?? failureOf("cancelled", CANCELLED, job.to));
    });
    return work.transfer;
  }

  /** The item's outcome is in the queue file. */
  release(id: string): void {
    const work = this.#work.get(id);
    if (!work) return;
    this.#work.delete(id);
    work.open.workingCount--;
    const group = work.open.groups.get(groupKeyOf(work.item));
    if (group && (!work.outcome || "error" in work.outcome)) group.hasGap = true;
  }

  /** Acts on a file that has not had this action, and records what that leaves, so that it is not fetched again. */
  async actOnce(root: string, absolute: string, act: () => Promise<void>): Promise<void> {
    const { options, store } = this.parts;
    const action = digestOf(options.actionName ?? store.queue.file);
    const open = this.#folderAt(root, false);
    const { folder } = open;
    const path = relative(root, absolute).replaceAll(sep, "/");
    folder.record.refresh();
    const before = folder.record.get(path);
    if (before?.action === action) return;
    open.workingCount++;
    await act().finally(() => open.workingCount--);
    folder.record.refresh();
    const recorded = folder.record.get(path);
    // A new version may have come meanwhile.
    if (!recorded || recorded.sha256 !== before?.sha256) return;
    const found = folder.fileAt(path);
    const isSame = found?.size === recorded.size && found?.mtimeMs === recorded.mtimeMs;
    const left = found ? { size: found.size, mtimeMs: found.mtimeMs } : "nothing";
    folder.record.amend(recorded, { action, left: isSame ? undefined : left });
    folder.record.flush();
  }

  /** Call before the queue file says that a file is done, so that no kill leaves a done file out of its record. */
  saveRecord(id: string): void {
    this.#work.get(id)?.open.folder.record.flush();
  }

  /** A record holds none of its new lines in memory until it is told to, and an item that is added again needs its own. */
  refreshRecords(): void {
    for (const { folder } of this.#open.values()) folder.record.refresh();
  }

  /** A record that stayed open would miss what other programs write to it, and keep them from tidying it. */
  closeIdle(): void {
    let totals: Map<string, GroupTotals> | undefined;
    for (const [name, { folder, groups, workingCount }] of this.#open) {
      if (workingCount > 0) continue;
      this.#open.delete(name);
      for (const [key, { progress, hasGap }] of groups) {
        totals ??= groupTotalsOf(this.parts.store.queue);
        progress.end(totals.get(key)?.isWhole ?? !hasGap);
      }
      folder.close();
    }
  }

  /** Fails the last of a folder's archives to end, if its choice of members has matched nothing in any of them. */
  async #checkMembers(work: Work): Promise<void> {
    const { item, open, transfer } = work;
    const { queue } = this.parts.store;
    const isEmpty = gaveNoMember(queue, item);
    open.hasMembers ||= isEmpty === false;
    const hasEnded = ({ id }: QueueItem): boolean => this.#work.get(id)?.outcome !== undefined;
    const isChoosing = item.entry?.unpack?.members?.length || item.entry?.unpack?.strip;
    if (isEmpty && isChoosing && !open.hasMembers && !othersMayGiveMembers(queue, item, hasEnded)) {
      work.outcome = failureOf("failed", noMemberLeft(), transfer.path);
    } else await open.sync.removeEmptyArchives();
  }

  #folderAt(root: string, isLone: boolean): OpenFolder {
    const name = `${isLone} ${root}`;
    const open = this.#open.get(name) ?? this.#openFolder(root, isLone);
    this.#open.set(name, open);
    return open;
  }

  #openFolder(root: string, isLone: boolean): OpenFolder {
    const { downloader, jobs, signal, store, emit } = this.parts;
    const { skipExisting, adopt, noEtagCheck, noReuse, ownFiles = [] } = this.parts.options;
    const groups: OpenFolder["groups"] = new Map();
    const onRecordFailure = (error: unknown): void =>
      emit({ type: "note", message: `The record of ${root} cannot be written. ${toDownloadError(error).message}` });
    const apart = isLone && { isTransient: true, recordFolder: recordFolderFor(root, true) };
    const folder = new Folder(root, { skipExisting, adopt, noReuse, onRecordFailure, ...apart });
    const sync = new FolderSync<ItemEntry>(folder, {
      downloader: {
        add: (job) => this.#addPart(job),
        readRange: (url, range, entry) =>
          downloader.readRange(url, { ...range, ...jobs.accessFor(this.#workOf(entry).item, entry.headers) }),
      },
      isEntryPath: (path) => isItemPath(store.queue, folder.absolute(path)),
      inputs: [store.queue.file, ...ownFiles],
      noEtagCheck,
      neverReplaces: isLone,
      isLoneFile: isLone,
      syncOf: (entry) => groups.get(groupKeyOf(this.#workOf(entry).item))?.progress,
      signal,
      onEvent: (event) => this.#onSyncEvent(folder, event),
    });
    return { folder, sync, groups, workingCount: 0, hasMembers: false };
  }

  #workOf({ itemId }: ItemEntry): Work {
    return this.#work.get(itemId) as Work;
  }

  #addPart(job: Job): Transfer<QueueJob> {
    const { downloader, jobs } = this.parts;
    const { item, transfer } = this.#workOf(job.context as ItemEntry);
    const part = downloader.add(
      Object.assign(jobs.withTermsOf(item, job as QueueJob), { priority: transfer.priority }),
    );
    transfer.addPart(part);
    return part;
  }

  #onSyncEvent(folder: Folder, event: SyncEvent<ItemEntry>): void {
    const { emit } = this.parts;
    if (event.type === "note") return emit(event);
    if (event.type === "set-aside") {
      return emit({ type: "set-aside", path: folder.absolute(event.path), to: folder.absolute(event.to) });
    }
    const work = "entry" in event && this.#work.get(event.entry.itemId);
    if (!work) return;
    const { path } = work.transfer;
    if (event.type === "transferred") work.outcome = event.outcome;
    else if (event.type === "refused") work.outcome = failureOf("failed", event.error, path);
    else if (event.type === "kept") {
      const { size, sha256, verified } = event;
      work.outcome = { status: "skipped", path, size, sha256, verified, fetchedBytes: 0 };
    }
  }
}
