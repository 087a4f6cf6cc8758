import { rateAt, TokenBucket } from "@dl/token-bucket";
import type { Settings } from "../settings.js";
import { ConnectionLimit } from "./connection-limit.js";
import { PathEstimate } from "./path-estimate.js";
import { Reachability } from "./reachability.js";

/** A host's budget and what has been learned about it, shared by everything that talks to it. */
export class Host {
  readonly limit = new ConnectionLimit();
  readonly bucket = new TokenBucket(0);
  readonly path = new PathEstimate();
  readonly reach = new Reachability();
  /** Connections that carry a request now. Kept by its line. */
  busyConnections = 0;
  /** Connections that are open and carry nothing, and requests that wait for one. Kept by its line too. */
  idleConnections = 0;
  waitingRequests = 0;
  /** How often a connection has been put to work, to tell afterwards whether a request had company. */
  grants = 0;
  /** No new request before this time. */
  coolUntilMs = 0;
  /** When one of our own rate limits last held its bytes back. */
  throttledAtMs = -Infinity;
  /** Resolves when a login that one of its URLs was redirected to is over. */
  login: Promise<void> | undefined;

  constructor(
    readonly name: string,
    private readonly hostname: string,
  ) {}

  applyLimits(settings: Settings, date: Date): void {
    const own = settings.hostLimits[this.name] ?? settings.hostLimits[this.hostname];
    this.limit.allowed = own?.connections ?? settings.connectionsPerHost;
    setRate(this.bucket, rateAt(own?.rate ?? settings.rate, date));
  }
}

/** The hosts of a downloader, and the budget that they share. */
export class Hosts {
  readonly totalBucket = new TokenBucket(0);
  /** The sum of the hosts' own. */
  busyConnections = 0;
  readonly #byName = new Map<string, Host>();

  constructor(private readonly settings: Settings) {
    this.applyLimits([]);
  }

  of(url: URL): Host {
    let host = this.#byName.get(url.host);
    if (!host) {
      host = new Host(url.host, url.hostname);
      host.applyLimits(this.settings, new Date());
      this.#byName.set(url.host, host);
    }
    return host;
  }

  /** Brings limits up to date with the settings and the time of day. */
  applyLimits(hosts: Iterable<Host> = this.#byName.values()): void {
    const date = new Date();
    setRate(this.totalBucket, rateAt(this.settings.totalRate, date));
    for (const host of hosts) host.applyLimits(this.settings, date);
  }

  hasRateLimit(host: Host): boolean {
    return host.bucket.bytesPerSecond > 0 || this.totalBucket.bytesPerSecond > 0;
  }
}

function setRate(bucket: TokenBucket, bytesPerSecond: number): void {
  if (bucket.bytesPerSecond !== bytesPerSecond) bucket.setRate(bytesPerSecond, performance.now());
}
