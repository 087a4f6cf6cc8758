import { sidecarsOf } from "@dl/paths-errors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pathsOf, read } from "./helpers.js";

const named = (outs) => outs.map((out, index) => `https://example.com/${index}\n  out=${out}\n`).join("");

test.each([
  ["", "index"],
  ["dir/", "dir"],
  ["75%.pdf", "75%.pdf"],
  ["caf%C3%A9.txt?x=1", "café.txt"],
  ["%2e%2e%2f%2e%2e%2fetc", "etc"],
  ["caf%E9.txt", "caf_.txt"],
  ["CON.txt", "_CON.txt"],
  ["a:b", "a_b"],
  ["name.", "name"],
  ["a%1B%0Ab", "a__b"],
])("the URL path %j is saved as %j", async (path, name) => {
  expect(await pathsOf(`https://example.com/${path}`)).toEqual([name]);
});

test.each([
  [
    ["a.bin", "a.bin", "a.bin"],
    ["a.bin", "a-2.bin", "a-3.bin"],
  ],
  [
    ["a.tar.gz", "a.tar.gz"],
    ["a.tar.gz", "a-2.tar.gz"],
  ],
  [
    ["a.bin", "A.BIN"],
    ["a.bin", "A-2.BIN"],
  ],
  [
    ["\u00e9", "e\u0301"],
    ["\u00e9", "e\u0301-2"],
  ],
  [
    ["a.bin", "a.bin", "a-2.bin"],
    ["a.bin", "a-2.bin", "a-2-2.bin"],
  ],
  [
    ["a-2.bin", "a.bin", "a.bin"],
    ["a-2.bin", "a.bin", "a-3.bin"],
  ],
  [
    ["a", "a.part.dl-2", "a.part.dl-3.state", "a.part.dl-new", "a.part.state.tmp", "a.part.txt"],
    ["a", "a.part-2.dl-2", "a.part.dl-3-2.state", "a.part-2.dl-new", "a.part.state-2.tmp", "a.part.txt"],
  ],
  [
    ["a.bin", "a.bin.part", "a.bin.part.state"],
    ["a.bin", "a.bin-2.part", "a.bin.part-2.state"],
  ],
  [
    ["a.bin.part.claim", "a.bin"],
    ["a.bin.part.claim", "a-2.bin"],
  ],
  [
    ["a", "a/b", "a/c"],
    ["a", "a-2/b", "a-2/c"],
  ],
  [
    ["a/b", "a"],
    ["a/b", "a-2"],
  ],
  [
    ["d/x", "D/x"],
    ["d/x", "D/x-2"],
  ],
  [
    ["../../x", "/etc/y", "C:\\z\\w", "sub/"],
    ["x", "etc/y", "z/w", "sub/3"],
  ],
])("the names %j become %j", async (wanted, given) => {
  expect(await pathsOf(named(wanted))).toEqual(given);
});

test("a change to a name that the list chose is noted", async () => {
  expect((await read(named(["../a", "a"]))).notes).toEqual([
    expect.stringContaining("line 1 is a"),
    expect.stringContaining("line 3 is a-2"),
  ]);
});

test("a name that the list chose wins over an earlier one from a URL", async () => {
  expect(await pathsOf("https://example.com/1/a.bin\nhttps://example.com/2\n out=a.bin")).toEqual(["a-2.bin", "a.bin"]);
});

test("a repeat is found whether it comes before or after the first clash of names", async () => {
  const list = ["b", "1/a", "2/a", "b", "2/a", "3/a"].map((path) => `https://example.com/${path}\n`).join("");
  expect(await read(list)).toMatchObject({
    entries: [{ path: "b" }, { path: "a" }, { path: "a-2" }, { path: "a-3" }],
    duplicates: [
      { line: 4, firstLine: 1 },
      { line: 5, firstLine: 3 },
    ],
  });
});

test("keepPaths mirrors the URL's folders, under dir= and unless out= names the file", async () => {
  const list =
    "https://example.com/a//b%20c/..%2F/d.bin\nhttps://example.com/a/e\n dir=top\nhttps://example.com/a/f\n out=g";
  expect(await pathsOf(list, { keepPaths: true })).toEqual(["a/b c/_/d.bin", "top/a/e", "g"]);
});

test("cutDirs leaves out the first folders", async () => {
  const list = "seg/1/a.gz\nb.gz\n/c.gz";
  expect(await pathsOf(list, { base: "https://example.com/x/y/", cutDirs: 2 })).toEqual(["seg/1/a.gz", "b.gz", "c.gz"]);
});

test("a name that some system forbids is changed with a note, and the record's folder is never given out", async () => {
  const { entries, notes } = await read(
    `https://example.com/a%3Ab\nhttps://example.com/c%20d\n${named(["./e", ".dropdeck/x"])}`,
  );
  expect(entries.map(({ path }) => path)).toEqual(["a_b", "c d", "e", ".dropdeck-2/x"]);
  expect(notes).toEqual([expect.stringContaining("line 1 is a_b"), expect.stringContaining("line 5 is .dropdeck-2/x")]);
});

test("a long name keeps its extension and its number within 255 bytes", async () => {
  const name = `${"é".repeat(125)}x.bin`;
  expect(await pathsOf(named([name, name]))).toEqual([name, `${"é".repeat(124)}x-2.bin`]);
});

test("fifty thousand URLs with one name are numbered in order", async () => {
  const paths = await pathsOf(
    Array.from({ length: 50_000 }, (_, index) => `https://example.com/${index}/a`).join("\n"),
  );
  expect(new Set(paths).size).toBe(50_000);
  expect(paths.at(-1)).toBe("a-50000");
});

test("no paths ever collide, leave the folder, or shift when the list grows but to yield to a chosen name", async () => {
  const long = "x".repeat(250);
  const parts = [
    "a",
    "A",
    "-2",
    ".part",
    ".state",
    "/",
    "\\",
    "..",
    "\u00e9",
    "e\u0301",
    " ",
    long,
    sidecarsOf(long).part,
  ];
  const out = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((each) => each.join(""));
  const property = fc.asyncProperty(fc.array(out, { minLength: 2, maxLength: 40, size: "max" }), async (outs) => {
    const paths = await pathsOf(named(outs));
    expect(paths).toHaveLength(outs.length);
    const used = paths.flatMap((path) => [path, ...Object.values(sidecarsOf(path))]);
    const folded = used.map((path) => path.normalize("NFC").toLowerCase());
    expect(new Set(folded).size).toBe(folded.length);
    expect(folded.filter((path) => folded.some((other) => other.startsWith(`${path}/`)))).toEqual([]);
    const segments = used.flatMap((path) => path.split("/"));
    expect(segments.filter((each) => /^\.*$/.test(each) || Buffer.byteLength(each) > 255)).toEqual([]);
    const { entries } = await read(named(outs));
    if (entries.every(({ isNamed }) => isNamed) || !entries.at(-1).isNamed) {
      expect(await pathsOf(named(outs.slice(0, -1)))).toEqual(paths.slice(0, -1));
    }
    expect(await pathsOf(named(paths))).toEqual(paths);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});
