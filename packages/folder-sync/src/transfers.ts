import type { Entry } from "@dl/manifest";
import { hashFile } from "@dl/part-writer";
import { type Checksum, DownloadError } from "@dl/paths-errors";
import type {
  Downloader,
  FinishedFile,
  Job,
  Outcome,
  RangeOptions,
  RangeResult,
  ReadOptions,
  ReadResult,
  Transfer,
} from "@dl/transfer";
import type { SyncEvent } from "./events.js";
import type { Folder, Judgement } from "./folder.js";
import type { Landing } from "./landing.js";
import type { IfTaken } from "./late-names.js";
import { holderOf } from "./record/holders.js";
import { isReusable } from "./reuse/copies.js";
import { Turns } from "./reuse/turns.js";
import { checksumInSidecar, SidecarMismatch, sidecarMarkOf } from "./sidecar.js";

export type JobExtras = Partial<
  Pick<Job, "url" | "headers" | "authorize" | "resume" | "priority" | "allowHtml" | "allowMetalink">
>;

interface RangeSource<E> {
  /** Without it, a zip is always fetched whole, and unpacked afterwards. */
  readRange(url: string, options: RangeOptions, entry: E): Promise<RangeResult>;
  /** Without it, no file is checked by its sidecar. */
  read(url: string, options: ReadOptions, entry: E): Promise<ReadResult>;
}

/** Reads a range of one entry's file. */
export type ReadRange = (range: Pick<RangeOptions, "start" | "end" | "version">) => Promise<RangeResult>;

export interface TransferOptions<E> {
  /** Each job's `context` is its entry. */
  downloader: Pick<Downloader, "add"> & Partial<RangeSource<E>>;
  /** What a job gets besides its entry's own fields, such as a token or `resume`. Asked just before it is added. */
  prepareJob?: (entry: E) => JobExtras;
  /** What happens when an entry's name is taken. By default, what is there is set aside, as it always is for a member. */
  ifTaken?: IfTaken | ((entry: E) => IfTaken);
  /** Short for `ifTaken: "refuse"`. */
  neverReplaces?: boolean;
  /** For a store whose ETags look like MD5s and are not. */
  noEtagCheck?: boolean;
}

/** How a transfer ends that has brought the very bytes which a command has already had. */
export const ALREADY_CONSUMED = new DownloadError("conflict", "The file has not changed since its command ran.");

/** Where a transfer is bound. Its server's name, or a number, changes that while it runs. */
interface TransferTarget<E> {
  entry: E;
  judgement: Judgement;
}

/** A transfer that has ended, and its entry under the name that it got. */
export interface EndedTransfer<E> extends TransferTarget<E> {
  transfer: Transfer;
  outcome: Outcome;
}

/** Carries out the decisions that need the engine. */
export class Transfers<E extends Entry> {
  readonly #turns = new Turns();

  constructor(
    private readonly folder: Folder,
    private readonly landing: Landing,
    private readonly options: TransferOptions<E>,
    private readonly emit: (event: SyncEvent<E>) => void,
  ) {}

  ifTaken(entry: E): IfTaken {
    const { neverReplaces, ifTaken = neverReplaces ? "refuse" : "set-aside" } = this.options;
    return typeof ifTaken === "function" ? ifTaken(entry) : ifTaken;
  }

