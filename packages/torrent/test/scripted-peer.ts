// A peer that speaks just enough of BEP 3 to seed, and misbehaves on request.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { onCleanUp } from "@dl/test-origin";
import type { TestTorrent } from "./swarms.js";

export interface PeerScript {
  has?(piece: number): boolean;
  /** What to send for a block. Nothing is sent for undefined. */
  answer?(bytes: Buffer, piece: number, socket: Socket): Buffer | undefined | Promise<Buffer | undefined>;
  /** Sent after the handshake. */
  greeting?: Buffer;
}

export interface ScriptedPeer {
  port: number;
  /** The piece of each block that it was asked for. */
  requests: number[];
  sockets: Set<Socket>;
}

const HANDSHAKE_BYTES = 68;
const [UNCHOKE, BITFIELD, REQUEST, PIECE] = [1, 5, 6, 7];

export function message(id: number, ...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.from([0, 0, 0, 0, id]), ...parts]);
  bytes.writeUInt32BE(bytes.length - 4);
  return bytes;
}

export async function startPeer(torrent: TestTorrent, script: PeerScript = {}): Promise<ScriptedPeer> {
  const { has = () => true, answer = (bytes) => bytes, greeting = Buffer.alloc(0) } = script;
  const pieceCount = Math.ceil(torrent.data.length / torrent.pieceLength);
  const bitfield = Buffer.alloc(Math.ceil(pieceCount / 8)).map((_, byte) =>
    [0, 1, 2, 3, 4, 5, 6, 7].reduce(
      (sum, bit) => 2 * sum + Number(byte * 8 + bit < pieceCount && has(byte * 8 + bit)),
      0,
    ),
  );
  const handshake = Buffer.concat([
    Buffer.from("\x13BitTorrent protocol\0\0\0\0\0\0\0\0"),
    Buffer.from(torrent.infoHash, "hex"),
    randomBytes(20),
  ]);
  const requests: number[] = [];
  const sockets = new Set<Socket>();

  async function serve(socket: Socket, request: Buffer): Promise<void> {
    const piece = request.readUInt32BE(0);
    const start = piece * torrent.pieceLength + request.readUInt32BE(4);
    requests.push(piece);
    const bytes = await answer(torrent.data.subarray(start, start + request.readUInt32BE(8)), piece, socket);
    if (bytes) socket.write(message(PIECE, request.subarray(0, 8), bytes));
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    socket.write(Buffer.concat([handshake, message(BITFIELD, Buffer.from(bitfield)), message(UNCHOKE), greeting]));
    let input = Buffer.alloc(0);
    let at = HANDSHAKE_BYTES;
    socket.on("data", (bytes) => {
      input = Buffer.concat([input, bytes]);
      for (
        ;
        at + 4 <= input.length && at + 4 + input.readUInt32BE(at) <= input.length;
        at += 4 + input.readUInt32BE(at)
      ) {
        if (input[at + 4] === REQUEST) serve(socket, input.subarray(at + 5));
      }
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: (server.address() as AddressInfo).port, requests, sockets };
}
