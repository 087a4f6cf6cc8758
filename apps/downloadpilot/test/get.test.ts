import { existsSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, MiB, sha256At, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startHub } from "../../../packages/sources/test/stand-ins.js";
import { ASK_ONCE, HOLD_STILL, scene } from "./cli.js";

afterEach(cleanUp);

test("a file is named by the server, the URL or --out", async () => {
  const { origin, dir, cli, small } = await scene();
  const headers = { "content-disposition": 'attachment; filename="../served.txt"' };
  await cli("get", origin.serve("/content", testFile("x"), { headers }));
  await cli("get", small("a.txt"), "--out", "new/");
  await cli("get", small("a.txt"), "--out", "b.txt");
  await cli("get", small("a.txt"));
  expect(listFiles(dir)).toEqual(["a.txt", "b.txt", "new/a.txt", "served.txt"]);
  await cli("get", origin.url("/content"), small("a.txt"), "--out", "both");
  expect(listFiles(join(dir, "both")).filter((name) => !name.startsWith("."))).toEqual(["a.txt", "served.txt"]);
});

test.each([[[]], [["--out", "a.txt"]]])(
  "an existing file is success if it matches, and replaced only by force (%j)",
  async (out) => {
    const { dir, cli, small, text } = await scene();
    const get = (...flags) => cli("get", small("a.txt"), ...out, ...flags);
    const digest = ["--sha256", testFile("a.txt").sha256()];
    writeInto(dir, "a.txt", "mine");
    expect(await get()).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
    expect((await get(...digest)).code).toBe(1);
    expect((await get("--force", "--checksum", "0".repeat(32))).code).toBe(1);
    expect(text("a.txt")).toBe("mine");
    expect((await get("--force")).code).toBe(0);
    expect(await get(...digest)).toMatchObject({ code: 0, stdout: expect.stringContaining("skipped") });
    expect(await get()).toMatchObject({ code: 0, stdout: expect.stringContaining("skipped") });
    expect(text("a.txt")).toBe("a.txt");
  },
);

test.each([[[]], [["--out", "a.txt"]]])(
  "repeating it costs one request and updates our own download, but not an edited one (%j)",
  async (out) => {
    const { origin, dir, cli, text } = await scene();
    const get = () => cli("get", origin.url("/a.txt"), ...out, ...ASK_ONCE);
    origin.serve("/a.txt", testFile("one"));
    await get();
    expect([(await get()).code, origin.requests.map(({ method }) => method)]).toEqual([0, ["GET", "HEAD"]]);
    origin.serve("/a.txt", testFile("second"));
    expect([(await get()).code, text("a.txt"), listFiles(dir)]).toEqual([0, "second", ["a.txt"]]);
    expect((await cli("get", origin.serve("/other/a.txt", testFile("other")), ...out)).code).toBe(1);
    writeInto(dir, "a.txt", "my own");
    origin.serve("/a.txt", testFile("my own, and more"));
    expect([(await get()).code, text("a.txt"), listFiles(dir)]).toEqual([1, "my own", ["a.txt"]]);
  },
);

test("--out - writes the file, and only the file, to standard output", async () => {
  const { origin, dir, cli, small } = await scene();
  const sums = origin.serve("/SUMS", testFile(`${testFile("hello").sha256()}  hello\n${"0".repeat(64)}  wrong\n`));
  expect(await cli("get", small("hello"), "--out", "-", "--checksums", sums)).toMatchObject({
    code: 0,
    stdout: "hello",
  });
  expect((await cli("get", small("wrong"), "--out", "-", "--checksums", sums)).code).toBe(1);
  expect(await cli("get", small("unlisted"), "--out", "-", "--checksums", sums)).toMatchObject({ code: 1, stdout: "" });
  expect(listFiles(dir)).toEqual([]);
});

test.each([[[]], [["--out", "big"]]])("repeating the command resumes the file (%j)", async (out) => {
  const { origin, dir, start, cli, held } = await scene();
  const { url, content } = held("big");
  const running = start("get", url, ...out, ...HOLD_STILL, "--json");
  await waitFor(
    () => running.output.stdout.split(`"bytes":${2 * MiB}`).length > 2 && existsSync(join(dir, "big.part.state")),
  );
  running.child.kill("SIGKILL");
  await running.result;
  const { stdout } = await cli("get", url, ...out, "--json");
  expect(JSON.parse(stdout.trim().split("\n").at(-1)).fetchedBytes).toBeLessThan(content.size);
  expect(origin.requests.some(({ range }) => range?.start > 0)).toBe(true);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
});

test("an address of many files goes into a folder, and one of a single file to a name or standard output", async () => {
  const { origin, dir, cli, text } = await scene();
  const hub = await startHub(new Map(["a.json", "d/b.json", "c.md"].map((name) => [name, testFile(name)])));
  const get = (...args) => cli("get", ...args, "--endpoint", hub.url(""));
  expect((await get("hf://team/set", "--include", "*.json")).code).toBe(0);
  expect((await get("hf://team/set/c.md", "--out", "-")).stdout).toBe("c.md");
  await get("hf://team/set/c.md", "--out", "notes");
  await cli("get", origin.serve("/latest/", testFile("zip")), "--out", "latest.zip");
  expect(listFiles(dir).filter((name) => !name.includes(".dropdeck"))).toEqual([
    "latest.zip",
    "notes",
    "set/a.json",
    "set/d/b.json",
  ]);
  expect(text("latest.zip")).toBe("zip");
  expect(await get("hf://team/set", "--out", "-")).toMatchObject({ code: 1, stdout: "" });
});

test.skipIf(process.platform === "win32")("an archive that its command removed is not fetched again", async () => {
  const { dir, cli, small } = await scene();
  const url = small("a.tar");
  const get = () => cli("get", url, "--exec", "cat {} >> unpacked && rm {}");
  expect([(await get()).code, (await get()).code]).toEqual([0, 0]);
  expect(listFiles(dir).filter((name) => !name.includes(".dropdeck"))).toEqual(["unpacked"]);
  expect(await sha256At(join(dir, "unpacked"))).toBe(testFile("a.tar").sha256());
});
