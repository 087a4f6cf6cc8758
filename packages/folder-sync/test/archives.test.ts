import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { plan, streamFile, verify } from "@dl/folder-sync/internal";
import { readOptions, syncFlags } from "@dl/options";
import {
  cleanUp,
  gate,
  KiB,
  MiB,
  onCleanUp,
  PACKED_AT,
  tarOf,
  testFile,
  waitFor,
  writeInto,
  zipOf,
} from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { noise, scene, tgzOf } from "./archive-scene.js";

afterEach(cleanUp);

describe.each([
  ["set.tar.gz", tgzOf],
  ["set.zip", zipOf],
])("%s", (name, pack) => {
  const FILES = { "set/a.csv": "1,2", "set/deep/b.csv": "3,4" };

  test("becomes its members, which a second run neither fetches nor touches", async () => {
    const { serve, run, contents, path, root, top, under } = await scene();
    const sources = [serve(name, pack(FILES)), serve("model.npz", zipOf({ x: "1" })), serve("lone.gz", gzipSync("x"))];
    const sums = join(top, "SUMS");
    const first = await run(sources, { writeChecksums: sums });
    expect(Object.keys(contents())).toEqual(["lone.gz", "model.npz", ...Object.keys(FILES)]);
    expect(contents()).toMatchObject(FILES);
    expect(first.notes).toEqual([`Unpacked 2 files (6 B) from ${name}.`]);
    expect(fs.readFileSync(sums, "utf8")).toContain(`${testFile("3,4").sha256()}  set/deep/b.csv`);
    expect(under("unpacking")).toEqual([]);
    const before = fs.statSync(path("set/a.csv"));
    expect(before.mtime).toEqual(PACKED_AT);

    const second = await run(sources);
    expect([second.sent, second.notes]).toEqual([0, []]);
    expect(fs.statSync(path("set/a.csv")).ctimeMs).toBe(before.ctimeMs);
    await verify(root);
    fs.rmSync(path("set"), { recursive: true });
    await expect(verify(root)).rejects.toThrow();
  });

  test("brings back a lost member, and sets aside an edited one", async () => {
    const { serve, run, contents, path, read, under } = await scene();
    const url = serve(name, pack(FILES));
    await run(url);
    fs.rmSync(path("set/a.csv"));
    fs.writeFileSync(path("set/deep/b.csv"), "5,6");
    await run(url);
    expect(contents()).toEqual(FILES);
    expect(under("replaced").map(read)).toEqual(["5,6"]);
  });

  test("follows a new version, and loses its old members only with delete", async () => {
    const { serve, run, contents, under } = await scene();
    const url = serve(name, pack({ same: "0", changed: "1", gone: "2", "was-file": "3", link: { link: "gone" } }));
    await run(url);
    const next = { same: "0", changed: "9", "was-file/now": "4" };
    serve(name, pack(next));
    await run(url);
    expect(contents()).toMatchObject({ ...next, gone: "2" });
    expect((await run(url, { delete: true, members: ["same"] })).deleted).toEqual([]);
    expect((await run(url, { delete: true })).deleted).toHaveLength(2);
    expect([contents(), under("replaced")]).toEqual([next, []]);
  });

  test("publishes nothing and leaves nothing if it is cut, damaged or not the one that was asked for", async () => {
    const { serve, run, names, under, list } = await scene();
    const sound = pack({ first: "1", large: noise(3 * MiB, 1) });
    const flipped = Buffer.from(sound);
    flipped[2 * MiB] ^= 1;
    const wrong = list(`${serve(`wrong/${name}`, sound)}\n  checksum=sha-256=${"0".repeat(64)}`);
    for (const source of [serve(`cut/${name}`, sound.subarray(0, -5)), serve(`flipped/${name}`, flipped), wrong]) {
      await expect(run(source, { resume: true })).rejects.toMatchObject({ code: "integrity" });
      expect([...names(), ...under("unpacking"), ...under("archives")]).toEqual([]);
    }
  });

  test("is unpacked while it arrives, gets its names at the end, and resumes after a stop", async () => {
    const { origin, run, names, under, read } = await scene();
    const members = Array.from({ length: 90 }, (_, n) => [`f${n}`, noise(100 * KiB, n)]);
    const file = testFile(pack(members));
    const held = gate();
    let isHeld = true;
    const url = origin.route(`/${name}`, (exchange) => {
      // Only one byte is held back, so that a connection stays free for a zip's directory.
      const afterBytes = 5 * MiB - (exchange.range?.start ?? 0);
      exchange.send(file, isHeld && afterBytes >= 0 ? { hold: { afterBytes, until: held.opened } } : {});
    });
    const stop = new AbortController();
    const stopped = run(url, { resume: true, signal: stop.signal, perHostConcurrency: 4 });
    await waitFor(() => under("unpacking").length > 8);
    expect(names().filter((each) => !each.startsWith(name))).toEqual([]);
    stop.abort();
    await expect(stopped).rejects.toMatchObject({ code: "cancelled" });
    expect(under("unpacking")).toEqual([]);

    isHeld = false;
    const { requests } = await run(url, { resume: true });
    expect(requests.every(({ range }) => range?.start > MiB)).toBe(true);
    expect(names()).toHaveLength(90);
    expect(members.every(([each, bytes]) => read(each) === bytes.toString("latin1"))).toBe(true);
  });

  test("is refused, and leaves only itself, if its members will not fit", async () => {
    const { serve, run, names, under, top } = await scene();
    const url = serve(name, pack({ large: "0".repeat(4 * MiB), small: "1" }));
    const disk = fs.statfsSync(top);
    const free = (2 * MiB) / disk.bsize;
    const statfs = vi.spyOn(fs, "statfsSync").mockReturnValue({ ...disk, bavail: free, bfree: free });
    syncBuiltinESMExports();
    onCleanUp(() => {
      statfs.mockRestore();
      syncBuiltinESMExports();
    });
    await expect(run(url)).rejects.toMatchObject({ code: "disk_full" });
    expect([names(), under("unpacking")]).toEqual([[name], []]);
  });

  test("works from a server with no ranges", async () => {
    const { serve, run, names } = await scene();
    const url = serve(name, pack({ "d/a": noise(9 * MiB, 1), b: "2" }), { ignoreRange: true });
    await run(url, { members: ["d/**"], strip: 1 });
    expect(names()).toEqual(["a"]);
  });

  test("stays if it is to be kept or was there before, and is then not fetched again", async () => {
    const { serve, run, names, path } = await scene();
    const url = serve(name, pack(FILES));
    await run(url, { extract: false });
    expect((await run(url)).sent).toBe(0);
    expect(names()).toEqual([name, ...Object.keys(FILES)].sort());
    fs.rmSync(path(name));
    await run(url, { keepArchives: true });
    fs.rmSync(path("set/a.csv"));
    expect((await run(url, { keepArchives: true })).sent).toBe(0);
    expect(names()).toEqual([name, ...Object.keys(FILES)].sort());
  });

  test("puts nothing outside the folder or in its record, by name or through a link", async () => {
    const { serve, run, top, root, path } = await scene();
    const url = serve(
      name,
      pack([
        ["../up", "1"],
        [".dropdeck/record/x.jsonl", "2"],
        ["out", { link: ".." }],
        ["out/through", "3"],
        ["record", { link: ".dropdeck" }],
        ["d/in", { link: "../out/through" }],
        ["via", { link: "mine/secret" }],
      ]),
    );
    fs.mkdirSync(root);
    writeInto(top, "elsewhere/secret", "s");
    fs.symlinkSync("../elsewhere", path("mine"));
    const { notes } = await run(url);
    expect(notes.filter((note) => note.includes("is left out"))).toHaveLength(2);
    expect(fs.readFileSync(path("d/in"), "utf8")).toBe("3");
    expect(fs.readlinkSync(path("record"))).toBe("_.dropdeck");
    expect([fs.existsSync(path("__/up")), fs.existsSync(path("via"))]).toEqual([true, false]);
    await expect(run(serve(`2${name}`, pack({ first: "1", "mine/x": "2" })))).rejects.toThrow(/leads outside/);
    expect([fs.readdirSync(top), fs.readdirSync(join(top, "elsewhere"))]).toEqual([["elsewhere", "out"], ["secret"]]);
    expect(fs.existsSync(path("first"))).toBe(false);
  });

  test("in parts is unpacked as one, and not with a part missing", async () => {
    const { serve, run, contents, origin } = await scene();
    const whole = pack(FILES);
    for (const [n, mark] of ["aa", "ab", "ac"].entries())
      serve(`${name}.part${mark}`, whole.subarray(n * 40, n < 2 ? n * 40 + 40 : undefined));
    await expect(run(`${origin.url()}/${name}.part{aa,ac}`)).rejects.toThrow(/A part of .* is missing/);
    const series = `${origin.url()}/${name}.part{aa,ab,ac}`;
    expect((await run(series)).notes).toEqual([`Unpacked 2 files (6 B) from ${name}.`]);
    expect(contents()).toEqual(FILES);
    expect((await run(series, { delete: true })).sent).toBe(0);
    expect(contents()).toEqual(FILES);
  });
});

