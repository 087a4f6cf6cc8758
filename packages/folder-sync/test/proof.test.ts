import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { plan, sync, verify } from "@dl/folder-sync";
import { cleanUp, gate, MiB, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { scene } from "./scene.js";

let at: Awaited<ReturnType<typeof scene>>;
beforeEach(async () => {
  at = await scene();
});
afterEach(cleanUp);

const run = (sources, options = {}) => sync(sources, at.root, { retries: 0, proxy: "off", ...options });

function serveIndex(folder, ...names) {
  const html = `<title>Index of ${folder}</title><pre>${names.map((name) => `<a href="${name}">${name}</a>\n`).join("")}</pre>`;
  return at.origin.route(folder, ({ reply }) => reply(200, { "content-type": "text/html" }, html));
}

describe("a file with no record and no digest", () => {
  const file = testFile(2 * MiB);

  test("is fetched and compared, and the cost is told before that ends", async () => {
    const { open, opened } = gate();
    at.write("a", file.bytes());
    const url = at.origin.serve("/a", file, { hold: { afterBytes: 1, until: opened } });
    const { notes, files } = await run(url, { onEvent: ({ type }) => type === "note" && open() });
    expect([notes, files[0].status]).toEqual([[expect.stringMatching(/^Up to 2.* MiB .* `adopt`/)], "skipped"]);
  });

  test("is adopted only if it has the right size, and is still set aside once it is out of date", async () => {
    at.write("a", "own");
    at.write("b", "mine");
    const urls = ["a", "b"].map((path) => at.serve(path, "one").url);
    await run(urls, { adopt: true });
    await run(urls);
    expect(at.contents()).toEqual({ a: "own", b: "one" });
    await run(at.serve("a", "two").url, { adopt: true });
    expect([at.contents().a, at.setAside().sort()]).toEqual(["two", ["mine", "own"]]);
  });
});

describe("an argument that reads as a file and is an address", () => {
  const ALL = { "a.csv": "a.csv", "b.csv": "b.csv", "c.csv": "c.csv", pub: "pub" };
  const sumsOf = (name, text) => writeInto(tempFolder(), "SUMS", `${testFile(text).sha256()}  ${name}\n`);
  let url = "";
  beforeEach(() => {
    for (const name of Object.keys(ALL)) at.serve(`pub/${name}`, name);
    serveIndex("/pub/", ...Object.keys(ALL));
    url = at.origin.route("/pub", ({ reply }) => reply(301, { location: "/pub/" }));
  });

  test("gives every file under its own name, whichever shard finds that out", async () => {
    for (const shard of ["1/3", "2/3", "3/3"]) await run(url, { shard });
    expect(at.contents()).toEqual(ALL);
  });

  test("is filtered by its files, and a plan shows what a repeat would delete", async () => {
    const other = at.serve("z.csv", "z").url;
    await run([url, other, at.serve("README", "text").url], { include: "[abz].csv" });
    expect(Object.keys(at.contents())).toEqual(["a.csv", "b.csv", "z.csv"]);
    serveIndex("/pub/", "a.csv");
    expect((await plan(url, at.root, { delete: true })).toDelete).toEqual([at.path("b.csv")]);
    await expect(sync(url, tempFolder(), { include: "pu?" })).rejects.toThrow("No file matches");
  });

  test("has its files held to the user's checksums", async () => {
    await expect(run(url, { checksums: sumsOf("a.csv", "other") })).rejects.toMatchObject({
      failures: [{ path: at.path("a.csv") }],
    });
    const file = `<file name="d.bin"><url>${at.serve("real", "real").url}</url></file>`;
    const xml = `<?xml version="1.0"?><metalink xmlns="urn:ietf:params:xml:ns:metalink">${file}</metalink>`;
    const link = at.origin.route("/d.bin", ({ reply }) =>
      reply(200, { "content-type": "application/metalink4+xml" }, xml),
    );
    await expect(run(link, { checksums: sumsOf("d.bin", "other") })).rejects.toMatchObject({ code: "integrity" });
    await run(link, { checksums: sumsOf("d.bin", "real") });
    expect(at.contents()["d.bin"]).toBe("real");
  });
});

test("a link that offers a new name under a new checksum leaves the old file as it is", async () => {
  for (const name of ["v1", "v2"]) {
    const headers = { "content-disposition": `attachment; filename=${name}` };
    const url = at.origin.serve("/latest", testFile(name), { headers });
    await run(writeInto(tempFolder(), "list.txt", `${url} ${testFile(name).sha256()}`), { contentDisposition: true });
  }
  expect(at.contents()).toEqual({ v1: "v1", v2: "v2" });
});

test("a download is set aside when another address takes its path", async () => {
  for (const top of ["one", "two"]) {
    at.serve(`${top}/config`, top);
    await run(serveIndex(`/${top}/`, "config"));
  }
  expect([at.contents(), at.setAside()]).toEqual([{ config: "two" }, ["one"]]);
});

test.each(["/pub/", "/pub"])("%s fails once it has been a folder, if it answers with no index", async (typed) => {
  at.serve("pub/a", "one");
  at.origin.route("/pub", ({ redirect }) => redirect("/pub/"));
  serveIndex("/pub/", "a");
  await run(at.origin.url(typed), { delete: true });
  at.origin.route("/pub/", ({ reply }) => reply(200, { "content-type": "application/json" }, "{}"));
  await expect(run(at.origin.url(typed), { delete: true })).rejects.toThrow(/index/);
  expect(at.contents()).toEqual({ a: "one" });
});

test("a store whose ETags are not MD5s names its way on", async () => {
  const url = at.origin.serve("/a", testFile("one", { etag: `"${"0".repeat(32)}"` }));
  const entry = { url, path: "a", etagIsMd5: true };
  expect((await at.sync([entry])).events[0].outcome.error.hint).toContain("--no-etag-check");
  expect((await at.sync([entry], { noEtagCheck: true })).told).toEqual(["downloaded a"]);
});

test.skipIf(process.platform === "win32").each([
  ["a real folder and a link to it", "v1"],
  ["two links to one folder", "store"],
])("files that share a place through %s succeed only if they are the same", async (_, real) => {
  mkdirSync(at.path(real));
  for (const link of new Set(["latest", "v1"]).values()) if (link !== real) symlinkSync(real, at.path(link));
  const entriesWith = (latest) => [at.serve("latest/a", latest), at.serve("v1/a", "one")];
  expect((await at.sync(entriesWith("one"))).told.join()).not.toContain("failed");
  for (const _ of [1, 2]) expect((await at.sync(entriesWith("two"))).told).toContain("failed latest/a");
  expect([readFileSync(at.path("v1/a"), "utf8"), at.setAside()]).toEqual(["one", []]);
});

describe("a sync that did not finish", () => {
  test("fails verify until its files have come, by whatever list, and no other sync makes up for it", async () => {
    const [a, b] = [at.serve("a", "one").url, at.origin.url("/b")];
    await expect(run([a, b])).rejects.toThrow();
    await run(a);
    await run([a, b], { include: ["a"] });
    await expect(run([a, b], { exclude: ["*"] })).rejects.toThrow("No file matches");
    await run(a);
    await expect(verify(at.root)).rejects.toThrow("missing");
    await run(at.serve("b", "two").url);
    await verify(at.root);
  });

  test("fails verify when only an update failed, and is put right by a repeat that no longer wants the file", async () => {
    const urls = ["a", "b"].map((path) => at.serve(path, "one").url);
    const list = writeInto(tempFolder(), "list.txt", urls.join("\n"));
    await run(list);
    at.origin.route("/b", ({ reply }) => reply(404));
    await expect(run(list)).rejects.toThrow();
    for (const options of [{}, { list }]) await expect(verify(at.root, options)).rejects.toThrow("did not finish");
    writeInto(list, "", urls[0]);
    await run(list);
    await verify(at.root);
  });

  test("fails verify until a source that it could not read has been read, by whatever command", async () => {
    const [a, folder] = [at.serve("a", "one").url, at.origin.url("/pub/")];
    await expect(run([a, folder])).rejects.toThrow();
    await run(a);
    await expect(verify(at.root)).rejects.toThrow("did not finish");
    for (const name of ["b", "c"]) at.serve(`pub/${name}`, name);
    await run(serveIndex("/pub/", "b", "c"), { include: "b" });
    await expect(verify(at.root)).rejects.toThrow("did not finish");
    await run(folder);
    await expect(run(folder, { include: "a-slip" })).rejects.toThrow("No file matches");
    await verify(at.root);
  });

  test.each([{ contentDisposition: true }, { shard: "1/1" }])("is made up for by its failures: %j", async (options) => {
    const failed = join(tempFolder(), "failed.txt");
    await expect(run([at.serve("a", "one").url, at.origin.url("/get")], { ...options, failed })).rejects.toThrow();
    await run(at.origin.url("/a"));
    await expect(verify(at.root)).rejects.toThrow();
    at.origin.serve("/get", testFile("two"), { headers: { "content-disposition": "attachment; filename=b" } });
    await run(failed, options);
    await verify(at.root);
  });

  test("still lets a file be deleted that it published too late for the record", async () => {
    const { open, opened } = gate();
    at.serve("pub/gone", "one");
    at.origin.serve("/pub/slow", testFile("two"), { hold: { afterBytes: 1, until: opened } });
    const url = serveIndex("/pub/", "gone", "slow");
    const first = run(url);
    await waitFor(() => at.contents().gone);
    const atKill = tempFolder();
    cpSync(at.path(".dropdeck/unfinished"), atKill, { recursive: true });
    open();
    await first;
    rmSync(at.path(".dropdeck"), { recursive: true });
    cpSync(atKill, at.path(".dropdeck/unfinished"), { recursive: true });

    serveIndex("/pub/", "slow");
    expect((await plan(url, at.root, { delete: true })).toDelete).toEqual([at.path("gone")]);
    await run(url, { delete: true });
    expect([at.contents(), at.setAside()]).toEqual([{ slow: "two" }, ["one"]]);
    await verify(at.root);
  });

  test("is read as it was stored", async () => {
    await run(at.serve("a", "one").url);
    cpSync(fileURLToPath(new URL("fixtures/unfinished-v1", import.meta.url)), at.path(".dropdeck"), {
      recursive: true,
    });
    await expect(verify(at.root)).rejects.toMatchObject({
      failures: [{ path: at.path("d/weights.bin") }, { path: at.path("failed.bin") }],
    });
    await run(["d/weights.bin", "failed.bin"].map((path) => at.serve(path, "two")));
    expect(at.recordFiles().filter((path) => path.includes("unfinished"))).toContainEqual(
      expect.stringContaining("c41d8e2f"),
    );
  });
});
