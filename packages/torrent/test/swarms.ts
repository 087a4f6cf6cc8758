// Torrents, trackers and seeders on loopback, for this package's tests and for those of the apps.
import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  onCleanUp,
  type RunningProcess,
  startProcess,
  tempFolder,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";

export function bencode(value: unknown): Buffer {
  if (typeof value === "number") return Buffer.from(`i${value}e`);
  if (typeof value === "string") return bencode(Buffer.from(value));
  if (value instanceof Uint8Array) return Buffer.concat([Buffer.from(`${value.length}:`), value]);
  const entries = Object.entries(value as object).filter(([, each]) => each !== undefined);
  const items = Array.isArray(value) ? value : entries.sort(([a], [b]) => (a < b ? -1 : 1)).flat();
  return Buffer.concat([Buffer.from(Array.isArray(value) ? "l" : "d"), ...items.map(bencode), Buffer.from("e")]);
}

export interface TestTorrent {
  name: string;
  bytes: Buffer;
  infoHash: string;
  magnet: string;
  pieceLength: number;
  /** All the files end to end. */
  data: Buffer;
  /** By their paths, which start with the name. */
  files: Record<string, Buffer>;
}

export interface TorrentShape {
  name?: string;
  pieceLength?: number;
  tracker?: string;
  /** Laid over the `info` dictionary, and over the whole. */
  info?: object;
  outer?: object;
}

const sha1 = (bytes: Buffer): Buffer => createHash("sha1").update(bytes).digest();

/** A torrent of one file, or of a folder. A file under `.pad/` is marked as padding. */
export function makeTorrent(content: Buffer | Record<string, Buffer>, shape: TorrentShape = {}): TestTorrent {
  const { name = "set", pieceLength = 32 * 1024, tracker } = shape;
  const entries = Buffer.isBuffer(content) ? undefined : Object.entries(content);
  const data = Buffer.isBuffer(content) ? content : Buffer.concat(Object.values(content));
  const hashes = Array.from({ length: Math.ceil(data.length / pieceLength) }, (_, piece) =>
    sha1(data.subarray(piece * pieceLength, (piece + 1) * pieceLength)),
  );
  const info = {
    name,
    "piece length": pieceLength,
    pieces: Buffer.concat(hashes),
    length: entries ? undefined : data.length,
    files: entries?.map(([path, { length }]) => ({
      path: path.split("/"),
      length,
      attr: path.startsWith(".pad/") ? "p" : undefined,
    })),
    ...shape.info,
  };
  const infoHash = sha1(bencode(info)).toString("hex");
  return {
    name,
    bytes: bencode({ announce: tracker, info, ...shape.outer }),
    infoHash,
    magnet: `magnet:?xt=urn:btih:${infoHash}${tracker ? `&tr=${encodeURIComponent(tracker)}` : ""}`,
    pieceLength,
    data,
    files: Object.fromEntries(entries?.map(([path, bytes]) => [`${name}/${path}`, bytes]) ?? [[name, data]]),
  };
}

export interface Tracker {
  url: string;
  udpUrl: string;
  /** The loopback ports that it gives to whoever asks. Nobody is added by announcing. */
  ports: number[];
  announces: URLSearchParams[];
}

export async function startTracker(): Promise<Tracker> {
  const ports: number[] = [];
  const announces: URLSearchParams[] = [];
  const compact = (): Buffer => Buffer.from(ports.flatMap((port) => [127, 0, 0, 1, port >> 8, port & 255]));
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.split("?")[1]);
    announces.push(query);
    response.end(bencode({ interval: 1800, peers: compact() }));
  });
  // BEP 15. A reply repeats the request's action and transaction, and the rest can be zeros.
  const udp = createSocket("udp4", (message, { port, address }) => {
    const rest = message.readUInt32BE(8) === 0 ? [Buffer.alloc(8)] : [Buffer.alloc(12), compact()];
    udp.send([message.subarray(8, 16), ...rest], port, address);
  });
  await Promise.all([server.listen(0, "127.0.0.1"), udp.bind(0, "127.0.0.1")].map((each) => once(each, "listening")));
  onCleanUp(() => {
    server.close().closeAllConnections();
    udp.close();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/announce`;
  return { url, udpUrl: `udp://127.0.0.1:${udp.address().port}/announce`, ports, announces };
}

/** With these aria2 contacts nothing but the torrent's tracker and its peers. */
export const ARIA2_ON_LOOPBACK = [
  ...["aria2c", "--no-conf", "--enable-dht=false", "--enable-dht6=false", "--bt-enable-lpd=false"],
  ...["--enable-peer-exchange=false", "--disable-ipv6", "--interface=127.0.0.1", "--file-allocation=none"],
];

/** Starts aria2c as a seeder, from `folder` if the files are there already, and gives its port. */
export async function startAria2Seeder(
  torrent: TestTorrent,
  { flags = [], folder }: { flags?: string[]; folder?: string } = {},
): Promise<RunningProcess & { port: number }> {
  const scratch = tempFolder();
  if (!folder) for (const [path, bytes] of Object.entries(torrent.files)) writeInto(scratch, path, bytes);
  const port = await unusedPort();
  const seeder = startProcess([
    ...ARIA2_ON_LOOPBACK,
    ...["--bt-seed-unverified", "--seed-ratio=0", "--bt-exclude-tracker=*", `--listen-port=${port}`, ...flags],
    `--dir=${folder ?? scratch}`,
    writeInto(scratch, "seeded.torrent", torrent.bytes),
  ]);
  await waitFor(() => seeder.output.stdout.includes("listening on TCP port"));
  return { ...seeder, port };
}
