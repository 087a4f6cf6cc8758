import { hash } from "node:crypto";
import { cpSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Folder, FolderSync, recordedFiles, unsignedUrl, verifyFile } from "@dl/folder-sync";
import { cleanUp, gate, listFiles, MiB, sha256At, startOrigin, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { scene, sha256 } from "./scene.js";

let at: Awaited<ReturnType<typeof scene>>;
beforeEach(async () => {
  at = await scene();
});
afterEach(cleanUp);

async function editUnseen(path, text) {
  const { mtime } = statSync(at.path(path));
  // The system's clock for files moves in steps of a few milliseconds.
  await sleep(25);
  utimesSync(at.write(path, text), mtime, mtime);
}

describe("an untouched file", () => {
  test.each([
    ["its checksum", { checksum: sha256("one") }],
    ["a checksum of another algorithm", { checksum: { algorithm: "md5", hex: hash("md5", "one") } }],
    ["its listing's mark", { version: "1" }],
  ])("is kept by %s, with no request", async (_, fields) => {
    const entry = at.serve("a", "one", fields);
    await at.sync([entry]);
    expect(await at.sync([entry])).toMatchObject({ told: ["kept a"], requests: [] });
  });

  test("is asked about when the listing's date was too fresh to show a second change", async () => {
    const lastModified = new Date().toUTCString();
    const entry = { path: "a", url: at.origin.url("/a"), version: "this minute", isVersionRough: true };
    at.origin.serve("/a", testFile("one", { lastModified }));
    await at.sync([entry]);
    at.origin.serve("/a", testFile("two", { lastModified }));
    await at.sync([entry]);
    expect(at.contents()).toEqual({ a: "two" });
  });

  test.each([
    ["04-Mar-2024 09:30 3", 0],
    ["2024-03-04 15:15  1.2K", 1],
    ["3/4/2024 9:30 AM 3", 0],
    ["3/4/2024 9:30 PM 3", 1],
    ["2024-03-04T09:30:00Z 3", 0],
    ["3 Mar 4 09:30", 0],
    ["3 Mar 4 2024", 0],
    ["04-Mar-2024 09:31 3", 1],
    ["09-Mar-2024 09:30 3", 1],
    ["04-Mar-2025 09:30 3", 1],
  ])("dated 4 March 2024 at 09:30 and listed as %s costs %i requests", async (version, count) => {
    const url = at.origin.serve("/a", testFile("one", { lastModified: "Mon, 04 Mar 2024 09:30:00 GMT" }));
    await at.sync([{ path: "a", url, version, isVersionRough: true }]);
    expect((await at.sync([{ path: "a", url, version, isVersionRough: true }])).requests).toHaveLength(count);
  });

  test("is kept by a date in another time zone, once files of three dates have shown that zone", async () => {
    const entries = [1, 2, 3, 4, 5].map((day) => ({
      path: `${day}`,
      url: at.origin.serve(`/${day}`, testFile("one", { lastModified: `0${day} Mar 2024 20:00:00 GMT` })),
      version: `2024-03-0${day + 1} 01:45`,
      isVersionRough: true,
    }));
    await at.sync(entries);
    expect((await at.sync(entries)).requests).toHaveLength(2);
  });

  test.each([
    ["date", (hour) => ({ version: `04-Mar-2024 ${hour}:00`, isVersionRough: true })],
    ["ETag", (hour) => ({ version: `"v${hour}" 2`, etagIsMd5: true })],
  ])("does not get a listing's new %s from a cache's old reply", async (_, markAt) => {
    for (const [listed, served] of [
      [10, 10],
      [11, 10],
      [11, 10],
      [11, 11],
    ]) {
      const validators = { etag: `"v${served}"`, lastModified: `Mon, 04 Mar 2024 ${served}:00:00 GMT` };
      await at.sync([{ path: "a", url: at.origin.serve("/a", testFile(`${served}`, validators)), ...markAt(listed) }]);
    }
    expect(at.contents()).toEqual({ a: "11" });
  });

  test("otherwise costs one request, also under a new signature", async () => {
    const { url } = at.serve("a", "one");
    await at.sync([{ path: "a", url: `${url}?id=1&X-Amz-Date=1&X-Amz-Signature=secret` }]);
    const sent = at.origin.sentBytes;
    const { told, requests } = await at.sync([{ path: "a", url: `${url}?id=1&X-Amz-Date=2&X-Amz-Signature=other` }]);
    expect([told, requests.length, at.origin.sentBytes]).toEqual([["skipped a"], 1, sent]);
    expect(
      at
        .recordFiles()
        .map((file) => readFileSync(at.path(file), "utf8"))
        .join(),
    ).not.toMatch(/secret|127\.0/);
  });

  test.each([
    ["a new ETag", {}, {}],
    ["an older date", { etag: undefined }, { etag: undefined, lastModified: "Mon, 01 Jan 2001 00:00:00 GMT" }],
    ["no validator", ...Array(2).fill({ etag: undefined, lastModified: undefined })],
  ])("is replaced by one of its size with %s, and is not set aside", async (_, before, after) => {
    const entry = { path: "a", url: at.origin.serve("/a", testFile("one", before)) };
    await at.sync([entry]);
    at.origin.serve("/a", testFile("two", after));
    await at.sync([entry]);
    expect([at.contents(), at.setAside()]).toEqual([{ a: "two" }, []]);
  });

  test("is compared whole when its server gives nothing to ask by", async () => {
    const [first, second] = [0, 1].map((byte) =>
      testFile(Buffer.alloc(3 * MiB).fill(byte, 700_001, 700_002), { etag: undefined, lastModified: undefined }),
    );
    for (const file of [first, second]) await at.sync([{ path: "a", url: at.origin.serve("/a", file) }]);
    expect(await sha256At(at.path("a"))).toBe(second.sha256());
  });

  test("is not taken for another URL's, though the validators and most bytes agree", async () => {
    const files = [0, 1].map((byte) =>
      testFile(Buffer.alloc(3 * MiB).fill(byte, 700_001, 700_002), { etag: '"same"' }),
    );
    for (const [id, file] of files.entries()) {
      await at.sync([{ path: "a", url: at.origin.serve(`/${id}/a`, file) }]);
      expect(await sha256At(at.path("a"))).toBe(file.sha256());
    }
  });

  test("is not confused with one of its size and date that replaced it just before a crash", async () => {
    const [first, second] = [testFile("one"), testFile("two")];
    const entry = { path: "a", url: at.origin.serve("/a", first) };
    await at.sync([entry]);
    at.origin.serve("/a", second);
    const atCrash = tempFolder();
    await at.sync([entry], { onEvent: () => cpSync(at.path(".dropdeck"), atCrash, { recursive: true }) });
    rmSync(at.path(".dropdeck"), { recursive: true });
    cpSync(atCrash, at.path(".dropdeck"), { recursive: true });
    at.origin.serve("/a", first);
    await at.sync([entry]);
    expect(at.contents()).toEqual({ a: "one" });
  });

  test("is fetched again by force", async () => {
    const entry = at.serve("a", "one", { checksum: sha256("one") });
    await at.sync([entry]);
    const { requests } = await at.sync([entry], { folder: { force: true } });
    expect([requests.map(({ method }) => method), at.setAside()]).toEqual([["GET"], []]);
  });

  test("needs no request once its time has been rounded, as on FAT, and is still our own", async () => {
    const entry = at.serve("a", "one", { version: "1" });
    await at.sync([entry]);
    utimesSync(at.path("a"), 1_700_000_002, 1_700_000_002);
    expect(await at.sync([entry])).toMatchObject({ told: ["kept a"], requests: [] });
    await at.sync([at.serve("a", "two", { version: "2" })]);
    expect([at.contents(), at.setAside()]).toEqual([{ a: "two" }, []]);
  });
});

test.each([
  ["https://me:pw@h/a?id=1", "https://me@h/a?id=1"],
  ["https://h/a?versionId=2&X-Amz-Credential=c&X-Amz-SignedHeaders=host&X-Amz-Signature=s", "https://h/a?versionId=2"],
  ["https://h/a?Expires=1&Signature=s&Key-Pair-Id=k", "https://h/a"],
  ["https://h/a?sku=7&sv=2024-11-04&sr=b&se=1&sig=s", "https://h/a?sku=7"],
  ["https://h/get?sig=abc&st=TX", "https://h/get?sig=abc&st=TX"],
])("%s asks for %s", (url, unsigned) => {
  expect(unsignedUrl(url)).toBe(unsigned);
});

describe("what is replaced", () => {
  test("is set aside if it was edited or never ours, but not if the new file begins with it", async () => {
    const entries = ["edited", "cut", "sub/foreign"].map((path) => at.serve(path, "server"));
    await at.sync(entries.slice(0, 2));
    at.write("edited", "mine 1");
    at.write("cut", "ser");
    at.write("sub/foreign", "mine 2");
    const { told } = await at.sync(entries);
    expect(Object.values(at.contents())).toEqual(["server", "server", "server"]);
    expect(at.setAside()).toEqual(["mine 1", "mine 2"]);
    expect(told.filter((each) => each.startsWith("set-aside"))).toEqual(["set-aside edited", "set-aside sub/foreign"]);

    at.write("edited", "mine 3");
    await at.sync(entries);
    expect(at.setAside().sort()).toEqual(["mine 1", "mine 2", "mine 3"]);
  });

  test("is set aside after an edit that put the size and the time back", async () => {
    await at.sync([at.serve("a", "one")]);
    await editUnseen("a", "own");
    const entry = at.serve("a", "two", { version: "2" });
    await at.sync([entry]);
    await editUnseen("a", "new");
    await at.sync([entry]);
    expect([at.contents(), at.setAside().sort()]).toEqual([{ a: "two" }, ["new", "own"]]);
  });

  test("is not set aside because a second run found it there as well", async () => {
    const late = new Folder(at.root);
    const entry = at.serve("a", "one");
    await at.sync([entry]);
    new FolderSync(late, { downloader: undefined }).accept(entry, { status: "skipped", verified: false });
    late.close();
    await at.sync([at.serve("a", "two")]);
    expect([at.contents(), at.setAside()]).toEqual([{ a: "two" }, []]);
  });

  test("is set aside if it was found there, though it once equalled the server's", async () => {
    at.write("a", "one");
    expect((await at.sync([at.serve("a", "one")])).told).toEqual(["skipped a"]);
    await at.sync([at.serve("a", "two")]);
    expect(at.setAside()).toEqual(["one"]);
  });

  test("is set aside if it appears during the download", async () => {
    const { open, opened } = gate();
    const url = at.origin.serve("/a", testFile("server"), { hold: { afterBytes: 1, until: opened } });
    const run = at.sync([{ path: "a", url }]);
    await waitFor(() => at.origin.requests.length > 0);
    at.write("a", "mine");
    open();
    await run;
    expect([at.contents(), at.setAside()]).toEqual([{ a: "server" }, ["mine"]]);
  });

  test("is never a file that the run reads, nor anything with neverReplaces", async () => {
    const entry = at.serve("list", "server");
    for (const options of [{ inputs: [at.write("list", "mine")] }, { neverReplaces: true }]) {
      expect((await at.sync([entry], options)).told).toEqual(["failed list"]);
      expect(at.contents()).toEqual({ list: "mine" });
    }
  });
});

test("verifying finds a corrupt file by the record alone, and the next sync repairs it", async () => {
  const entries = [at.serve("a", "one", { checksum: sha256("one") }), at.serve("b", "two"), at.serve("c", "three")];
  await at.sync(entries);
  await editUnseen("a", "rot");
  await editUnseen("b", "rot");
  // Damage on the disk itself leaves even the inode's time alone.
  const before = new Folder(at.root);
  for (const file of [...before.record.files()]) before.record.put({ ...file, at: Date.now() + 1000 });
  before.close();
  const folder = new Folder(at.root);
  const verdicts = await Promise.all(recordedFiles(folder).map((file) => verifyFile(folder, file)));
  folder.close();
  expect(verdicts.map(({ status }) => status)).toEqual(["corrupt", "corrupt", "ok"]);
  await at.sync(entries);
  expect(at.contents()).toEqual({ a: "one", b: "two", c: "three" });
});

test("a corrupt file that was on no record is repaired too", async () => {
  const file = testFile(Buffer.alloc(3 * MiB));
  at.write("a", Buffer.alloc(3 * MiB).fill(1, 700_001, 700_002));
  const folder = new Folder(at.root);
  await verifyFile(folder, { path: "a", checksum: { algorithm: "sha256", hex: file.sha256() } });
  folder.close();
  await at.sync([{ path: "a", url: at.origin.serve("/a", file) }]);
  expect(await sha256At(at.path("a"))).toBe(file.sha256());
});

describe("deleting", () => {
  const listed = (path, listing = "source") => at.serve(path, path, { listing });

  test("takes only that listing's own files, and sets an edited one aside", async () => {
    const stays = listed("stays");
    await at.sync([stays, listed("d/e/gone"), listed("edited"), listed("hidden"), listed("other", "elsewhere")]);
    at.write("edited", "my edit");
    at.write("mine", "mine");
    const { told } = await at.sync([stays], { deletes: "source", takes: (path) => path !== "hidden" });
    expect(told).toEqual(["deleted d/e/gone", "set-aside edited", "skipped stays"]);
    expect([Object.keys(at.contents()), at.setAside()]).toEqual([["hidden", "mine", "other", "stays"], ["my edit"]]);
    expect(statSync(at.path("d"), { throwIfNoEntry: false })).toBeUndefined();
  });

  test("spares a file that is listed under a new path until it has arrived there", async () => {
    const entry = listed("old");
    await at.sync([entry]);
    at.origin.route("/old", ({ reply }) => reply(403));
    await at.sync([{ ...entry, path: "new" }], { deletes: "source" });
    expect(at.contents()).toEqual({ old: "old" });
  });

  test("leaves one file when only its case changes, whether or not the disk tells the two apart", async () => {
    for (const path of ["d/name", "D/name", "D/NAME"]) {
      await at.sync([at.serve(path, "same", { listing: "source" })], { deletes: "source" });
      expect([Object.values(at.contents()), readFileSync(at.path(path), "utf8")]).toEqual([["same"], "same"]);
    }
  });

  test("lets a file become a folder, and the folder a file, in one run each", async () => {
    for (const path of ["a", "a/b", "a"]) {
      await at.sync([listed(path)], { deletes: "source" });
      expect(at.contents()).toEqual({ [path]: path });
    }
  });
});

test.skipIf(process.platform === "win32")("nothing is written or deleted through a link that leaves", async () => {
  const outside = tempFolder();
  await at.sync([at.serve("old/a", "a", { listing: "source" })]);
  rmSync(at.path("old"), { recursive: true });
  const links = { out: outside, record: ".dropdeck", top: ".", old: "new" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at.path(name));
  const { url } = at.serve("new/a", "a");
  const paths = ["out/d/a", "record/a", "top/.dropdeck/a", "../a", "/a", ".DROPDECK/a", "new/a"];
  const { told } = await at.sync(
    paths.map((path) => ({ path, url, listing: "source" })),
    { deletes: "source" },
  );
  expect(told.filter((each) => !each.startsWith("refused"))).toEqual(["downloaded new/a"]);
  expect([listFiles(outside), readFileSync(at.path("new/a"), "utf8")]).toEqual([[], "a"]);
});

test("two runs of one list both succeed, and a large file is fetched once", async () => {
  const { open, opened } = gate();
  const file = testFile(3 * MiB);
  const entries = [
    { path: "big", url: at.origin.serve("/big", file, { hold: { afterBytes: 2 * MiB, until: opened } }) },
  ];
  const engine = { connectionsPerHost: 1 };
  const first = at.sync(entries, { engine });
  await waitFor(() => listFiles(at.root).includes("big.part.claim"));
  const seen = [];
  const second = at.sync(entries, { engine, onEvent: (event) => seen.push(event.outcome?.status ?? event.type) });
  await waitFor(() => seen.includes("waiting"));
  open();
  await Promise.all([first, second]);
  expect([seen.at(-1), await sha256At(at.path("big")), at.setAside()]).toEqual(["skipped", file.sha256(), []]);
});

test("a host that is stuck behind 60,000 files holds up no later one, and a stop accounts for every entry", async () => {
  const stuck = await startOrigin({ fallback: () => gate().opened });
  const entries = Array.from({ length: 60_000 }, (_, id) => ({ path: `${id}`, url: stuck.url(`/${id}`) }));
  const stop = new AbortController();
  const ended = new Set();
  const onEvent = ({ entry }) => {
    ended.add(entry.path);
    if (entry.path === "last") stop.abort();
  };
  await at.sync([...entries, at.serve("last", "last")], { signal: stop.signal, onEvent });
  expect([at.contents(), ended.size]).toEqual([{ last: "last" }, 60_001]);
});
