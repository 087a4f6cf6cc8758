import { cleanUp, hasPrograms, type Origin, runProcess, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { ASK_ONCE, BIN, workspace } from "./helpers.js";

let origin: Origin;
beforeEach(async () => {
  origin = await startOrigin();
});
afterEach(cleanUp);

test("failures are fed back under the names they had, until their list is empty", async () => {
  const ws = workspace(origin.serve("/1/a.bin", testFile("one")), origin.url("/2/a.bin"));
  expect((await ws.fetch("--failed", "failed.txt")).code).toBe(1);
  origin.serve("/2/a.bin", testFile("two"));
  expect((await ws.run("fetch", "failed.txt", "--out", "out", "--apply", "--failed", "failed.txt")).code).toBe(0);
  expect(ws.contents()).toEqual({ "a.bin": "one", "a-2.bin": "two" });
  expect((await ws.fetch()).stdout).toContain("0 downloaded, 2 skipped");
  expect((await ws.run("plan", "failed.txt")).stdout).toContain("nothing to do");
});

describe("entries of one name, size and age", () => {
  const serve = (id) => origin.serve(`/${id}/a`, testFile(id));

  test.each([
    ["reordered", "xy", "yx", { a: "y", "a-2": "x" }],
    ["cut at the start", "xy", "y", { a: "y", "a-2": "y" }],
    ["added to at the start", "y", "xy", { a: "x", "a-2": "y" }],
  ])("get their own bytes when the list is %s, and are then skipped", async (_, before, after, contents) => {
    const ws = workspace(...[...before].map(serve));
    await ws.fetch();
    ws.write("list.txt", [...after].map(serve).join("\n"));
    expect([(await ws.fetch()).code, ws.contents()]).toEqual([0, contents]);
    expect((await ws.fetch()).stdout).toContain(`0 downloaded, ${after.length} skipped`);
  });

  test("are not trusted after a replacement that failed", async () => {
    const ws = workspace(serve("x"), serve("y"));
    await ws.fetch();
    ws.write("list.txt", origin.url("/z/a"));
    expect([(await ws.fetch()).code, ws.contents().a]).toEqual([1, "x"]);
    serve("z");
    expect([(await ws.fetch()).code, ws.contents().a]).toEqual([0, "z"]);
  });
});

describe("shards", () => {
  async function expectWholeFrom(runShards) {
    const ws = workspace(...Array.from({ length: 20 }, (_, id) => origin.serve(`/${id + 1}/a`, testFile(`${id + 1}`))));
    await runShards(ws);
    expect(origin.requests).toHaveLength(20);
    expect(ws.contents()).toEqual(
      Object.fromEntries(Array.from({ length: 20 }, (_, id) => [id ? `a-${id + 1}` : "a", `${id + 1}`])),
    );
  }

  test("fetch each file once between them, under the names of an unsharded run", () =>
    expectWholeFrom((ws) => Promise.all(["1/2", "2/2"].map((shard) => ws.fetch("--shard", shard, ...ASK_ONCE)))));

  test.skipIf(!hasPrograms("parallel"))("can be spread by GNU parallel", () =>
    expectWholeFrom(async ({ cwd }) => {
      const command = [process.execPath, BIN, "fetch", "list.txt", "--out", "out", "--apply", "--shard", "{}/3"];
      const result = await runProcess(["parallel", "-q", ...command, ...ASK_ONCE, ":::", "1", "2", "3"], {
        cwd,
        env: { HOME: cwd },
      });
      expect(result.code).toBe(0);
    }),
  );
});

describe("--content-disposition", () => {
  const offer = (id, name) =>
    origin.serve(`/${id}/content`, testFile(id), {
      headers: { "content-disposition": `attachment; filename="${name}"` },
    });

  test("keeps each file under its own name, whichever server answers first", async () => {
    const ws = workspace(origin.url("/one/content"), offer("two", "../data.txt"));
    await ws.fetch("--content-disposition");
    offer("one", "data.txt");
    await ws.fetch("--content-disposition", "--per-host-concurrency", "1");
    expect(ws.contents()).toMatchObject({ "data.txt": "two", "data-2.txt": "one" });
    expect((await ws.fetch("--content-disposition")).stdout).toContain("0 downloaded, 2 skipped");
  });

  test("leaves a name from the list alone, and never replaces a file of the user's", async () => {
    const ws = workspace(offer("one", "notes.txt"), offer("two", "x.txt"), "  out=chosen.txt");
    ws.write("out/notes.txt", "mine");
    await ws.fetch("--content-disposition");
    expect(ws.contents()).toMatchObject({ "notes.txt": "mine", "notes-2.txt": "one", "chosen.txt": "two" });
  });

  test("finds checksums by the server's names, and then asks only whether the link has moved on", async () => {
    const ws = workspace(offer("one", "1.txt"), offer("two", "2.txt"));
    ws.write("SUMS", `${testFile("one").sha256()}  1.txt\n${testFile("other").sha256()}  2.txt\n`);
    const flags = ["--content-disposition", "--checksums", "SUMS"];
    expect((await ws.fetch(...flags)).stderr).toMatch(/line 2: .*\[integrity\]/);
    expect(ws.files()).toEqual(["1.txt"]);
    expect((await ws.run("verify", "list.txt", "--out", "out", ...flags)).stdout).toContain(
      "1 ok, 0 corrupt, 1 missing",
    );
    origin.requests.length = 0;
    expect((await ws.fetch(...flags, "--retries", "0")).stdout).toMatch(/^skipped .*1\.txt +\(verified\)/m);
    expect(origin.requests.filter(({ path }) => path === "/one/content")).toMatchObject([{ method: "HEAD" }]);

    origin.serve("/one/content", testFile("newer"), {
      headers: { "content-disposition": "attachment; filename=3.txt" },
    });
    ws.write("SUMS", `${ws.text("SUMS")}${testFile("newer").sha256()}  3.txt\n`);
    await ws.fetch(...flags);
    expect(ws.contents()).toEqual({ "1.txt": "one", "3.txt": "newer" });
  });

  test("fails when no checksum matched any name", async () => {
    const ws = workspace(offer("one", "1.txt"));
    ws.write("SUMS", `${testFile("one").sha256()}  other.txt\n`);
    const { code, stderr } = await ws.fetch("--content-disposition", "--checksums", "SUMS");
    expect([code, stderr]).toEqual([1, expect.stringContaining("No checksum matches")]);
  });
});