  /** For an entry whose path is known. */
  async named(entry: E, judgement: Judgement, signal?: AbortSignal): Promise<EndedTransfer<E>> {
    const digest = this.folder.copies && isReusable(entry.checksum, entry.size) ? entry.checksum.hex : undefined;
    const turn = digest && this.#turns.begin(digest, signal);
    if (turn) await turn;
    let outcome: Outcome | undefined;
    try {
      const aim = { entry, judgement };
      const transfer = this.options.downloader.add(this.#jobOf(aim));
      outcome = await transfer.outcome;
      return this.#ended(aim, transfer, outcome);
    } finally {
      if (digest) this.#turns.end(digest, outcome && "size" in outcome ? outcome.size : undefined);
    }
  }

  /** The same, for a caller that has a use for the transfer while it runs. */
  start(entry: E, judgement: Judgement, changes: Partial<Job>): Transfer {
    const aim = { entry, judgement };
    const transfer = this.options.downloader.add(Object.assign(this.#jobOf(aim), changes));
    void transfer.outcome.then((outcome) => this.#ended(aim, transfer, outcome));
    return transfer;
  }

  /** The digest that an entry's sidecar gives it. */
  async sidecarChecksum(entry: E, signal?: AbortSignal): Promise<Checksum | undefined> {
    const { downloader, prepareJob } = this.options;
    const { headers = entry.headers, authorize } = prepareJob?.(entry) ?? {};
    const read = downloader.read?.bind(downloader);
    const terms = { headers, authorize, ...(signal && { signal }) };
    return (
      read &&
      checksumInSidecar(
        entry,
        (url, options) => read(url, options, entry),
        terms,
        (message) => this.emit({ type: "note", message }),
      )
    );
  }

  rangeReader(entry: E, signal: AbortSignal): ReadRange | undefined {
    const { downloader, prepareJob } = this.options;
    const { url = entry.url, headers = entry.headers, authorize } = prepareJob?.(entry) ?? {};
    const terms = { headers, authorize, pace: entry.pace, signal };
    const readRange = downloader.readRange?.bind(downloader);
    return readRange && ((range) => readRange(String(url), { ...range, ...terms }, entry));
  }

  /** For an entry that its server names. `earlier` is the file under the name that it had last time. */
  async unnamed(given: E, earlier?: TransferTarget<E>): Promise<EndedTransfer<E>> {
    const { folder } = this;
    // A link such as /latest may by now offer another name, so the old one stands only for the same file.
    const unchanged = earlier && canBeConfirmed(earlier) && (await this.#confirm(earlier));
    if (unchanged) return unchanged;

    const decision = folder.options.force ? "fetch" : "compare";
    const unseen = { holder: holderOf(given), recorded: undefined, found: undefined, state: "unrecorded" } as const;
    const aim: TransferTarget<E> = { entry: given, judgement: { ...unseen, decision } };
    const job = this.#jobOf(aim, earlier?.judgement);
    job.to = ({ filename }) => {
      const entry = this.landing.naming.offered(given, filename, this.ifTaken(given));
      this.#aimAt(aim, entry, true);
      return { path: folder.absolute(entry.path), checksum: entry.checksum };
    };
    const transfer = this.options.downloader.add(job);
    return this.#ended(aim, transfer, await transfer.outcome);
  }

  #aimAt(aim: TransferTarget<E>, entry: E, isHasty: boolean): void {
    aim.entry = entry;
    aim.judgement = { ...this.folder.judge(entry, isHasty), decision: this.folder.options.force ? "fetch" : "compare" };
  }

  #ended({ entry, judgement }: TransferTarget<E>, transfer: Transfer, outcome: Outcome): EndedTransfer<E> {
    if (!("error" in outcome)) this.folder.copies?.remember(outcome, entry.checksum);
    return {
      entry,
      judgement,
      transfer,
      outcome: entry.sidecar && entry.checksum ? bySidecar(entry, outcome) : outcome,
    };
  }

  /** For bytes that have come though the sidecar was not read beforehand. It gives the entry its checksum. */
  async #checkBySidecar({ entry, judgement: { recorded } }: TransferTarget<E>, file: FinishedFile): Promise<void> {
    if (recorded?.sha256 === file.sha256 && recorded.sidecar === sidecarMarkOf(entry)) return;
    const checksum = await this.sidecarChecksum(entry);
    if (!checksum) return;
    const { algorithm } = checksum;
    const hex = algorithm === "sha256" ? file.sha256 : await hashFile(file.partPath, algorithm);
    if (hex !== checksum.hex) throw new SidecarMismatch(entry, `Its ${algorithm} is ${hex}, not ${checksum.hex}.`);
    entry.checksum = checksum;
  }

  /** Undefined if the file is not the server's. Nothing is replaced. */
  async #confirm(aim: TransferTarget<E>): Promise<EndedTransfer<E> | undefined> {
    const ifExists = this.folder.options.skipExisting ? "skip" : "confirm";
    const transfer = this.options.downloader.add(Object.assign(this.#jobOf(aim), { ifExists }));
    const outcome = await transfer.outcome;
    if (!("error" in outcome && outcome.error.code === "conflict")) return { ...aim, transfer, outcome };
    return void this.emit({ type: "withdrawn", transfer });
  }

  /** Puts the judge's decision in the engine's terms. `earlier` is about the file that the job may turn out to replace. */
  #jobOf(aim: TransferTarget<E>, earlier = aim.judgement): Job {
    const { entry, judgement } = aim;
    const { holder, recorded, state, decision } = judgement;
    const { folder, options, landing } = this;
    const ifTaken = this.ifTaken(entry);
    const isKnownToDiffer = decision === "fetch" && state !== "absent";
    let ifExists: Job["ifExists"] = isKnownToDiffer ? "replace" : "update";
    // There is no use in fetching what would be refused.
    if (ifTaken === "refuse" && earlier.state !== "consumed" && !isOwn(earlier)) ifExists = "confirm";
    const prepared = options.prepareJob?.(entry);
    const isUnvalidated = earlier.state === "consumed" && earlier.recorded?.validators === undefined;
    const mayBeConsumed = isUnvalidated && !folder.options.force;
    const awaitsSidecar = entry.sidecar && !entry.sidecar.hasNoDigest && !entry.checksum;
    const beforePublish = async (file: FinishedFile): Promise<void> => {
      if (mayBeConsumed) refuseConsumed(aim.judgement, file);
      if (awaitsSidecar) await this.#checkBySidecar(aim, file);
    };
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
      distrustExisting: isKnownToDiffer,
      copiesOf: folder.copies && ((checksum) => folder.copies?.of(checksum, entry.size) ?? []),
      adoptExisting: folder.options.adopt && (!recorded || (recorded.key === holder.key && state === "unrecorded")),
      beforePublish: mayBeConsumed || awaitsSidecar ? beforePublish : undefined,
      replaceable: landing.replaceable(judgement, ifTaken),
      beforeReplace: async (old) => {
        const renumbered = await landing.makeWay(aim.entry, old, ifTaken);
        if (renumbered) this.#aimAt(aim, renumbered, false);
      },
      keepPartial: keepsPartial,
    };
  }
}

/** With no validators, only its bytes can show that a file is the one that a command has had. */
function refuseConsumed({ holder, recorded, state }: Judgement, { sha256 }: FinishedFile): void {
  if (state === "consumed" && recorded?.key === holder.key && recorded.sha256 === sha256) throw ALREADY_CONSUMED;
}

const keepsPartial: Job["keepPartial"] = ({ error, resumable }) =>
  resumable && error !== ALREADY_CONSUMED && !(error instanceof SidecarMismatch);

/** The engine does not know where a checksum came from, or of one that was applied after its own checks. */
function bySidecar(entry: Entry, outcome: Outcome): Outcome {
  if (!("error" in outcome)) return { ...outcome, verified: true };
  const { error } = outcome;
  return error.code === "integrity" ? { ...outcome, error: new SidecarMismatch(entry, error.message) } : outcome;
}

/** Whether a file can be shown to be current without fetching it. */
function canBeConfirmed({ entry, judgement }: TransferTarget<Entry>): boolean {
  return judgement.decision === "ask" || (judgement.decision === "compare" && !!entry.checksum && !!judgement.found);
}

/** Whether the file is an untouched download from the same address. */
function isOwn({ holder, recorded, state }: Judgement): boolean {
  return state === "untouched" && recorded?.key === holder.key && !recorded.adopted;
}
