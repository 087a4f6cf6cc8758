import type { Checksum, DownloadError } from "@dl/paths-errors";
import type { Addition, AddRequest, GroupTotals, ItemEdit, NewItem, PlacedItem, QueueItem } from "@dl/queue-store";
import type { TorrentLimits, TorrentOptions, TorrentStatus } from "@dl/torrent";
import type { DownloaderOptions, Job, Limits, Progress, Transfer, TransferEvent } from "@dl/transfer";
import type { Added, AddressOptions, Listed, ListedDocument, Review } from "./adding/types.js";

/** The engine's job for an item. */
export interface QueueJob extends Job {
  context: { id: string };
  checksum?: Checksum;
}

export type QueueLimits = Limits & Pick<TorrentLimits, "uploadRate">;

/** Why an active item is being tried again, and when, by `Date.now()`. */
export interface Trouble {
  error: DownloadError;
  retryAtMs: number;
}

/** An item that has failed, or else the run itself, whose `path` is the queue's. It holds no secret. */
export interface FailureNotice {
  path: string | undefined;
  url: string | undefined;
  code: string;
  message: string;
}

/** What `restore` needs to undo a removal. */
export type Removed = readonly PlacedItem[];

export interface QueueRunnerOptions extends Omit<DownloaderOptions<QueueJob>, "onEvent"> {
  /** Wait for more items when none is left, until `stop()`. A missing queue file is then created. */
  stayOpen?: boolean;
  /** Queue the failed items again before starting. */
  retryFailed?: boolean;
  /** Count an item as done, unseen, when there is a file at its `out`. By default it is compared. */
  skipExisting?: boolean;
  /** The caller's own files, such as a key, which no listing or archive may set aside. */
  ownFiles?: readonly string[];
  /** Take a file that is there as current if it has the right size, where nothing else can prove it. */
  adopt?: boolean;
  /** Take a web page as any item's file. */
  allowHtml?: boolean;
  /** Do not take an S3 store's ETags for MD5s. */
  noEtagCheck?: boolean;
  /** Fetch a large file even if this machine already holds its bytes. */
  noReuse?: boolean;
  /** Headers for every item, under its own. Credentials belong in `hostHeaders`, and are refused here. */
  headers?: Readonly<Record<string, string>>;
  /**
   * Called with the path of each item that finishes, and holds no connection. How it went is stored: one that rejects
   * or is cut short is called again by the next run that has this option.
   */
  afterDownload?: (path: string, signal: AbortSignal, id: string) => Promise<void>;
  /** Such as the command. A synced folder's files get the action of one name once, from any queue or program. */
  actionName?: string;
  /** Called once for each item that fails in this run, and for a fault that ends the run. It is awaited, but not stored. */
  afterFailure?: (notice: FailureNotice) => Promise<void>;
  /** Takes `connectionsPerHost` as `usualConnections`, which a bulk service's host may pass. */
  raisesBulkHosts?: boolean;
  torrents?: Pick<TorrentOptions, "uploadRate" | "seedRatio" | "seedSeconds" | "dht" | "noPeersSeconds">;
}

/** What an item is doing now. Its stored `status` can lag behind by one write. */
export type ItemState = "waiting" | "active" | "paused" | "done" | "failed";

export type QueueEvent =
  /** An item has entered this state, whichever process caused it. All but `active` are on disk by now. */
  | { type: ItemState | "removed"; item: QueueItem }
  /** The run has this many more transfers before it than it last said. It may be fewer. */
  | { type: "expected"; count: number }
  /** This transfer will have no `end`. Another follows under a numbered name, or those of the files that it listed. */
  | { type: "withdrawn"; transfer: Transfer<QueueJob> }
  /** `afterDownload` has ended for an item, and that is on disk. */
  | { type: "action"; id: string; url: string; path: string; error: DownloadError | undefined }
  /** A file was not our own untouched download, and has been moved out of the way. */
  | { type: "set-aside"; path: string; to: string }
  /** A remark for the user. */
  | { type: "note"; message: string }
  /** The engine has been given a job. It gets those of a long queue a few thousand at a time. */
  | { type: "scheduled"; job: QueueJob }
  /** The engine's own events, except that `end` is held back until the outcome is on disk. */
  | { type: "transfer"; event: TransferEvent<QueueJob> };

/** What one run did. */
export interface RunSummary {
  done: number;
  failed: number;
  /** Items that are still queued, paused ones included. */
  remaining: number;
  /** What ended the run early: a full disk, or a queue file that can no longer be read or written. */
  error: DownloadError | undefined;
}

/**
 * The one process that works a queue. Others may edit the file meanwhile, and the runner follows.
 *
 * A method that changes the queue resolves once the change is on disk and visible through the readers. It rejects
 * with a `DownloadError`, having changed nothing: `not_found` for an unknown id, `validation` for bad input, and
 * `conflict` for a destination that another item has or a change that the item's state does not allow.
 */
