import { defaultPortOf } from "@dl/paths-errors/internal";

/** Where a socket goes. */
export interface Endpoint {
  /** A name or an address; IPv6 has no brackets. */
  hostname: string;
  port: number;
  /** `hostname:port`, with the brackets. */
  authority: string;
}

const SOCKS_PORT = 1080;

export function endpointOf(url: URL): Endpoint {
  const port = Number(url.port) || (defaultPortOf(url) ?? SOCKS_PORT);
  return { hostname: url.hostname.replace(/^\[|\]$/g, ""), port, authority: `${url.hostname}:${port}` };
}
