import { once } from "node:events";
import type { Socket } from "node:net";
import { connect, type TLSSocket } from "node:tls";
import type { Endpoint } from "../access/endpoint.js";
import { describeHandshakeFailure } from "../access/tls-errors.js";
import type { Trust } from "../access/trust.js";

/** TLS for one login. Servers want each data connection to resume the TLS session of its own control connection. */
export class SessionTls {
  #session: Buffer | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly trust: Trust,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves before the handshake. No byte passes unless the certificate is good. */
  async start(plain: Socket): Promise<TLSSocket> {
    const verification = await this.trust.optionsFor(this.endpoint.hostname);
    if (plain.destroyed) throw describeHandshakeFailure({ code: "ECONNRESET" }, this.endpoint.authority);
    return connect({ ...verification, socket: plain, session: this.#session })
      .on("error", () => {})
      .on("session", (session) => {
        this.#session = session;
      });
  }

  async shakeHands(plain: Socket): Promise<TLSSocket> {
    const socket = await this.start(plain);
    try {
      await once(socket, "secureConnect", { signal: this.signal });
      return socket;
    } catch (cause) {
      socket.destroy();
      throw describeHandshakeFailure(cause, this.endpoint.authority);
    }
  }
}
