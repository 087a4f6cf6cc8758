import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { createServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Certificates, onCleanUp, type TestFile } from "@dl/test-origin";
import { startFarLink } from "./far-link.js";

export interface CdnShape {
  roundTripMs: number;
  /** Over HTTP/1.1 it works on a connection's requests in turn, as real servers do. */
  thinkMs: number;
  offersHttp2: boolean;
}

export interface Cdn {
  url: string;
  /** The most connections that were ever at work together, and the most requests. */
  peak: { connections: number; requests: number };
}

/** A distant TLS server for small files. */
export async function startCdn(
  files: Map<string, TestFile>,
  shape: CdnShape,
  { key, chain }: Certificates,
): Promise<Cdn> {
  const peak = { connections: 0, requests: 0 };
  const working: Array<number | undefined> = [];

  async function answer(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const port = request.socket.remotePort;
    peak.requests = Math.max(peak.requests, working.push(port));
    peak.connections = Math.max(peak.connections, new Set(working).size);
    if (request.httpVersionMajor < 2 && !response.socket) await once(response as unknown as ServerResponse, "socket");
    await sleep(shape.thinkMs);
    working.splice(working.indexOf(port), 1);
    const file = files.get(request.url.slice(1));
    if (file) response.writeHead(200, { "content-length": file.size, etag: file.etag }).end(file.bytes());
    else response.writeHead(404).end();
  }

  const tls = { key: readFileSync(key), cert: readFileSync(chain) };
  const server = shape.offersHttp2 ? createSecureServer({ ...tls, allowHTTP1: true }) : createServer(tls);
  server.on("request", answer).on("connection", (socket: Socket) => onCleanUp(() => socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  const port = await startFarLink((server.address() as AddressInfo).port, { ...shape, bytesPerSecond: Infinity });
  return { url: `https://127.0.0.1:${port}`, peak };
}
