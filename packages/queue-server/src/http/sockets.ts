import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Caller } from "../rpc/gate.js";
import { answer } from "../rpc/messages.js";
import { callerOf, FOREIGN_HOST, type Handlers, MAX_REQUEST_BYTES, RPC_NAME, routeOf } from "./guards.js";

/** A client that has left this much unread has stopped reading, and must not fill our memory. */
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
const GOING_AWAY = 1001;

export interface Sockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Any web page can open a socket, so this reaches only those that have shown the secret. */
  broadcast(text: string): void;
  close(): void;
}

/** JSON-RPC over WebSocket. */
export function createSockets({ reach, gate, dispatch }: Handlers): Sockets {
  const callers = new Map<WebSocket, Caller>();
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_REQUEST_BYTES,
    verifyClient({ req }, decide): void {
      if (reach.answersTo(req.headers.host ?? "")) decide(routeOf(req) === RPC_NAME, 404);
      else decide(false, 403, FOREIGN_HOST);
    },
  });

  function accept(socket: WebSocket, request: IncomingMessage): void {
    const caller = callerOf(request, reach);
    callers.set(socket, caller);
    socket.on("message", async (data) => send(socket, (await answer(String(data), dispatch, gate(caller))).text));
    socket.on("close", () => callers.delete(socket));
    // ws has already closed the socket, with the code that tells the client why.
    socket.on("error", () => callers.delete(socket));
  }

  return {
    upgrade: (request, socket, head) => server.handleUpgrade(request, socket, head, accept),
    broadcast(text) {
      for (const [socket, caller] of callers) if (caller.trusted) send(socket, text);
    },
    close() {
      for (const socket of callers.keys()) socket.close(GOING_AWAY);
    },
  };
}

function send(socket: WebSocket, text: string): void {
  if (socket.bufferedAmount > MAX_UNREAD_BYTES) socket.terminate();
  else socket.send(text);
}
