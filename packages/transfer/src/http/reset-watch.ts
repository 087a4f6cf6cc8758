import type { Socket } from "node:net";

const LOOK_EVERY_MS = 100;

/**
 * Node's HTTP/2 stops reading while it writes, and ignores a write that fails. When a write is the first to meet a
 * reset, no event ever follows, and every stream would wait 30 s or more for its timeout. So this asks the system
 * whether the connection still has a peer, through the handle, since `remoteAddress` keeps its first answer.
 */
export function watchForReset(socket: Socket, onReset: () => void): void {
  let wasGone = false;
  const timer = setInterval(() => {
    const isGone = Boolean(Reflect.get(socket, "_handle")?.getpeername?.({}));
    // Twice, so that Node has had its chance to read what came before the reset.
    if (socket.destroyed) clearInterval(timer);
    else if (isGone && wasGone) onReset();
    wasGone = isGone;
  }, LOOK_EVERY_MS).unref();
}
