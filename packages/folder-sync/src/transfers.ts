import type { Entry } from "@dl/manifest";
import { alreadyExists } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import type {
  Downloader,
  FinishedFile,
  Job,
  OldFile,
  Outcome,
  RangeOptions,
  RangeResult,
  Transfer,
} from "@dl/transfer";
import type { Displacer } from "./displacer.js";
import type { SyncEvent } from "./events.js";
import type { Folder, Sighting } from "./folder.js";
import { isReusable } from "./reuse/copies.js";
import { Turns } from "./reuse/turns.js";

export type JobExtras = Partial<
  Pick<Job, "url" | "headers" | "authorize" | "resume" | "priority" | "allowHtml" | "allowMetalink">
>;

interface RangeSource<E> {
  /** Without it, a zip is always fetched whole, and unpacked afterwards. */
  readRange(url: string, options: RangeOptions, entry: E): Promise<RangeResult>;
}

/** Reads a range of one entry's file. */
export type ReadRange = (range: Pick<RangeOptions, "start" | "end" | "version">) => Promise<RangeResult>;

export interface TransferOptions<E> {
  /** Each job's `context` is its entry. */
  downloader: Pick<Downloader, "add"> & Partial<RangeSource<E>>;
  /** What a job gets besides its entry's own fields, such as a token or `resume`. Asked just before it is added. */
  prepareJob?: (entry: E) => JobExtras;
  /** Report a different file as a `conflict`, rather than replace it. */
  neverReplaces?: boolean;
  /** Nothing is set aside: what is there is our own download, or is replaced by `force`, or stays. */
  isLoneFile?: boolean;
  /** For a store whose ETags look like MD5s and are not. */
  noEtagCheck?: boolean;
}

/** How a transfer ends that has brought the very bytes which a command has already had. */
export const ALREADY_CONSUMED = new DownloadError("conflict", "The file has not changed since its command ran.");

/** A transfer that has ended, and its entry under the name that it got. */
export interface Attempt<E> {
  entry: E;
  sighting: Sighting;
  transfer: Transfer;
  outcome: Outcome;
}

/** Carries out the decisions that need the engine. */
export class Transfers<E extends Entry> {
  readonly #turns = new Turns();

  constructor(
    private readonly folder: Folder,
    private readonly displacer: Displacer,
    private readonly options: TransferOptions<E>,
    private readonly emit: (event: SyncEvent<E>) => void,
  ) {}

