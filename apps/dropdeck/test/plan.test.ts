import { readdirSync } from "node:fs";
import { cleanUp, startOrigin } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { version } from "../package.json";
import { jsonLines, workspace } from "./helpers.js";

afterEach(cleanUp);

const LIST = [
  "https://example.com/1/a.bin",
  "https://me:pw@example.org/b.bin?sig=secret",
  "https://example.com/2/a.bin",
];

test("plan groups a list by host, with each file's name and no secrets", async () => {
  const { code, stdout, stderr } = await workspace(...LIST, "htps://example.com/c", LIST[0]).run("plan", "list.txt");
  expect(code).toBe(0);
  expect(stdout).toBe(`3 files from 2 hosts.

example.com: 2 files
  a.bin                  https://example.com/1/a.bin
  a-2.bin                https://example.com/2/a.bin

example.org: 1 file
  b.bin                https://***@example.org/b.bin?sig=***

`);
  expect(stderr).toMatch(/Unusable line 4: .*\nLine 5 is a duplicate of line 1/);
});

test("plan --json is one document, read here from standard input", async () => {
  const { stdout } = await workspace().start(["plan", "--json", "-"], { input: `${LIST.join("\n")}\noops` }).result;
  expect(JSON.parse(stdout)).toMatchObject({
    total: 3,
    hosts: [
      { host: "example.com", files: 2 },
      { host: "example.org", files: 1 },
    ],
    entries: [{ line: 1, url: LIST[0], path: "a.bin" }, { path: "b.bin" }, { path: "a-2.bin" }],
    unusable: [{ line: 4 }],
  });
  expect(JSON.parse((await workspace().run("plan", "list.txt", "--json")).stdout).entries).toEqual([]);
});

test.each(["records/N/content", "subset.cgi?id=N"])("a plan of %s points to --content-disposition", async (path) => {
  const ws = workspace(...["1", "2"].map((id) => `https://example.com/${path.replace("N", id)}`));
  expect((await ws.run("plan", "list.txt")).stderr).toContain("--content-disposition");
  expect((await ws.run("plan", "list.txt", "--content-disposition")).stdout).toContain("the server's name>");
});

test("fetch without --apply asks nothing and writes nothing", async () => {
  const origin = await startOrigin();
  const ws = workspace(origin.url("/a.bin"));
  const flags = ["--rate", "512k", "--total-rate", "1m", "--failed", "f", "--write-checksums", "s"];
  const { code, stdout } = await ws.run("fetch", "--out", "out", ...flags, "list.txt", "--content-disposition");
  expect(code).toBe(0);
  expect(stdout).toContain(`${origin.host}: 1 file; rate 512.0 KiB/s; 2 connections`);
  expect(stdout).toMatch(/All hosts: rate 1.0 MiB\/s[\s\S]*--apply/);
  expect([readdirSync(ws.cwd), origin.requests]).toEqual([["list.txt"], []]);
});

test("the dry run says which files are already present", async () => {
  const ws = workspace(...LIST);
  ws.write("out/b.bin", "x");
  const { stdout } = await ws.run("fetch", "list.txt", "--out", "out");
  expect(stdout.split("\n").filter((line) => line.includes("(already present)"))).toEqual([
    expect.stringContaining("b.bin"),
  ]);
  const json = jsonLines((await ws.run("fetch", "list.txt", "--out", "out", "--json")).stdout);
  expect(json.map(({ event, present }) => present ?? event)).toEqual([false, true, false, "dry-run"]);
});

test("a shard's dry run shows its share, and the total that all shards really use", async () => {
  const ws = workspace(...Array.from({ length: 30 }, (_, index) => `https://example.com/${index}`));
  const { stdout } = await ws.run("fetch", "list.txt", "--out", "out", "--shard", "1/4", "--rate", "4m");
  expect(stdout).toMatch(/share:\n {2}Each host: rate 1.0 MiB\/s; 1 connection\n/);
  expect(stdout).toMatch(/all 4 shards:\n {2}Each host: rate 4.0 MiB\/s; 4 connections\n/);
});

