import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import type { Sockets } from "./sockets.js";
import type { KeyPair } from "./tls.js";

/** How long replies in flight get to leave before their connections are cut. */
const GRACE_MS = 500;
const NO_SUCH_ADDRESS = new Set<string | undefined>(["EADDRNOTAVAIL", "EAFNOSUPPORT", "ENOTFOUND", "EAI_AGAIN"]);

export interface Binding {
  /**
   * Without one, 127.0.0.1 is bound, and ::1 where there is IPv6: `localhost` means either, and a program that held
   * the other one would be sent the secret.
   */
  address: string | undefined;
  port: number;
  credentials: KeyPair | undefined;
}

export interface Listener {
  port: number;
  close(): Promise<void>;
}

export async function openListener(binding: Binding, onRequest: RequestListener, sockets: Sockets): Promise<Listener> {
  const { address, credentials } = binding;
  const servers: Server[] = [];
  const connections = new Set<Socket>();

  async function bind(host: string, port: number): Promise<number> {
    const server: Server = credentials ? createSecureServer(credentials, onRequest) : createServer(onRequest);
    server.on("upgrade", sockets.upgrade);
    server.on("connection", (socket) => connections.add(socket.on("close", () => connections.delete(socket))));
    await once(server.listen(port, host), "listening");
    servers.push(server);
    return (server.address() as AddressInfo).port;
  }

  async function close(): Promise<void> {
    sockets.close();
    const timer = setTimeout(() => {
      for (const socket of connections) socket.destroy();
    }, GRACE_MS);
    await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
    clearTimeout(timer);
  }

  try {
    const port = await bind(address ?? "127.0.0.1", binding.port);
    if (address) return { port, close };
    await bind("::1", port).catch((error) => {
      if (!NO_SUCH_ADDRESS.has(errnoOf(error))) throw error;
    });
    return { port, close };
  } catch (cause) {
    await close();
    if (errnoOf(cause) === "EADDRINUSE" && binding.port === 0) return openListener(binding, onRequest, sockets);
    throw explainRefusal(cause, binding);
  }
}

function explainRefusal(cause: unknown, { address, port }: Binding): unknown {
  if (errnoOf(cause) === "EADDRINUSE") {
    const hint = "Stop the program that has it, which may be aria2, or choose another port.";
    return new DownloadError("conflict", `Port ${port} is in use.`, { hint, cause });
  }
  if (address && NO_SUCH_ADDRESS.has(errnoOf(cause))) {
    const hint = "Give one that it has, or 0.0.0.0 for all of them.";
    return new DownloadError("validation", `${printable(address)} is not an address of this machine.`, { hint, cause });
  }
  if (errnoOf(cause) !== "EACCES") return cause;
  return new DownloadError("permission", `Port ${port} is not allowed.`, { hint: "Choose one above 1023.", cause });
}
