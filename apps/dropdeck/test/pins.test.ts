import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { lock, sync, verify } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startArchive } from "../../../packages/sources/test/stand-ins.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);

const [RIGHT, WRONG] = ["served", "pinned"].map((text) => testFile(text).sha256());
const visible = (folder) => listFiles(folder).filter((path) => !path.startsWith(".dropdeck"));
const listOf = (...lines) => writeInto(tempFolder(), "list.txt", lines.join("\n"));

async function scene() {
  const api = await startArchive(
    new Map([
      ["a.csv", testFile("served")],
      ["b.txt", testFile("other")],
    ]),
  );
  return { url: api.url("/api/records/7/files/a.csv/content"), endpoint: api.url() };
}

test.each([
  ["an option of an address's line", (hex) => [listOf("zenodo:7", "  include=a.csv", `  checksum=sha-256=${hex}`)]],
  ["sha256= beside a glob", (hex) => [listOf(`gh://team/tool/*.csv sha256=${hex} dir=d`)]],
  ["the weaker of two on a line", (hex, url) => [listOf(url, `  sha256=${hex}`, `  checksum=${RIGHT}`)]],
  ["an entry's sha256", (sha256, url) => [{ url, path: "a", sha256 }]],
  ["an argument's fragment", (hex, url) => [`${url}#sha256=${hex}`]],
  ["the option, with a URL", (sha256, url) => [url, { sha256 }]],
  ["the option, with an address", (sha256) => ["gh://team/tool/*.csv", { sha256 }]],
  ["a checksum file, beside the option", (hex, url) => [url, { sha256: RIGHT, checksums: listOf(hex) }]],
])("a digest holds as %s", async (_, given) => {
  const { url, endpoint } = await scene();
  for (const hex of [WRONG, RIGHT]) {
    const [[sources, options], out] = [given(hex, url), tempFolder()];
    const isWhole = await sync(sources, out, { endpoint, retries: 0, ...options }).then(
      () => true,
      () => false,
    );
    expect([isWhole, visible(out).length]).toEqual(hex === RIGHT ? [true, 1] : [false, 0]);
  }
});

test("a pin that cannot be checked is refused, and one that a second source gives is not lost", async () => {
  const { url, endpoint } = await scene();
  const run = (sources, options) => sync(sources, tempFolder(), { endpoint, retries: 0, ...options });
  await expect(run(listOf(`zenodo:7 sha256=${RIGHT}`))).rejects.toThrow(
    "is for one file, but zenodo:7 has a.csv, b.txt",
  );
  await expect(run({ url, path: "a", integrity: RIGHT })).rejects.toThrow('unknown key "integrity"');
  await expect(run(listOf(`${url} ${RIGHT}`), { checksums: listOf("0".repeat(128)) })).rejects.toThrow(
    "Only one can be checked",
  );
  await expect(run([listOf(url), listOf(`${url} ${WRONG}`)])).rejects.toMatchObject({ code: "integrity" });
  const file = join(tempFolder(), "a.lock");
  await expect(lock("gh://team/tool/a.csv", file, { endpoint, sha256: WRONG })).rejects.toThrow("at its source");
});

test("fetch takes --sha256, and a config file's defaults give way to a lock", async () => {
  const url = (await startOrigin()).serve("/a.tar", testFile(tarOf({ a: "a" })));
  const ws = workspace();
  const { code, stderr } = await ws.run("fetch", url, "--sha256", WRONG, "--out", "out", "--apply");
  expect([code, stderr]).toEqual([1, expect.stringContaining(WRONG)]);
  await lock(url, ws.path("a.lock"));
  const config = ws.write("config.json", '{"extract": true, "keep-paths": true, "revision": "v2"}');
  expect((await ws.run("fetch", "a.lock", "--config", config, "--out", "out", "--apply")).code).toBe(0);
  expect(ws.files()).toEqual(["a.tar"]);
});

test.skipIf(process.platform === "win32")(
  "executable=true holds for a file and for members, in a lock and on a retry",
  async () => {
    const origin = await startOrigin();
    const [root, out, copy] = [tempFolder(), tempFolder(), tempFolder()];
    const [file, failed] = [join(root, "tools.lock"), join(root, "failed.txt")];
    const lines = [
      `${origin.url("/tool")} executable=true`,
      `${origin.serve("/t.tar", testFile(tarOf({ m: "m" })))} extract=true executable=true`,
      origin.serve("/data", testFile("d")),
    ];
    const runnable = (folder) => visible(folder).filter((path) => statSync(join(folder, path)).mode & 0o100);
    await expect(sync(listOf(...lines), out, { failed })).rejects.toThrow();
    origin.serve("/tool", testFile("#!/bin/sh\n"));
    await sync(failed, out);
    await lock(listOf(...lines), file);
    await sync(file, copy);
    expect([runnable(out), runnable(copy)]).toEqual([
      ["m", "tool"],
      ["m", "tool"],
    ]);
    expect(readFileSync(file, "utf8").match(/"executable":true/g)).toHaveLength(2);

    for (const name of ["m", "tool"]) chmodSync(join(copy, name), 0o644);
    await expect(verify(copy, { list: file })).rejects.toMatchObject({ failures: { length: 2 } });
    origin.requests.length = 0;
    await sync(file, copy);
    expect([runnable(copy), origin.requests]).toEqual([["m", "tool"], []]);
  },
);
