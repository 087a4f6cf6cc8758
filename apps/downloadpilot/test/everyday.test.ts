import { statSync } from "node:fs";
import { join } from "node:path";
import {
  cleanUp,
  filesContaining,
  listFiles,
  MiB,
  runProcess,
  startOrigin,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startHub } from "../../../packages/sources/test/stand-ins.js";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { startFtpServer } from "../../../packages/transfer/test/ftp/scripted-server.js";
import { BIN, HOLD_STILL, scene, visibleFiles } from "./cli.js";

afterEach(cleanUp);

test("without --queue it is the variable's, or else the one in the data folder", async () => {
  const { dir, home, env, cli, small } = await scene();
  await cli("add", small("a"), "--out", "dl/a");
  expect(listFiles(home)).toEqual(["downloadpilot/queue.json"]);
  const elsewhere = await runProcess([...BIN, "status"], { cwd: home, env });
  expect(elsewhere.stdout).toContain(` ${join(dir, "dl/a")}\n`);
  await runProcess([...BIN, "add", small("b"), "--out", "b"], {
    cwd: dir,
    env: { ...env, DOWNLOADPILOT_QUEUE: "v.json" },
  });
  expect(listFiles(dir)).toEqual(["v.json"]);
});

test("add says when a listed name is another item's", async () => {
  const { dir, pilot, origin } = await scene();
  await pilot("add", origin.url("/1/a"), "--out", "dl/a");
  writeInto(dir, "list", origin.url("/2/a"));
  const { stderr } = await pilot("add", "--from", "list", "--dir", "dl");
  expect(stderr).toBe(`${join("dl", "a")} is taken, so its file will be a-2.\n`);
});

test("a grown list adds its new lines, replaces no file, and fails for an address that cannot be fetched", async () => {
  const { dir, pilot, small, text } = await scene();
  const urls = Array.from({ length: 21 }, (_, index) => small(`f${index}`));
  writeInto(dir, "dl/f0", "mine");
  writeInto(dir, "list", urls.slice(0, 2).join("\n"));
  await pilot("add", "--from", "list", "--dir", "dl");
  await pilot("run");
  expect([text("dl/f0"), text("dl/f0-2")]).toEqual(["mine", "f0"]);
  writeInto(dir, "list", [...urls, "gopher://example.com/a.bin"].join("\n"));
  expect(await pilot("add", "--from", "list", "--dir", "dl")).toMatchObject({
    code: 1,
    stdout: "Added 19 items: 3 to 21\n2 already in the queue.\n1 could not be added.\n",
    stderr: expect.stringContaining("Line 22"),
  });
  expect(await pilot("add", urls[5], "--dir", "dl")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("as item 6"),
  });
  expect((await pilot("status")).stdout).toMatch(/^21 items: 2 done, 0 failed, 19 queued\n.* dl.f0-2\n/s);
});

test("pause and resume take ids or all, and --watch follows a run in another process", async () => {
  const { origin, start, pilot, write, small, held, items } = await scene();
  const { url, release } = held("big");
  write([
    { url, out: "big" },
    { url: small("a"), out: "a" },
  ]);
  expect((await pilot("pause")).stdout).toBe("Paused 2 items.\n");
  await pilot("resume", "1");
  const running = start("run", "--queue", "q.json", ...HOLD_STILL);
  await waitFor(() => items()[0].status === "downloading");
  const watching = start("status", "--queue", "q.json", "--watch", "--json");
  await waitFor(() => watching.output.stdout.includes(`"bytes":${2 * MiB}`));
  release();
  expect(await running.result).toMatchObject({ code: 0, stderr: expect.stringContaining("1 item paused") });
  expect((await watching.result).stdout).toMatch(/"status":"downloaded","item":"1".*\n.*"summary"/);
  expect(origin.requests).toHaveLength(1);
});

test.skipIf(process.platform === "win32")("a failed --exec is exit 1, and runs again without a download", async () => {
  const { origin, dir, pilot, write, small } = await scene();
  write([{ url: small("a"), out: "a; touch x", exec: "touch y" }]);
  expect(await pilot("run", "--exec", "false {}")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("status 1"),
  });
  expect((await pilot("run", "--exec", "mv {} moved")).code).toBe(0);
  expect((await pilot("run", "--exec", "false")).code).toBe(0);
  expect([listFiles(dir), origin.requests.length]).toEqual([["moved", "q.json"], 1]);
});

