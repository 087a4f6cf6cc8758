import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { DownloadError, printable } from "@dl/paths-errors";
import { proxyLoginError } from "./challenges.js";
import type { Endpoint } from "./endpoint.js";
import { basicAuthorization } from "./login.js";
import type { ProxyServer } from "./proxy-settings.js";

// The longest delay that a timer takes: the caller's signal is the only time limit.
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export function proxyHeaders({ login }: ProxyServer): Record<string, string> {
  return login ? { "proxy-authorization": basicAuthorization(login) } : {};
}

/**
 * Asks the proxy at the other end of `socket` to connect it to `target`, whose name the proxy resolves.
 * The socket is left paused, and holds whatever the target has already said.
 */
export async function openTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  await (proxy.kind === "socks" ? openSocksTunnel : openConnectTunnel)(socket, proxy, target);
}

async function openConnectTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  const { request } = await import("node:http");
  const headers = { host: target.authority, connection: "keep-alive", ...proxyHeaders(proxy) };
  const asking = request({ method: "CONNECT", path: target.authority, headers, createConnection: () => socket }).end();
  const [answer, , early] = (await once(asking, "connect").catch((cause) => {
    throw tunnelFailure(proxy, target, cause);
  })) as [IncomingMessage, Socket, Buffer];
  const { statusCode: httpStatus = 0 } = answer;
  if (httpStatus >= 200 && httpStatus < 300) return keep(socket, [early]);
  // Some proxies answer a wrong password with 401.
  if (httpStatus === 407 || httpStatus === 401) throw loginFailure(proxy, answer);
  const message = `The proxy ${proxy.authority} would not connect to ${target.authority}: HTTP ${httpStatus}.`;
  if (httpStatus >= 500) throw new DownloadError("network", message);
  throw new DownloadError("forbidden", message, { hint: "Use another proxy, or exempt the host with NO_PROXY." });
}

async function openSocksTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  const { SocksClient } = await import("./socks.js");
  const { hostname: host, port, login } = proxy;
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host, port, userId: login?.user, password: login?.password },
    destination: { host: target.hostname, port: target.port },
    timeout: NO_TIMEOUT_MS,
  }).catch(({ message }: Error) => {
    // The library's error holds the password, so it is not kept as a cause.
    throw /authentication/i.test(message) ? loginFailure(proxy) : tunnelFailure(proxy, target, new Error(message));
  });
  // One turn later the library emits what came with the proxy's answer, and resumes the socket.
  const early: Buffer[] = [];
  const collect = (chunk: Buffer): number => early.push(chunk);
  socket.on("data", collect);
  await new Promise(setImmediate);
  keep(socket.off("data", collect), early);
}

function keep(socket: Socket, early: Buffer[]): void {
  socket.pause().unshift(Buffer.concat(early));
}

function tunnelFailure(proxy: ProxyServer, target: Endpoint, cause: Error): DownloadError {
  const message = `The proxy ${proxy.authority} did not connect to ${target.authority}: ${printable(cause.message)}.`;
  return new DownloadError("network", message, { cause });
}

function loginFailure({ authority, login }: ProxyServer, answer?: IncomingMessage): DownloadError {
  const challenges = answer?.headers["proxy-authenticate"] ?? answer?.headers["www-authenticate"];
  return proxyLoginError(`The proxy ${authority}`, login !== undefined, answer?.statusCode, challenges);
}
