import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { startPeer } from "../../torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../torrent/test/swarms.js";
import { startFtpServer } from "../../transfer/test/ftp/scripted-server.js";
import { queueOf, startModel, startServer } from "./harness.js";

afterEach(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const MODEL = { "config.json": testFile(10), "shards/a.bin": testFile(2038) };

const downloadsIn = (dir) => listFiles(dir).filter((path) => !path.includes(".dropdeck"));
const finished = (call) =>
  waitFor(async () => {
    const { numActive, numWaiting } = await call("getGlobalStat");
    return numActive === "0" && numWaiting === "0";
  });

test("an address becomes one group, by addUri or from the page, and adding it again adds nothing", async () => {
  await startModel(MODEL);
  const { call, uploadAll, rows, dir, queue } = await startServer();
  expect(await call("tellStatus", await call("addUri", ["hf://team/set"]))).toHaveProperty("status");
  await finished(call);
  expect(downloadsIn(dir)).toEqual(["set/config.json", "set/shards/a.bin"]);
  expect(readFileSync(queue, "utf8")).not.toContain("hf_secret");
  const [group, ...others] = await rows();
  expect([group.name, group.detail, others]).toEqual(["hf://team/set", "2 files · 2.0 KiB · checksums verified", []]);
  expect(await rows({ search: "shards" })).toMatchObject([{ name: "shards/a.bin" }]);
  expect(await uploadAll("hf://team/set\nhf://team/none")).toMatchObject({
    added: 0,
    skipped: [
      { line: 2, isFault: true },
      { reason: "2 files: Already here, and fetched again only if changed.", isFault: false },
    ],
  });
  expect(await call("queue.act", "remove", { filter: "all", search: "", group: group.key }, false)).toMatchObject({
    count: 2,
  });
});

test("a hub's page links work on the page, and a link that ends in an id takes its server's name", async () => {
  const hub = await startModel(MODEL);
  const { origin, call, upload, dir } = await startServer();
  const byId = origin.serve("/123", testFile(1), {
    headers: { "content-disposition": "attachment; filename=lora.bin" },
  });
  const links = [hub.url("/team/set/tree/main"), hub.url("/team/set/blob/main/config.json"), byId];
  expect(await upload(links.join("\n"))).toMatchObject({ added: 2, notes: [], choices: [{ files: { length: 2 } }] });
  await finished(call);
  expect(downloadsIn(dir)).toEqual(["config.json", "lora.bin"]);
});

test("a listing's files cannot leave the download folder through a link", async () => {
  await startModel(MODEL);
  const { call, uploadAll, stored, dir } = await startServer();
  const outside = tempFolder();
  mkdirSync(join(dir, "set"));
  symlinkSync(outside, join(dir, "set/shards"));
  expect(await uploadAll("hf://team/set")).toMatchObject({ added: 1, skipped: [{ isFault: true }] });
  await finished(call);
  expect([listFiles(outside), stored().map(({ status }) => status)]).toEqual([[], ["done"]]);
});

test("nor can a torrent's", async () => {
  const tracker = await startTracker();
  const torrent = makeTorrent({ "sub/a": testFile(9).bytes() }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const { call, uploadAll, dir, stored } = await startServer();
  const outside = tempFolder();
  mkdirSync(join(dir, "set"));
  symlinkSync(outside, join(dir, "set/sub"));
  await uploadAll(torrent.bytes);
  await finished(call);
  expect([listFiles(outside), stored().length]).toEqual([[], 1]);
});

test("a pasted list keeps its names, folders and digests, and one bad line costs only itself", async () => {
  const { origin, call, uploadAll, stored, dir } = await startServer();
  symlinkSync(tempFolder(), join(dir, "exit"));
  const [url, file] = [origin.serve("/a", testFile("hello")), testFile("hello")];
  const report = await uploadAll(`${url}\n dir=x\n out=y.txt\n checksum=sha-256=${file.sha256()}\n${url}?2\n dir=exit`);
  expect(report).toMatchObject({ added: 1, skipped: [{ line: 5, reason: expect.stringContaining("outside") }] });
  await finished(call);
  expect(stored()).toMatchObject([{ out: "x/y.txt", base: "downloads", verified: true }]);
});

test("FTP gives a file by addUri, with its login, and a folder from the page", async () => {
  const ftp = await startFtpServer();
  for (const name of ["one", "pub/a", "pub/b"]) ftp.files.set(name, testFile(5));
  ftp.listings.set("/pub/", ["a", "b"].map((name) => `-rw-r--r-- 1 0 0 5 Jan 01 2020 ${name}\r\n`).join(""));
  const { call, download, uploadAll, dir } = await startServer();
  await download(new URL("/one", ftp.url).href, { "ftp-user": "bob", "ftp-passwd": "pw" });
  expect(ftp.commands).toEqual(expect.arrayContaining(["USER bob", "PASS pw"]));
  expect(await uploadAll(new URL("/pub/", ftp.url).href)).toMatchObject({ added: 2 });
  await finished(call);
  expect(downloadsIn(dir)).toEqual(["one", "pub/a", "pub/b"]);
});

test("an upload needs the secret", async () => {
  const { server, origin, stored } = await startServer();
  const reply = await fetch(new URL("upload", server.rpcUrl), { method: "POST", body: origin.url("/a") });
  expect([(await reply.json()).error.message, stored()]).toEqual(["Unauthorized", []]);
});

test("a Metalink gives a GID for each file, and its digests are checked", async () => {
  const { origin, call, until, uploadAll } = await startServer();
  const file = testFile(100);
  const entry = (name, digest) =>
    `<file name="${name}"><hash type="sha-256">${digest}</hash><url>${origin.serve(`/${name}`, file)}</url></file>`;
  const files = entry("good", file.sha256()) + entry("bad", "0".repeat(64));
  const document = `<?xml version="1.0"?><metalink xmlns="urn:ietf:params:xml:ns:metalink">${files}</metalink>`;
  const gids = await call("addMetalink", btoa(document), { dir: "m" });
  const results = await Promise.all(gids.map((gid) => until(gid, (status) => status.errorCode)));
  expect(results.map(({ errorCode }) => errorCode)).toEqual(["0", "32"]);
  expect(await uploadAll(document)).toMatchObject({ added: 2 });
});

test("a torrent is fetched from the page, and from a URL only when that is to be followed", async () => {
  const tracker = await startTracker();
  const torrent = makeTorrent({ a: testFile(50_000).bytes(), b: testFile(9).bytes() }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const { origin, call, uploadAll, download, rows, dir } = await startServer();
  expect(await uploadAll(torrent.bytes)).toMatchObject({ added: 1 });
  await finished(call);
  expect(await rows()).toMatchObject([{ name: "set", host: "BitTorrent", state: "done" }]);
  const url = origin.route("/x.torrent", (exchange) => exchange.reply(200, {}, torrent.bytes));
  await download(url);
  await download(url, { "follow-torrent": "true", "select-file": "2", dir: "some" });
  expect(downloadsIn(dir)).toEqual(["set/a", "set/b", "some/set/b", "x.torrent"]);
  expect(readFileSync(join(dir, "set/a"))).toEqual(torrent.files["set/a"]);
});

test("a magnet link shows its name and hash before any peer has answered", async () => {
  const { magnet, infoHash } = makeTorrent(testFile(10).bytes(), { tracker: (await startTracker()).url });
  const { call, until, rows } = await startServer();
  const gid = await call("addUri", [`${magnet}&dn=My+Film`]);
  expect(await rows()).toMatchObject([{ name: "My Film" }]);
  expect(await until(gid, (status) => status.infoHash)).toMatchObject({
    infoHash,
    files: [{ path: "[METADATA]My Film" }],
  });
});

test("a file counts as verified only if it was checked", async () => {
  const root = queueOf([{ status: "queued", sha256: "0".repeat(64) }]);
  writeInto(root, "downloads/file-0", "corrupt");
  const { call, rows } = await startServer({ root, skipExisting: true });
  await finished(call);
  expect(await rows()).toMatchObject([{ state: "done", detail: "7 B · already here" }]);
});

test("what the page says of a list names no flag that the page lacks", async () => {
  const { uploadAll } = await startServer();
  const { skipped } = await uploadAll("example.com/a.zip");
  expect(skipped).toMatchObject([{ reason: expect.stringMatching(/Start it with http:.. or https:..\.$/) }]);
  await expect(uploadAll("left,right,id\nhttp://127.0.0.1:9/a,http://127.0.0.1:9/b,1")).rejects.toThrow(
    "downloadpilot add --from",
  );
});
