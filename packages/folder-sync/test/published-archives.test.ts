import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { plan, verify } from "@dl/folder-sync";
import { cleanUp, hasPrograms, KiB, MiB, tarOf, tempFolder, testFile, writeInto, zipOf } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { noise, scene, tgzOf } from "./archive-scene.js";

afterEach(cleanUp);
afterEach(() => void vi.unstubAllEnvs());

const calledSo = (name) => ({ headers: { "content-disposition": `attachment; filename=${name}` } });
const shell = (command, cwd, input?) => execFileSync("sh", ["-c", command], { cwd, input });
const errorOf = (run) => run.then(undefined, ({ failures }) => failures[0].error);

/** Writes a lock, and checks that it alone gives the same folder again. */
async function expectLocked({ run, root, top, contents }, sources, options = {}) {
  const writeLock = join(top, "set.lock");
  await run(sources, { ...options, writeLock });
  const first = contents();
  fs.rmSync(root, { recursive: true });
  await run(writeLock, { extract: false });
  expect(contents()).toEqual(first);
  await verify(root, { list: writeLock });
}

describe("an archive that came whole", () => {
  const GBK = zipOf({ "\xca\xe9\xb7\xa8.txt": "1" }, { names: "latin1" });

  test("stays if it cannot be unpacked, until a later run unpacks it with no download", async () => {
    const here = await scene();
    const { serve, run, names, path } = here;
    const url = serve("set.zip", GBK);
    const { message, hint } = await errorOf(run(url));
    expect([message, hint, names()]).toEqual([
      expect.stringContaining('gbk "书法.txt"'),
      expect.stringMatching(/`nameEncoding`.* set.zip is kept/),
      ["set.zip"],
    ]);
    expect([(await run(url, { nameEncoding: "gbk" })).sent, names()]).toEqual([0, ["书法.txt"]]);
    // The encoding need not be given again.
    fs.rmSync(path("书法.txt"));
    await expectLocked(here, url);
    expect(names()).toEqual(["书法.txt"]);
  });

  test("is fetched to its end though its first member is refused", async () => {
    const { serve, run, read } = await scene();
    const tar = tarOf({ odd: { type: "Q" }, large: noise(6 * MiB, 1) });
    await expect(run(serve("set.tar", tar))).rejects.toThrow(/of a kind that only/);
    expect(read("set.tar") === tar.toString("latin1")).toBe(true);
  });

  test("stays if it fails its CRC but has its checksum", async () => {
    const { serve, run, names, list } = await scene();
    const zip = zipOf({ a: "12345" }, { method: 0 });
    zip[zip.indexOf("12345")] ^= 1;
    const line = `${serve("set.zip", zip)}\n  checksum=sha-256=${testFile(zip).sha256()}`;
    await expect(run(list(line))).rejects.toThrow(/published like this/);
    expect(names()).toEqual(["set.zip"]);
  });

  test.each([zipOf, tgzOf, tarOf])("stays if it is parts that lack their last (%#)", async (pack) => {
    const { serve, run, names } = await scene();
    const [name, bytes] = [pack === zipOf ? "a.zip" : "a.tar", pack({ a: noise(20_000, 1) })];
    const urls = [0, 1, 2].map((n) => serve(`${name}.0${n}`, bytes.subarray(n * 8000, n * 8000 + 8000)));
    await expect(run(urls.slice(0, 2))).rejects.toThrow(/last parts may be missing/);
    expect([(await run(urls)).sent, names()]).toEqual([bytes.length - 16_000, ["a"]]);
  });

  test("has code page 437 for its names under a record or a lock that gives no encoding", async () => {
    const { serve, run, names, path, under, top } = await scene();
    const [url, writeLock] = [serve("set.zip", GBK), join(top, "set.lock")];
    await run(url, { nameEncoding: "cp437", writeLock });
    const [record] = under("archives").map(path);
    for (const file of [record, writeLock])
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/"nameEncoding":"cp437",?/, ""));
    expect((await run(url, { nameEncoding: "cp437" })).sent).toBe(0);
    for (const [source, gone] of [
      [url, "╩Θ╖¿.txt"],
      [writeLock, "."],
    ]) {
      fs.rmSync(path(gone), { recursive: true });
      await run(source);
      expect(names()).toEqual(["╩Θ╖¿.txt"]);
    }
  });
});

