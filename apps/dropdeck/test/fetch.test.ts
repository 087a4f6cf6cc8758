import { existsSync, statSync, utimesSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { cleanUp, gate, MiB, type Origin, runProcess, sha256At, startOrigin, testFile, waitFor } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { ASK_ONCE, BIN, jsonLines, workspace } from "./helpers.js";

let origin: Origin;
beforeEach(async () => {
  origin = await startOrigin();
});
afterEach(cleanUp);

test("one bad URL does not sink the batch, and leaves nothing behind", async () => {
  const good = testFile("good");
  const ws = workspace(
    origin.url("/missing.bin"),
    origin.serve("/cut.bin", testFile(200_000), { ignoreRange: true, dropAfterBytes: 1000 }),
    origin.serve("/good.bin", good),
  );
  const { code, stdout, stderr } = await ws.fetch("--retries", "1");
  expect([code, ws.contents()]).toEqual([1, { "good.bin": "good" }]);
  expect(stdout).toContain(good.sha256().slice(0, 12));
  expect(stdout).toContain("1 downloaded, 0 skipped, 2 failed");
  expect(stderr).toMatch(/line 1: .*missing\.bin.*404/);
  expect(stderr).toMatch(/line 2: .*cut\.bin/);
});

test("an unusable line is reported and the rest runs, but a damaged entry is a failure", async () => {
  const url = origin.serve("/a", testFile("a"));
  expect(await workspace("My files", url).fetch()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("line 1"),
  });
  const ws = workspace(url, `${url}?2`, "  checksum=sha-256=oops");
  expect([(await ws.fetch("--quiet")).code, ws.files()]).toEqual([1, ["a"]]);
});

test("aria2's options decide the path, the headers and the fallback", async () => {
  const mirror = await startOrigin();
  const ws = workspace(
    `${origin.url("/gone")}\t${mirror.serve("/a", testFile("a"))}`,
    "  dir=../up",
    "  out=b.txt",
    "  header=X-Flavour: own",
  );
  expect((await ws.fetch("--header", "x-flavour: shared", "--header", "X-Run: 1")).code).toBe(0);
  expect(ws.contents()).toEqual({ "up/b.txt": "a" });
  expect(origin.requests[0].headers).toMatchObject({ "x-flavour": "own", "x-run": "1" });
});

test("a gzipped list of paths is fetched from --base, into its folders with --keep-paths", async () => {
  for (const path of ["/c/1/p.gz", "/c/2/p.gz"]) origin.serve(path, testFile(path));
  const ws = workspace();
  ws.write("list.txt", gzipSync("c/1/p.gz\nc/2/p.gz\n"));
  await ws.fetch("--base", origin.url(), "--keep-paths");
  expect(ws.contents()).toEqual({ "c/1/p.gz": "/c/1/p.gz", "c/2/p.gz": "/c/2/p.gz" });
});

test("a table's size is held against the download", async () => {
  const ws = workspace("url,size", `${origin.serve("/a", testFile("abc"))},4`);
  expect([(await ws.fetch()).code, ws.files()]).toEqual([1, []]);
});

test("--json gives an object a line, and --quiet nothing for a success", async () => {
  const ws = workspace(origin.serve("/a", testFile("a")));
  const events = jsonLines((await ws.fetch("--json")).stdout).filter(({ event }) => event !== "progress");
  expect(events).toMatchObject([
    { event: "file", status: "downloaded", line: 1, path: ws.path("out/a") },
    { event: "summary", downloaded: 1 },
  ]);
  expect(await ws.fetch("--quiet")).toMatchObject({ code: 0, stdout: "", stderr: "" });
});