test("a clash advises subfolders, which then needs no download, and is locked like any choice", async () => {
  const { serve, run, contents, top, root, list } = await scene();
  const sources = [serve("a.tar.gz", tgzOf({ x: "1", junk: "j" })), serve("b.zip", zipOf({ x: "2" }))];
  await expect(run(sources, { keepArchives: true })).rejects.toMatchObject({
    failures: [{ error: { hint: expect.stringContaining("`subfolders`") } }],
  });
  const writeLock = join(top, "set.lock");
  const options = { extract: false, subfolders: true, members: ["!junk"] };
  expect((await run(sources, { ...options, writeLock })).sent).toBe(0);
  expect(contents()).toMatchObject({ "a/x": "1", "b/x": "2" });
  const lines = list(...sources.map((url) => `${url}\n  subfolders=true\n  members=!junk`));
  for (const source of [writeLock, lines]) {
    fs.rmSync(root, { recursive: true });
    await run(source, { extract: false });
    expect(contents()).toEqual({ "a/x": "1", "b/x": "2" });
  }
  await verify(root, { list: writeLock });
});

test("a new version may turn a folder into a file, and a file into a folder", async () => {
  const { serve, run, contents, root } = await scene();
  await run(serve("a.tar", tarOf({ "x/a": "1", "x/b": "1", y: "1" })));
  await run(serve("a.tar", tarOf({ x: "2", "y/a": "2" })));
  expect([contents(), (await verify(root)).files.length]).toEqual([{ x: "2", "y/a": "2" }, 2]);
});

