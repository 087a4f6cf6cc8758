import { relative, sep } from "node:path";
import { Folder, FolderSync, type SyncEvent, SyncInProgress } from "@dl/folder-sync";
import type { Entry } from "@dl/manifest";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { entryOf, type GroupTotals, groupKeyOf, groupTotalsOf, type QueueItem, type QueueStore } from "@dl/queue-store";
import type { Downloader, Job, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import { failureOf } from "./attempt.js";
import type { Jobs } from "./jobs.js";
import { SyncedTransfer } from "./synced-transfer.js";
import type { QueueEvent, QueueJob, QueueRunnerOptions } from "./types.js";

type ItemEntry = Entry & { itemId: string };

interface FoldersParts {
  downloader: Downloader<QueueJob>;
  jobs: Jobs;
  signal: AbortSignal;
  store: QueueStore;
  options: Pick<QueueRunnerOptions, "skipExisting" | "adopt" | "noEtagCheck" | "noReuse" | "ownFiles">;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

interface OpenFolder {
  folder: Folder;
  sync: FolderSync<ItemEntry>;
  /** By `groupKeyOf`. Each keeps on record that its address is unfinished, so that verifying the folder says so. */
  groups: Map<string, { progress: SyncInProgress; hasGap: boolean }>;
  /** Its items whose outcomes are not yet in the queue file. */
  workingCount: number;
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
  start(item: QueueItem, root: string, priority: number): Transfer<QueueJob> {
    const { id, url } = item;
    const entry = { ...entryOf(item), itemId: id };
    const open = this.#open.get(root) ?? this.#openFolder(root);
    const job = { context: { id }, url, to: open.folder.absolute(entry.path), size: entry.size, priority };
    const work: Work = { item, open, transfer: new SyncedTransfer(job, this.parts.onEvent) };
    this.#work.set(id, work);
    open.workingCount++;
    if (item.group !== undefined && !open.groups.has(groupKeyOf(item))) {
      const progress = new SyncInProgress(open.folder, item.listedBy?.address ?? item.group);
      open.groups.set(groupKeyOf(item), { progress, hasGap: false });
    }
    void open.sync.syncOne(entry, work.transfer.signal).then(() => {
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

  /** Records what an action has left of a file, so that one which it removed or rewrote is not fetched again. */
  noteAction(root: string, absolute: string): void {
    const { folder } = this.#open.get(root) ?? this.#openFolder(root);
    folder.record.refresh();
    const path = relative(root, absolute).replaceAll(sep, "/");
    const [recorded, found] = [folder.record.get(path), folder.fileAt(path)];
    if (!recorded || (found?.size === recorded.size && found?.mtimeMs === recorded.mtimeMs)) return;
    folder.record.amend(recorded, { left: found ? { size: found.size, mtimeMs: found.mtimeMs } : "nothing" });
  }

  /** Call before the queue file says that a file is done, so that no kill leaves a done file out of its record. */
  saveRecord(root: string): void {
    this.#open.get(root)?.folder.record.flush();
  }

  /** A record holds none of its new lines in memory until it is told to, and an item that is added again needs its own. */
  refreshRecords(): void {
    for (const { folder } of this.#open.values()) folder.record.refresh();
  }

  /** A record that stayed open would miss what other programs write to it, and keep them from tidying it. */
  closeIdle(): void {
    let totals: Map<string, GroupTotals> | undefined;
    for (const [root, { folder, groups, workingCount }] of this.#open) {
      if (workingCount > 0) continue;
      this.#open.delete(root);
      for (const [key, { progress, hasGap }] of groups) {
        totals ??= groupTotalsOf(this.parts.store.queue);
        progress.end(totals.get(key)?.isWhole ?? !hasGap);
      }
      folder.close();
    }
  }

  #openFolder(root: string): OpenFolder {
    const { downloader, jobs, signal, store, emit } = this.parts;
    const { skipExisting, adopt, noEtagCheck, noReuse, ownFiles = [] } = this.parts.options;
    const groups: OpenFolder["groups"] = new Map();
    const onRecordFailure = (error: unknown): void =>
      emit({ type: "note", message: `The record of ${root} cannot be written. ${toDownloadError(error).message}` });
    const folder = new Folder(root, { skipExisting, adopt, noReuse, onRecordFailure });
    const sync = new FolderSync<ItemEntry>(folder, {
      downloader: {
        add: (job) => this.#addPart(job),
        readRange: (url, range, entry) =>
          downloader.readRange(url, { ...range, ...jobs.accessFor(this.#workOf(entry).item, entry.headers) }),
      },
      isEntryPath: (path) => store.queue.destinations.rivalFor(folder.absolute(path)) !== undefined,
      inputs: [store.queue.file, ...ownFiles],
      noEtagCheck,
      syncOf: (entry) => groups.get(groupKeyOf(this.#workOf(entry).item))?.progress,
      signal,
      onEvent: (event) => this.#onSyncEvent(folder, event),
    });
    const open = { folder, sync, groups, workingCount: 0 };
    this.#open.set(root, open);
    return open;
  }

  #workOf({ itemId }: ItemEntry): Work {
    return this.#work.get(itemId) as Work;
  }

  #addPart(job: Job): Transfer<QueueJob> {
    const { downloader, jobs } = this.parts;
    const { item, transfer } = this.#workOf(job.context as ItemEntry);
    const part = downloader.add({ ...jobs.withTermsOf(item, job as QueueJob), priority: transfer.priority });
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
