import { setMaxListeners } from "node:events";
import { SpeedMeter } from "@dl/progress";
import type { TokenBucket } from "@dl/token-bucket";
import type { Storage } from "./disk/storage.js";
import type { Metainfo } from "./meta/metainfo.js";
import { Needs } from "./needs.js";
import { noPeers, noWayToPeers, withoutPasskeys } from "./no-peers.js";
import { Fetcher } from "./swarm/fetcher.js";
import { addressOf, Swarm } from "./swarm/swarm.js";
import { Uploader } from "./swarm/uploader.js";
import type { Reader, TorrentInfo, TorrentOptions } from "./types.js";
import { WebSeeds } from "./web-seeds.js";

/** With no data for this long the trackers are asked again, and then after three times as long, and so on. */
const FIRST_SEEK_MS = 5000;
const IDLE_PEER_MS = 10_000;

export interface SessionOptions extends Pick<TorrentOptions, "dht" | "ca" | "userAgent" | "noPeersSeconds"> {
  signal: AbortSignal;
  downloadBuckets(): TokenBucket[];
  webSeedBuckets(): TokenBucket[];
  reader(): Reader;
  uploadBucket(): TokenBucket;
  /** Of the selected files, or undefined while that is not known. */
  missingBytes(): number | undefined;
  /** The swarm is new, and has no share of the connections yet. */
  onJoin(): void;
  note(message: string): void;
  fail(error: unknown): void;
}

/** One torrent's time among its peers: getting its metadata, fetching and seeding. A wait ends when the signal does. */
export class TorrentSession {
  readonly downloadMeter = new SpeedMeter(performance.now());
  readonly uploadMeter = new SpeedMeter(performance.now());
  fetchedBytes = 0;
  uploadedBytes = 0;
  swarm: Swarm | undefined;
  #fetcher: Fetcher | undefined;
  #leaving: Promise<void> = Promise.resolve();
  #isWaitingForData = false;
  /** A downloader judges for itself when a server has stalled. */
  #isReadingWebSeeds = false;
  #silentMs = 0;
  #nextSeekMs = FIRST_SEEK_MS;
  #sinceIdleCheckMs = 0;
  #lastWarning: string | undefined;
  #onMetadata: ((metainfo: Metainfo) => void) | undefined;
  #onTick: ((elapsedMs: number) => void) | undefined;

  constructor(private readonly options: SessionOptions) {}

