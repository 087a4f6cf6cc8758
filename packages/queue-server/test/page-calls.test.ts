import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, MiB, startOrigin, testFile, waitFor, writeInto } from "@dl/test-origin";
import { parseRate } from "@dl/token-bucket";
import { afterEach, expect, test, vi } from "vitest";
import { startPeer } from "../../torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../torrent/test/swarms.js";
import { heldFile, queueOf, startServer } from "./harness.js";

afterEach(cleanUp);
afterEach(() => vi.useRealTimers());

async function startSwarm(script = {}) {
  const tracker = await startTracker();
  const torrent = makeTorrent(
    { a: testFile(65_536).bytes(), b: testFile(65_536).bytes(), c: Buffer.from("c") },
    { tracker: tracker.url },
  );
  tracker.ports.push((await startPeer(torrent, script)).port);
  return { ...torrent, tracker };
}

test("a torrent's files are offered with their sizes, and only those chosen are fetched and can be saved", async () => {
  const torrent = await startSwarm();
  const { upload, call, rowWith, stored, dir, server, root } = await startServer();
  const [choice] = (await upload(torrent.bytes)).choices;
  expect([choice.name, choice.files[2], stored()]).toEqual(["set", { path: "c", size: 1 }, []]);
  expect(await call("queue.choose", choice.token, "101")).toMatchObject({ added: 1 });
  await expect(call("queue.choose", choice.token, "111")).rejects.toThrow("expired");
  const { key } = await rowWith({ state: "done" });
  expect(listFiles(dir)).toEqual(["set/a", "set/c"]);
  await server.stop();
  const restarted = await startServer({ root });
  const files = await restarted.call("queue.files", key);
  expect(files.map(({ name }) => name)).toEqual(["set/a", "set/c"]);
  expect(await (await fetch(new URL(files[1].link, restarted.server.rpcUrl))).text()).toBe("c");
});

test("a magnet link's files are asked of its peers, and it is added whole if none answers in time", async () => {
  const { upload, call, rowWith, dir } = await startServer();
  const swarm = await startSwarm();
  // A scripted peer has no metadata to give.
  const seeder = await startServer({ torrents: { dht: false, seedSeconds: 600 } });
  await seeder.uploadAll(swarm.bytes);
  await seeder.rowWith({ state: "done" });
  swarm.tracker.ports.push(Number(swarm.tracker.announces[0].get("port")));
  const [choice] = (await upload(swarm.magnet)).choices;
  expect(listFiles(dir)).toEqual([]);
  await call("queue.choose", choice.token, "010");
  await rowWith({ state: "done" });
  expect(listFiles(dir)).toEqual(["set/b"]);

  const tracker = await startTracker();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const report = upload(makeTorrent(Buffer.from("x"), { name: "lonely", tracker: tracker.url }).magnet);
  await waitFor(() => tracker.announces.length > 0);
  vi.advanceTimersByTime(20_000);
  expect(await report).toMatchObject({ added: 1, choices: [], notes: [expect.stringContaining("not known yet")] });
});

test("what is pasted or uploaded never names a file of the server's", async () => {
  const { upload, call, origin, root, stored } = await startServer();
  const torrent = writeInto(root, "private.torrent", (await startSwarm()).bytes);
  const list = writeInto(root, "private.txt", origin.url("/a"));
  for (const path of [torrent, list]) {
    for (const text of [path, `file://${path}`, `${path}\n follow=true`]) {
      expect((await upload(text).catch(() => undefined))?.choices ?? []).toEqual([]);
      await expect(call("addUri", [text], { "follow-torrent": "true" })).rejects.toThrow();
      await expect(call("addMetalink", btoa(text))).rejects.toThrow();
    }
  }
  expect([stored(), origin.requests]).toEqual([[], []]);
});

test("a paused torrent shows its true progress after a restart, and removing it asks first", async () => {
  const torrent = await startSwarm({ has: (piece) => piece < 2 });
  const { uploadAll, call, rowWith, server, root } = await startServer();
  await uploadAll(torrent.bytes);
  const { key } = await rowWith({ bytes: 65_536 });
  await call("queue.act", "pause", key, false);
  await server.stop();
  const restarted = await startServer({ root });
  await restarted.rowWith({ state: "paused", detail: "49% · 64.0 KiB of 128.0 KiB" });
  expect(await restarted.call("queue.act", "remove", key, false)).toEqual({
    question: expect.stringContaining("64.0 KiB"),
  });
});