test("a name that comes twice has its last bytes, a hard link is a copy, and names that meet are numbered", async () => {
  const { serve, run, contents } = await scene();
  const members = [
    ["a/x", "old"],
    ["a/copy", { hardLink: "a/x" }],
    ["a/x", "new"],
    ["b/x", "other"],
  ];
  await run(serve("a.tar", tarOf(members)), { strip: 1 });
  expect(contents()).toEqual({ x: "new", copy: "old", "x-2": "other" });
});

test("what cannot be unpacked, expands too far or has no chosen member is an error that says so", async () => {
  const { serve, run, names, path } = await scene();
  await expect(run(serve("b.zip", zipOf({ a: "1" }, { flags: 1 })))).rejects.toThrow(/it is encrypted/);
  await expect(run(serve("c.tgz", tgzOf({ a: "1", b: { type: "0", size: 2 ** 35 } })))).rejects.toThrow(/expands/);
  expect(names()).toEqual(["b.zip", "c.tgz"]);
  for (const name of names()) fs.rmSync(path(name));
  const url = serve("d.tar", tarOf({ a: "1" }));
  await expect(run(url, { members: ["typo"] })).rejects.toThrow(/No member/);
  expect([(await run(url, { members: ["a"] })).sent, names()]).toEqual([0, ["a"]]);
});

test("an archive that only its server names is unpacked, once", async () => {
  const { serve, run, contents } = await scene();
  const named = (name) => ({ headers: { "content-disposition": `attachment; filename=${name}` } });
  const sources = [serve("1/content", zipOf({ a: "1" }), named("x.zip")), serve("2/content", "2", named("b"))];
  await run(sources, { contentDisposition: true });
  expect((await run(sources, { contentDisposition: true })).sent).toBe(0);
  expect(contents()).toEqual({ a: "1", b: "2" });
});