  async join(info: TorrentInfo, metainfo: Metainfo | undefined, peers: string[]): Promise<void> {
    const { dht, ca, userAgent, signal, note, fail, missingBytes, onJoin } = this.options;
    const isPrivate = info.content?.isPrivate ?? false;
    if (info.trackers.length + peers.length === 0 && (dht === false || isPrivate)) {
      if (metainfo && info.webSeeds.length > 0) return;
      throw noWayToPeers(isPrivate);
    }
    const { WebTorrent, agentTrusting } = await import("./swarm/connection.js");
    signal.throwIfAborted();
    this.swarm = new Swarm(WebTorrent, {
      info,
      metainfo,
      peers,
      dht,
      trackerAgent: ca === undefined ? undefined : agentTrusting(ca),
      userAgent,
      // To a tracker, nothing left means a seeder, which it tells of no other seeders.
      figures: () => ({ downloaded: this.fetchedBytes, uploaded: this.uploadedBytes, left: missingBytes() ?? 1 }),
      onMetadata: (found) => this.#onMetadata?.(found),
      onWarning: (message) => {
        this.#lastWarning = withoutPasskeys(message);
        note(this.#lastWarning);
      },
      onError: fail,
    });
    onJoin();
  }

  /** The peers go at once. It resolves, and never rejects, when the trackers have been told. */
  leave(): Promise<void> {
    this.#leaving = this.swarm?.close() ?? this.#leaving;
    this.swarm = undefined;
    return this.#leaving;
  }

  /** What the peers of a magnet link say that it holds. */
  metadata(): Promise<Metainfo> {
    return this.#waitForData((resolve) => {
      this.#onMetadata = resolve;
    });
  }

  /** Offers what the storage has, and resolves once it has the missing pieces too. */
  async trade(storage: Storage, missing: number[]): Promise<void> {
    const { downloadBuckets, uploadBucket, note, fail } = this.options;
    const { swarm } = this;
    const { metainfo } = storage;
    const offer = (piece: number): void => void (swarm && storage.canServe(piece) && swarm.offer(piece));
    for (let piece = 0; piece < metainfo.info.content.pieceCount; piece++) offer(piece);
    const uploader = new Uploader(storage, {
      bucket: uploadBucket,
      onBytes: (count) => {
        this.uploadedBytes += count;
        this.uploadMeter.record(count, performance.now());
      },
    });
    if (missing.length === 0) return swarm?.trade(uploader);
    const finished = new AbortController();
    try {
      await this.#waitForData<void>((onDone) => {
        const needs = new Needs(
          missing,
          (piece, bytes) => storage.write(piece, bytes).then(() => offer(piece)),
          onDone,
        );
        if (metainfo.info.webSeeds.length > 0) this.#readWebSeeds(metainfo, needs, finished.signal).catch(fail);
        if (!swarm) return;
        this.#fetcher = new Fetcher(metainfo, needs, {
          buckets: downloadBuckets,
          onBytes: (count) => this.#hearData(count),
          onBadPeer: (wire) => {
            swarm.ban(wire);
            this.#lastWarning = `${addressOf(wire)} sent bad pieces, and was dropped.`;
            note(this.#lastWarning);
          },
          onError: fail,
        });
        swarm.trade(uploader, this.#fetcher);
      });
    } finally {
      finished.abort();
      this.#fetcher?.stop();
      this.#fetcher = undefined;
    }
    swarm?.trade(uploader);
    swarm?.announceCompletion();
  }

  async #readWebSeeds(metainfo: Metainfo, needs: Needs, signal: AbortSignal): Promise<void> {
    const { reader, webSeedBuckets: buckets, note } = this.options;
    setMaxListeners(0, signal);
    const onBytes = (count: number): void => this.#hearData(count);
    const options = { reader: reader(), buckets, signal, onBytes, isPaused: () => this.#isPaused };
    this.#isReadingWebSeeds = true;
    const error = await new WebSeeds(metainfo, metainfo.info.webSeeds, needs, options).fetch();
    this.#isReadingWebSeeds = false;
    if (!error || signal.aborted) return;
    if (!this.swarm) throw error;
    this.#lastWarning = error.message;
    note(`${error.message} The rest must come from peers.`);
  }

  /** Resolves when either has been reached. */
  seed(bytes: number, seconds: number): Promise<void> {
    let seededMs = 0;
    let sentBytes = 0;
    return this.#wait((resolve) => {
      this.#onTick = (elapsedMs) => {
        seededMs += elapsedMs;
        if (sentBytes >= bytes || seededMs >= seconds * 1000) resolve();
        // A block that has only just been counted may not have reached its socket.
        sentBytes = this.uploadedBytes;
      };
    });
  }

  /** `mayConnect` is false while the budget leaves this torrent no connection, which is not its peers' fault. */
  tick(elapsedMs: number, mayConnect: boolean): void {
    const { swarm } = this;
    if (!swarm) return;
    this.#onTick?.(elapsedMs);
    this.#fetcher?.wakeAll();
    if (!mayConnect || this.#isPaused || this.#fetcher?.isHeldByRate) return;
    this.#sinceIdleCheckMs += elapsedMs;
    if (this.#sinceIdleCheckMs >= IDLE_PEER_MS) {
      this.#sinceIdleCheckMs = 0;
      swarm.dropIdlePeer();
    }
    if (!this.#isWaitingForData || this.#isReadingWebSeeds) return;
    this.#silentMs += elapsedMs;
    const { noPeersSeconds = 600, fail } = this.options;
    if (this.#silentMs >= noPeersSeconds * 1000)
      return fail(noPeers(noPeersSeconds, swarm.wires.length, this.#lastWarning));
    if (this.#silentMs < this.#nextSeekMs) return;
    this.#nextSeekMs *= 3;
    swarm.seekPeers();
  }

  get #isPaused(): boolean {
    return this.options.downloadBuckets().some(({ isPaused }) => isPaused);
  }

  #hearData(count: number): void {
    this.fetchedBytes += count;
    this.downloadMeter.record(count, performance.now());
    this.#silentMs = 0;
    this.#nextSeekMs = FIRST_SEEK_MS;
  }

  #waitForData<T>(start: (resolve: (value: T) => void) => void): Promise<T> {
    this.#hearData(0);
    this.#isWaitingForData = true;
    return this.#wait(start).finally(() => {
      this.#isWaitingForData = false;
    });
  }

  #wait<T>(start: (resolve: (value: T) => void) => void): Promise<T> {
    const { signal } = this.options;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      start(resolve);
    });
  }
}
