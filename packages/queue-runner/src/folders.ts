import { basename, dirname, relative, sep } from "node:path";
import {
  digestOf,
  Folder,
  FolderSync,
  isSafePath,
  noMemberLeft,
  type SyncEvent,
  SyncInProgress,
} from "@dl/folder-sync/internal";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import {
  entryOf,
  type GroupTotals,
  groupKeyOf,
  groupTotalsOf,
  type QueueItem,
  type QueueStore,
} from "@dl/queue-store/internal";
import type { Downloader, Job, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import { type Attempt, failureOf } from "./attempt.js";
import { FolderChanges } from "./folder-changes.js";
import { IdleGate } from "./idle-gate.js";
import { ItemTransfer } from "./item-transfer.js";
import { archivesAround, gaveNoMember, othersMayGiveMembers } from "./members.js";
import { rankOf } from "./order.js";
import { ifTakenFor, isSynced } from "./policy.js";
import type { ItemTerms } from "./terms.js";
import type { QueueEvent, QueueJob, QueueRunnerOptions } from "./types.js";

type ItemEntry = Entry & { itemId: string };

interface FoldersParts {
  downloader: Downloader<QueueJob>;
  terms: ItemTerms;
  signal: AbortSignal;
  store: QueueStore;
  options: Pick<QueueRunnerOptions, "skipExisting" | "adopt" | "noEtagCheck" | "noReuse" | "ownFiles" | "actionName">;
  /** Ids by the paths that attempts have been given, and that may not be in the queue file yet. */
  chosen: Map<string, string>;
  onEvent(event: TransferEvent<QueueJob>): void;
  emit(event: QueueEvent): void;
}

interface OpenFolder {
  folder: Folder;
  sync: FolderSync<ItemEntry>;
  idleGate: IdleGate;
  /** By `groupKeyOf`. Each keeps on record that it is unfinished, so that verifying the folder says so. */
  groups: Map<string, { progress: SyncInProgress; item: QueueItem; hasGap: boolean }>;
  /** Its items whose outcomes are not yet in the queue file, and its actions under way. */
  workingCount: number;
  /** Whether any archive has given it a member since it was opened. */
  hasMembers: boolean;
  folderChanges: FolderChanges;
}

interface ActiveItem {
  attempt: Attempt;
  open: OpenFolder;
  transfer: ItemTransfer;
  outcome?: Outcome;
}

const CANCELLED = new DownloadError("cancelled", "The download was cancelled.");

/** Gives items to `@dl/folder-sync`, which alone judges, names, reuses, unpacks and records files. */
export class Folders {
  /** By root. One folder may have files that are synced, and others whose record is apart. */
  readonly #synced = new Map<string, OpenFolder>();
  readonly #apart = new Map<string, OpenFolder>();
  readonly #work = new Map<string, ActiveItem>();

  constructor(private readonly parts: FoldersParts) {
    parts.signal.addEventListener("abort", () => {
      for (const { transfer } of this.#work.values()) transfer.cancel();
    });
  }

  transferOf(id: string): ItemTransfer | undefined {
    return this.#work.get(id)?.transfer;
  }

  /** Throws if the item cannot be downloaded as it stands. */
  start(attempt: Attempt): Transfer<QueueJob> {
    const { item, out } = attempt;
    const { id, url, freshName } = item;
    const { queue } = this.parts.store;
    const isBelowBase = isSynced(item) || !out || isSafePath(out);
    const root = isBelowBase ? queue.dirOf(item) : dirname(attempt.path as string);
    const entry = entryOf(item) as ItemEntry;
    entry.itemId = id;
    entry.path = (isBelowBase ? out : basename(out)) || "unnamed";
    entry.isNamed = out !== "" && (freshName !== "" || isSynced(item));
    if (freshName) entry.takenPath = entry.path.replace(/[^/]*$/, () => freshName);

    attempt.taker.onStart(attempt.path);
    const open = this.#folderAt(root, isSynced(item));
    const job = { context: { id }, url, to: attempt.path ?? "", size: entry.size, priority: rankOf(queue, id) };
    const work: ActiveItem = { attempt, open, transfer: new ItemTransfer(job, this.parts.onEvent) };
    this.#work.set(id, work);
    open.workingCount++;
    if (isSynced(item) && !open.groups.has(groupKeyOf(item))) {
      const name = item.group === undefined ? queue.file : (item.listedBy?.address ?? item.group);
      open.groups.set(groupKeyOf(item), { progress: new SyncInProgress(open.folder, name), item, hasGap: false });
    }
    void this.#sync(work, entry);
    return work.transfer;
  }

  /** The item's outcome is in the queue file. */
  release(id: string): void {
    const work = this.#work.get(id);
    if (!work) return;
    this.#work.delete(id);
    work.open.workingCount--;
    if (work.outcome && !("error" in work.outcome)) return;
    const group = work.open.groups.get(groupKeyOf(work.attempt.item));
    if (group) group.hasGap = true;
  }

  /** Acts on a file that has not had this action, and records what that leaves, so that it is not fetched again. */
  async actOnce(root: string, absolute: string, act: () => Promise<void>): Promise<void> {
    const { options, store } = this.parts;
    const action = digestOf(options.actionName ?? store.queue.file);
    const open = this.#folderAt(root, true);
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

  /** Call when the queue's items have changed. One that is added again needs its line, which is not held in memory. */
  reconsider(): void {
    for (const { folder } of [...this.#synced.values(), ...this.#apart.values()]) {
      folder.record.refresh();
      folder.wanted.reconsider();
    }
  }

  /** A record that stayed open would miss what other programs write to it, and keep them from tidying it. */
  closeIdle(): void {
    const { queue } = this.parts.store;
    let totals: Map<string, GroupTotals> | undefined;
    for (const folders of [this.#synced, this.#apart]) {
      for (const [root, { folder, groups, workingCount }] of folders) {
        if (workingCount > 0) continue;
        folders.delete(root);
        for (const [key, { progress, item, hasGap }] of groups) {
          totals ??= groupTotalsOf(queue);
          const isLacking = (each: QueueItem): boolean =>
            each.status !== "done" && isSynced(each) && each.base === item.base && each.group === undefined;
          const isWhole = item.group === undefined ? !queue.items.some(isLacking) : totals.get(key)?.isWhole;
          progress.end(isWhole ?? !hasGap);
        }
        folder.close();
      }
    }
  }

  async #sync(work: ActiveItem, entry: ItemEntry): Promise<void> {
    const { open, transfer } = work;
    const earlier = open.folderChanges.versionAt(entry);
    open.idleGate.begin();
    const rest = await open.sync.syncOne(entry, transfer.signal);
    if (rest) await open.idleGate.wait(transfer.signal, !rest.isOfArchive && !entry.needs).then(rest);
    open.idleGate.end();
    if (entry.unpack && work.outcome && "verified" in work.outcome) await this.#checkMembers(work);
    const remarks = open.folderChanges.remarksOn(entry, transfer.path, work.outcome, earlier);
    if (remarks) work.attempt.taker.add(remarks);
    transfer.end(work.outcome ?? failureOf("cancelled", CANCELLED, transfer.path));
  }

  /** Fails the last of a folder's archives to end, if its choice of members has matched nothing in any of them. */
  async #checkMembers(work: ActiveItem): Promise<void> {
    const { attempt, open, transfer } = work;
    const item = { ...attempt.item, out: attempt.out };
    const { queue } = this.parts.store;
    const isEmpty = gaveNoMember(queue, item);
    open.hasMembers ||= isEmpty === false;
    // Only for a URL that was given by itself. Among many files, plain ones are no surprise.
    if (isEmpty === undefined && item.follows) {
      attempt.taker.add({ notArchive: true });
      this.parts.emit({ type: "note", message: printable(`${item.out} is not unpacked, since it is no archive.`) });
    }
    const hasEnded = ({ id }: QueueItem): boolean => this.#work.get(id)?.outcome !== undefined;
    const isChoosing = item.entry?.unpack?.members?.length || item.entry?.unpack?.strip;
    if (isEmpty && isChoosing && !open.hasMembers && !othersMayGiveMembers(queue, item, hasEnded)) {
      work.outcome = failureOf("failed", noMemberLeft(), transfer.path);
    } else await open.sync.removeUnchosenArchives();
  }

  #folderAt(root: string, isSynced: boolean): OpenFolder {
    const [folders, twins] = isSynced ? [this.#synced, this.#apart] : [this.#apart, this.#synced];
    const open = folders.get(root) ?? this.#open(root, isSynced, twins.get(root)?.idleGate ?? new IdleGate());
    folders.set(root, open);
    return open;
  }

  #open(root: string, isSynced: boolean, idleGate: IdleGate): OpenFolder {
    const { downloader, terms, signal, store, chosen, emit } = this.parts;
    const { skipExisting, adopt, noEtagCheck, noReuse, ownFiles = [] } = this.parts.options;
    const groups: OpenFolder["groups"] = new Map();
    const itemOf = (entry: ItemEntry): QueueItem => this.#workOf(entry).attempt.item;
    const folder: Folder = new Folder(root, {
      skipExisting,
      adopt,
      noReuse,
      isRecordApart: !isSynced,
      mayWrite: true,
      serverNames: {},
      wants: {
        hasFile(path, asker) {
          const absolute = folder.absolute(path);
          const owners = [chosen.get(absolute), store.queue.destinations.rivalFor(absolute)];
          return owners.some((id) => id !== undefined && id !== (asker as ItemEntry).itemId);
        },
        archives: () => archivesAround(store.queue, root),
        onNamed: (path, entry) => {
          const { attempt, transfer } = this.#workOf(entry as ItemEntry);
          transfer.job.to = attempt.takePath(folder.absolute(path));
        },
      },
      onRecordFailure: (error) =>
        emit({ type: "note", message: `The record of ${root} cannot be written. ${toDownloadError(error).message}` }),
    });
    const folderChanges = new FolderChanges(folder);
    const sync = new FolderSync<ItemEntry>(folder, {
      downloader: {
        add: (job) => this.#addPart(job),
        read: (url, options, entry) =>
          downloader.read(url, { ...options, ...terms.accessFor(itemOf(entry), entry.headers) }),
        readRange: (url, range, entry) =>
          downloader.readRange(url, { ...range, ...terms.accessFor(itemOf(entry), entry.headers) }),
      },
      inputs: [store.queue.file, ...ownFiles],
      noEtagCheck,
      ifTaken: (entry) => ifTakenFor(itemOf(entry)),
      syncOf: isSynced ? (entry) => groups.get(groupKeyOf(itemOf(entry)))?.progress : undefined,
      signal,
      onEvent: (event) => {
        folderChanges.hear(event);
        this.#onSyncEvent(folder, event);
      },
    });
    return { folder, sync, idleGate, groups, workingCount: 0, hasMembers: false, folderChanges };
  }

  #workOf({ itemId }: ItemEntry): ActiveItem {
    return this.#work.get(itemId) as ActiveItem;
  }

  #addPart(job: Job): Transfer<QueueJob> {
    const { downloader, terms } = this.parts;
    const { attempt, transfer } = this.#workOf(job.context as ItemEntry);
    job.priority = transfer.priority;
    const part = downloader.add(terms.apply(attempt.item, job));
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
    const { attempt, transfer } = work;
    if (event.type === "transferred") work.outcome = event.outcome;
    else if (event.type === "refused") work.outcome = failureOf("failed", event.error, transfer.path);
    else if (event.type === "kept") {
      const { size, sha256, verified } = event;
      const path = folder.absolute(event.entry.path);
      work.outcome = { status: "skipped", path, size, sha256, verified, fetchedBytes: 0 };
    }
    // A name that its server gave before is known with no word from it now.
    const path = work.outcome && "verified" in work.outcome ? work.outcome.path : undefined;
    if (path !== undefined && path !== attempt.path) transfer.job.to = attempt.takePath(path);
  }
}
