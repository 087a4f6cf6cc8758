import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Claim, claimPath } from "@dl/file-claim";
import { DownloadError, sidecarsOf, toDownloadError } from "@dl/paths-errors";
import { etaSeconds } from "@dl/progress";
import { TokenBucket } from "@dl/token-bucket";
import type { DiskSpace, Failure, Progress, TransferEvent } from "@dl/transfer";
import { Storage } from "./disk/storage.js";
import { conflict } from "./disk/stored-file.js";
import { parseMagnet } from "./meta/magnet.js";
import { type Metainfo, parseMetainfo } from "./meta/metainfo.js";
import { bitfieldOf } from "./meta/pieces.js";
import { refuseUnderProxy } from "./proxy.js";
import { TorrentSession } from "./session.js";
import type * as Public from "./types.js";

/** What a torrent shares with the others of its client. */
export interface Shared<J extends Public.TorrentJob> {
  options: Public.TorrentOptions<J>;
  downloadBucket(): TokenBucket;
  uploadBucket(): TokenBucket;
  reader(): Public.Reader;
  diskSpace: DiskSpace;
  shareConnections(): void;
  onListenerError(error: unknown): void;
}

type EventDetail = TransferEvent extends infer Each ? (Each extends unknown ? Omit<Each, "transfer"> : never) : never;

/** One job, from its link or file to its published files and the end of seeding. */
export class TorrentDownload<J extends Public.TorrentJob> implements Public.TorrentTransfer<J> {
  readonly outcome: Promise<Public.TorrentOutcome>;
  /** Resolves when it holds no socket or file. Never rejects. */
  readonly closed: Promise<void>;
  readonly session: TorrentSession;
  readonly #stopping = new AbortController();
  #path: string | undefined;
  #info: Public.TorrentInfo | undefined;
  #size: number | undefined;
  #storage: Storage | undefined;
  #claim: Claim | undefined;
  #rate = new TokenBucket(0);
  #isSeeding = false;
  #hasEnded = false;

