import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { onCleanUp } from "./clean-up.js";
import type { TestFile } from "./content.js";
import { createExchange, type Exchange, type LoggedRequest, type Quirks } from "./exchange.js";
import { realTime, type Time } from "./time.js";
import { type ConnectionShape, Meter, Wire } from "./wire.js";

export type Handler = (exchange: Exchange) => unknown;

export interface OriginOptions {
  /** A loopback address. Default 127.0.0.1. Another port is already another host to the engine. */
  address?: string;
  /** Default: any free one. */
  port?: number;
  /** Each response starts this long after its request, and a new connection first pays it twice, as TCP and TLS do. */
  roundTripMs?: number;
  /** Shared by all connections. */
  linkBytesPerSecond?: number;
  /** The behaviour of each connection, by the order in which they open. */
  connection?: (index: number) => ConnectionShape;
  /** Answers paths that have no route. Default 404. */
  fallback?: Handler;
}

export interface Origin {
  /** `127.0.0.1:port` */
  readonly host: string;
  readonly port: number;
  url(path?: string): string;
  /** Serves a file at a path, in place of any earlier route, and returns its URL. */
  serve(path: string, file: TestFile, quirks?: Quirks): string;
  /** Scripts a path (as sent, without its query), in place of any earlier route, and returns its URL. */
  route(path: string, handler: Handler): string;
  /** In order of arrival. */
  readonly requests: LoggedRequest[];
  /** The bytes of files sent in answer to `requests`. */
  readonly sentBytes: number;
  /** `peak` leaves out a connection that closes just as its successor opens. */
  readonly connections: { total: number; open: number; peak: number };
  /** The most requests that were ever unanswered on one connection. */
  readonly deepestPipeline: number;
  /** Cuts every open connection, and goes on listening. */
  dropConnections(): void;
  /** Cuts every connection and refuses new ones, as in an outage. */
  stop(): Promise<void>;
  /** Listens again on the same port after `stop`. Only one from `unusedPort` is sure to be free still. */
  restart(): Promise<void>;
}

const HANDOVER_MS = 20;

/** A scripted HTTP/1.1 server on loopback. It runs in this process, until `stop` or `cleanUp`. */
export function startOrigin(options: OriginOptions = {}): Promise<Origin> {
  return createOrigin(options, realTime, (server) => ({
    async listen(port, address) {
      await once(server.listen(port, address), "listening");
      return (server.address() as AddressInfo).port;
    },
    close: () => new Promise((resolve) => server.close(resolve)),
  }));
}

/** How connections reach an origin's server. */
export interface Listener {
  /** Returns the port, which is any free one in place of 0. */
  listen(port: number, address: string): Promise<number>;
  close(): Promise<unknown>;
}

export async function createOrigin(
  options: OriginOptions,
  time: Time,
  listenerFor: (server: Server) => Listener,
): Promise<Origin> {
  const { address = "127.0.0.1", roundTripMs = 0, fallback = (exchange: Exchange) => exchange.reply(404) } = options;
  const link = new Meter(time, options.linkBytesPerSecond);
  const wires = new Map<Socket, Wire>();
  const routes = new Map<string, { handler: Handler; calls: number }>();
  const unrouted = { handler: fallback, calls: 0 };
  const requests: LoggedRequest[] = [];
  const connections = { total: 0, open: 0, peak: 0 };
  let deepestPipeline = 0;

  function accept(socket: Socket): void {
    const index = connections.total++;
    const earlier = [...wires.keys()];
    wires.set(socket, new Wire(socket, index, options.connection?.(index) ?? {}, link, time));
    connections.open++;
    socket.on("close", () => {
      wires.delete(socket);
      connections.open--;
    });
    connections.peak ||= 1;
    if (earlier.length < connections.peak) return;
    const count = (): void => {
      connections.peak = Math.max(connections.peak, 1 + earlier.filter((each) => each.writable).length);
    };
    // After a busy spell timers run before sockets are read, so let the closes be seen first.
    void time.sleep(HANDOVER_MS).then(() => setImmediate(count));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const wire = wires.get(request.socket) as Wire;
    const logged = describe(request, wire.index, time.now());
    requests.push(logged);
    deepestPipeline = Math.max(deepestPipeline, ++wire.unanswered);
    response.on("prefinish", () => wire.unanswered--);
    const route = routes.get(logged.path) ?? unrouted;
    const index = route.calls++;
    if (roundTripMs) await time.sleep(roundTripMs + Math.max(0, wire.openedAt + 2 * roundTripMs - logged.atMs));
    // Node gives a pipelined response its socket only when the earlier ones have ended.
    if (!response.socket) await once(response, "socket");
    await route.handler(createExchange({ logged, wire, request, response, index }));
  }

  const server = createServer({ keepAliveTimeout: 120_000, requestTimeout: 0, maxHeaderSize: 1 << 17 }, answer);
  server.on("connection", accept);
  const listener = listenerFor(server);
  const port = await listener.listen(options.port ?? 0, address);
  const host = `${address.includes(":") ? `[${address}]` : address}:${port}`;

  const origin: Origin = {
    host,
    port,
    requests,
    connections,
    get sentBytes() {
      return requests.reduce((sum, request) => sum + request.sentBytes, 0);
    },
    get deepestPipeline() {
      return deepestPipeline;
    },
    url: (path = "") => `http://${host}${path}`,
    serve: (path, file, quirks) => origin.route(path, (exchange) => exchange.send(file, quirks)),
    route(path, handler) {
      routes.set(path, { handler, calls: 0 });
      return origin.url(path);
    },
    dropConnections() {
      for (const socket of wires.keys()) socket.destroy();
    },
    async stop() {
      const closed = listener.close();
      origin.dropConnections();
      await closed;
    },
    async restart() {
      await listener.listen(port, address);
    },
  };
  onCleanUp(origin.stop);
  return origin;
}

function describe(
  { method = "GET", url: target = "/", headers }: IncomingMessage,
  connection: number,
  atMs: number,
): LoggedRequest {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? "") ?? [];
  const range = first ? { start: Number(first), end: last ? Number(last) + 1 : Infinity } : undefined;
  const path = target.replace(/\?.*/, "");
  return { method, target, path, headers, range, connection, atMs, sentBytes: 0 };
}
