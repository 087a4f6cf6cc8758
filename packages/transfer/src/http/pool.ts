import type { Access } from "../access/access.js";
import { Connections } from "../budget/connections.js";
import type { Host, Hosts } from "../budget/host.js";
import type { Clock } from "../clock.js";
import type { Settings } from "../settings.js";
import type { TransportContext } from "../transport.js";
import { Site } from "./site.js";

/** The sites of one downloader. */
export class Pool {
  readonly #sites = new WeakMap<Host, Site>();
  readonly #network: TransportContext;

  constructor(
    settings: Settings,
    hosts: Hosts,
    access: Access,
    clock: Clock,
    private readonly connections = new Connections(settings, hosts, clock),
  ) {
    this.#network = { settings, hosts, access, clock };
  }

  siteOf(host: Host): Site {
    let site = this.#sites.get(host);
    if (!site) {
      site = new Site(this.connections.lineOf(host), this.#network);
      this.#sites.set(host, site);
    }
    return site;
  }

  /** The requests that one connection to `host` may carry at once. */
  depth(host: Host): number {
    return this.#network.settings.pipeline === 1 ? 1 : this.siteOf(host).depth;
  }

  idleCount(host: Host): number {
    return host.idleConnections;
  }

  /** Connections that `host` could take on now, beyond those in use or asked for. */
  room(host: Host): number {
    return host.limit.value - host.busyConnections - host.waitingRequests;
  }

  serveSoon(): void {
    this.connections.serveSoon();
  }

  closeIdle(): void {
    this.connections.closeIdle();
  }
}
