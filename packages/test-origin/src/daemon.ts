import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onCleanUp } from "./clean-up.js";
import { findProgram, type RunningProcess, startProcess } from "./processes.js";
import { waitFor } from "./waiting.js";

// Below the ephemeral range, from which a server in a parallel test could be given the same port a moment later.
const LOWEST_PORT = 11_000;
const [BLOCKS, PORTS_PER_BLOCK] = [21, 1000];
// Each of vitest's workers goes round a block of its own, so that no two tests are given one port.
const firstPort = LOWEST_PORT + PORTS_PER_BLOCK * (Number(process.env.VITEST_POOL_ID ?? 0) % BLOCKS);
let turn = randomInt(PORTS_PER_BLOCK);

/** A loopback port on which nothing listens, and which no other test will take. A server that stops and comes back needs one. */
export async function unusedPort(): Promise<number> {
  const port = firstPort + (turn++ % PORTS_PER_BLOCK);
  const server = createServer();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return unusedPort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}

/** Starts a server program in the foreground, and waits until it accepts connections on `port`. */
export async function startDaemon(name: string, args: string[], port: number): Promise<RunningProcess> {
  const daemon = startProcess([findProgram(name) ?? name, ...args]);
  // SIGKILL would leave nginx's workers running.
  onCleanUp(() => daemon.child.kill("SIGTERM") && daemon.result);
  const hasEnded = (): boolean => daemon.child.exitCode !== null;
  await Promise.race([waitFor(() => hasEnded() || accepts(port)), daemon.result]);
  if (hasEnded()) throw new Error(`${name} did not start: ${(await daemon.result).stderr}`);
  return daemon;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.destroy();
  return true;
}
