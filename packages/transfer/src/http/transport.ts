import type { Transport, TransportContext } from "../transport.js";
import { HttpLink } from "./link.js";
import { Pool } from "./pool.js";

export function createHttpTransport(context: TransportContext): Transport {
  const network = { ...context, pool: new Pool(context) };
  return {
    link: (url, terms) => new HttpLink(network, url, terms),
    depth: (host) => (context.settings.pipeline === 1 ? 1 : network.pool.siteOf(host).depth),
  };
}