test.skipIf(process.platform === "win32")("a command runs once on each member", async () => {
  const { serve, run, top } = await scene();
  const [url, log] = [serve("a.zip", zipOf({ a: "1\n", b: "1\n" })), join(top, "log")];
  for (const _ of [1, 2]) await run(url, { exec: `cat {} >> ${log}` });
  expect(fs.readFileSync(log, "utf8")).toBe("1\n1\n");
});

describe("some members of a zip", () => {
  const members = Array.from({ length: 60 }, (_, n) => [
    `c${n % 3 === 0 && n > 50 ? "x" : Math.floor(n / 10)}/f${n}`,
    noise(100 * KiB, n),
  ]);
  const zip = zipOf(members, { method: 0 });
  const options = { members: ["c1", "cx/**"] };

  test("are fetched by a few ranges, as is one that was lost, and a dry run lists them", async () => {
    const { serve, run, names, path, root } = await scene();
    const url = serve("a.zip", zip);
    const planned = await plan(url, root, options);
    expect(fs.existsSync(root)).toBe(false);
    const { sent, requests, notes } = await run(url, options);
    expect(names()).toHaveLength(13);
    expect(planned.files.map((file) => [file.path, file.size, file.state]).sort()).toEqual(
      names().map((name) => [path(name), 100 * KiB, "new"]),
    );
    expect([sent < zip.length / 2, requests.length < 6]).toEqual([true, true]);
    expect(notes[0]).toContain("checked by CRC-32");
    expect((await run(url, options)).requests).toHaveLength(1);
    expect((await plan(url, root, options)).files.every(({ state }) => state === "kept")).toBe(true);

    await run(url);
    fs.rmSync(path("c3/f33"));
    expect((await run(url)).sent).toBeLessThan(300 * KiB);
    expect(names()).toHaveLength(60);
  });

  test("come from the whole archive under the user's checksum, or if it changes between ranges", async () => {
    const { origin, serve, run, list, read } = await scene();
    const line = `${serve("a.zip", zip)}\n  checksum=sha-256=${testFile(zip).sha256()}`;
    expect((await run(list(line), options)).sent).toBeGreaterThanOrEqual(zip.length);

    const versions = [
      zip,
      zipOf(
        members.map(([name]) => [name, "n".repeat(100 * KiB)]),
        { method: 0 },
      ),
    ].map((each) => testFile(each));
    const url = origin.route("/b.zip", (exchange) =>
      exchange.send(versions[exchange.index < 2 ? 0 : 1], { ignoreIfRange: true }),
    );
    await run(url, options);
    expect([read("c1/f10")[0], read("cx/f57")[0]]).toEqual(["n", "n"]);
  });
});

test("a list is verified by its archives' members", async () => {
  const { serve, run, root, top, path } = await scene();
  const list = writeInto(top, "list.txt", serve("a.zip", zipOf({ a: "1", b: "2" })));
  await run(list);
  expect((await verify(root, { list })).files.map((file) => file.path)).toEqual([path("a"), path("b")]);
  fs.writeFileSync(path("b"), "3");
  await expect(verify(root, { list })).rejects.toThrow(/corrupt/);
});

test("the first format of an archive's record spares a request", async () => {
  const { origin, run, root, list, contents } = await scene();
  fs.cpSync(join(import.meta.dirname, "fixtures/archives-v1"), join(root, ".dropdeck"), { recursive: true });
  writeInto(root, "val/a.txt", "a\n");
  const line = `${origin.url("/set.tar")}\n  checksum=sha-256=5b67114a3a31df83879151c0fd531dfc8c4d29aee5992a5831d50f348a8c2f4a`;
  expect((await run(list(line), { strip: 1 })).requests).toEqual([]);
  expect(contents()).toEqual({ "val/a.txt": "a\n" });
});

test("a series is streamed as one, in its own order, and stops at a file that fails", async () => {
  const { origin, serve } = await scene();
  for (const name of ["a", "b", "d"]) serve(`part-${name}`, name);
  const stream = async (series) => {
    const to = new PassThrough();
    const isWhole = await streamFile([`${origin.url()}/part-${series}`], to, readOptions(syncFlags), () => {});
    return [isWhole, await text(to.end())];
  };
  expect(await stream("{d,a,b}")).toEqual([true, "dab"]);
  expect(await stream("{a..d}")).toEqual([false, "ab"]);
});
