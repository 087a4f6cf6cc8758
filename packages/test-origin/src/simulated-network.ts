import type { Socket, TcpNetConnectOpts } from "node:net";
import { createOrigin, type Listener, type Origin, type OriginOptions } from "./origin.js";
import { SimulatedSocket, systemError } from "./simulated-socket.js";
import { virtualTime } from "./time.js";

const listening = new Map<number, { accept(socket: SimulatedSocket): void; roundTripMs: number }>();
let lastPort = 10_000;

/** The same origin as `startOrigin`'s, in virtual time and with no real socket. Only `simulatedPlatform` reaches it. */
export function simulateOrigin({ roundTripMs = 0, ...options }: OriginOptions = {}): Promise<Origin> {
  const port = ++lastPort;
  return createOrigin(options, virtualTime, (server): Listener => {
    const accept = (socket: SimulatedSocket): void => void server.emit("connection", socket);
    return {
      async listen() {
        listening.set(port, { accept, roundTripMs });
        return port;
      },
      close: async () => void listening.delete(port),
    };
  });
}

/** Takes two round trips, as TCP and TLS do together. */
function connect({ port, onread }: TcpNetConnectOpts): Socket {
  const socket = new SimulatedSocket(onread);
  virtualTime.setTimer(
    () => {
      const origin = listening.get(port);
      if (socket.destroyed || !origin) return void socket.destroy(systemError("ECONNREFUSED"));
      const accepted = new SimulatedSocket();
      SimulatedSocket.join(socket, accepted, origin.roundTripMs);
      origin.accept(accepted);
      socket.emit("connect");
    },
    2 * (listening.get(port)?.roundTripMs ?? 0),
  );
  return socket as unknown as Socket;
}

/** For the engine: virtual time, the simulated origins, a processor that is never busy, and the same luck each time. */
export function simulatedPlatform() {
  let state = 1;
  function random(): number {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  }
  return { now: virtualTime.now, setTimer: virtualTime.setTimer, busyMs: (): number => 0, random, connect };
}
