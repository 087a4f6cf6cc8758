import type { Host } from "../budget/host.js";
import type { Ask, Flow, Link, Sink, Terms, Transport, TransportContext } from "../transport.js";
import { HttpFlow } from "./flow.js";
import { Habits } from "./habits.js";
import type { Network } from "./network.js";
import { Pool } from "./pool.js";

export function createHttpTransport(context: TransportContext): Transport {
  const network = { ...context, pool: new Pool(context) };
  return {
    link: (url, terms) => new HttpLink(network, url, terms),
    depth: (host) => (context.settings.pipeline === 1 ? 1 : network.pool.siteOf(host).depth),
  };
}

class HttpLink implements Link {
  readonly #habits: Habits;

  constructor(
    private readonly network: Network,
    url: URL,
    terms: Terms,
  ) {
    this.#habits = new Habits(url, network.hosts.of(url), terms);
  }

  get servingHost(): Host {
    const { shortcut, host } = this.#habits;
    return shortcut ? this.network.hosts.of(shortcut) : host;
  }

  bypassCaches(): boolean {
    return this.#habits.bypassCaches();
  }

  open(ask: Ask, sink: Sink): Flow {
    return new HttpFlow(this.network, this.#habits, ask, sink);
  }
}