  constructor(
    readonly job: J,
    private readonly shared: Shared<J>,
  ) {
    this.#path = typeof job.to === "string" ? job.to : undefined;
    this.session = new TorrentSession({
      ...shared.options,
      signal: this.#stopping.signal,
      downloadBuckets: () => [shared.downloadBucket(), this.#rate],
      // A downloader keeps to its own total rate.
      webSeedBuckets: () => (shared.options.budget?.reader ? [this.#rate] : [shared.downloadBucket(), this.#rate]),
      reader: shared.reader,
      uploadBucket: shared.uploadBucket,
      missingBytes: () => this.#missingBytes,
      onJoin: shared.shareConnections,
      note: (message) => this.#emit({ type: "note", message }),
      fail: (error) => this.#stopping.abort(error),
    });
    this.outcome = Promise.resolve()
      .then(() => this.#download())
      .catch((error) => this.#giveUp(error))
      .then((outcome) => this.#end(outcome));
    this.closed = this.outcome.then(() => this.#seedAndClose()).catch(() => {});
  }

  get url(): string {
    return this.job.url;
  }

  get path(): string | undefined {
    return this.#path;
  }

  get #missingBytes(): number | undefined {
    return this.#storage && (this.#size as number) - this.#storage.verifiedBytes;
  }

  progress(): Progress {
    const { fetchedBytes, downloadMeter, swarm } = this.session;
    const bytesPerSecond = downloadMeter.bytesPerSecond(performance.now());
    return {
      bytes: this.#storage?.verifiedBytes ?? 0,
      fetchedBytes,
      size: this.#size,
      bytesPerSecond,
      etaSeconds: etaSeconds(this.#missingBytes, bytesPerSecond),
      connections: swarm?.wires.length ?? 0,
      ranges: this.#storage?.ranges ?? [],
    };
  }

  status(): Public.TorrentStatus {
    const { files = [], pieceCount = 0 } = this.#info?.content ?? {};
    const { swarm, uploadedBytes, uploadMeter } = this.session;
    return {
      info: this.#info,
      files: files.map((file) => {
        const verifiedBytes = this.#storage?.verifiedBytesOf(file);
        return { ...file, selected: verifiedBytes !== undefined, verifiedBytes: verifiedBytes ?? 0 };
      }),
      bitfield: bitfieldOf(pieceCount, (piece) => this.#storage?.has(piece) ?? false),
      peers: swarm?.describePeers(pieceCount) ?? [],
      uploadedBytes,
      uploadSpeed: Math.round(uploadMeter.bytesPerSecond(performance.now())),
      isSeeding: this.#isSeeding,
    };
  }

  cancel(): void {
    this.#stopping.abort(new DownloadError("cancelled", "The download was cancelled."));
  }

  /** A torrent never waits for a turn. */
  setPriority(): void {}

  async #download(): Promise<Public.TorrentSuccess> {
    const { job, session } = this;
    const { signal } = this.#stopping;
    signal.throwIfAborted();
    refuseUnderProxy(this.shared.options.proxy);
    this.#rate = new TokenBucket(job.rate ?? 0);
    const { metainfo, selects, peers } = await this.#read();
    const { info } = metainfo;
    const selected = info.content.files.filter((file) => selects(file) && (job.select?.(file, info) ?? true));
    const storage = this.#openStorage(metainfo, selected);
    const missing = await storage.check();
    this.#reserveRoom(storage);
    this.#emit({ type: "response", size: this.#size, resumedBytes: storage.verifiedBytes });

    const seeds = this.#seedingGoals().every((goal) => goal > 0);
    if (missing.length > 0 || seeds) {
      if (!session.swarm) await session.join(metainfo.info, metainfo, peers);
      await session.trade(storage, missing);
    }
    if (!seeds) session.leave();
    await storage.finish();
    signal.throwIfAborted();
    if (!this.#claim?.isHeld()) throw conflict(`Another download has taken over ${this.#path}.`, "Wait for it.");
    const files = await storage.publish();
    this.#isSeeding = seeds && session.swarm !== undefined;
    return {
      status: files.some(({ status }) => status === "downloaded") ? "downloaded" : "skipped",
      path: this.#path,
      size: this.#size as number,
      fetchedBytes: Math.min(session.fetchedBytes, this.#size as number),
      sha256: undefined,
      verified: true,
      infoHash: metainfo.info.infoHash,
      files,
    };
  }

  /** Reads the job's torrent, which for a magnet link comes from its peers. */
  async #read(): Promise<{ metainfo: Metainfo; selects(file: Public.TorrentFile): boolean; peers: string[] }> {
    const { job, session } = this;
    if (job.torrent) {
      const metainfo = parseMetainfo(job.torrent);
      this.#start(metainfo.info);
      return { metainfo, selects: () => true, peers: [] };
    }
    const { info, peers, selects } = parseMagnet(job.url);
    this.#start(info);
    await session.join(info, undefined, peers);
    const metainfo = await session.metadata();
    metainfo.info.trackers = info.trackers;
    metainfo.info.webSeeds = info.webSeeds;
    this.#info = metainfo.info;
    const known = [...peers, ...(session.swarm?.addresses ?? [])];
    // It joins again, without the DHT and peer exchange.
    if (metainfo.info.content.isPrivate) await session.leave();
    return { metainfo, selects: ({ index }) => selects(metainfo.positions[index] as number), peers: known };
  }

  #start(info: Public.TorrentInfo): void {
    this.#info = info;
    this.#emit({ type: "start" });
  }

  #openStorage(metainfo: Metainfo, selected: Public.TorrentFile[]): Storage {
    const { job } = this;
    const { name, content } = metainfo.info;
    if (selected.length === 0) {
      throw new DownloadError("validation", `None of the ${content.files.length} files of ${name} is selected.`, {
        hint: "Check the patterns against the paths inside the torrent's folder.",
      });
    }
    this.#stopping.signal.throwIfAborted();
    this.#size = selected.reduce((sum, { size }) => sum + size, 0);
    this.#path = typeof job.to === "string" ? job.to : job.to({ filename: name, size: this.#size });
    const root = resolve(this.#path);
    mkdirSync(dirname(root), { recursive: true });
    this.#claim = claimPath(sidecarsOf(root).claim, { subject: this.#path });
    this.#storage = new Storage(metainfo, root, selected, job, this.#stopping.signal);
    return this.#storage;
  }

  #reserveRoom(storage: Storage): void {
    const { diskSpace } = this.shared;
    const evict = (error: DownloadError): void => this.#stopping.abort(error);
    const occupant = { path: this.#path as string, progress: () => this.progress(), evict };
    diskSpace.reserve(occupant, storage.unallocatedBytes());
    void this.outcome.then(() => diskSpace.release(occupant));
  }

  /** The bytes and the seconds that end seeding. One of 0 means that there is none. */
  #seedingGoals(): [bytes: number, seconds: number] {
    const { seedRatio, seedSeconds } = this.shared.options;
    if (seedRatio === undefined && seedSeconds === undefined) return [0, 0];
    return [(seedRatio ?? Infinity) * (this.#size as number), seedSeconds ?? Infinity];
  }

  async #giveUp(cause: unknown): Promise<Failure> {
    this.#stopping.abort(cause);
    const error = toDownloadError(this.#stopping.signal.reason);
    const storage = this.#storage;
    this.session.leave();
    let keptBytes = 0;
    try {
      await storage?.close();
      keptBytes = storage?.partialBytes() ?? 0;
      const resumable = keptBytes > 0;
      const keeps = this.job.keepPartial?.({ error, bytes: keptBytes, resumable }) ?? resumable;
      if (!keeps && this.#claim?.isHeld()) {
        storage?.removePartials();
        keptBytes = 0;
      }
    } catch {
      // The partials stay, and the first error is the one to report.
    }
    const status = error.code === "cancelled" ? "cancelled" : "failed";
    return { status, path: this.#path, error, keptBytes, partialUnsafe: false };
  }

  #end(outcome: Public.TorrentOutcome): Public.TorrentOutcome {
    this.#claim?.release();
    try {
      this.shared.options.onEvent?.({ type: "end", outcome, transfer: this });
    } catch (error) {
      this.shared.onListenerError(error);
    }
    this.#hasEnded = true;
    return outcome;
  }

  async #seedAndClose(): Promise<void> {
    // Whatever ends seeding, the files are whole.
    if (this.#isSeeding) await this.session.seed(...this.#seedingGoals()).catch(() => {});
    this.#isSeeding = false;
    await Promise.all([this.session.leave(), this.#storage?.close()]);
  }

  #emit(event: EventDetail): void {
    try {
      if (!this.#hasEnded) this.shared.options.onEvent?.({ ...event, transfer: this });
    } catch (error) {
      this.#stopping.abort(error);
    }
  }
}