export interface QueueRunner {
  /** Every item, in the order of the file. The same array until something changes. */
  items(): readonly QueueItem[];
  /** The waiting and paused items, in the order they would start. */
  waiting(): QueueItem[];
  active(): QueueItem[];
  get(id: string): QueueItem | undefined;
  stateOf(item: QueueItem): ItemState;
  /** The absolute destination; undefined until the server has named the file. */
  pathOf(item: QueueItem): string | undefined;
  /** The absolute folder that the item's `out` is relative to. */
  dirOf(item: QueueItem): string;
  /** Live for an active item; otherwise what is on disk, at speed 0. Cheap enough to poll. */
  progressOf(item: QueueItem): Progress;
  /** Set from when an active item's request fails until it next gets a byte. */
  troubleOf(item: QueueItem): Trouble | undefined;
  /** False when a pause would lose the item's progress, as from a server without ranges. */
  canResume(item: QueueItem): boolean;
  /** Undefined for an item that is not a torrent. */
  torrentOf(item: QueueItem): TorrentStatus | undefined;
  /** The absolute paths of what a done item gave: its file, a torrent's chosen files, or an archive's members. */
  filesOf(item: QueueItem): string[];
  /** Those of these paths from `filesOf` that no longer hold what the item's archive gave. It may hash them. */
  alteredAmong(item: QueueItem, paths: readonly string[]): Promise<Set<string>>;
  /** The totals of the address that the item came from, the files whose items have been removed included. */
  groupOf(item: QueueItem): GroupTotals | undefined;
  /** When the timetable of the total rate, or else of every host's, lets downloads go on. Undefined while it does. */
  pausedUntil(): Date | undefined;
  /** Asks another URL for an item's file, and says how much progress an `edit` to it might lose. Rejects if refused. */
  tryUrl(id: string, url: string, headers?: ItemEdit["headers"]): Promise<{ lostBytes: number }>;

  /** Adds all of the items or none. Ids are decimal numbers, never given twice in one queue. */
  add(items: readonly NewItem[]): Promise<QueueItem[]>;
  /** Judges each request alone, in one write. One that repeats an item is answered with that, and a done one is checked. */
  addEach(requests: readonly AddRequest[]): Promise<Addition[]>;
  /**
   * Adds the files of an address, within the run's limits: a listing, a magnet link, the URL of a torrent, or the
   * bytes of a `.torrent` or Metalink file. Any other URL is one file. A path on this machine is refused.
   */
  addAddress(address: string | Uint8Array, options?: AddressOptions): Promise<Added>;
  /** The first half of `addAddress`, which changes nothing. `options.signal` cancels it. */
  listAddress(address: string | Uint8Array, options?: AddressOptions): Promise<Listed>;
  /**
   * The same for pasted text, a list, a lock, a torrent or a Metalink, a part for each line. A bad line costs only
   * itself. The peers of a magnet link get 20 seconds to list its files.
   */
  listDocument(bytes: Uint8Array, options?: AddressOptions): Promise<ListedDocument>;
  /** How the files of an address or torrent compare with what was chosen and fetched before. */
  review(listed: Listed): Review;
  /**
   * The second half, for all of the files or for those at these indexes of `listed.files`, which add to any earlier
   * choice. The indexes go on into `listed.problems`: a folder that could not be listed is lacking only if it is chosen.
   */
  addListed(listed: Listed, indexes?: readonly number[]): Promise<Added>;
  /** An active item restarts with the change, keeping its progress where it can. A failed one is queued again. */
  edit(id: string, changes: ItemEdit): Promise<QueueItem>;
  /** Keeps the partial, and lasts across restarts. */
  pause(ids: readonly string[]): Promise<void>;
  unpause(ids: readonly string[]): Promise<void>;
  /** Queues failed and paused items again. */
  retry(ids: readonly string[]): Promise<void>;
  /** Takes items in any state out of the queue and deletes their partials, at once or after a time. Finished files stay. */
  remove(ids: readonly string[], options?: { keepPartialsMs?: number }): Promise<Removed>;
  /** Puts removed items back, with their ids, places and states. */
  restore(removed: Removed): Promise<void>;
  /** Removes every item that has one of these statuses. */
  clear(statuses: ReadonlyArray<"done" | "failed">): Promise<void>;
  /** Moves an item to an index of `waiting()`, clamped to its ends, and gives the index it got. */
  move(id: string, position: number): Promise<number>;
  /** Has these items start next, in the order given. */
  moveToFront(ids: readonly string[]): Promise<void>;

  /** The caller's own options, which the queue file only stores. */
  settings(): Readonly<Record<string, string>>;
  saveSettings(all: Readonly<Record<string, string>>): Promise<void>;
  /** The limits in force, as given. `maxFiles` defaults to 4, to which an address's files are not held. */
  limits(): QueueLimits;
  /** Applies at once. Files beyond a lower `maxFiles` wait again, unless that would lose their progress. Not stored. */
  setLimits(changes: QueueLimits): void;
  /** Returns a function that unsubscribes. Subscribing as soon as the runner is open misses no event. */
  subscribe(listener: (event: QueueEvent) => void): () => void;
  /** Writes whatever is waiting to be written. */
  flush(): Promise<void>;
  /** Ends the run, leaving unfinished items queued with their partials. Aborting `signal` does the same. */
  stop(): Promise<RunSummary>;
  /** Resolves once the run has ended and the queue is released. Never rejects. */
  readonly finished: Promise<RunSummary>;
}
