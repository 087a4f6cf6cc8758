import type { Host } from "../budget/host.js";
import type { Ask, Flow, Link, Sink, Terms, Transport, TransportContext } from "../transport.js";
import { HttpFlow } from "./flow.js";
import { Habits } from "./habits.js";
import type { Network } from "./network.js";
import { Site } from "./site.js";
import { Spreading } from "./threads/spreading.js";

export function createHttpTransport(context: TransportContext): Transport {
  const sites = new WeakMap<Host, Site>();
  const spreading = new Spreading(context.access.ways, context.clock.platform);
  function siteOf(host: Host): Site {
    let site = sites.get(host);
    if (!site) {
      site = new Site(context.connections.lineOf(host), context, spreading);
      sites.set(host, site);
    }
    return site;
  }
  const network = { ...context, siteOf };
  return {
    link: (url, terms) => new HttpLink(network, url, terms),
    depth: (host) => siteOf(host).depth,
    openSpares: (url, count) => siteOf(context.hosts.of(url)).openSpares(url, count),
  };
}

class HttpLink extends Habits implements Link {
  constructor(
    private readonly network: Network,
    url: URL,
    terms: Terms,
  ) {
    super(url, network.hosts.of(url), terms);
  }

  get servingHost(): Host {
    return this.shortcut ? this.network.hosts.of(this.shortcut) : this.host;
  }

  open(ask: Ask, sink: Sink): Flow {
    return new HttpFlow(this.network, this, ask, sink);
  }
}
