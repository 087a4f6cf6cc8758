import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, runProcess, startOrigin, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { ASK_ONCE, BIN, scene } from "./cli.js";

afterEach(cleanUp);

const sha256 = (text) => testFile(text).sha256();

test("add, run and status take a queue from queued to done or failed, and a retry mends it", async () => {
  const { origin, pilot, small, text } = await scene();
  expect((await pilot("add", small("a"), "--out", "files/a", "--sha256", sha256("a"))).stdout).toContain("item 1");
  await pilot("add", origin.url("/b"), "--out", "files/b");
  const first = await pilot("run", ...ASK_ONCE);
  expect(first.code).toBe(1);
  expect(first.stderr).toMatch(/item 2: .*not_found/);
  const { stdout: table } = await pilot("status");
  expect(table).toMatch(/1 +done +1 B +http\S+ +files\/a\n2 +failed/);
  expect(table).toMatch(/Item 2 failed \[not_found\].*\n2 items: 1 done, 1 failed, 0 queued/);

  small("b");
  expect(await pilot("run")).toMatchObject({ code: 0, stderr: expect.stringContaining("--retry-failed") });
  const events = (await pilot("run", "--retry-failed", "--json")).stdout.trim().split("\n").map(JSON.parse);
  expect(events.filter(({ event }) => event !== "progress")).toMatchObject([
    { event: "file", item: "2", status: "downloaded" },
    { event: "summary", downloaded: 1 },
  ]);
  expect(JSON.parse((await pilot("status", "--json")).stdout)).toMatchObject({
    items: [
      { id: "1", out: "files/a", sha256: sha256("a"), status: "done" },
      { id: "2", sha256: "" },
    ],
    counts: { queued: 0, downloading: 0, done: 2, failed: 0 },
  });
  expect([text("files/a"), text("files/b"), origin.requests.length]).toEqual(["a", "b", 3]);
});

test("a run from another folder writes where add meant, and an item written by hand goes to the current one", async () => {
  const { dir, pilot, write, small } = await scene();
  write([{ id: "1", url: small("a"), out: "a", sha256: "", status: "queued" }]);
  await pilot("add", small("b"), "--out", "b");
  mkdirSync(join(dir, "elsewhere"));
  await runProcess([...BIN, "run", "--queue", "../q.json"], { cwd: join(dir, "elsewhere") });
  expect(listFiles(dir)).toEqual(["b", "elsewhere/a", "q.json"]);
});

