import { KeyedBuckets, pausedUntil, type Rate, type TokenBucket } from "@dl/token-bucket";
import type { HostLimit } from "../options.js";
import { defaultConnections, type Pace } from "../pace.js";
import type { Platform } from "../platform.js";
import { type EngineSettings, shareOfConnections } from "../settings.js";
import { ConnectionLimit } from "./connection-limit.js";
import type { Bounds } from "./controller.js";
import { PathEstimate } from "./path-estimate.js";
import { Quota } from "./quota.js";
import { Reachability } from "./reachability.js";
import { Refusals } from "./refusals.js";
import { REQUEST_BYTES } from "./speedometer.js";

/** Until some server has replied. */
const ASSUMED_WAIT_MS = 200;
const WAITS_REMEMBERED = 16;
/** So many of a host's files may be under way even where one connection would fill the link. */
const FILES_AT_ONCE = 4;

/** A host's budget and what has been learned about it, shared by everything that talks to it. */
export class Host {
  readonly limit = new ConnectionLimit();
  readonly path = new PathEstimate();
  readonly quota = new Quota();
  readonly reach = new Reachability();
  readonly refusals = new Refusals(this.limit);
  /** These two are set by `Hosts`. */
  pace: Pace | undefined;
  /** Whether the user has given it a number of connections or any rate. */
  hasGivenLimit = false;
  /** Files and reads that wait for their turn. Kept by their places in line. */
  waitingTasks = 0;
  /** Requests that are on a connection beside its first. Kept by those connections. */
  extraStreams = 0;
  /** Connections that carry a request now. Kept by its line. */
  busyConnections = 0;
  /** Connections that are open and carry nothing, and requests that wait for one. Kept by its line too. */
  idleConnections = 0;
  waitingRequests = 0;
  /** How often a connection has been put to work, to tell afterwards whether a request had company. */
  grants = 0;
  /** When one of our own rate limits last held its bytes back. */
  throttledAtMs = -Infinity;
  /** Whether a request is out that `LinkTests` has made. */
  isTestingLink = false;
  #coolUntilMs = 0;

  constructor(
    readonly name: string,
    /** That of the first URL that named it. */
    readonly protocol: string,
    readonly bucket: TokenBucket,
  ) {}

  get requestsInFlight(): number {
    return this.busyConnections + this.extraStreams;
  }

  /** Whether its links are known to work more than once, as those of a listing do, and all outside HTTP. */
  get repeatsLinks(): boolean {
    return this.path.repeatsLinks || this.pace !== undefined || !this.protocol.startsWith("http");
  }

  /** No new request before this time. */
  get coolUntilMs(): number {
    return this.#coolUntilMs;
  }

  coolUntil(atMs: number): void {
    this.#coolUntilMs = Math.max(this.#coolUntilMs, atMs);
  }

  /** A connection has spent `ms` on bringing `bytes`, for a URL that is listed under this host. */
  sawWork(bytes: number, ms: number): void {
    const { effort } = this.limit.controller;
    effort.work += bytes;
    effort.connectionMs += ms;
  }

  /** The same for the answer to a request on a connection that was already open. */
  sawTurnaround(ms: number): void {
    this.sawWork(REQUEST_BYTES, ms);
  }

  /** It has sent a file, or led to one. */
  sawService(nowMs: number): void {
    this.reach.sawService();
    this.path.sawReply(nowMs);
  }
}

const ALL_HOSTS = "";

/** The hosts of a downloader, and the budget that they share. */
export class Hosts {
  readonly totalBucket: TokenBucket;
  /** The sum of the hosts' own. */
  busyConnections = 0;
  readonly paced = new Set<Host>();
  readonly #byName = new Map<string, Host>();
  readonly #buckets: KeyedBuckets;
  #usualWaitMs = ASSUMED_WAIT_MS;

  constructor(
    private readonly settings: EngineSettings,
    private readonly platform: Platform,
  ) {
    this.#buckets = new KeyedBuckets((name) => this.#rateOf(name));
    this.totalBucket = this.#buckets.get(ALL_HOSTS, platform.now());
  }

  get count(): number {
    return this.#byName.size;
  }

  /** How long a reply has lately taken, from any of them. */
  get usualWaitMs(): number {
    return this.#usualWaitMs;
  }

  sawReply(waitedMs: number): void {
    this.#usualWaitMs += (waitedMs - this.#usualWaitMs) / WAITS_REMEMBERED;
  }

  of(url: URL): Host {
    const name = url.host;
    let host = this.#byName.get(name);
    if (!host) {
      host = new Host(name, url.protocol, this.#buckets.get(name, this.platform.now()));
      this.#byName.set(name, host);
      this.applyLimits([host]);
    }
    return host;
  }

  setPace(host: Host, pace: Pace | undefined): void {
    if (!pace || host.pace === pace || host.pace === "gentle") return;
    host.pace = pace;
    this.paced.add(host);
    this.applyLimits([host]);
  }

  /** Nobody can name the hosts that a service redirects to beforehand, so they are treated as it is. */
  sawRedirect(listed: Host, target: Host): void {
    if (target === listed) return;
    target.limit.leader = listed.limit.controller;
    this.setPace(target, listed.pace);
  }

  /** Brings limits up to date with the settings and the time of day. */
  applyLimits(hosts: Iterable<Host> = this.#byName.values()): void {
    const [nowMs, date] = [this.platform.now(), new Date()];
    this.#buckets.get(ALL_HOSTS, nowMs, date);
    for (const host of hosts) {
      host.limit.allow(this.#connectionsOf(host));
      host.limit.isBulk = host.pace === "bulk";
      host.hasGivenLimit = host.limit.given !== undefined || this.#hasAnyRate(host);
      this.#buckets.get(host.name, nowMs, date);
    }
  }

  /** By a timetable. */
  isPaused(host: Host): boolean {
    return host.bucket.isPaused || this.totalBucket.isPaused;
  }

  pausedUntil(host: Host): Date | undefined {
    return pausedUntil(this.#rateOf(this.totalBucket.isPaused ? ALL_HOSTS : host.name), new Date());
  }

  hasRateLimit(host: Host): boolean {
    return host.bucket.bytesPerSecond > 0 || this.totalBucket.bytesPerSecond > 0;
  }

  #connectionsOf(host: Host): number | Bounds {
    const { connectionsPerHost, usualConnections, maxConnections, maxFiles = FILES_AT_ONCE, shards } = this.settings;
    const given = this.#ownLimitOf(host.name)?.connections ?? connectionsPerHost;
    if (given !== undefined) return given;
    const { start, most, isEager } = defaultConnections(host, usualConnections);
    return {
      start: shareOfConnections(start, shards),
      least: maxFiles === Infinity ? FILES_AT_ONCE : maxFiles,
      most: Math.min(maxConnections, shareOfConnections(most, shards)),
      isEager,
    };
  }

  /** A timetable counts at all hours. */
  #hasAnyRate({ name }: Host): boolean {
    return this.#rateOf(name) !== 0 || this.#rateOf(ALL_HOSTS) !== 0 || this.settings.requestsPerSecond > 0;
  }

  #rateOf(name: string): Rate {
    return name === ALL_HOSTS ? this.settings.totalRate : (this.#ownLimitOf(name)?.rate ?? this.settings.rate);
  }

  #ownLimitOf(name: string): HostLimit | undefined {
    const { hostLimits } = this.settings;
    return hostLimits[name] ?? hostLimits[name.replace(/:\d+$/, "")];
  }
}
