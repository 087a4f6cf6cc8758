import { Folder, FolderSync, type SyncEvent } from "@dl/folder-sync";
import type { Entry } from "@dl/manifest";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { entryOf, type QueueItem } from "@dl/queue-store";
import type { Downloader, Job, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import type { Jobs } from "./jobs.js";
import { SyncedTransfer } from "./synced-transfer.js";
import type { QueueEvent, QueueJob } from "./types.js";

type ItemEntry = Entry & { itemId: string };

interface FoldersParts {
  downloader: Downloader<QueueJob>;
  jobs: Jobs;
  signal: AbortSignal;
  skipExisting: boolean | undefined;
  /** Never replaced or moved. */
  queueFile: string;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

interface OpenFolder {
  folder: Folder;
  sync: FolderSync<ItemEntry>;
  workingCount: number;
  /** Its record has lines that are only in memory. */
  isAhead: boolean;
}

interface Work {
  item: QueueItem;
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
    const work: Work = { item, transfer: new SyncedTransfer(job, this.parts.onEvent) };
    this.#work.set(id, work);
    open.workingCount++;
    void open.sync.syncOne(entry, work.transfer.signal).then(() => {
      this.#work.delete(id);
      open.workingCount--;
      open.isAhead = true;
      work.transfer.end(work.outcome ?? failureOf("cancelled", CANCELLED, job.to));
    });
    return work.transfer;
  }

  /** Call before the queue file says that a file is done, so that no kill leaves a done file out of its record. */
  saveRecord(root: string): void {
    const open = this.#open.get(root);
    if (!open?.isAhead) return;
    open.isAhead = false;
    open.folder.record.refresh();
  }

  /** A record that stayed open would miss what other programs write to it, and keep them from tidying it. */
  closeIdle(): void {
    for (const [root, { folder, workingCount }] of this.#open) {
      if (workingCount > 0) continue;
      this.#open.delete(root);
      folder.close();
    }
  }

  #openFolder(root: string): OpenFolder {
    const { signal, skipExisting, queueFile, emit } = this.parts;
    const onRecordFailure = (error: unknown): void =>
      emit({ type: "note", message: `The record of ${root} cannot be written. ${toDownloadError(error).message}` });
    const folder = new Folder(root, { skipExisting, onRecordFailure });
    const sync = new FolderSync<ItemEntry>(folder, {
      downloader: { add: (job) => this.#addPart(job) },
      inputs: [queueFile],
      signal,
      onEvent: (event) => this.#onSyncEvent(folder, event),
    });
    const open = { folder, sync, workingCount: 0, isAhead: false };
    this.#open.set(root, open);
    return open;
  }

  #addPart(job: Job): Transfer<QueueJob> {
    const { downloader, jobs } = this.parts;
    const { item, transfer } = this.#work.get((job.context as ItemEntry).itemId) as Work;
    const part = downloader.add({ ...jobs.withTermsOf(item, job), priority: transfer.priority });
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

export function failureOf(status: "failed" | "cancelled", error: DownloadError, path: string | undefined): Outcome {
  return { status, path, error, keptBytes: 0, partialUnsafe: false };
}