test("a paused file that has lost its progress says so, and one that will lose it has no Undo", async () => {
  const { origin, call, rowWith } = await startServer();
  const hold = { afterBytes: 2 * MiB, until: new Promise(() => {}) };
  const key = await call("addUri", [
    origin.serve("/whole", testFile(4 * MiB, { etag: undefined, lastModified: undefined }), {
      ignoreRange: true,
      hold,
    }),
  ]);
  await rowWith({ bytes: 2 * MiB });
  await call("queue.act", "pause", key, true);
  const { remarks } = await rowWith({ state: "paused", detail: "0% · 0 B of 4.0 MiB" });
  expect(remarks).toMatchObject([{ brief: "lost 2.0 MiB" }]);
  await call("queue.act", "resume", key, false);
  await rowWith({ bytes: 2 * MiB });
  expect(await call("queue.act", "remove", key, true)).toEqual({ count: 1 });
});

test("an Undo that comes after the partial has gone is refused", async () => {
  const { origin, call, rowWith } = await startServer();
  const key = await call("addUri", [heldFile(origin, "/a").url]);
  await rowWith({ bytes: 2 * MiB });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const { undo } = await call("queue.act", "remove", key, true);
  vi.advanceTimersByTime(undo.ms + 1000);
  await expect(call("queue.undo", undo.token)).rejects.toThrow("no longer");
});

test("a mirror of the same file takes over with no question, and from where the first left off", async () => {
  const { origin, call, rowWith, dir } = await startServer();
  const { file, url } = heldFile(origin, "/a");
  const key = await call("addUri", [url]);
  await rowWith({ bytes: 2 * MiB });
  await call("queue.act", "pause", key, false);
  await expect(call("queue.edit", key, { url: origin.url("/typo") }, false)).rejects.toThrow("404");
  const mirror = await startOrigin();
  const guarded = mirror.route("/a", (exchange) =>
    exchange.headers.cookie ? exchange.send(file) : exchange.reply(403),
  );
  expect(await call("queue.edit", key, { url: guarded, headers: "id=1" }, false)).toEqual({});
  await call("queue.act", "resume", key, false);
  await rowWith({ state: "done" });
  expect(readFileSync(join(dir, "a")).equals(file.bytes())).toBe(true);
  expect(mirror.requests.filter(({ sentBytes, range }) => sentBytes > 0 && !(range?.start > MiB))).toEqual([]);
});

test("when the timetable pauses, a running file keeps its partial and says until when", async () => {
  const clock = vi.useFakeTimers({ toFake: ["Date"], now: new Date(2030, 0, 1, 7), shouldAdvanceTime: true });
  const { origin, upload, rowWith } = await startServer({ totalRate: parseRate("08:00,pause 23:00,off") });
  await upload(heldFile(origin, "/a").url);
  await rowWith({ bytes: 2 * MiB, trouble: "" });
  clock.setSystemTime(new Date(2030, 0, 1, 9));
  await rowWith({ bytes: 2 * MiB, trouble: "Paused until 23:00" });
  await waitFor(() => origin.connections.open === 0);
});

test("a group that lacks a file never reads as done", async () => {
  const root = queueOf([{}, {}, { status: "failed" }].map((item) => ({ ...item, size: 1, group: "hf://o/m" })));
  const { call, rows } = await startServer({ root });
  await call("queue.act", "clearFailed", { filter: "all", search: "", group: "" }, false);
  expect(await rows()).toMatchObject([
    { trouble: "Incomplete", detail: expect.stringMatching(/^2 of 3 files · 1 removed/) },
  ]);
});

test.each([
  ["a=1; b=x:y", { cookie: "a=1; b=x:y" }],
  [" Cookie: a=1\r\nb=2\r\n\r\n", { cookie: "a=1; b=2" }],
  [
    "Authorization: Bearer a=b\nReferer: http://127.0.0.1/?q=1",
    { authorization: "Bearer a=b", referer: "http://127.0.0.1/?q=1" },
  ],
])("the cookie or header %j is sent", async (headers, expected) => {
  const { origin, upload } = await startServer();
  await upload(origin.serve("/a", testFile(1)), { headers });
  expect((await waitFor(() => origin.requests[0])).headers).toMatchObject(expected);
});

test.each([
  [{ subfolder: "../x" }, 1, /outside/],
  [{ name: "../../x" }, 1, /outside/],
  [{ checksum: "abc" }, 1, /digest|checksum/i],
  [{ headers: "s3cret" }, 1, /^Write a cookie as/],
  [{ password: "pw" }, 1, /user/],
  [{ name: "a" }, 2, /one download/],
  [{ headers: "a=1" }, 2, /site|host/],
  [{ headers: "X-Api-Key: 1" }, 2, /site|host/],
  [{ user: "sam" }, 2, /site|host/],
])("the options %j for %i sites are refused, and nothing is added", async (options, count, message) => {
  const { origin, upload, stored } = await startServer();
  const urls = [origin.url("/a"), (await startOrigin()).url("/b")].slice(0, count);
  await expect(upload(urls.join("\n"), options)).rejects.toThrow(message);
  expect(stored()).toEqual([]);
});
