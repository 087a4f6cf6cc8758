import type { Host } from "../budget/host.js";
import type { Ask, Flow, Link, Sink, Terms, Transport, TransportContext } from "../transport.js";
import type { HttpContext } from "./context.js";
import { HttpFlow } from "./flow.js";
import { HttpHost } from "./http-host.js";
import { UrlQuirks } from "./quirks.js";
import { Spreading } from "./threads/spreading.js";

export function createHttpTransport(context: TransportContext): Transport {
  const httpHosts = new WeakMap<Host, HttpHost>();
  const spreading = new Spreading(context.access.ways, context.clock.platform);
  function httpHostOf(host: Host): HttpHost {
    let httpHost = httpHosts.get(host);
    if (!httpHost) {
      httpHost = new HttpHost(context.connections.lineOf(host), context, spreading);
      httpHosts.set(host, httpHost);
    }
    return httpHost;
  }
  const network = { ...context, httpHostOf };
  return {
    link: (url, terms) => new HttpLink(network, url, terms),
    depth: (host) => httpHostOf(host).depth,
    openSpares: (url, count) => httpHostOf(context.hosts.of(url)).openSpares(url, count),
  };
}

class HttpLink extends UrlQuirks implements Link {
  constructor(
    private readonly network: HttpContext,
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
