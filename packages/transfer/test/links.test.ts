// The controller on links with TCP's congestion control, loss, a queue and a neighbour.
import {
  cleanUp,
  KiB,
  MiB,
  onCleanUp,
  SimulatedLink,
  simulatedPlatform,
  simulateOrigin,
  testFile,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { now, runAll, sleep, urlsOn } from "./simulation.js";

afterEach(cleanUp);

/** One connection gets about 150 KB/s of it. */
const LOSSY = { roundTripMs: 80, bytesPerSecond: 2 * MiB, queueMs: 150, loss: 0.02 };
const CLEAN = { roundTripMs: 20, bytesPerSecond: MiB, queueMs: 100 };

async function fetchOver(link, size, { count = 1, pace = undefined, meanwhile = (_) => {}, ...options } = {}) {
  const [file, advice, startMs] = [testFile(size), [], now()];
  const origin = await simulateOrigin({ link, fallback: ({ send }) => send(file) });
  const jobs = urlsOn(origin, count).map((url) => ({ url, pace }));
  const onConnectionAdvice = (each) => advice.push(each);
  const [results] = await Promise.all([
    runAll(jobs, { usualConnections: 32, onConnectionAdvice, ...options }),
    meanwhile(origin),
  ]);
  expect(results.map(({ sha256 }) => sha256)).toEqual(Array(count).fill(file.sha256()));
  const notes = results[0].events.filter(({ type }) => type === "note");
  return { seconds: (now() - startMs) / 1000, origin, advice, notes, sent: link.sentBytes / (count * size) };
}

/** A platform on which each connection, by its number from 0, is heard of so much later. */
function withLateHandshakes(lateMsOf) {
  const [usual, openedAtMs] = [simulatedPlatform(), []];
  function connect(options) {
    const [socket, lateMs] = [usual.connect(options), lateMsOf(openedAtMs.length)];
    openedAtMs.push(now());
    const emit = socket.emit.bind(socket);
    socket.emit = (name, ...args) => (name === "connect" ? sleep(lateMs).then(() => emit(name)) : emit(name, ...args));
    return socket;
  }
  return { platform: { ...usual, connect }, openedAtMs };
}

describe("where lost packets slow each connection", () => {
  test.each([7919, 15_838, 23_757])("enough are added to fill the link (seed %i)", async (seed) => {
    const { seconds, origin } = await fetchOver(new SimulatedLink({ ...LOSSY, seed }), 8 * MiB);
    // The link needs 4 s, and four connections 14.
    expect(seconds).toBeLessThan(7);
    expect(origin.connections.peak).toBeLessThanOrEqual(32);
  });

  test("a host that may have only two is told of once", async () => {
    const { origin, advice } = await fetchOver(new SimulatedLink(LOSSY), 4 * MiB, { usualConnections: 2 });
    expect(origin.connections.peak).toBe(2);
    expect(advice).toEqual([{ host: origin.host, connections: 2 }]);
  });

  test("so is one whose files already take both", async () => {
    const { advice } = await fetchOver(new SimulatedLink(LOSSY), 400 * KiB, { count: 14, usualConnections: 2 });
    expect(advice).toHaveLength(1);
  });

  test("a number that the user gave is kept, with no advice", async () => {
    const { origin, advice } = await fetchOver(new SimulatedLink(LOSSY), 3 * MiB, { connectionsPerHost: 3 });
    expect([origin.connections.peak, advice]).toEqual([3, []]);
  });
});

describe("a link that one connection fills", () => {
  test.each([32, 2])("is left alone where %i are allowed", async (usualConnections) => {
    const { seconds, origin, sent, notes, advice } = await fetchOver(new SimulatedLink(CLEAN), 8 * MiB, {
      usualConnections,
    });
    expect(seconds).toBeLessThan(1.05 * 8);
    expect(sent).toBeLessThan(1.04);
    expect(origin.connections.peak).toBeLessThanOrEqual(3);
    expect([notes, advice]).toEqual([[], []]);
  });

  test("gets more connections when it starts to lose packets", async () => {
    const link = new SimulatedLink({ ...LOSSY, bytesPerSecond: MiB, loss: 0 });
    const meanwhile = () => sleep(4000).then(() => Object.assign(link.shape, { loss: 0.03 }));
    // One connection would take 50 s.
    expect((await fetchOver(link, 10 * MiB, { meanwhile })).seconds).toBeLessThan(16);
  });
});

test("connections are given back when fewer do as well", async () => {
  const link = new SimulatedLink({ ...LOSSY, bytesPerSecond: 512 * KiB, loss: 0.05 });
  const busy = [];
  async function meanwhile({ connections }) {
    await sleep(5000);
    busy.push(connections.open);
    link.shape.loss = 0;
    await sleep(20_000);
    busy.push(connections.open);
  }
  await fetchOver(link, 14 * MiB, { meanwhile });
  expect(busy[0]).toBeGreaterThan(8);
  expect(busy[1]).toBeLessThanOrEqual(4);
});

test("a neighbour keeps a quarter of a link that a bucket would fill", async () => {
  const link = new SimulatedLink({ ...CLEAN, queueMs: 50 });
  const neighbour = link.addNeighbour();
  onCleanUp(neighbour.stop);
  await sleep(1500);
  const before = neighbour.bytes;
  const { seconds } = await fetchOver(link, 16 * MiB, { pace: "bulk" });
  expect((neighbour.bytes - before) / seconds / CLEAN.bytesPerSecond).toBeGreaterThan(0.25);
});

test("a first handshake that loses a packet does not make the host seem far away", async () => {
  async function secondsToSplit(lateMs) {
    const { platform } = withLateHandshakes((index) => (index === 0 ? lateMs : 0));
    const { origin } = await fetchOver(new SimulatedLink(LOSSY), 4 * MiB, { platform });
    return (origin.requests[1].atMs - origin.requests[0].atMs) / 1000;
  }
  expect(await secondsToSplit(1000)).toBeLessThan(1.25 * (await secondsToSplit(0)));
});

test("a young connection that gathers speed in fits and starts, as under BBR, is not split", async () => {
  // In units of 16 KiB for each round trip. Bytes that wait behind a lost packet come late and together.
  const bursts = [2, 4, 2, 6, 0, 13, 1, 7, 6, 4, 0, 10, 21, 0, 9, 3, 0, 34, 38, 10, 10, 18];
  const file = testFile(8 * MiB);
  const origin = await simulateOrigin({
    roundTripMs: 80,
    async fallback({ response, range, send }) {
      if (range) return send(file);
      response.writeHead(200, { etag: file.etag, "accept-ranges": "bytes", "content-length": file.size });
      for (let [round, at] = [0, 0]; at < file.size; await sleep(80)) {
        const end = Math.min(file.size, at + 16 * KiB * (bursts[round++] ?? 4 + 8 * (round % 3)));
        response.write(file.bytes(at, end));
        at = end;
      }
      response.end();
    },
  });
  const [{ sha256 }] = await runAll(urlsOn(origin, 1), { usualConnections: 32 });
  expect([sha256, origin.requests.length]).toEqual([file.sha256(), 1]);
});

describe("a fast link from far away, on which a new connection takes seconds to get up to speed,", () => {
  const FAR = { roundTripMs: 160, bytesPerSecond: 8 * MiB, queueMs: 100 };

  test.each([
    [FAR, { usualConnections: 32 }, 1.03],
    [FAR, { usualConnections: 2 }, 1.03],
    [{ ...FAR, queueMs: 200 }, { connectionsPerHost: 2 }, 1.1],
    [{ ...FAR, roundTripMs: 70, queueMs: 20 }, { usualConnections: 32 }, 1.1],
  ])("loses little by being split (%j, %j)", async (shape, options, factor) => {
    const alone = await fetchOver(new SimulatedLink(shape), 48 * MiB, { connectionsPerHost: 1 });
    const { seconds, origin } = await fetchOver(new SimulatedLink(shape), 48 * MiB, options);
    expect(origin.requests.length).toBeGreaterThan(1);
    expect(seconds).toBeLessThan(factor * alone.seconds);
    expect(origin.connections.peak).toBeLessThanOrEqual(4);
  });
});

test("no connections follow handshakes that are dropped, as from a full queue", async () => {
  const { platform, openedAtMs } = withLateHandshakes((index) => (index > 0 ? 3000 : 0));
  await fetchOver(new SimulatedLink(LOSSY), 2 * MiB, { platform });
  expect(openedAtMs.filter((atMs) => atMs < openedAtMs[1] + 1500).length).toBeLessThanOrEqual(3);
});

test.each([
  ["every handshake takes 2 s", () => 2000],
  ["every handshake but the first takes 1 s", (index) => (index > 0 ? 1000 : 0)],
  ["every handshake but the first takes 2 s", (index) => (index > 0 ? 2000 : 0)],
])("a host that caps each connection gets more of them although %s", async (_, lateMsOf) => {
  const { platform } = withLateHandshakes(lateMsOf);
  const origin = await simulateOrigin({ roundTripMs: 50, connection: () => ({ bytesPerSecond: 200 * KiB }) });
  const [file, startMs] = [testFile(24 * MiB), now()];
  const [{ sha256 }] = await runAll([origin.serve("/a", file)], { usualConnections: 32, platform });
  expect(sha256).toBe(file.sha256());
  // One connection would take 123 s.
  expect((now() - startMs) / 1000).toBeLessThan(40);
});