test("bad input is refused with its cause, and the queue stays as it was", async () => {
  const { pilot, cli, small, text } = await scene();
  const url = small("a");
  await pilot("add", url, "--out", "a");
  const before = text("q.json");
  const cases = [
    [["add", "example.com/b", "--out", "b"], "is not a URL"],
    [["add", url, "--out", "b", "--sha256", "abc"], "64 hexadecimal"],
    [["add", `${url}?other`, "--out", "./a"], "already used by item 1"],
    [["add", url, "--out", "-"], "standard output"],
    [["add", "--from", "list.txt"], "needs --dir"],
    [["run", "--workers", "0"], "--workers"],
    [["run", "--write-checksums", "q.json"], "the queue itself"],
    [["remove", "1", "2"], "no item 2"],
    [["edit", "1"], "Nothing to change"],
    [["clear"], "--done"],
    [["stauts"], "Did you mean status?"],
  ];
  for (const [args, cause] of cases) {
    expect(await pilot(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  expect(text("q.json")).toBe(before);
  expect((await cli("status", "--queue", ".")).stderr).toContain("is a folder");
  for (const command of ["run", "status", "stop"]) {
    expect(await cli(command, "--queue", "typo.json")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("no queue"),
    });
  }
});

test("a list is added with its checksums, and its failures can be fed back", async () => {
  const { origin, dir, pilot, cli, small, text, items } = await scene();
  writeInto(dir, "list.csv", `URL;Out\r\n${small("a")};x/one\r\n${origin.url("/b")};two\r\nnonsense;three\r\n`);
  const sums = origin.serve("/SUMS", testFile(`${sha256("a")}  a\n${sha256("b")}  b\n`));
  const added = await pilot("add", "--from", "list.csv", "--dir", "data", "--checksums", sums, "--priority", "2");
  expect(added.stderr).toContain("Line 4");
  expect(items()).toMatchObject([{ sha256: sha256("a"), priority: 2 }, { sha256: sha256("b") }]);
  expect((await pilot("run", "--failed", "list.csv")).stderr).toContain("not a list of failures");
  await pilot("run", "--failed", "failed.txt", "--write-checksums", "data/SHA256SUMS");
  expect(text("data/SHA256SUMS")).toBe(`${sha256("a")}  x/one\n`);

  small("b");
  await cli("add", "--queue", "again.json", "--from", "failed.txt", "--dir", ".");
  expect((await cli("run", "--queue", "again.json")).stdout).toContain("(verified)");
  expect(text("data/two")).toBe("b");
});

test("the server may name a file, or those of a list on standard input", async () => {
  const { origin, dir, pilot } = await scene();
  const named = (name) =>
    origin.serve(`/${name}/content`, testFile(name), {
      headers: { "content-disposition": `attachment; filename=${name}.txt` },
    });
  await pilot("add", named("a"), "--dir", "in");
  const add = [...BIN, "add", "--queue", "q.json", "--from", "-", "--dir", "in", "--content-disposition", "--json"];
  expect((await runProcess(add, { cwd: dir, input: `${named("b")}\n${named("c")}\n` })).stdout).toBe(
    '{"ids":["2","3"]}\n',
  );
  await pilot("run");
  expect(listFiles(join(dir, "in"))).toEqual(["a.txt", "b.txt", "c.txt"]);
});

test("retry, edit, remove and clear change the items that they name", async () => {
  const { pilot, write, items } = await scene();
  const url = "https://example.com/a";
  write(["failed", "failed", "failed", "done", "queued"].map((status, index) => ({ url, out: `f${index}`, status })));
  await pilot("retry", "1");
  await pilot("edit", "2", "--url", `${url}?fresh`, "--priority=-3");
  await pilot("remove", "5");
  await pilot("clear", "--done");
  expect(items()).toMatchObject([
    { id: "1", status: "queued" },
    { id: "2", status: "queued", url: `${url}?fresh`, priority: -3 },
    { id: "3", status: "failed" },
  ]);
  expect((await pilot("retry")).stdout).toContain("1 item");
});

test("secrets are sent, and stored privately, but never shown", async () => {
  const { origin, dir, pilot } = await scene();
  const url = `${origin.url("/gone")}?sig=SECRET`;
  const shown = [
    await pilot(
      "add",
      url,
      "--out",
      "a\u001b[2J",
      "--header",
      "X-Token: SECRET",
      "--mirror",
      url.replace("//", "//u:SECRET@"),
    ),
    await pilot("run", "--verbose"),
    await pilot("edit", "1", "--url", `${url}2`),
    await pilot("status"),
    await pilot("status", "--json"),
  ].map(({ stdout, stderr }) => stdout + stderr);
  expect(origin.requests[0]).toMatchObject({ target: "/gone?sig=SECRET", headers: { "x-token": "SECRET" } });
  expect(shown[1]).toContain("GET http");
  for (const hidden of ["SECRET", "\u001b"]) expect(shown.join()).not.toContain(hidden);
  if (process.platform !== "win32") expect(statSync(join(dir, "q.json")).mode & 0o777).toBe(0o600);
});

test("a run's credential is refused when it would go to several hosts", async () => {
  const { origin, pilot, write, small } = await scene();
  const other = await startOrigin();
  write([
    { url: small("a"), out: "a" },
    { url: other.serve("/b", testFile("b")), out: "b" },
  ]);
  expect((await pilot("run", "--user", "a:b")).stderr).toContain("--header-for");
  expect((await pilot("run", "--user", "a:b", "--header-for", origin.host)).code).toBe(0);
  expect([origin, other].map(({ requests }) => requests[0].headers.authorization)).toEqual(["Basic YTpi", undefined]);
});

test("every command has help with examples, which fits on a screen", async () => {
  const { cli } = await scene();
  for (const command of [
    "add",
    "run",
    "status",
    "stop",
    "pause",
    "resume",
    "retry",
    "edit",
    "remove",
    "clear",
    "get",
  ]) {
    const { stdout } = await cli(command, "--help");
    expect(stdout).toMatch(new RegExp(`Examples:[^]+downloadpilot ${command}\\s`));
    expect(stdout).toMatch(/^(.{0,80}\n){1,23}$/);
  }
});