describe("a file whose name is not an archive's", () => {
  test.each([
    ["set", zipOf, {}, "set/a.csv"],
    ["set", tgzOf, calledSo("archive.tar.gz"), "set/a.csv"],
    ["labels.csv", zipOf, calledSo("labels.csv.zip"), "labels.csv"],
  ])("is unpacked as %s if its reply shows it to be one (%#)", async (name, pack, quirks, member) => {
    const here = await scene();
    const { serve, run, contents, root, top } = here;
    const url = serve(`download/${name}`, pack({ [member]: "1", old: "0", junk: "j" }), quirks);
    const [list, options] = [writeInto(top, "list.txt", url), { members: ["!junk"], delete: true }];
    await run(list, options);
    expect((await run(list, options)).sent).toBeLessThan(2);
    expect(contents()).toEqual({ [member]: "1", old: "0" });
    expect((await plan(list, root, options)).files.map(({ state }) => state)).not.toContain("new");
    await verify(root);
    await verify(root, { list });

    serve(`download/${name}`, pack({ [member]: "2" }), quirks);
    await run(list, options);
    expect(contents()).toEqual({ [member]: "2" });
    await expectLocked(here, list, options);
  });

  test("is kept under a name that says what it is, and is not deleted as unlisted", async () => {
    const { serve, run, names, top, path } = await scene();
    const list = writeInto(top, "list.txt", serve("set", zipOf({ "set/a": "1" })));
    writeInto(path("."), "set.zip", "mine");
    for (const _ of [1, 2]) await run(list, { keepArchives: true, delete: true });
    expect(names()).toEqual(["set-2.zip", "set.zip", "set/a"].sort());
  });

  test.each([
    [zipOf, {}, ["set/a"]],
    [tgzOf, { keepArchives: true }, ["set.tar.gz", "set/a"]],
  ])("gives the same folder once the record is deleted (%#)", async (pack, options, expected) => {
    const { serve, run, names, path } = await scene();
    const url = serve("set", pack({ a: "1" }));
    for (const lost of [[], [".dropdeck"], [".dropdeck", "set"]]) {
      for (const name of lost) fs.rmSync(path(name), { recursive: true });
      await run(url, { subfolders: true, ...options });
      expect(names().sort()).toEqual(expected);
    }
  });

  test("is unpacked from where an earlier run saved it as a file", async () => {
    const { serve, run, names, list } = await scene();
    const zip = zipOf({ "set/a": "1" });
    const lines = list(`${serve("set", zip)}\n  checksum=sha-256=${testFile(zip).sha256()}`);
    await run(lines, { extract: false });
    expect([(await run(lines)).requests, names()]).toEqual([[], ["set.zip", "set/a"].sort()]);
  });

  test("is not saved quietly if its server calls it one, and is unpacked when that is asked", async () => {
    const { serve, run, contents } = await scene();
    const url = serve("labels.csv", zipOf({ "labels.csv": "1" }), calledSo("labels.csv.zip"));
    expect((await run(url, { extract: false })).notes).toEqual([expect.stringContaining("calls labels.csv.zip")]);
    await run(url);
    expect(contents()).toEqual({ "labels.csv": "1" });
  });

  test("otherwise stays as it is, and the run says that it unpacked nothing", async () => {
    const { serve, run, names } = await scene();
    const files = {
      LICENSE: "text",
      "a.docx": zipOf({ a: "1" }),
      "best.pth.tar": zipOf({ a: "1" }),
      log: gzipSync("x"),
    };
    const { notes } = await run(Object.entries(files).map(([name, bytes]) => serve(name, bytes)));
    expect([names(), notes]).toEqual([Object.keys(files), [expect.stringContaining("Nothing was unpacked")]]);
  });
});

