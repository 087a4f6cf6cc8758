import { once } from "node:events";
import type net from "node:net";
import type * as Tls from "node:tls";
import { READ_AHEAD } from "./dial.js";
import type { Endpoint } from "./endpoint.js";
import { setRecent } from "./recent.js";
import { describeHandshakeFailure } from "./tls-errors.js";
import type { Trust } from "./trust.js";

/** The client's side of TLS with one endpoint. */
export interface Handshake {
  /** Starts TLS over `socket`, or else on a new connection to `host` and `port`. */
  start(options: Tls.ConnectionOptions): net.Socket;
  /** Resolves when the other end of a started socket has proved to be the endpoint. */
  finish(socket: net.Socket, signal: AbortSignal): Promise<net.Socket>;
}

export function createHandshaker(trust: Trust): (endpoint: Endpoint) => Promise<Handshake> {
  // Node checks no name on a resumed session, so a session is offered only to the name that it was verified for.
  const sessions = new Map<string, Buffer>();

  return async ({ hostname, authority }) => {
    const tls = await import("node:tls");
    const verification = await trust.optionsFor(hostname);
    return {
      start(options) {
        if (options.socket?.destroyed) throw describeHandshakeFailure({ code: "ECONNRESET" }, authority);
        const socket = tls.connect({
          ...READ_AHEAD,
          ...verification,
          ALPNProtocols: ["http/1.1"],
          ...options,
          session: sessions.get(authority),
        });
        socket.on("session", (session) => setRecent(sessions, authority, session));
        // An error may come before the caller has listeners of its own. It then finds the socket destroyed.
        return socket.on("error", () => {});
      },
      async finish(socket, signal) {
        try {
          await once(socket, "secureConnect", { signal });
          return socket;
        } catch (cause) {
          socket.destroy();
          sessions.delete(authority);
          throw describeHandshakeFailure(cause, authority);
        }
      },
    };
  };
}
