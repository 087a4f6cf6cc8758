import { hash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { diskNamesOf, earlierPathsOf, Folder, preview, recordedFiles } from "@dl/folder-sync/internal";
import { cleanUp, tempFolder, testFile, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { register, scene, sha256 } from "./scene.js";

let at: Awaited<ReturnType<typeof scene>>;
beforeEach(async () => {
  at = await scene();
  vi.stubEnv("XDG_CACHE_HOME", tempFolder());
});
afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

const fixture = (name) => new URL(`fixtures/${name}`, import.meta.url);
const naming = () => ({ serverNames: { register: register() } });
const unnamed = (url) => ({ url, path: "content", isNamed: false });

describe("a stored record", () => {
  test("of version 1 decides as it did when it was written", async () => {
    cpSync(fixture("record-v1"), at.path(".dropdeck"), { recursive: true });
    for (const path of ["a.csv", "d/b.csv", "data.zip"])
      utimesSync(at.write(path, "one"), 1_709_544_600, 1_709_544_600);
    const folder = new Folder(at.root, naming());
    // As a run does with a folder that has been copied.
    for (const entry of ["a.csv", "data.zip"].map((path) => ({ path, url: "" }))) {
      await folder.lookCloser(entry, folder.judge(entry));
    }
    const look = (path, fields) => preview(folder, { path, url: `https://example.com/${path}`, ...fields });
    expect([
      look("a.csv", { checksum: sha256("one") }),
      look("a.csv", { checksum: sha256("two") }),
      look("d/b.csv", { key: "s3://store/d/b.csv", version: "7" }),
      look("c.tar", { checksum: { algorithm: "md5", hex: hash("md5", "one") } }),
      look("deleted.csv", { checksum: sha256("one") }),
      look("1/content", { path: "content", isNamed: false }),
      look("2/content", { path: "content", isNamed: false }),
    ]).toMatchObject([
      { fate: "kept" },
      { fate: "changed", isForeign: false },
      { fate: "kept" },
      { fate: "kept", presentBytes: undefined },
      { fate: "new" },
      { fate: "check", path: "data.zip" },
      { fate: "new", path: "data-2.zip" },
    ]);
    folder.close();
  });

  test("of names from the first release moves in, past a torn line and one that leads outside", () => {
    const old = at.path(".download-names");
    cpSync(fixture("download-names"), old);
    appendFileSync(old, `${readFileSync(old, "utf8").replaceAll('"data', '"../data')}["torn`);
    for (const name of ["data.zip", "data-2.zip"]) at.write(name, "x");
    const entries = ["1/content?key=secret", "2/content", "3"].map((path) => unnamed(`https://example.com/${path}`));
    for (const isThere of [true, false]) {
      const folder = new Folder(at.root, naming());
      expect(entries.map((entry) => preview(folder, entry).path)).toEqual(["data.zip", "data-2.zip", undefined]);
      expect(existsSync(old)).toBe(isThere);
      folder.close();
    }
  });

  test("of sources from the first release moves in, and still says which files are their entries' own", () => {
    const text = `${readFileSync(fixture("download-sources"), "utf8")}["torn`;
    const old = writeInto(process.env.XDG_CACHE_HOME, `dropdeck/${hash("sha256", at.root)}.sources`, text);
    const entries = Object.entries({ a: 1, "a-2": 2, "a-3": 4 }).map(([path, id]) => {
      at.write(path, "x");
      return { path, url: `https://example.com/${id}/a` };
    });
    for (const isThere of [true, false]) {
      const folder = new Folder(at.root);
      expect(entries.map((entry) => earlierPathsOf(folder).isAnothers(entry))).toEqual([false, true, true]);
      expect(existsSync(old)).toBe(isThere);
      folder.close();
    }
  });

  test("from a newer release is refused", () => {
    at.write(".dropdeck/record/a.jsonl", '{"version":2}\n');
    expect(() => new Folder(at.root)).toThrow("newer release");
  });

  test("too long to hold is read from disk, even after another run has merged it away", () => {
    const line = (path, time, mark = "x".repeat(900)) => `${JSON.stringify({ path, at: time, key: "k", mark })}\n`;
    const filler = Array.from({ length: 18_000 }, (_, id) => line(`${id}`, 1)).join("");
    const last = [line("é/a", 2, "new"), line('q"', 1, "quoted"), line("long", 1, "y".repeat(5000)), line("../b", 1)];
    at.write(".dropdeck/record/a.jsonl", `{"version":1}\n${filler}${last.join("")}${line("é/a", 1, "old")}`);
    const [reader, merger] = [new Folder(at.root), new Folder(at.root)];
    for (let id = 0; id < 9; id++) at.write(`.dropdeck/record/${id}.jsonl`, "");
    merger.record.prepareToWrite();
    merger.close();
    expect(at.recordFiles()).toHaveLength(1);
    for (const folder of [reader, new Folder(at.root)]) {
      const marks = ["é/a", 'q"', "long", "../b"].map((path) => folder.record.get(path)?.mark);
      expect(marks).toEqual(["new", "quoted", "y".repeat(5000), undefined]);
      folder.close();
    }
  });

  test("that is cut anywhere loses only the lines from there on", async () => {
    await at.sync([..."abcd"].map((name) => at.serve(name, name)));
    const [log] = at.recordFiles();
    const text = readFileSync(at.path(log), "utf8");
    const property = fc.property(fc.nat(text.length), (length) => {
      at.write(log, text.slice(0, length));
      const wholeLines = text.slice(0, length).split("\n").length - 1;
      expect(recordedFiles(new Folder(at.root))).toHaveLength(Math.max(0, wholeLines - 1));
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("a run that keeps nothing leaves no record, and one that changes nothing writes nothing", async () => {
  await at.sync([{ path: "a", url: at.origin.url("/missing") }]);
  await at.sync([{ ...unnamed(at.serve("b", "b").url), checksum: sha256("other") }], { folder: naming() });
  expect(readdirSync(at.root)).toEqual([]);
  const entry = at.serve("a", "a");
  await at.sync([entry]);
  const written = at.recordFiles();
  await at.sync([entry]);
  expect(at.recordFiles()).toEqual(written);
});

test("logs are merged by a run that is alone, and not while another is writing", async () => {
  const other = new Folder(at.root);
  other.record.prepareToWrite();
  for (const text of "123") await at.sync([at.serve("a", text)]);
  expect(at.recordFiles().filter((name) => name.endsWith(".jsonl"))).toHaveLength(3);
  other.close();
  await at.sync([at.serve("a", "4")]);
  expect(at.recordFiles()).toHaveLength(1);
  expect(recordedFiles(new Folder(at.root))).toEqual([{ path: "a", size: 1, checksum: sha256("4") }]);
});

test("a record that cannot be written costs the run nothing, and deleting one costs no wrong file", async () => {
  at.write(".dropdeck", "in the way");
  const onRecordFailure = vi.fn();
  expect((await at.sync([at.serve("a", "1")], { folder: { onRecordFailure } })).told).toEqual(["downloaded a"]);
  expect(onRecordFailure).toHaveBeenCalled();
  rmSync(at.path(".dropdeck"));
  await at.sync([at.serve("a", "2")]);
  expect(at.contents()).toEqual({ a: "2" });
});

describe("names from the server", () => {
  const offer = (id, name, text = id) => {
    const headers = { "content-disposition": `attachment; filename="${name}"` };
    return unnamed(at.origin.serve(`/${id}/content`, testFile(text), { headers }));
  };

  test("are shared out between runs at once, and stay with their URLs", async () => {
    const entries = [offer("1", "a.txt"), offer("2", "a.txt")];
    await Promise.all([entries, entries.toReversed()].map((each) => at.sync(each, { folder: naming() })));
    const contents = at.contents();
    expect([Object.keys(contents), Object.values(contents).sort()]).toEqual([
      ["a-2.txt", "a.txt"],
      ["1", "2"],
    ]);
    expect((await at.sync(entries, { folder: naming() })).told).toEqual(["skipped a-2.txt", "skipped a.txt"]);
    expect(at.contents()).toEqual(contents);
  });

  test("never land on the record or a file that was there", async () => {
    at.write("notes.txt", "mine");
    await at.sync([offer("1", "notes.txt"), offer("2", ".DropDeck")], { folder: naming() });
    expect(at.contents()).toEqual({ "notes.txt": "mine", "notes-2.txt": "1", "-2.DropDeck": "2" });
  });

  test("follow a link that comes to offer another file, under the same name or a new one", async () => {
    for (const [name, text] of [
      ["v1", "a"],
      ["v1", "b"],
      ["v2", "c"],
    ]) {
      await at.sync([offer("latest", name, text)], { folder: naming() });
    }
    expect([at.contents(), at.setAside()]).toEqual([{ v1: "b", v2: "c" }, []]);
  });
});

test("a server's path stays as it is where the disk allows, and can always be written inside the folder", () => {
  const { legalPath } = diskNamesOf(join(at.root, "not/yet"));
  expect(readdirSync(at.root)).toEqual([]);
  if (process.platform === "linux") expect(legalPath("A:b?/c\\d. ")).toBe("A:b?/c\\d. ");
  const parts = fc.constantFrom("/", "..", ".", "\\", ":", "\n", "\ud800", "é".repeat(70), ".dropdeck", "A", " ");
  const property = fc.property(fc.array(parts, { maxLength: 6 }), (pieces) => {
    const [root, path] = [tempFolder(), legalPath(pieces.join(""))];
    expect(preview(new Folder(root), { path, url: "https://example.com/" }).fate).toBe("new");
    expect(readFileSync(writeInto(root, path, "x"), "utf8")).toBe("x");
  });
  fc.assert(property, { seed: 2, numRuns: 100 });
});
