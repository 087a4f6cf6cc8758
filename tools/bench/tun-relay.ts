// The program behind a `KernelLink`. It delays, queues and loses the IP packets of a TUN device, and writes them back.
// usage: node tun-relay.js DESCRIPTOR SHAPE_AS_JSON
import { readSync, writeSync } from "node:fs";
import type { LinkShape } from "@dl/test-origin";

const HTTPS_PORT = 443;
/** Offsets in an IPv4 packet with no options. */
const [SOURCE, DESTINATION, SOURCE_PORT] = [12, 16, 20];

const device = Number(process.argv[2]);
const { roundTripMs, bytesPerSecond, queueMs, loss = 0 }: LinkShape = JSON.parse(process.argv[3] as string);
const scratch = Buffer.alloc(2048);

class Direction {
  readonly #onTheWay: { dueMs: number; packet: Buffer }[] = [];
  #freeAtMs = 0;

  carry(packet: Buffer, nowMs: number): void {
    if (Math.random() < loss || this.#freeAtMs - nowMs > queueMs) return;
    this.#freeAtMs = Math.max(this.#freeAtMs, nowMs) + (1000 * packet.length) / bytesPerSecond;
    this.#onTheWay.push({ dueMs: this.#freeAtMs + roundTripMs / 2, packet });
  }

  deliver(nowMs: number): void {
    const early = this.#onTheWay.findIndex(({ dueMs }) => dueMs > nowMs);
    for (const { packet } of this.#onTheWay.splice(0, early < 0 ? Infinity : early)) writeSync(device, packet);
  }
}

/** With its addresses swapped, a packet for the far end comes from there, and its checksums still hold. */
function nextPacket(): Buffer | undefined {
  try {
    const packet = Buffer.from(scratch.subarray(0, readSync(device, scratch)));
    scratch.copy(packet, SOURCE, DESTINATION, DESTINATION + 4);
    scratch.copy(packet, DESTINATION, SOURCE, SOURCE + 4);
    return packet;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}

const [up, down] = [new Direction(), new Direction()];
setInterval(() => {
  const nowMs = performance.now();
  for (let packet = nextPacket(); packet; packet = nextPacket()) {
    const isIpv4 = packet.readUInt8(0) >> 4 === 4;
    if (isIpv4) (packet.readUInt16BE(SOURCE_PORT) === HTTPS_PORT ? down : up).carry(packet, nowMs);
  }
  up.deliver(nowMs);
  down.deliver(nowMs);
}, 1);
console.log("ready");
