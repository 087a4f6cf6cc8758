import { existsSync } from "node:fs";
import { cleanUp, type Origin, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, beforeEach, expect, test } from "vitest";
import { jsonLines, workspace } from "./helpers.js";

let origin: Origin;
beforeEach(async () => {
  origin = await startOrigin();
});
afterEach(cleanUp);

test("verify needs only the folder, and the repair says even with --quiet what it set aside", async () => {
  const ws = workspace(origin.serve("/a", testFile("one")), origin.serve("/b", testFile("two")));
  await ws.fetch();
  ws.write("out/a", "own");
  expect(await ws.run("verify", "out")).toMatchObject({ code: 1, stdout: expect.stringContaining("1 ok, 1 corrupt") });
  const { code, stderr } = await ws.fetch("--quiet");
  expect([code, ws.contents().a, ws.text(/-> (.*)/.exec(stderr)[1])]).toEqual([0, "one", "own"]);
});

test("the list being read is never replaced", async () => {
  const ws = workspace();
  const list = `# mine\n${origin.serve("/urls.txt", testFile("theirs"))}\n`;
  ws.write("out/urls.txt", list);
  const { code, stderr } = await ws.run("fetch", "out/urls.txt", "--out", "out", "--apply", "--force");
  expect([code, ws.text("out/urls.txt"), stderr]).toEqual([1, list, expect.stringContaining("this run reads")]);
});

test("a retry adds to --write-checksums, and an address that cannot be fetched stays a failure", async () => {
  const ws = workspace(origin.serve("/a", testFile("a")), origin.url("/b"), "htps://example.com/c");
  const flags = ["--failed", "failed.txt", "--write-checksums", "SUMS"];
  expect((await ws.fetch(...flags)).stdout).toContain("1 downloaded, 0 skipped, 2 failed");
  origin.serve("/b", testFile("b"));
  expect((await ws.run("fetch", "failed.txt", "--out", "out", "--apply", ...flags)).code).toBe(1);
  expect([ws.text("SUMS").match(/.$/gm), ws.text("failed.txt").match(/^\w+:/gm)]).toEqual([["a", "b"], ["htps:"]]);
});

test.skipIf(process.platform === "win32")("a failed --exec is exit 1, and a config file can give it", async () => {
  const ws = workspace(origin.serve("/a", testFile("a")));
  expect(await ws.fetch("--exec", "exit 7")).toMatchObject({ code: 1, stderr: expect.stringContaining("status 7") });
  ws.write("config.json", JSON.stringify({ exec: "echo noise; mv {} taken" }));
  const { code, stdout } = await ws.fetch("--config", "config.json", "--json");
  expect([code, jsonLines(stdout).at(-1).skipped, existsSync(ws.path("taken"))]).toEqual([0, 1, true]);
});