test("an archive's first bytes choose its format", async () => {
  const { serve, run, contents } = await scene();
  await run([serve("a.zip", tgzOf({ a: "1" })), serve("b.tar.gz", zipOf({ b: "2" }))]);
  expect(contents()).toEqual({ a: "1", b: "2" });
});

test("parts are joined past the point where split widens their numbers", async () => {
  const { serve, run, contents } = await scene();
  const tar = tarOf({ a: "1" });
  const marks = Array.from({ length: 92 }, (_, n) => (n < 90 ? `${n}`.padStart(2, "0") : 8910 + n));
  const urls = marks.map((mark, n) => serve(`a.tar.${mark}`, tar.subarray(n * 20, n < 91 ? n * 20 + 20 : undefined)));
  await expect(run(urls.toSpliced(90, 1))).rejects.toThrow(/is missing before a.tar.9001/);
  await run(urls);
  expect(contents()).toEqual({ a: "1" });
});

test.skipIf(!hasPrograms("zip"))(
  "a zip's volumes are unpacked as one in any order, and its last alone is kept",
  async () => {
    const here = await scene();
    const { serve, run, read, names } = here;
    const made = tempFolder();
    for (const n of [1, 2]) writeInto(made, `f${n}`, noise(70 * KiB, n));
    shell("zip -q -s 64k set.zip f1 f2", made);
    const urls = ["set.zip", "set.z02", "set.z01"].map((name) => serve(name, fs.readFileSync(join(made, name))));
    await expect(run(urls[0])).rejects.toThrow(/last of 3 volumes/);
    expect(names()).toEqual(["set.zip"]);
    await expectLocked(here, urls, { subfolders: true });
    expect([names(), read("set/f2") === noise(70 * KiB, 2).toString("latin1")]).toEqual([["set/f1", "set/f2"], true]);
  },
);

test.skipIf(process.platform !== "linux" || !hasPrograms("tar"))(
  "a sparse file takes no room for its holes",
  async () => {
    const { serve, run, path, root } = await scene();
    const tar = shell("truncate -s 9M a && echo x >> a && truncate -s 20M a && tar -Scf - a", tempFolder());
    await run(serve("a.tar", tar));
    const { size, blocks } = fs.statSync(path("a"));
    expect([size, blocks * 512 < MiB, fs.readFileSync(path("a")).indexOf("x")]).toEqual([20 * MiB, true, 9 * MiB]);
    await verify(root);
  },
);

