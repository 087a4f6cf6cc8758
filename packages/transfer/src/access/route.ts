import net from "node:net";
import type { Duplex } from "node:stream";
import type { TLSSocket } from "node:tls";
import { BulkSocket, createBulkSockets } from "./bulk-socket.js";
import { type Connect, createDialer, type Guide } from "./dial.js";
import { type Endpoint, endpointOf } from "./endpoint.js";
import type { AccessOptions } from "./options.js";
import { createProxyChooser, type ProxyServer } from "./proxy-settings.js";
import type { LookUp } from "./resolver.js";
import { createHandshaker } from "./tls.js";
import { createTrust, type Trust } from "./trust.js";
import { openTunnel, proxyHeaders } from "./tunnels.js";

/** A URL as it was given. Parsing its `href` again would change the escapes in it. */
export type ExactUrl = Pick<URL, "href" | "origin" | "protocol">;

/** How to reach one origin. */
export interface Route {
  /** For undici's Client, which takes the Host header from it. */
  origin: string;
  protocol: string;
  host: string;
  /** The request target: the path and query as given, or the absolute form that an http proxy wants. */
  target(url: ExactUrl): string;
  /** To add to every request. */
  headers: Record<string, string>;
  /**
   * A socket that is ready for HTTP/1.1. There is no time limit but `signal`, whose reason is then the rejection; any
   * other is a `DownloadError`. The signal has no effect once the socket is handed over.
   */
  connect(signal: AbortSignal): Promise<BulkSocket>;
  /** The same for https with HTTP/2 on offer. If the server takes that up, the socket is Node's own. */
  negotiate(signal: AbortSignal): Promise<BulkSocket | net.Socket>;
}

const HTTP_1 = ["http/1.1"];

/** The ways to servers. */
export interface Router {
  /** What another thread needs in order to find the same ways. */
  readonly ways: Pick<AccessOptions, "proxy" | "ca">;
  /** How HTTP reaches the origin of `url`. A proxy chooses the address by itself, with no `guide`. */
  route(url: URL, guide?: Guide): Route;
  /** A bare connection to `endpoint`, tunnelled through the proxy for `url` if there is one. It fails as a route does. */
  dial(url: URL, endpoint: Endpoint, signal: AbortSignal): Promise<net.Socket>;
  isProxied(url: URL): boolean;
  trust: Trust;
}

export function createRouter(options: AccessOptions, connectPlainly: Connect = net.connect, lookUp?: LookUp): Router {
  const proxyFor = createProxyChooser(options.proxy);
  const trust = createTrust(options.ca);
  const handshakeWith = createHandshaker(trust);
  const newBulkSocket = createBulkSockets();
  const dial = createDialer("", lookUp);
  const dialProxy = createDialer("the proxy ", lookUp);

  async function openDirectly(url: URL, signal: AbortSignal, guide?: Guide): Promise<BulkSocket> {
    const endpoint = endpointOf(url);
    const handshake = url.protocol === "https:" ? await handshakeWith(endpoint) : undefined;
    const connect: Connect = handshake?.start ?? connectPlainly;
    const bulk = newBulkSocket();
    return setUp(bulk, signal, async () => {
      const socket = await dial(endpoint, signal, (address) => connect({ ...address, onread: bulk.onread }), guide);
      bulk.attach(socket);
      await handshake?.finish(socket, signal);
      return bulk;
    });
  }

  async function openThrough(
    proxy: ProxyServer,
    url: URL,
    endpoint: Endpoint,
    signal: AbortSignal,
  ): Promise<net.Socket> {
    const tcp = await dialProxy(proxy, signal);
    return setUp(tcp, signal, async () => {
      const socket = proxy.kind === "https" ? await secure(tcp, proxy, signal) : tcp;
      if (!forwards(proxy, url)) await openTunnel(socket, proxy, endpoint);
      return socket;
    });
  }

  async function secure(
    socket: net.Socket,
    endpoint: Endpoint,
    signal: AbortSignal,
    ALPNProtocols = HTTP_1,
  ): Promise<net.Socket> {
    const handshake = await handshakeWith(endpoint);
    return handshake.finish(handshake.start({ socket, ALPNProtocols }), signal);
  }

  async function dialFor(url: URL, endpoint: Endpoint, signal: AbortSignal, guide?: Guide): Promise<net.Socket> {
    const proxy = proxyFor(url);
    return proxy ? openThrough(proxy, url, endpoint, signal) : dial(endpoint, signal, undefined, guide);
  }

  /** A socket that Node reads by itself, as it must through a proxy and for HTTP/2. */
  async function openPlainly(url: URL, signal: AbortSignal, protocols: string[], guide?: Guide): Promise<net.Socket> {
    const endpoint = endpointOf(url);
    const socket = await dialFor(url, endpoint, signal, guide);
    return url.protocol === "https:"
      ? setUp(socket, signal, () => secure(socket, endpoint, signal, protocols))
      : socket;
  }

  function attempt<T>(open: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return unlessAborted(trust.withSystemStore(open), signal);
  }

  function route(url: URL, guide?: Guide): Route {
    const proxy = proxyFor(url);
    const isForwarded = proxy !== undefined && forwards(proxy, url);
    return {
      origin: url.origin,
      protocol: url.protocol,
      host: url.host,
      target: isForwarded ? (each) => each.origin + pathAndQuery(each) : pathAndQuery,
      headers: isForwarded ? proxyHeaders(proxy) : {},
      connect: (signal) =>
        attempt(
          () => (proxy ? openPlainly(url, signal, HTTP_1).then(BulkSocket.around) : openDirectly(url, signal, guide)),
          signal,
        ),
      async negotiate(signal) {
        const socket = await attempt(() => openPlainly(url, signal, ["h2", ...HTTP_1], guide), signal);
        return (socket as TLSSocket).alpnProtocol === "h2" ? socket : BulkSocket.around(socket);
      },
    };
  }

  return {
    ways: { proxy: options.proxy, ca: options.ca },
    route,
    dial: (url, endpoint, signal) => attempt(() => dialFor(url, endpoint, signal), signal),
    isProxied: (url) => proxyFor(url) !== undefined,
    trust,
  };
}

/** Runs the steps that make a new connection ready, and hangs up if they fail or are aborted. */
async function setUp<T>(socket: Duplex, signal: AbortSignal, steps: () => Promise<T>): Promise<T> {
  const hangUp = (): unknown => socket.destroy();
  signal.addEventListener("abort", hangUp);
  try {
    const ready = await steps();
    signal.throwIfAborted();
    return ready;
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    signal.removeEventListener("abort", hangUp);
  }
}

/** Plain http is handed to an http proxy as a request, because most refuse CONNECT to any port but 443. */
function forwards(proxy: ProxyServer, url: URL): boolean {
  return proxy.kind !== "socks" && url.protocol === "http:";
}

/** Cut from the whole URL, because `search` loses a lone "?". */
export function pathAndQuery({ href, protocol }: ExactUrl): string {
  const fragment = href.indexOf("#");
  return href.slice(href.indexOf("/", protocol.length + 2), fragment < 0 ? undefined : fragment);
}

/** A name lookup cannot be cancelled, so the caller is let go without waiting for it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", leave));
  });
}
