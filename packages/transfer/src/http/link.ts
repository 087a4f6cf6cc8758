import type { Host } from "../budget/host.js";
import type { Ask, Flow, Link, Sink, Terms } from "../transport.js";
import { HttpFlow, type LinkMemory } from "./flow.js";
import type { Network } from "./network.js";

/** One http or https URL, where its redirects ended last time, and whether it takes If-Range. */
export class HttpLink implements Link, LinkMemory {
  readonly host: Host;
  #servingHost: Host;
  #shortcut: URL | undefined;
  #takesIfRange = true;

  constructor(
    private readonly network: Network,
    readonly url: URL,
    readonly terms: Terms,
  ) {
    this.host = this.#servingHost = network.hosts.of(url);
  }

  get servingHost(): Host {
    return this.#servingHost;
  }

  get shortcut(): URL | undefined {
    return this.#shortcut;
  }

  get takesIfRange(): boolean {
    return this.#takesIfRange;
  }

  open(ask: Ask, sink: Sink): Flow {
    return new HttpFlow(this.network, this, ask, sink);
  }

  servedFrom(url: URL): void {
    this.#shortcut = url === this.url || url.href === this.url.href ? undefined : url;
    this.#servingHost = this.#shortcut ? this.network.hosts.of(url) : this.host;
  }

  dropIfRange(): void {
    this.#takesIfRange = false;
  }
}
