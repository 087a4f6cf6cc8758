import type { Socket, TcpNetConnectOpts } from "node:net";
import { createOrigin, type Listener, type Origin, type OriginOptions } from "./origin.js";
import { type SimulatedLink, seededRandom } from "./simulated-link.js";
import { SimulatedSocket, systemError } from "./simulated-socket.js";
import { virtualTime } from "./time.js";

const listening = new Map<
  number,
  { accept(socket: SimulatedSocket): void; roundTripMs: number; link?: SimulatedLink }
>();
let lastPort = 10_000;

/** The same origin as `startOrigin`'s, in virtual time and with no real socket. Only `simulatedPlatform` reaches it. */
export function simulateOrigin({
  link,
  roundTripMs = link?.shape.roundTripMs ?? 0,
  ...options
}: OriginOptions & { link?: SimulatedLink } = {}): Promise<Origin> {
  const port = ++lastPort;
  return createOrigin(options, virtualTime, (server): Listener => {
    const accept = (socket: SimulatedSocket): void => void server.emit("connection", socket);
    return {
      async listen() {
        listening.set(port, { accept, roundTripMs, link });
        return port;
      },
      close: async () => void listening.delete(port),
    };
  });
}

/** Takes two round trips, as TCP and TLS do together. */
function connect({ port, onread }: TcpNetConnectOpts): Socket {
  const socket = new SimulatedSocket(onread);
  const { roundTripMs = 0, link } = listening.get(port) ?? {};
  virtualTime.setTimer(
    () => {
      const origin = listening.get(port);
      if (socket.destroyed || !origin) return void socket.destroy(systemError("ECONNREFUSED"));
      const accepted = new SimulatedSocket();
      SimulatedSocket.join(socket, accepted, origin.roundTripMs);
      if (origin.link) accepted.sendOver(origin.link);
      origin.accept(accepted);
      socket.emit("connect");
    },
    2 * (roundTripMs + (link?.waitMs ?? 0)),
  );
  return socket as unknown as Socket;
}

/** For the engine: virtual time, the simulated origins, a processor that is never busy, and the same luck each time. */
export function simulatedPlatform() {
  const random = seededRandom(1);
  return { now: virtualTime.now, setTimer: virtualTime.setTimer, busyMs: (): number => 0, random, connect };
}
