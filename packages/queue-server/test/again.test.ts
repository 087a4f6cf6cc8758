// What the page's calls make of something that is added again, or corrected.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { listInputs } from "@dl/queue-runner";
import { cleanUp, listFiles, testFile, zipOf } from "@dl/test-origin";
import { parseRate } from "@dl/token-bucket";
import { afterEach, expect, test, vi } from "vitest";
import { addEach, QueueStore } from "../../queue-store/src/index.js";
import { html, startWebFolder } from "../../sources/test/stand-ins.js";
import { makeTorrent } from "../../torrent/test/swarms.js";
import { startFtpServer } from "../../transfer/test/ftp/scripted-server.js";
import { queueOf, startModel, startServer } from "./harness.js";

afterEach(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const EVERYTHING = { filter: "all", search: "", group: "" };
const filesOf = (...names) => new Map(names.map((name) => [name, testFile(name)]));
const briefsOf = ({ remarks }) => remarks.map(({ brief }) => brief);

/** Pastes an address, and ticks the files whose paths match. */
async function choose({ upload, call }, address, pattern) {
  const [{ token, files }] = (await upload(address)).choices;
  return call("queue.choose", token, files.map(({ path }) => Number(pattern.test(path))).join(""));
}

test("parts that an address has dropped are no longer fetched, and the row says so after a restart", async () => {
  const files = filesOf("1-of-2", "2-of-2", "other");
  const hub = await startModel(files);
  const scene = await startServer();
  await scene.call("addUri", ["hf://team/set"], { pause: "true" });
  for (const name of ["1-of-2", "2-of-2"]) files.delete(name);
  for (const [name, file] of filesOf("1-of-3", "2-of-3", "3-of-3")) files.set(name, file);
  const [{ files: offered }] = (await scene.upload("hf://team/set")).choices;
  expect(
    offered
      .map(({ mark }) => mark)
      .sort()
      .join(),
  ).toBe("gone,gone,new,new,new,queued");
  await choose(scene, "hf://team/set", /of-3/);
  await scene.call("queue.act", "resume", EVERYTHING, false);
  await scene.rowWith({ state: "done" });
  await scene.server.stop();
  const [row] = await (await startServer({ root: scene.root })).rows();
  expect([row.detail.slice(0, 7), briefsOf(row)]).toEqual(["4 files", ["2 gone from the source"]]);
  expect(hub.requests.filter(({ path }) => path.endsWith("-of-2"))).toEqual([]);
});

test("a choice is remembered by its folder when its rows have been cleared", async () => {
  const files = filesOf("deleted", "dropped", "kept", "unwanted");
  await startModel(files);
  const scene = await startServer();
  await choose(scene, "hf://team/set", /^[dk]/);
  await scene.rowWith({ state: "done" });
  await scene.call("queue.act", "clearDone", EVERYTHING, false);
  files.delete("dropped");
  rmSync(join(scene.dir, "set/deleted"));
  expect((await scene.upload("hf://team/set")).choices[0].files).toEqual([
    { path: "deleted", size: 7, mark: "missing" },
    { path: "kept", size: 4, mark: "here" },
    { path: "unwanted", size: 8, wasLeftOut: true },
    { path: "dropped", mark: "gone" },
  ]);
});

test("two choices of one torrent add up, whichever was offered first", async () => {
  const { bytes } = makeTorrent({ a: Buffer.from("a"), b: Buffer.from("b"), c: Buffer.from("c") });
  const { upload, call, stored } = await startServer();
  const [first, second] = [(await upload(bytes)).choices[0], (await upload(bytes)).choices[0]];
  await call("queue.choose", second.token, "001");
  expect(await call("queue.choose", first.token, "100")).toMatchObject({ added: 1, skipped: [] });
  expect(stored()).toMatchObject([{ torrent: { files: [0, 2] } }]);
});

test("a torrent's choices by JSON-RPC add up too, until one is set", async () => {
  const { bytes } = makeTorrent({ a: Buffer.from("a"), b: Buffer.from("b"), c: Buffer.from("c") });
  const { call, rows } = await startServer();
  const add = (options) => call("addTorrent", bytes.toString("base64"), [], { pause: "true", ...options });
  const gid = await add({ "select-file": "3" });
  const selected = async () => (await call("getFiles", gid)).map(({ selected }) => selected).join();
  await add({ "select-file": "1" });
  expect([await selected(), briefsOf((await rows())[0])]).toEqual(["true,false,true", ["1 left out"]]);
  await add({});
  await add({ "select-file": "1" });
  expect([await selected(), briefsOf((await rows())[0])]).toEqual(["true,true,true", []]);
  await call("changeOption", gid, { "select-file": "2" });
  expect(await selected()).toBe("false,true,false");
});

test("a tick adds only its own file to a finished torrent that a lock chose from", async () => {
  const { bytes, magnet } = makeTorrent({ a: Buffer.from("a"), b: Buffer.from("b"), c: Buffer.from("c") });
  const scene = await startServer({ root: queueOf([{ url: magnet, out: "set", torrent: { saved: ["a"] } }]) });
  await choose(scene, bytes, /b/);
  expect(scene.stored()).toMatchObject([{ torrent: { files: [0, 1] } }]);
});

test("files that are added in another way are no longer said to be left out", async () => {
  const site = await startWebFolder(filesOf("a", "b", "c"));
  const scene = await startServer();
  await choose(scene, site.url("/pub/"), /a/);
  await scene.rowWith({ state: "done" });
  const [{ requests }] = (await listInputs([site.url("/pub/")], { dir: scene.dir, exclude: ["c"] })).parts;
  await (await QueueStore.open(scene.queue)).update((queue) => addEach(queue, requests));
  expect(briefsOf(await scene.rowWith({ isGroup: true, state: "done" }))).toEqual(["1 left out"]);
});

test("a slow file whose server offers no ranges is not stopped unasked, though no range has been tried", async () => {
  const { origin, call, until, rows } = await startServer({ totalRate: 200_000 });
  const gids = [];
  for (const ignoreRange of [false, true]) {
    gids.push(await call("addUri", [origin.serve(`/${ignoreRange}`, testFile(90_000_000), { ignoreRange })]));
    await until(gids.at(-1), ({ completedLength }) => completedLength > 0);
  }
  expect(await call("queue.act", "pause", gids[1], false)).toMatchObject({
    question: expect.stringContaining("cannot be resumed"),
  });
  await call("changeGlobalOption", { "max-concurrent-downloads": "1" });
  await until(gids[0], "waiting");
  expect((await rows()).find(({ name }) => name === "true").state).toBe("active");
});

test("an FTP folder that cannot be listed is lacking only if it is chosen", async () => {
  const ftp = await startFtpServer();
  ftp.files.set("pub/a", testFile(5));
  ftp.listings.set("/pub/", "-rw-r--r-- 1 0 0 5 Jan 01 2020 a\r\ndrwx------ 1 0 0 5 Jan 01 2020 private\r\n");
  const scene = await startServer();
  await choose(scene, new URL("/pub/", ftp.url).href, /^a$/);
  await scene.rowWith({ state: "done", trouble: "" });
  expect((await choose(scene, new URL("/pub/", ftp.url).href, /./)).skipped).toMatchObject([{ isFault: true }, {}]);
  await scene.rowWith({ trouble: "Incomplete" });
});

test("a folder that is only known for one when it runs starts none of its files, and a link that works once is spared", async () => {
  const site = await startWebFolder(filesOf("a", "b"));
  const url = site.route("/pub", (exchange) =>
    exchange.method === "HEAD" ? exchange.reply(405) : exchange.redirect("/pub/"),
  );
  const { origin, upload, rowWith } = await startServer();
  await upload(`${url}\n${origin.serve("/once", testFile(1))}`);
  await rowWith({ isGroup: true, state: "paused" });
  await rowWith({ name: "once", state: "done" });
  expect(origin.requests.map(({ method }) => method)).toEqual(["HEAD", "GET"]);
});

test.each([
  ["a login page", (exchange) => html(exchange, "<html>Log in</html>"), {}, "done", ["not checked again"]],
  ["a new version", (exchange) => exchange.send(testFile("second")), {}, "done", ["a new version"]],
  ["403, for another digest", (exchange) => exchange.reply(403), { checksum: "0".repeat(64) }, "failed", []],
])("a finished URL that is pasted again and answers with %s", async (_, answer, options, state, briefs) => {
  const { origin, upload, rowWith, stored, dir } = await startServer();
  const url = origin.serve("/a.bin", testFile("first"));
  await upload(url);
  await rowWith({ state: "done" });
  origin.route("/a.bin", answer);
  await upload(url, options);
  expect(briefsOf(await rowWith({ state }))).toEqual(briefs);
  expect([readFileSync(join(dir, "a.bin"), "utf8"), stored().length]).toEqual(["first", 1]);
});

test("a finished URL whose file has gone does not stay done when its link has expired", async () => {
  const { origin, upload, rowWith, call, dir } = await startServer();
  const url = origin.serve("/a.bin", testFile("first"));
  await upload(url);
  const { key } = await rowWith({ state: "done" });
  rmSync(join(dir, "a.bin"));
  await expect(call("queue.files", key)).rejects.toThrow("moved or deleted");
  origin.route("/a.bin", (exchange) => exchange.reply(403));
  await upload(url);
  await rowWith({ state: "failed" });
});

test.each(["pasted again", "removed"])("a wrong checksum that is %s leaves one row and one name", async (how) => {
  const { origin, upload, call, rowWith, stored, dir } = await startServer();
  const file = testFile(10);
  const url = origin.serve("/sum.iso", file);
  await upload(url, { checksum: "0".repeat(64) });
  const { key } = await rowWith({ state: "failed" });
  if (how === "removed") await call("queue.edit", key, { url, checksum: "" }, false);
  else await upload(url, { checksum: `${file.sha256()} *sum.iso` });
  await rowWith({ state: "done" });
  expect([listFiles(dir), stored().length]).toEqual([["sum.iso"], 1]);
});

test("an archive that came whole and cannot be unpacked has lost nothing", async () => {
  const { origin, upload, call, rowWith, dir } = await startServer();
  const zip = testFile(zipOf({ "\xd6\xd0.txt": "text" }, { names: "latin1" }));
  const url = origin.serve("/set.zip", zip, { ignoreRange: true });
  await upload(url, { extract: true });
  const { key, remarks } = await rowWith({ needsEncoding: true });
  expect([remarks, listFiles(dir).includes("set.zip")]).toEqual([[], true]);
  await expect(call("queue.edit", key, { url, nameEncoding: "klingon" }, false)).rejects.toThrow("not an encoding");
  await call("queue.edit", key, { url, nameEncoding: "GBK" }, false);
  await rowWith({ state: "done" });
  expect(readFileSync(join(dir, "中.txt"), "utf8")).toBe("text");
});

test("a limit that was cleared leaves the timetable in force after a restart", async () => {
  const options = { totalRate: parseRate("00:00,1M 12:00,1M"), fixed: [] };
  const { call, server, root } = await startServer(options);
  for (const limit of ["5M", "0"]) await call("changeGlobalOption", { "max-overall-download-limit": limit });
  await server.stop();
  const restarted = await startServer({ root, ...options });
  expect(await restarted.call("getGlobalOption")).toMatchObject({ "max-overall-download-limit": "1048576" });
});

test("advice names the page's fields, and no flag", async () => {
  const { origin, upload, rowWith } = await startServer();
  const { skipped } = await upload(origin.route("/pub/", (exchange) => exchange.reply(401)));
  expect(skipped[0].reason).toMatch(/Give a login with “User”, or a token with “Cookie or header”\.$/);
  await upload(origin.route("/a.bin", (exchange) => html(exchange, "<html>Log in</html>")));
  expect((await rowWith({ state: "failed" })).detail).toMatch(/open it in a browser to see\.$/);
  await expect(upload(`${origin.url("/a.bin")}\nhttp://127.0.0.1:9/b.bin`, { user: "sam" })).rejects.toThrow(
    /^(?!.*( --|downloadpilot add))/,
  );
});
