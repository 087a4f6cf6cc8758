import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import {
  cleanUp,
  hasPrograms,
  KiB,
  listFiles,
  MiB,
  makeCertificates,
  onCleanUp,
  startOrigin,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { readTorrent } from "@dl/torrent";
import { afterEach, expect, test, vi } from "vitest";
import { message, startPeer } from "./scripted-peer.js";
import { clientWith, expectFiles, noise, swarmOf } from "./support.js";
import { bencode, makeTorrent, startTracker } from "./swarms.js";

afterEach(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const corrupt = { answer: (bytes) => Buffer.from(bytes).reverse() };
const silent = { answer: () => undefined };

/** One of our own clients, seeding, with its port. */
async function seed(torrent, tracker, options = {}) {
  const folder = tempFolder();
  for (const [path, bytes] of Object.entries(torrent.files)) writeInto(folder, path, bytes);
  const client = clientWith({ seedSeconds: 600, ...options });
  const transfer = client.add({ url: "set.torrent", torrent: torrent.bytes, to: join(folder, torrent.name) });
  const port = Number(await waitFor(() => tracker.announces.at(-1)?.get("port")));
  return { client, transfer, port };
}

test("a peer that sends bad pieces is dropped, and the honest one is not", async () => {
  const notes = [];
  const honest = { answer: (bytes) => waitFor(() => notes.length > 0).then(() => bytes) };
  const { add, folder, torrent, peers } = await swarmOf(noise(2 * MiB), [corrupt, honest]);
  await add({}, { onEvent: (event) => event.type === "note" && notes.push(event.message) }).outcome;
  expectFiles(folder, torrent.files);
  expect(notes).toEqual([`127.0.0.1:${peers[0].port} sent bad pieces, and was dropped.`]);
});

test("a piece that a liar and an honest peer shared comes out right", async () => {
  const { add, folder, torrent } = await swarmOf(noise(2 * MiB), [corrupt, {}], { pieceLength: 2 * MiB });
  await add().outcome;
  expectFiles(folder, torrent.files);
});

test("one bad piece does not cost the only peer", async () => {
  let answers = 0;
  const { add, folder, torrent } = await swarmOf(noise(MiB), [
    { answer: (bytes) => (answers++ ? bytes : corrupt.answer(bytes)) },
  ]);
  await add().outcome;
  expectFiles(folder, torrent.files);
});

test("peers that go silent, hang up or talk nonsense hold nothing up", async () => {
  const scripts = [
    silent,
    { answer: (_bytes, _piece, socket) => void socket.destroy() },
    { ...silent, greeting: message(20, Buffer.from("\0l-3:")) },
    { ...silent, greeting: message(20, Buffer.from([1]), bencode({ msg_type: 0, piece: "x" })) },
    { ...silent, greeting: Buffer.concat([Buffer.from("7fffffff", "hex"), noise(2 * MiB)]) },
    {},
  ];
  const { add, folder, torrent } = await swarmOf(noise(4 * MiB), scripts);
  await add().outcome;
  expectFiles(folder, torrent.files);
});

test("with no peers it fails and says so, and leaves nothing", async () => {
  const { add, folder, torrent } = await swarmOf(noise(KiB), []);
  for (const job of [{}, { url: torrent.magnet, torrent: undefined }]) {
    const { error } = await add(job, { noPeersSeconds: 0.2 }).outcome;
    expect(error).toMatchObject({ code: "stalled", message: expect.stringMatching(/^No peers were found/) });
  }
  expect(listFiles(folder)).toEqual([]);
});

test("broken trackers are passed over, their passkeys stay hidden, and UDP and long-form replies are read", async () => {
  const [origin, tracker] = [await startOrigin(), await startTracker()];
  const reply = (path, body, quirks) => origin.route(path, (exchange) => exchange.send(testFile(body), quirks));
  const data = noise(MiB);
  const halves = await Promise.all(
    [0, 1].map((half) => startPeer(makeTorrent(data), { has: (piece) => piece % 2 === half })),
  );
  tracker.ports.push(halves[0].port);
  const trackers = [
    reply("/cut", Buffer.alloc(9000), { dropAfterBytes: 10 }),
    reply("/loop", Buffer.from("l-3:")),
    `${origin.url("/passkey123/announce")}`,
    "udp://127.0.0.1:0",
    "nonsense",
    tracker.udpUrl,
    reply("/long", bencode({ interval: 1e12, peers: [{ ip: "127.0.0.1", port: halves[1].port }] })),
  ];
  const torrent = makeTorrent(data, { outer: { "announce-list": trackers.map((url) => [url]) } });
  const [folder, notes] = [tempFolder(), []];
  const client = clientWith({ onEvent: (event) => notes.push(event.message) });
  await client.add({ url: "set.torrent", torrent: torrent.bytes, to: join(folder, "set") }).outcome;
  expectFiles(folder, torrent.files);
  expect(notes.join()).not.toContain("passkey123");
});

test.skipIf(!hasPrograms("openssl"))("an https tracker is believed only with a trusted certificate", async () => {
  const { ca, key, chain } = makeCertificates();
  const server = createServer({ key: readFileSync(key), cert: readFileSync(chain) }, (_, response) => {
    response.end(bencode({ peers: [{ ip: "127.0.0.1", port: peers[0].port }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close().closeAllConnections());
  const { add, peers } = await swarmOf(noise(KiB), [{}], { tracker: `https://127.0.0.1:${server.address().port}/` });
  const notes = [];
  const untrusting = add({}, { onEvent: (event) => notes.push(event.message) });
  await waitFor(() => notes.join().includes("certificate"));
  untrusting.cancel();
  await untrusting.outcome;
  expect((await add({}, { ca: readFileSync(ca, "utf8") }).outcome).status).toBe("downloaded");
});

test("the total rate and the connection limit hold across torrents", async () => {
  const swarms = await Promise.all([1, 2].map(() => swarmOf(noise(256 * KiB), [{}, {}, {}])));
  const client = clientWith({ totalRate: 512 * KiB, maxConnections: 3 });
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, transfers[0].progress().connections + transfers[1].progress().connections);
  }, 5);
  onCleanUp(() => clearInterval(watch));
  const startMs = performance.now();
  const transfers = swarms.map(({ job }) => client.add(job));
  await client.close();
  // A second, less the burst and the last block of each torrent.
  expect(performance.now() - startMs).toBeGreaterThan(800);
  expect(peak).toBeGreaterThan(1);
  expect(peak).toBeLessThanOrEqual(3);
  for (const { folder, torrent } of swarms) expectFiles(folder, torrent.files);
});

test("a lower connection limit also drops peers that have not shaken hands", async () => {
  const open = new Set();
  const { job, tracker } = await swarmOf(noise(KiB), [silent]);
  for (const _ of [1, 2]) {
    const mute = createTcpServer((socket) => {
      open.add(socket);
      socket
        .on("error", () => {})
        .on("close", () => open.delete(socket))
        .resume();
    });
    await once(mute.listen(0, "127.0.0.1"), "listening");
    onCleanUp(() => mute.close());
    tracker.ports.push(mute.address().port);
  }
  const client = clientWith();
  const transfer = client.add(job);
  await waitFor(() => open.size === 2 && transfer.progress().connections === 1);
  client.setLimits({ maxConnections: 1 });
  await waitFor(() => open.size === 0);
  expect(transfer.progress().connections).toBe(1);
});

test("it leaves its peers when it is done, unless it is told to seed", async () => {
  const { job, peers } = await swarmOf(noise(100 * KiB));
  const client = clientWith();
  const transfer = client.add(job);
  await client.close();
  expect(transfer.status()).toMatchObject({ isSeeding: false, peers: [], bitfield: "f0" });
  await waitFor(() => peers[0].sockets.size === 0);

  const seeding = clientWith({ seedSeconds: 0.5 });
  const again = seeding.add(job);
  await again.outcome;
  expect(again.status().isSeeding).toBe(true);
  await seeding.close();
  expect(again.status().isSeeding).toBe(false);
});

test("a magnet link is served by a seeder within its upload rate, which stops at its ratio", async () => {
  const { tracker, torrent, folder, add } = await swarmOf({ a: noise(200 * KiB), b: noise(56 * KiB) }, []);
  const { client, transfer, port } = await seed(torrent, tracker, { seedRatio: 1, uploadRate: 512 * KiB });
  tracker.ports.push(port);
  const startMs = performance.now();
  await add({ url: torrent.magnet, torrent: undefined }).outcome;
  expect(performance.now() - startMs).toBeGreaterThan(350);
  expectFiles(folder, torrent.files);
  await client.close();
  expect(transfer.status().uploadedBytes).toBe(256 * KiB);
});

test("a magnet link's own peers and selection are used, also when its torrent turns out private", async () => {
  const { tracker, torrent, folder, add } = await swarmOf({ a: noise(KiB), b: noise(KiB) }, [], {
    info: { private: 1 },
  });
  const { port } = await seed(torrent, tracker);
  await add({ url: `magnet:?xt=urn:btih:${torrent.infoHash}&x.pe=127.0.0.1:${port}&so=1`, torrent: undefined }).outcome;
  expectFiles(folder, { "set/b": torrent.files["set/b"] });
});

test("a magnet link's metadata is taken as it was written, even with its keys out of order", async () => {
  const { tracker, torrent, folder, add } = await swarmOf(noise(KiB), [], { info: { zz: 1 } });
  const bytes = Buffer.from(torrent.bytes.toString("latin1").replace("2:zzi1e", "2:aai1e"), "latin1");
  const { infoHash } = await readTorrent(bytes);
  const { port } = await seed({ ...torrent, bytes }, tracker);
  const url = `magnet:?xt=urn:btih:${infoHash}&x.pe=127.0.0.1:${port}`;
  expect(await add({ url, torrent: undefined }).outcome).toMatchObject({ infoHash });
  expectFiles(folder, torrent.files);
});

test("peers that call are held to the connection limit, and a bad key harms nothing", async () => {
  const { tracker, torrent } = await swarmOf(noise(KiB), []);
  const { port } = await seed(torrent, tracker, { maxConnections: 1 });
  const call = () =>
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .resume();
  const first = call();
  await once(first, "connect");
  await once(call(), "close");
  expect(first.destroyed).toBe(false);
  first.write(Buffer.alloc(96));
  await once(first, "close");
});

test("the DHT finds peers for a public torrent, and never hears of a private one", async () => {
  let [queries, port] = [0, 0];
  const node = createSocket("udp4", (query, from) => {
    queries++;
    const at = query.lastIndexOf("1:t2:") + 5;
    const r = { id: "n".repeat(20), token: "t", values: [Buffer.from([127, 0, 0, 1, port >> 8, port & 255])] };
    node.send(bencode({ t: query.subarray(at, at + 2), y: "r", r }), from.port, from.address);
  });
  await once(node.bind(0, "127.0.0.1"), "listening");
  onCleanUp(() => node.close());
  const dht = [`127.0.0.1:${node.address().port}`];

  const secret = await swarmOf(noise(KiB), [{}], { info: { private: 1 } });
  expect((await secret.add({}, { dht }).outcome).status).toBe("downloaded");
  expect(queries).toBe(0);

  const open = await swarmOf(noise(KiB), [{}], { tracker: undefined });
  expect((await open.add().outcome).error.message).toContain("names no tracker, and the DHT is off");
  port = open.peers[0].port;
  expect((await open.add({}, { dht }).outcome).status).toBe("downloaded");
});

test("under a proxy a torrent is refused before anything is contacted", async () => {
  const origin = await startOrigin();
  const { add, tracker } = await swarmOf(noise(KiB), [{}], { outer: { "url-list": origin.url("/set") } });
  expect((await add({}, { proxy: "socks5://127.0.0.1:1" }).outcome).error.code).toBe("validation");
  vi.stubEnv("ALL_PROXY", "http://127.0.0.1:1");
  expect((await add({}, { proxy: undefined }).outcome).error.message).toMatch(/_proxy is set/i);
  expect(tracker.announces).toEqual([]);
  expect(origin.requests).toEqual([]);
  expect((await add().outcome).status).toBe("downloaded");
});
