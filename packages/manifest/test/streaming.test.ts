import { Readable } from "node:stream";
import { Namer, openList } from "@dl/manifest";
import fc from "fast-check";
import { expect, test } from "vitest";
import { A, B, pathsOf, sums } from "./helpers.js";

const open = (text) => openList(Readable.from([Buffer.from(text)]));
const urls = Array.from({ length: 12_000 }, (_, index) => `https://example.com/${index}.bin`);

test("a long list gives its head at once, and what follows only as it is taken", async () => {
  const list = await open([...urls, urls[0], "stray"].join("\n"));
  const reading = list.read();
  expect(list.estimatedLength).toBe(12_002);
  expect(reading).toMatchObject({ head: { length: 10_000 }, isWhole: false, duplicates: [], problems: [] });
  expect(Array.from(reading.entries, ({ url }) => url)).toEqual(urls);
  expect(reading).toMatchObject({ duplicates: [{ line: 12_001, firstLine: 1 }], problems: [{ line: 12_002 }] });
  expect([...list.urls()]).toHaveLength(12_001);
});

test("a name chosen on the last line is kept clear from the first, on every pass", async () => {
  const list = await open(`${urls.join("\n")}\n  out=0.bin`);
  expect([list.read().head[0].path, list.read().head[0].path]).toEqual(["0-2.bin", "0-2.bin"]);
});

test("checksums are given as entries go by, and a disagreement is thrown when it is reached", async () => {
  const checksums = [await sums(`${A}  0.bin\n${A}  11999.bin\n${B}  11999.bin`)];
  const { head, entries } = (await open(urls.join("\n"))).read({ checksums });
  expect(head[0].checksum.hex).toBe(A);
  expect(() => [...entries]).toThrow("two different checksums");
});

test("names are those of giving out every chosen name first, and then the others", async () => {
  const file = fc.record({ name: fc.constantFrom("a", "A", "a-2", "a.part", "b"), isNamed: fc.boolean() });
  const property = fc.asyncProperty(fc.array(file, { maxLength: 12 }), async (files) => {
    const namer = new Namer();
    const expected = [];
    for (const kind of [true, false]) {
      for (const [index, { name, isNamed }] of files.entries())
        if (isNamed === kind) expected[index] = namer.claim(name);
    }
    const lines = files.map(({ name, isNamed }, at) => `https://example.com/${at}/${isNamed ? "x\n out=" : ""}${name}`);
    expect(await pathsOf(lines.join("\n"))).toEqual(expected);
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