describe("nested", () => {
  const outer = zipOf({
    "train/n1.tar": tarOf({ "a.jpg": "1", "b.txt": "2", same: { hardLink: "a.jpg" }, to: { link: "b.txt" } }),
    "train/n2.tar.gz": tgzOf({ "deep.zip": zipOf({ "c.jpg": "3" }) }),
    "train/._n1.tar": "Finder",
    "labels.csv.gz": gzipSync("4"),
  });
  const inner = { "a.jpg": "1", "b.txt": "2", same: "1", to: "2" };

  test("unpacks each archive inside into a folder named after it, once", async () => {
    const here = await scene();
    const { serve, run, contents, under } = here;
    const [url, options] = [serve("set.zip", outer), { extract: false, nested: true }];
    await run(url, options);
    expect(contents()).toEqual({
      ...Object.fromEntries(Object.entries(inner).map(([name, text]) => [`train/n1/${name}`, text])),
      "train/n2/deep/c.jpg": "3",
      "train/._n1.tar": "Finder",
      "labels.csv.gz": gzipSync("4").toString("latin1"),
    });
    expect([(await run(url, options)).sent, under("unpacking")]).toEqual([0, []]);
    await expectLocked(here, url, options);
  });

  test.each([
    [{ members: ["*.jpg"] }, ["train/n1/a.jpg", "train/n2/deep/c.jpg"]],
    [{ members: ["train/n2.tar.gz"], subfolders: true }, ["set/train/n2/deep/c.jpg"]],
    [{ members: ["train/n1/*", "!same", "!to"], strip: 2 }, ["a.jpg", "b.txt"]],
    [{ members: ["!train"], decompress: true }, ["labels.csv"]],
    [{ strip: 3 }, ["c.jpg"]],
  ])("chooses and places members by the paths that they have when unpacked: %j", async (options, expected) => {
    const { serve, run, names } = await scene();
    await run(serve("set.zip", outer), { nested: true, ...options });
    expect(names()).toEqual(expected);
  });

  test("fetches from a zip only the archives that may hold a chosen member", async () => {
    const { serve, run, names } = await scene();
    const url = serve("set.zip", zipOf({ "a.tar": tarOf({ x: "1" }), "b.tar": tarOf({ x: noise(4 * MiB, 1) }) }));
    expect([(await run(url, { nested: true, members: ["a/x"] })).sent < MiB, names()]).toEqual([true, ["a/x"]]);
  });

  test("names an inner archive that is damaged, refuses one that is too deep, and keeps the download", async () => {
    const { serve, run, names } = await scene();
    const cut = serve("cut.tar", tarOf({ "in.tar.gz": tgzOf({ a: noise(9000, 1) }).subarray(0, -900), b: "2" }));
    await expect(run(cut, { nested: true })).rejects.toThrow(/In in.tar.gz: The archive is damaged/);
    const deep = Array.from({ length: 6 }).reduce((bytes) => zipOf({ "r.zip": bytes }), "x");
    await expect(run(serve("deep.zip", deep), { nested: true })).rejects.toThrow(/nested over 4 deep/);
    expect(names()).toEqual(["cut.tar", "deep.zip"]);
  });

  test("gives a hard link whose file is not chosen, and discards a download that is damaged inside a tar", async () => {
    const { serve, run, contents, names } = await scene();
    const inner = tgzOf({ large: noise(2 * MiB, 1), a: "1", b: { hardLink: "a" } });
    const zip = zipOf({ "in.tgz": inner }, { method: 0 });
    await run(serve("set.zip", zip), { nested: true, members: ["b"] });
    expect(contents()).toEqual({ "in/b": "1" });
    for (const at of [MiB, zip.indexOf("PK\x01\x02", inner.length) + 16]) {
      const damaged = Buffer.from(zip);
      damaged[at] ^= 1;
      await expect(run(serve("bad.zip", damaged), { nested: true })).rejects.toMatchObject({ code: "integrity" });
      expect(names()).toEqual(["in/b"]);
    }
  });

  test("says which inner archives stay files, and gives a decompressed file a legal name", async () => {
    const { serve, run, names } = await scene();
    const inner = { "a.zip.001": "PK", "b.zip": "#!/bin/sh", "._b.zip": "Finder", "...gz": gzipSync("1") };
    const { notes } = await run(serve("set.tar", tarOf(inner)), { nested: true, decompress: true });
    expect(notes.flatMap((note) => /(\S+) is not unpacked/.exec(note)?.[1] ?? [])).toEqual(["a.zip.001", "b.zip"]);
    expect(names()).toEqual(["._b.zip", "__", "a.zip.001", "b.zip"]);
  });

  test("counts the holes of all its tars together", async () => {
    const { serve, run } = await scene();
    const pax = "22 GNU.sparse.major=1\n36 GNU.sparse.realsize=700000000000\n";
    const header = tarOf({ header: { type: "x", size: pax.length } }).subarray(0, 512);
    const image = tarOf({ image: "1\n700000000000\n0\n".padEnd(512, "\0") });
    const sparse = Buffer.concat([header, Buffer.from(pax.padEnd(512, "\0")), image]);
    const url = serve("set.zip", zipOf({ "a.tar": sparse, "b.tar": sparse }));
    await expect(run(url, { nested: true, members: ["!image"] })).rejects.toThrow(/GiB of holes/);
  });

  test("counts expansion across the levels", async () => {
    const { serve, run } = await scene();
    // Just within the limit by itself.
    const inner = tarOf({ huge: { type: "0", size: 8 * 1024 * MiB - 1024 } });
    await expect(run(serve("a.tgz", tgzOf({ "in.tar": inner })), { nested: true })).rejects.toThrow(/expands/);
  });
});

