import { KeyedBuckets, pausedUntil, type Rate, type TokenBucket } from "@dl/token-bucket";
import type { HostLimit } from "../options.js";
import { CONNECTIONS_BY_PACE, type Pace } from "../pace.js";
import type { Platform } from "../platform.js";
import { type Settings, shareOfConnections } from "../settings.js";
import { ConnectionLimit } from "./connection-limit.js";
import { Growth } from "./growth.js";
import { PathEstimate } from "./path-estimate.js";
import { Quota } from "./quota.js";
import { Reachability } from "./reachability.js";

/** Until some server has replied. */
const ASSUMED_WAIT_MS = 200;
const WAITS_REMEMBERED = 16;

/** A host's budget and what has been learned about it, shared by everything that talks to it. */
export class Host {
  readonly limit = new ConnectionLimit();
  readonly path = new PathEstimate();
  readonly quota = new Quota();
  readonly reach = new Reachability();
  /** Set by `Hosts`. */
  pace: Pace | undefined;
  /** Connections that carry a request now. Kept by its line. */
  busyConnections = 0;
  /** Connections that are open and carry nothing, and requests that wait for one. Kept by its line too. */
  idleConnections = 0;
  waitingRequests = 0;
  /** How often a connection has been put to work, to tell afterwards whether a request had company. */
  grants = 0;
  /** When one of our own rate limits last held its bytes back. */
  throttledAtMs = -Infinity;
  #coolUntilMs = 0;

  constructor(
    readonly name: string,
    /** That of the first URL that named it. */
    readonly protocol: string,
    readonly bucket: TokenBucket,
  ) {}

  /** No new request before this time. */
  get coolUntilMs(): number {
    return this.#coolUntilMs;
  }

  coolUntil(atMs: number): void {
    this.#coolUntilMs = Math.max(this.#coolUntilMs, atMs);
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
  readonly #growths = new Map<Host, Growth>();
  readonly #buckets: KeyedBuckets;
  #usualWaitMs = ASSUMED_WAIT_MS;

  constructor(
    private readonly settings: Settings,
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

  /** A host that `listed` has redirected to grows with it, since each of its requests is one of that host's too. */
  setPace(host: Host, pace: Pace | undefined, listed = host): void {
    if (!pace || host.pace === pace || host.pace === "gentle") return;
    host.pace = pace;
    this.paced.add(host);
    if (pace === "bulk") {
      const growth =
        this.#growths.get(listed) ?? new Growth(shareOfConnections(CONNECTIONS_BY_PACE.bulk, this.settings.shards));
      growth.paths.add(host.path);
      this.#growths.set(host, growth);
    } else this.#growths.delete(host);
    this.applyLimits([host]);
  }

  /** Brings limits up to date with the settings and the time of day. */
  applyLimits(hosts: Iterable<Host> = this.#byName.values()): void {
    const [nowMs, date] = [this.platform.now(), new Date()];
    this.#buckets.get(ALL_HOSTS, nowMs, date);
    for (const host of hosts) {
      host.limit.allow(this.#connectionsOf(host));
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

  #connectionsOf(host: Host): number | Growth {
    const { connectionsPerHost, usualConnections, shards } = this.settings;
    const usual = host.pace === "gentle" ? Math.min(CONNECTIONS_BY_PACE.gentle, usualConnections) : usualConnections;
    const given = this.#ownLimitOf(host.name)?.connections ?? connectionsPerHost;
    return given ?? this.#growths.get(host) ?? shareOfConnections(usual, shards);
  }

  #rateOf(name: string): Rate {
    return name === ALL_HOSTS ? this.settings.totalRate : (this.#ownLimitOf(name)?.rate ?? this.settings.rate);
  }

  #ownLimitOf(name: string): HostLimit | undefined {
    const { hostLimits } = this.settings;
    return hostLimits[name] ?? hostLimits[name.replace(/:\d+$/, "")];
  }
}