test("spare connections split a large file, up to the host's two, and --verbose shows it without secrets", async () => {
  const file = testFile(8 * MiB);
  const ws = workspace(`${origin.serve("/big", file, { bytesPerSecond: 4 * MiB })}?sig=secret`);
  const { stderr } = await ws.fetch("--verbose");
  expect([await sha256At(ws.path("out/big")), origin.connections.peak]).toEqual([file.sha256(), 2]);
  expect(stderr).toMatch(/GET .*sig=\*\*\* \(bytes=/);
  expect(stderr).not.toContain("secret");
});

test("a host's files share its rate", async () => {
  const ws = workspace(...["/a", "/b", "/c"].map((path) => origin.serve(path, testFile(100_000))));
  const summary = jsonLines((await ws.fetch("--rate", "250000", "--per-host-concurrency", "3", "--json")).stdout).at(
    -1,
  );
  expect(summary.downloaded).toBe(3);
  expect(summary.seconds).toBeGreaterThan(1.05);
});

test("a proxy is taken from the environment", async () => {
  const proxy = await startOrigin({ fallback: (exchange) => exchange.send(testFile("by proxy")) });
  const ws = workspace(origin.url("/a"));
  await ws.start(["fetch", "list.txt", "--out", "out", "--apply"], { env: { http_proxy: proxy.url() } }).result;
  expect([ws.contents(), proxy.requests[0].target]).toEqual([{ a: "by proxy" }, origin.url("/a")]);
});

test.skipIf(process.platform === "win32")("files that the disk does not take fail with that cause", async () => {
  const ws = workspace(...Array.from({ length: 4 }, (_, id) => origin.serve(`/${id}`, testFile(2 * MiB))));
  const fetch = [process.execPath, BIN, "fetch", "list.txt", "--out", "out", "--apply", "--failed", "left.txt"];
  const { code, stderr } = await runProcess(["sh", "-c", 'ulimit -f 100; exec "$@"', "sh", ...fetch], { cwd: ws.cwd });
  expect([code, ws.files(), ws.text("left.txt").match(/out=/g).length]).toEqual([1, [], 4]);
  expect(stderr).toContain("[disk_full]");
});

describe("a second run", () => {
  test("costs one HEAD for a file that is current, and repairs one that is not", async () => {
    const ws = workspace(origin.serve("/a", testFile("aaa")), origin.serve("/b", testFile("bbb")));
    await ws.fetch();
    expect(statSync(ws.path("out/a")).mtime).toEqual(new Date("2024-03-04T09:30:00Z"));
    ws.write("out/b", "b");
    origin.requests.length = 0;
    expect((await ws.fetch(...ASK_ONCE)).stdout).toContain("1 downloaded, 1 skipped");
    expect(origin.requests.filter(({ path }) => path === "/a").map(({ method }) => method)).toEqual(["HEAD"]);
    expect(ws.contents()).toEqual({ a: "aaa", b: "bbb" });
  });

  test("fetches a file of equal size that the server has modified since", async () => {
    const ws = workspace(origin.serve("/a", testFile("new")));
    utimesSync(ws.write("out/a", "old"), new Date("2020-01-01"), new Date("2020-01-01"));
    await ws.fetch();
    expect(ws.contents()).toEqual({ a: "new" });
  });

  test("makes no request for a file that matches its checksum, or with --skip-existing", async () => {
    const ws = workspace(origin.url("/a"), `  checksum=sha-256=${testFile("a").sha256()}`);
    ws.write("out/a", "a");
    expect((await ws.fetch()).code).toBe(0);
    ws.write("out/a", "anything");
    expect(await ws.fetch("--skip-existing")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 unverified"),
    });
    expect(origin.requests).toEqual([]);
  });
});

describe.skipIf(process.platform === "win32")("Ctrl-C", () => {
  const file = testFile(32 * MiB);

  async function interrupt(...flags) {
    const url = origin.serve("/big", file, { hold: { afterBytes: 12 * MiB, until: gate().opened } });
    const ws = workspace(url, origin.serve("/next", testFile("next")));
    const { child, result } = ws.startFetch("--per-host-concurrency", "1", ...flags);
    await waitFor(() => statSync(ws.path("out/big.part")).size >= 8 * MiB);
    child.kill("SIGINT");
    return { ws, ...(await result) };
  }

  test("removes the partial, lists what is left, and had suggested --resume", async () => {
    const { ws, code, stderr } = await interrupt("--failed", "left.txt", "--write-checksums", "SUMS");
    expect([code, ws.files(), existsSync(ws.path("SUMS"))]).toEqual([1, [], false]);
    expect(stderr).toContain("--resume");
    expect(ws.text("left.txt").match(/out=.*/g)).toEqual(["out=big", "out=next"]);
  });

  test("keeps it with --resume, through a failed run without, and the next run continues it", async () => {
    const { ws } = await interrupt("--resume");
    origin.route("/big", (exchange) => exchange.reply(404));
    await ws.fetch();
    expect(ws.files()).toContain("big.part");
    origin.serve("/big", file);
    const summary = jsonLines((await ws.fetch("--resume", "--json")).stdout).at(-1);
    expect([ws.files(), await sha256At(ws.path("out/big"))]).toEqual([["big", "next"], file.sha256()]);
    expect(summary.fetchedBytes).toBeLessThan(25 * MiB);
  });
});

test("a config file's token command must name its host", async () => {
  const origin = await startOrigin();
  const ws = workspace(origin.serve("/a", testFile("a")));
  const fetchWith = (command) => ws.fetch("--config", ws.write("c.json", JSON.stringify({ "token-command": command })));
  expect((await fetchWith("echo t")).stderr).toContain("HOST=COMMAND");
  expect((await fetchWith(`${origin.host}=echo t`)).code).toBe(0);
  expect(origin.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t"]);
});