describe("decompress", () => {
  test("takes a file whose ending could be a part's", async () => {
    const { serve, run, contents } = await scene();
    await run(serve("a.zip.gz", gzipSync("1")), { decompress: true });
    expect(contents()).toEqual({ "a.zip": "1" });
  });

  test.each([1, 512, 3 * MiB])(
    "passes over %i zeros after a gzip stream, but never what follows them",
    async (count) => {
      const { serve, run, read, names } = await scene();
      const padded = Buffer.concat([gzipSync("1"), gzipSync("2"), Buffer.alloc(count)]);
      await run(serve("a.gz", padded), { decompress: true });
      const more = serve("b.gz", Buffer.concat([padded, gzipSync("3")]));
      await expect(run(more, { decompress: true })).rejects.toThrow(/follows its gzip stream/);
      expect([read("a"), names()]).toEqual(["12", ["a", "b.gz"]]);
    },
  );

  test("keeps a file that is not compressed after all", async () => {
    const { serve, run, names } = await scene();
    await expect(run(serve("a.csv.gz", "1,2"), { decompress: true })).rejects.toThrow(/is not compressed/);
    expect(names()).toEqual(["a.csv.gz"]);
  });

  test.for([
    ["gzip", "gz"],
    ["bzip2", "bz2"],
    ["xz", "xz"],
    ["zstd", "zst"],
  ])("turns a file from %s into its content, but not a cut one", async ([program, extension], { skip }) => {
    if (!hasPrograms(program)) skip();
    const here = await scene();
    const { serve, run, contents, names } = here;
    const [packed, options] = [shell(`${program} -c`, undefined, "1,2\n"), { extract: false, decompress: true }];
    await expect(run(serve(`a.csv.${extension}`, packed.subarray(0, -3)), options)).rejects.toThrow(/damaged/);
    expect(names()).toEqual([]);
    const sources = [serve(`a.csv.${extension}`, packed), serve("b.tar", tarOf({ b: "3" }))];
    await run(sources, options);
    expect([(await run(sources, options)).sent, contents()]).toEqual([0, { "a.csv": "1,2\n", b: "3" }]);
    await expectLocked(here, sources, options);
  });
});

describe.skipIf(process.platform === "win32")("a 7z", () => {
  test("is refused before it is fetched if bsdtar is not installed", async () => {
    const { serve, run, origin } = await scene();
    vi.stubEnv("PATH", tempFolder());
    expect((await errorOf(run(serve("a.7z", "7z")))).hint).toContain("libarchive-tools");
    expect(origin.requests).toEqual([]);
  });

  test.skipIf(!hasPrograms("bsdtar"))("is unpacked whole, in parts or nested, but not with a wrong CRC", async () => {
    const { serve, run, contents, names } = await scene();
    const made = tempFolder();
    writeInto(made, "d/é", "12345");
    shell("LC_ALL=C.UTF-8 bsdtar --format 7zip --options compression=store -cf a.7z d", made);
    vi.stubEnv("LC_ALL", "C");
    const sound = fs.readFileSync(join(made, "a.7z"));
    const flipped = Buffer.from(sound);
    flipped[sound.indexOf("12345")] ^= 1;
    await expect(run(serve("bad.7z", flipped))).rejects.toMatchObject({ code: "integrity" });
    expect(names()).toEqual([]);
    const files = {
      "a.7z": sound,
      "b.7z.001": sound.subarray(0, 50),
      "b.7z.002": sound.subarray(50),
      "c.tar": tarOf({ "in.7z": sound }),
    };
    await run(
      Object.entries(files).map(([name, bytes]) => serve(name, bytes)),
      { subfolders: true, nested: true },
    );
    expect(contents()).toEqual({ "a/d/é": "12345", "b/d/é": "12345", "c/in/d/é": "12345" });
  });
});

test("a rar that lacks its last volume is refused and kept", async ({ skip }) => {
  if (!hasPrograms("bsdtar")) skip();
  const { serve, run, names } = await scene();
  const first = Buffer.from("526172211a070100" + "8b47512603050401", "hex");
  await expect(run(serve("a.part1.rar", first))).rejects.toThrow(/lacks its last volume/);
  expect(names()).toEqual(["a.part1.rar"]);
});