  /** For an entry whose path is settled. */
  async named(entry: E, sighting: Sighting, signal?: AbortSignal): Promise<Attempt<E>> {
    const digest = this.folder.copies && isReusable(entry.checksum, entry.size) ? entry.checksum.hex : undefined;
    const turn = digest && this.#turns.begin(digest, signal);
    if (turn) await turn;
    let outcome: Outcome | undefined;
    try {
      const transfer = this.options.downloader.add(this.#jobOf(entry, sighting));
      outcome = await transfer.outcome;
      return this.#ended({ entry, sighting, transfer, outcome });
    } finally {
      if (digest) this.#turns.end(digest, outcome && "size" in outcome ? outcome.size : undefined);
    }
  }

  /** The same, for a caller that has a use for the transfer while it runs. */
  start(entry: E, sighting: Sighting, changes: Partial<Job>): Transfer {
    const transfer = this.options.downloader.add({ ...this.#jobOf(entry, sighting), ...changes });
    void transfer.outcome.then((outcome) => this.#ended({ entry, sighting, transfer, outcome }));
    return transfer;
  }

  rangeReader(entry: E, signal: AbortSignal): ReadRange | undefined {
    const { downloader, prepareJob } = this.options;
    const { url = entry.url, headers = entry.headers, authorize } = prepareJob?.(entry) ?? {};
    const terms = { headers, authorize, pace: entry.pace, signal };
    const readRange = downloader.readRange?.bind(downloader);
    return readRange && ((range) => readRange(String(url), { ...range, ...terms }, entry));
  }

  /** For an entry that its server names. `earlier` is the file under the name that it had last time. */
  async unnamed(given: E, earlier?: { entry: E; sighting: Sighting }): Promise<Attempt<E>> {
    const { folder, options } = this;
    // A link such as /latest may by now offer another name, so the old one stands only for the same file.
    const unchanged = earlier && canBeConfirmed(earlier) && (await this.#confirm(earlier.entry, earlier.sighting));
    if (unchanged) return unchanged;

    const decision = folder.options.force ? "fetch" : "compare";
    let entry = given;
    let sighting: Sighting = { key: "", recorded: undefined, found: undefined, standing: "unrecorded", decision };
    const transfer = options.downloader.add({
      ...this.#jobOf(given, sighting),
      ...(earlier && isOwn(earlier.sighting) && options.neverReplaces && { ifExists: "update" }),
      to: ({ filename }) => {
        entry = folder.name(given, filename, !!(folder.options.skipExisting || options.neverReplaces));
        sighting = { ...folder.sight(entry, true), decision };
        return { path: folder.absolute(entry.path), checksum: entry.checksum };
      },
      beforePublish: (file) => this.#beforePublish(entry.path, sighting, file),
      beforeReplace: (old) => this.#makeWay(entry, old),
    });
    const outcome = await transfer.outcome;
    return this.#ended({ entry, sighting, transfer, outcome });
  }

  #ended(attempt: Attempt<E>): Attempt<E> {
    if (!("error" in attempt.outcome)) this.folder.copies?.remember(attempt.outcome, attempt.entry.checksum);
    return attempt;
  }

  async #makeWay(entry: E, old: OldFile): Promise<void> {
    if (!this.options.isLoneFile) return this.displacer.makeWay(entry.path, old, entry);
    if (this.folder.options.force) return;
    if (!(await this.displacer.isOwnDownload(entry.path, entry))) throw alreadyExists(old.path);
  }

  /** Undefined if the file is not the server's. Nothing is replaced. */
  async #confirm(entry: E, sighting: Sighting): Promise<Attempt<E> | undefined> {
    const ifExists = this.folder.options.skipExisting ? "skip" : "confirm";
    const transfer = this.options.downloader.add({ ...this.#jobOf(entry, sighting), ifExists });
    const outcome = await transfer.outcome;
    if (!("error" in outcome && outcome.error.code === "conflict")) return { entry, sighting, transfer, outcome };
    return void this.emit({ type: "withdrawn", transfer });
  }

  #jobOf(entry: E, sighting: Sighting): Job {
    const { key, recorded, standing, decision } = sighting;
    const { folder, options } = this;
    let ifExists: Job["ifExists"] = decision === "fetch" && standing !== "absent" ? "replace" : "update";
    if (options.neverReplaces && standing !== "consumed" && !isOwn(sighting)) ifExists = "confirm";
    const prepared = options.prepareJob?.(entry);
    return {
      context: entry,
      url: prepared?.url ?? entry.url,
      to: folder.absolute(entry.path),
      mirrors: entry.mirrors,
      checksum: entry.checksum,
      size: entry.size,
      headers: prepared?.headers ?? entry.headers,
      resume: prepared?.resume,
      priority: prepared?.priority,
      authorize: prepared?.authorize,
      allowHtml: prepared?.allowHtml,
      allowMetalink: prepared?.allowMetalink,
      pace: entry.pace,
      etagIsMd5: entry.etagIsMd5 && !options.noEtagCheck,
      ifExists: folder.options.skipExisting ? "skip" : ifExists,
      knownVersion: decision === "ask" ? recorded?.validators : undefined,
      distrustExisting: decision === "fetch" && standing !== "absent",
      copiesOf: folder.copies && ((checksum) => folder.copies?.of(checksum, entry.size) ?? []),
      adoptExisting: folder.options.adopt && (!recorded || (recorded.key === key && standing === "unrecorded")),
      beforePublish: recorded && ((file) => this.#beforePublish(entry.path, sighting, file)),
      beforeReplace: (old) => this.#makeWay(entry, old),
      keepPartial: ({ error, resumable }) => resumable && error !== ALREADY_CONSUMED,
    };
  }

  async #beforePublish(path: string, { key, standing }: Sighting, { size, sha256 }: FinishedFile): Promise<void> {
    const { record, options } = this.folder;
    const recorded = record.get(path);
    // Only the bytes can show that such a file is the same.
    const isUnvalidated = standing === "consumed" && recorded?.key === key && recorded.validators === undefined;
    if (isUnvalidated && recorded.sha256 === sha256 && !options.force) throw ALREADY_CONSUMED;
    // After a crash, a new file with the old one's size and time would pass for it, unless the record is told first.
    if (recorded?.size !== size || recorded.sha256 === sha256) return;
    record.withdraw(path);
    await record.commit();
  }
}

/** Whether a file can be shown to be current without fetching it. */
function canBeConfirmed({ entry, sighting }: Pick<Attempt<Entry>, "entry" | "sighting">): boolean {
  return sighting.decision === "ask" || (sighting.decision === "compare" && !!entry.checksum && !!sighting.found);
}

/** Whether the file is an untouched download from the same address. */
function isOwn({ key, recorded, standing }: Sighting): boolean {
  return standing === "untouched" && recorded?.key === key && !recorded.adopted;
}
