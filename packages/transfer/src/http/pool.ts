import type { Host } from "../budget/host.js";
import type { TransportContext } from "../transport.js";
import { Site } from "./site.js";

/** The sites of one downloader. */
export class Pool {
  readonly #sites = new WeakMap<Host, Site>();

  constructor(private readonly context: TransportContext) {}

  siteOf(host: Host): Site {
    let site = this.#sites.get(host);
    if (!site) {
      site = new Site(this.context.connections.lineOf(host), this.context);
      this.#sites.set(host, site);
    }
    return site;
  }
}
