import type { Host } from "../budget/host.js";
import { soon } from "../clock.js";
import type { Download } from "../download/download.js";
import type { Network } from "../http/network.js";
import { replaceLaggards } from "./replacing.js";
import { isDivisible, shareOut } from "./sharing.js";
import { Survey } from "./survey.js";
import { type Place, WaitingRoom } from "./waiting-room.js";

/** Files that may be hashing or flushing at once, each with a descriptor open and perhaps its body in memory. */
const MAX_DISK_WORK = 64;
/** Files that need no request end at once, so a long run of them must still let timers and signals in. */
const MAX_TURNS_AT_ONCE = 256;

export interface Turn {
  takeTurn(): void;
}

/** Decides who gets each host's lanes: waiting files first, in order, and then pieces of the files under way. */
export class Scheduler {
  readonly #waiting = new WaitingRoom<Turn>();
  readonly #lanesByHost = new Map<Host, number>();
  #lanesByDownload = new Map<Download, number>();
  /** Hosts whose waiting files were passed over, to look at again on each tick. */
  readonly #blocked = new Set<Host>();
  #lanes = 0;
  #diskWork = 0;
  #scheduled = false;
  #afterRequests: Promise<void> | undefined;

  constructor(private readonly network: Network) {}

  queue(place: Place<Turn>): void {
    this.#waiting.add(place);
    this.reconsider();
  }

  takeLane(download: Download, host: Host): void {
    this.#count(download, host, 1);
  }

  returnLane(download: Download, host: Host): void {
    this.#count(download, host, -1);
    this.#waiting.offer(host);
    this.reconsider();
  }

  /** Starts the work once the next requests are on their way, so that no connection waits for the disk. */
  onDisk(work: () => Promise<void>): Promise<void> {
    this.#diskWork++;
    // undici writes a request in the first immediate after it is dispatched, which is later than this call.
    this.#afterRequests ??= new Promise((resolve) => {
      setImmediate(() =>
        setImmediate(() => {
          this.#afterRequests = undefined;
          resolve();
        }),
      );
    });
    return this.#afterRequests.then(work).finally(() => {
      if (this.#diskWork-- >= MAX_DISK_WORK) this.reconsider();
    });
  }

  /** Two turns of the microtask queue later, so that a download which has just closed its last reader is in line. */
  reconsider(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    soon(() => soon(() => this.#run()));
  }

  tick(sinceLastMs: number): void {
    const { hosts, clock, pool, settings } = this.network;
    // Kept young, like the clock's alarms.
    this.#lanesByDownload = new Map(this.#lanesByDownload);
    const downloads = [...this.#lanesByDownload.keys()];
    const inUse = new Set(this.#blocked);
    for (const download of downloads) {
      download.intake.tick(sinceLastMs);
      for (const { source } of download.assembly.readers) inUse.add(source.host).add(source.servingHost);
    }
    hosts.applyLimits(inUse);
    for (const host of inUse) host.limit.probe(clock.now());
    if (settings.retries > 0) {
      const survey = this.#survey();
      for (const download of downloads) if (!download.isOver) replaceLaggards(download, survey);
    }
    for (const host of inUse) this.#takeBackLane(host);
    for (const host of this.#blocked) this.#waiting.offer(host);
    this.#blocked.clear();
    pool.serveSoon();
    this.reconsider();
  }

  #run(): void {
    for (let turns = 0; this.#mayStartFile(); turns++) {
      if (turns === MAX_TURNS_AT_ONCE) return void setImmediate(() => this.#run());
      const next = this.#waiting.next((host) => this.#admits(host));
      if (!next) break;
      next.takeTurn();
    }
    this.#scheduled = false;
    const divisible = [...this.#lanesByDownload.keys()].filter(
      (download) => isDivisible(download) && download.assembly.sources.some(({ host }) => this.#spareLanes(host) > 0),
    );
    if (divisible.length > 0) shareOut(divisible, this.#survey());
  }

  #mayStartFile(): boolean {
    const { maxFiles, maxConnections, pipeline } = this.network.settings;
    return (
      this.#lanesByDownload.size < maxFiles &&
      this.#lanes < maxConnections * pipeline &&
      this.#diskWork < MAX_DISK_WORK * pipeline
    );
  }

  #admits(host: Host): boolean {
    const { clock, hosts } = this.network;
    // The tick keeps busy hosts up to date, and a timetable may have moved on while this one was not.
    if (this.#lanesAt(host) === 0) hosts.applyLimits([host]);
    const hasRoom =
      clock.now() >= host.coolUntilMs && this.#lanesAt(host) < host.limit.value * this.network.pool.depth(host);
    if (!hasRoom) this.#blocked.add(host);
    return hasRoom;
  }

  #spareLanes(host: Host): number {
    return Math.min(host.limit.value - this.#lanesAt(host), this.network.settings.maxConnections - this.#lanes);
  }

  /** Closes one extra piece if a file has come to wait behind it, or if the user has lowered the limit. */
  #takeBackLane(host: Host): void {
    const { maxFiles, maxConnections, pipeline } = this.network.settings;
    const isFull = this.#lanes >= maxConnections * pipeline;
    const isWanted =
      this.#lanesByDownload.size < maxFiles &&
      (isFull
        ? this.#waiting.hasOffers
        : this.#blocked.has(host) && this.#waiting.has(host) && this.network.clock.now() >= host.coolUntilMs);
    if (!isWanted && host.busyConnections <= host.limit.allowed) return;
    if (!isFull && this.#lanesAt(host) < host.limit.value) return;
    for (const download of this.#lanesByDownload.keys()) {
      const readers = [...download.assembly.readers];
      const extra =
        readers.length > 1 &&
        readers.findLast((reader) => reader.source.host === host && !reader.whole && reader.hasDelivered);
      if (extra) return download.close(extra);
    }
  }

  #survey(): Survey {
    return new Survey(this.network, this.#lanesByDownload.keys(), (host) => this.#spareLanes(host));
  }

  #lanesAt(host: Host): number {
    return this.#lanesByHost.get(host) ?? 0;
  }

  #count(download: Download, host: Host, change: number): void {
    this.#lanes += change;
    addTo(this.#lanesByHost, host, change);
    addTo(this.#lanesByDownload, download, change);
  }
}

function addTo<K>(counts: Map<K, number>, key: K, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}