test("a list of comments is nothing to do, and no error", async () => {
  const ws = workspace("# later");
  expect(await ws.fetch()).toMatchObject({ code: 0, stdout: expect.stringContaining("nothing to do") });
  expect(readdirSync(ws.cwd)).toEqual(["list.txt"]);
});

test("a list with no usable line fails a real fetch, which writes nothing", async () => {
  const ws = workspace("My files", "crawl/part-0.gz");
  const { code, stderr } = await ws.fetch("--write-checksums", "SUMS");
  expect([code, readdirSync(ws.cwd)]).toEqual([1, ["list.txt"]]);
  expect(stderr).toMatch(/--base.*\n *line 2/);
  expect((await ws.run("fetch", "list.txt", "--out", "out")).code).toBe(0);
});

test.each([
  [["--rate", "fast"], "--rate"],
  [["--per-host-concurrency", "0"], "--per-host-concurrency"],
  [["--shard", "0/2"], "not a shard"],
  [["--base", "nowhere"], "not a URL"],
  [["--resum"], "--resume"],
  [["--header", "Authorization: Bearer t"], "--header-for"],
  [["--checksums", "list.txt"], "no checksums"],
  [["--out", "list.txt"], "not a folder"],
  [["--failed", "list.txt"], "not a list of failures"],
  [["--failed", "."], "folder"],
  [["--write-checksums", "out/a.bin"], "overwrite"],
])("%j gives one line and status 1 before anything is written", async (flags, cause) => {
  const ws = workspace("http://127.0.0.1:1/a.bin", "http://127.0.0.1:2/b.bin");
  const { code, stdout, stderr } = await ws.fetch(...flags);
  expect([code, stdout, stderr.split("\n").length, readdirSync(ws.cwd)]).toEqual([1, "", 2, ["list.txt"]]);
  expect(stderr).toContain(cause);
});

test("a missing list, a missing --out and a mistyped command are named", async () => {
  const ws = workspace();
  const results = await Promise.all([ws.run("plan", "none.txt"), ws.run("fetch", "list.txt"), ws.run("fecth")]);
  expect(results).toMatchObject(
    ["none.txt", "--out", "Did you mean fetch?"].map((cause) => ({ code: 1, stderr: expect.stringContaining(cause) })),
  );
});

test("help has examples for every command, and version is the package's", async () => {
  const ws = workspace();
  for (const command of ["fetch", "plan", "verify"]) {
    const { code, stdout } = await ws.run("help", command);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Examples:")]);
    expect(stdout, "fits on a screen").toMatch(/^(.{0,80}\n){1,23}$/);
  }
  expect(await ws.run("-h")).toMatchObject({ code: 0, stdout: expect.stringContaining("verify") });
  expect((await ws.run("version")).stdout).toBe(`dropdeck ${version}\n`);
});

test("plan ends quietly when its reader leaves", async () => {
  const ws = workspace(...Array.from({ length: 20_000 }, (_, index) => `https://example.com/${index}.bin`));
  const { child, result } = ws.start(["plan", "list.txt"]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await result).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  [["list.txt", "--include", "*q4_k_m*"], "Letter case counts, and there is model-Q4_K_M.gguf."],
  [["list.txt", "--include", "*.safetensor"], "The nearest names are weights.safetensors, "],
  [
    ["htps://example.com/a"],
    "htps:// is not supported. An address starts with one of https:// http:// ftp:// ftps:// sftp:// hf://",
  ],
])("plan %j says what there is", async (args, text) => {
  const ws = workspace(
    ...["README.md", "model-Q4_K_M.gguf", "weights.safetensors"].map((name) => `https://example.com/${name}`),
  );
  expect(await ws.run("plan", ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(text) });
});

test("an SFTP host gets two connections, and at most eight with auto", async () => {
  const ws = workspace("sftp://example.com/a", "ftp://example.org/b");
  const limits = async (...flags) =>
    (await ws.run("fetch", "list.txt", "--out", "out", ...flags)).stdout.match(/(?<=^example.* )\d+(?= connections)/gm);
  expect([await limits(), await limits("--per-host-concurrency", "auto")]).toEqual([
    ["2", "2"],
    ["8", "32"],
  ]);
});
