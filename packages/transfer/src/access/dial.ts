import net from "node:net";
import { DownloadError, errnoOf } from "@dl/paths-errors";
import type { Endpoint } from "./endpoint.js";
import { isLookingUp } from "./lookup.js";
import { createResolver, type DnsAnswer, type LookUp } from "./resolver.js";

/** Makes a socket that connects to one address. */
export type Connect = (options: net.TcpNetConnectOpts) => net.Socket;

/** Chooses among a host's addresses for one connection. Without one, all go where the last one went. */
export interface Guide {
  rank(addresses: readonly string[]): string[];
  /** Returns what to call if this attempt wins. */
  onAttempt(address: string): () => void;
}

export type Dial = (endpoint: Endpoint, signal: AbortSignal, connect?: Connect, guide?: Guide) => Promise<net.Socket>;

/** Node 20 would stop reading a socket at 16 KiB. */
export const READ_AHEAD = { highWaterMark: 64 * 1024 };

export const CONNECT_TIMEOUT_MS = 10_000;

const HEAD_START_MS = 250;
/** The system repeats a lost handshake after a second, and then ever more rarely. */
const FRESH_ATTEMPT = { leastMs: 500, handshakes: 3 };
const KEEP_ALIVE_MS = 60_000;

const UNREACHABLE = "there is no route to it";
const OUT_OF_FILES = "this process has too many open files";
const REASONS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ETIMEDOUT: "it did not answer",
  ENETUNREACH: UNREACHABLE,
  EHOSTUNREACH: UNREACHABLE,
  EMFILE: OUT_OF_FILES,
  ENFILE: OUT_OF_FILES,
};

/** For a connection to the host of `url` that is still not up after `limitMs`. */
export function connectTimeout({ host, hostname }: URL, limitMs: number): DownloadError {
  const problem = isLookingUp(hostname)
    ? `The name ${hostname} was not resolved`
    : `${host} did not accept a connection`;
  return new DownloadError("timeout", `${problem} within ${limitMs / 1000} s.`, {
    hint: "Check the address and the network.",
  });
}

/** Opens TCP connections. `role` starts the name of the other end in messages, as in "the proxy ". */
export function createDialer(role: string, lookUp?: LookUp): Dial {
  const resolve = createResolver(lookUp);
  return async ({ hostname, port, authority }, signal, connect = net.connect, guide) => {
    const resolution = await resolve(hostname, signal).catch((cause) => {
      throw new DownloadError("dns", `Could not find the address of ${role}${hostname} (${errnoOf(cause)}).`, {
        hint: "Check the spelling of the name, and that this machine is online.",
        cause,
      });
    });
    signal.throwIfAborted();
    return connectToAny(resolution, port, signal, connect, guide).catch((cause) => {
      const errno = errnoOf(cause) ?? "";
      const reason = `${REASONS[errno] ?? "the attempt failed"} (${errno})`;
      throw new DownloadError("network", `Could not connect to ${role}${authority}: ${reason}.`, { cause });
    });
  };
}

/**
 * Happy Eyeballs (RFC 8305): each address gets a head start, and the first to connect wins. Node's own
 * `autoSelectFamily` abandons an attempt when it starts the next, which fails on a path slower than 250 ms.
 *
 * A host that has been reached before is tried afresh while it is silent, so that the end of an outage is seen at once.
 */
function connectToAny(
  resolution: DnsAnswer,
  port: number,
  signal: AbortSignal,
  connect: Connect,
  guide: Guide | undefined,
): Promise<net.Socket> {
  const ranked = guide?.rank(resolution.addresses) ?? resolution.addresses;
  const untried = [...ranked];
  // Once an address is known to work, a distant host must not get two attempts for every connection.
  const headStartMs = HEAD_START_MS + 2 * (resolution.connectMs ?? 0);
  const freshMs =
    resolution.connectMs && Math.max(FRESH_ATTEMPT.leastMs, FRESH_ATTEMPT.handshakes * resolution.connectMs);
  const attempts = new Set<net.Socket>();
  let timer: NodeJS.Timeout | undefined;
  let failure: Error | undefined;

  return new Promise((resolve, reject) => {
    function finish(winner?: net.Socket): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
      for (const socket of attempts) if (socket !== winner) socket.destroy();
      attempts.clear();
      if (winner) resolve(winner);
      else reject(failure ?? signal.reason);
    }
    function giveUp(): void {
      finish();
    }
    function tryAfresh(): void {
      // The oldest stays, since the way may only have become slow.
      for (const socket of [...attempts].slice(1)) attempts.delete(socket.destroy());
      untried.push(...ranked);
      tryNext();
    }
    function tryNext(): void {
      clearTimeout(timer);
      const host = untried.shift();
      if (host === undefined) {
        if (attempts.size === 0) giveUp();
        else if (freshMs) timer = setTimeout(tryAfresh, freshMs);
        return;
      }
      const startedAt = performance.now();
      const socket = connect({ ...READ_AHEAD, host, port });
      attempts.add(socket);
      const onWon = guide?.onAttempt(host);
      socket.on("error", (error) => {
        if (!attempts.delete(socket)) return;
        // A refusal comes from the host itself, so it says more than a family that this machine cannot route.
        if (errnoOf(failure) !== "ECONNREFUSED") failure = error;
        tryNext();
      });
      socket.once("connect", () => {
        if (onWon) onWon();
        else resolution.addresses = [host, ...resolution.addresses.filter((address) => address !== host)];
        resolution.connectMs = performance.now() - startedAt;
        // Not as options, which `tls.connect` would ignore.
        finish(socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS));
      });
      if (untried.length > 0) timer = setTimeout(tryNext, headStartMs);
      else if (freshMs) timer = setTimeout(tryAfresh, freshMs);
    }
    signal.addEventListener("abort", giveUp);
    tryNext();
  });
}
