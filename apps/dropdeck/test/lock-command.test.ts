import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { lock, sync } from "@dl/folder-sync";
import { cleanUp, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import {
  startArchive,
  startGoogleStorage,
  startHub,
  startS3,
  startWebFolder,
} from "../../../packages/sources/test/stand-ins.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const holding = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, testFile(text)]));
const textOf = (...path) => readFileSync(join(...path), "utf8");

function scene() {
  const root = tempFolder();
  for (const name of ["HOME", "HF_HOME", "XDG_CACHE_HOME"]) vi.stubEnv(name, root);
  return { root, file: join(root, "data.lock"), out: join(root, "out") };
}

test("it writes the lock that a sync would, and fetches only what has no SHA-256", async () => {
  const { root, file, out } = scene();
  const hub = await startHub(holding({ "config.json": "{}", "d/weights": "w".repeat(5000) }));
  const site = await startWebFolder(holding({ a: "a", "b/c": "c" }));
  const origin = await startOrigin();
  const iso = testFile(100_000);
  const lines = [
    "hf://team/set dir=model",
    `${site.url("/pub/")} follow=true`,
    `${origin.serve("/x.iso", iso)} ${iso.sha256()}`,
    `${site.url("/pub/a")} out=again`,
  ];
  const archive = `${site.serve("/t.tar", testFile(tarOf({ m: "m", l: { link: "m" } })))} extract=true`;
  const scratch = tempFolder();
  for (const all of [lines, [...lines, archive]]) {
    const list = writeInto(root, "list.txt", all.join("\n"));
    vi.stubEnv("HF_ENDPOINT", hub.url());
    await sync(list, out, { writeLock: join(root, "synced.lock") });
    hub.store.requests.length = origin.requests.length = 0;
    vi.stubEnv("TMPDIR", scratch);
    await lock(list, file);
    expect(textOf(file)).toBe(textOf(root, "synced.lock"));
    expect([hub.store.requests.length, origin.sentBytes, readdirSync(scratch)]).toEqual([0, 1, []]);
  }
});

test("a file that fails, or that is in a member's way, leaves no lock", async () => {
  const { file } = scene();
  const origin = await startOrigin();
  const tar = origin.serve("/t.tar", testFile(tarOf({ "a.txt": "member" })));
  await expect(lock([tar, origin.url("/gone")], file)).rejects.toMatchObject({ code: "not_found" });
  const entry = { url: origin.url("/a"), path: "a.txt", size: 1, checksum: testFile("a").sha256() };
  await expect(lock([tar, entry], file, { extract: true })).rejects.toThrow("a.txt is in the way");
  expect(existsSync(file)).toBe(false);
});

test("--check writes nothing, and exits 1 if the lock would change", async () => {
  const files = holding({ a: "a", b: "b" });
  const url = (await startWebFolder(files)).url("/pub/");
  const ws = workspace();
  const file = ws.path("data.lock");
  await expect(lock(url, file, { check: true })).rejects.toThrow("There is no lock");
  expect((await ws.run("lock", url, "--out", "data.lock")).code).toBe(0);
  const text = ws.text("data.lock");
  expect((await lock(url, file, { check: true })).changes.isSame).toBe(true);
  files.set("b", testFile("B"));
  const { code, stderr } = await ws.run("lock", url, "--out", "data.lock", "--check");
  expect([code, ws.text("data.lock"), readdirSync(ws.cwd).sort()]).toEqual([1, text, ["data.lock", "list.txt"]]);
  expect(stderr).toMatch(/changed b\n.*would change: 0 added, 1 changed, 0 removed/s);
});

test("a release's assets are chosen by a glob", async () => {
  const { file } = scene();
  const api = await startArchive(holding({ "tool-1.2-linux": "l", "tool-1.2-macos": "m" }));
  await lock("gh://team/tool/tool-*-linux", file, { endpoint: api.url() });
  expect([textOf(file).match(/"path":"[^"]*"/g), api.requests.length]).toEqual([['"path":"tool-1.2-linux"'], 1]);
  await expect(lock("gh://team/tool/*.exe", file, { endpoint: api.url() })).rejects.toMatchObject({
    hint: "The release has tool-1.2-linux, tool-1.2-macos.",
  });
});

test.each([
  ["hf://team/set", startHub, "HF_ENDPOINT"],
  ["s3://store/", startS3, "AWS_ENDPOINT_URL"],
  ["gs://store/", startGoogleStorage, "STORAGE_EMULATOR_HOST"],
])(
  "a locked file of %s follows the reader's mirror, and only that gets the reader's keys",
  async (address, start, variable) => {
    const { root, file, out } = scene();
    const files = holding({ "d/a b+.txt": "a" });
    const [authors, readers] = [await start(files), await start(files)];
    // The hub's stand-in knows a commit once it has been asked for it.
    for (const server of [readers, authors]) await lock(address, file, { endpoint: server.url() });
    const text = textOf(file);
    for (const name of ["HF_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "CLOUDSDK_AUTH_ACCESS_TOKEN"])
      vi.stubEnv(name, "hunter2");
    const hasKeys = ({ requests }) =>
      requests.some(({ target, headers }) => `${target}${headers.authorization}`.includes("hunter2"));
    await sync(file, join(root, "direct"));
    expect(hasKeys(authors)).toBe(false);

    await authors.stop();
    vi.stubEnv(variable, readers.url());
    await sync(file, out, { retries: 0, writeLock: file });
    expect([textOf(out, "d/a b+.txt"), hasKeys(readers), textOf(file)]).toEqual(["a", true, text]);
  },
);
