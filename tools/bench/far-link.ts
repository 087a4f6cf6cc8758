import { once } from "node:events";
import net, { type AddressInfo, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onCleanUp } from "@dl/test-origin";

export interface FarLink {
  roundTripMs: number;
  /** For each connection, each way. */
  bytesPerSecond: number;
}

type Rewrite = (bytes: Buffer) => Promise<Buffer>;

/** A loopback port that leads to `port` with a delay and a speed limit, which hold for TLS and HTTP/2 too. */
export async function startFarLink(port: number, link: FarLink): Promise<number> {
  return portOf(await listen(port, link));
}

/** The same for FTP in the clear, where each passive reply is given a far link of its own. */
export async function startFarFtp(port: number, link: FarLink): Promise<number> {
  const server = await listen(port, link, async (bytes) => {
    const text = bytes.toString("latin1");
    const [reply, extended, high, low] = /^229 .*\|(\d+)\|.*|^227 .*,(\d+),(\d+)\).*/m.exec(text) ?? [];
    if (!reply) return bytes;
    const data = await listen(Number(extended ?? Number(high) * 256 + Number(low)), link);
    const far = portOf(data.once("connection", () => data.close()));
    const rewritten = extended ? `229 Passive (|||${far}|)` : `227 Passive (127,0,0,1,${far >> 8},${far & 255})`;
    return Buffer.from(text.replace(reply, rewritten), "latin1");
  });
  return portOf(server);
}

const portOf = (server: Server): number => (server.address() as AddressInfo).port;

async function listen(port: number, link: FarLink, rewrite?: Rewrite): Promise<Server> {
  const server = net.createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    client.on("error", () => {});
    // The client's own connect returns at once, so the round trip of TCP's handshake is spent here.
    setTimeout(() => {
      const upstream = new net.Socket({ allowHalfOpen: true }).setNoDelay().on("error", () => {});
      const connect = (): unknown => upstream.connect({ port, host: "127.0.0.1" });
      carry(client, upstream, link, sleep(link.roundTripMs / 2).then(connect));
      carry(upstream, client, link, Promise.resolve(), rewrite);
    }, link.roundTripMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  return server;
}

function carry(
  from: Socket,
  to: Socket,
  { roundTripMs, bytesPerSecond }: FarLink,
  opened: Promise<unknown>,
  rewrite?: Rewrite,
): void {
  let freeAtMs = 0;
  let arrivals = opened;
  function send(length: number, arrive: () => unknown): void {
    freeAtMs = Math.max(freeAtMs, performance.now()) + (1000 * length) / bytesPerSecond;
    const due = sleep(freeAtMs + roundTripMs / 2 - performance.now());
    arrivals = Promise.all([arrivals, due]).then(arrive);
  }
  from.on("data", (bytes: Buffer) => {
    send(bytes.length, async () => to.write(rewrite ? await rewrite(bytes) : bytes));
    const queuedMs = freeAtMs - performance.now();
    if (queuedMs < 2 * roundTripMs) return;
    from.pause();
    setTimeout(() => from.resume(), queuedMs - roundTripMs);
  });
  from.on("end", () => send(0, () => to.end()));
  from.on("close", () => send(0, () => to.destroySoon()));
}