test("add takes several addresses, and a failed file of a service is listed by its own address", async () => {
  const { origin, dir, pilot, small, text } = await scene();
  const hub = await startHub(new Map(["a.json", "d/b.json", "c.md"].map((name) => [name, testFile(name)])));
  const flags = ["--dir", "in", "--endpoint", hub.url(""), "--include", "*.json"];
  expect(await pilot("add", "hf://team/set", "hf://team/none", small("x"), ...flags)).toMatchObject({
    code: 1,
    stdout: "Added 3 items: 1 to 3\n1 could not be added.\n",
    stderr: expect.stringContaining("hf://team/none"),
  });
  await pilot("add", origin.serve("/page/", testFile("page")), "--no-follow", "--out", "in/page");
  await pilot("edit", "2", "--sha256", "0".repeat(64));
  await pilot("run", "--failed", "failed.txt");
  expect(visibleFiles(join(dir, "in"))).toEqual(["page", "set/a.json", "x"]);
  expect(text("failed.txt")).toMatch(/^hf:\/\/team\/set.*\/d\/b.json\n {2}dir=in\/set\/d\n {2}out=b.json\n/m);
});

test("a list's host gets the credential for its files only if it asks for one", async () => {
  const { origin, pilot, small, items } = await scene();
  const other = await startOrigin();
  const list = other.serve("/list.txt", testFile(small("a")));
  await pilot("add", "--list", list, "--dir", "in", "--user", "a:b");
  expect([other.requests[0].headers.authorization, items()[0].headers]).toEqual([
    undefined,
    { authorization: "Basic YTpi" },
  ]);
  origin.route("/own.txt", (exchange) =>
    exchange.headers.authorization ? exchange.send(testFile("b.bin")) : exchange.reply(401),
  );
  await pilot("add", "--list", origin.url("/own.txt"), "--dir", "in", "--user", "a:b");
  expect(items()[1].url).toBe(origin.url("/b.bin"));
});

test("FTP files and folders, and torrents by file or URL, work in the queue and in get", async () => {
  const { origin, dir, cli, pilot, text } = await scene();
  const ftp = await startFtpServer();
  ftp.files.set("pub/a.txt", testFile("a"));
  ftp.listings.set("/pub/", "-rw-r--r-- 1 ftp ftp 1 Mar 04 2024 a.txt\r\n");
  const tracker = await startTracker();
  const torrent = makeTorrent(Buffer.from("seeded"), { name: "t.bin", tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  writeInto(dir, "in/kept.torrent", torrent.bytes);
  const torrentUrl = origin.serve("/t.torrent", testFile(torrent.bytes));
  const [file, folder] = ["pub/a.txt", "pub/"].map((path) => new URL(path, ftp.url).href);

  expect((await pilot("add", file, folder, "in/kept.torrent", "--dir", "in", "--user", "ann:pw")).stderr).toBe("");
  expect(ftp.commands).toContain("USER ann");
  await pilot("add", torrentUrl, "--no-follow", "--dir", "in");
  expect((await pilot("run", "--dht", "off")).code).toBe(0);
  expect(visibleFiles(join(dir, "in"))).toEqual(["a.txt", "kept.torrent", "pub/a.txt", "t.bin", "t.torrent"]);
  await Promise.all([cli("get", file), cli("get", torrentUrl, "--out", "got/", "--dht", "off")]);
  expect(["in/t.bin", "a.txt", "got/t.bin"].map(text)).toEqual(["seeded", "a", "seeded"]);
});

test("a SAS in an address is kept as a password is: in files that only their owner reads, and never shown", async () => {
  const { origin, dir, pilot } = await scene();
  const blob = "<Blob><Name>a</Name><Properties><Content-Length>1</Content-Length></Properties></Blob>";
  origin.route("/store/data", (exchange) =>
    exchange.reply(200, {}, `<EnumerationResults><Blobs>${blob}</Blobs></EnumerationResults>`),
  );
  const runs = [
    await pilot("add", "az://store/data?sv=1&sig=hunter2", "--endpoint", origin.url("/store"), "--dir", "out"),
    await pilot("run", "--failed", "failed.txt", "--verbose"),
    await pilot("retry"),
    await pilot("run", "--json"),
    await pilot("status"),
    await pilot("status", "--json"),
  ];
  expect(runs.map(({ code }) => code).slice(0, 4)).toEqual([0, 1, 0, 1]);
  expect(origin.requests.at(-1).target).toBe("/store/data/a?sv=1&sig=hunter2");
  expect(JSON.stringify(runs)).not.toContain("hunter2");
  const holders = filesContaining(dir, "hunter2");
  expect(holders).toEqual(["failed.txt", "q.json"]);
  if (process.platform !== "win32")
    for (const name of holders) expect(statSync(join(dir, name)).mode & 0o777).toBe(0o600);
});
