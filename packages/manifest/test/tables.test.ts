import fc from "fast-check";
import { expect, test } from "vitest";
import { A, pathsOf, read, urlsOf, withoutLines } from "./helpers.js";

const U = "https://example.com/1";
const V = "https://example.com/2";

test.each([
  ["commas", `url,out,sha256,size\n${U},a.bin,${A},1234\n`],
  ["tabs", `url\tout\tsha256\tsize\n${U}\ta.bin\t${A}\t1234\n`],
  ["semicolons and another order", `Size;SHA-256;URL;Out\n1.234;${A};${U};a.bin\n`],
  ["a title, and empty rows", `Files, by URL,,\n,,,\nurl,out,sha256,size\n,,,\n${U},a.bin,${A},"1,234"\n\n`],
  ["every cell quoted", `"url","out","sha256","size"\n"${U}","a.bin","${A}","1234.0"\n`],
  ["quoted tabs", `"url"\t"out"\t"sha256"\t"size"\n"${U}"\t"a.bin"\t"${A}"\t1.234e3\n`],
  ["spaces after commas", `url, out, sha256, size\n${U}, "a.bin", ${A}, 1234\n`],
  ["Excel's sep line", `sep=;\nurl;out;sha256;size\n${U};a.bin;${A};1234\n`],
  ["a comment and a repeated header", `url,out,sha256,size\n# "note\n${U},a.bin,${A},1234\nurl,out,sha256,size\n`],
  ["a note on two lines", `url,note,out,sha256,size\n${U},"x\ny",a.bin,${A},1234\n`],
  ["a note on two lines, in TSV", `url\tnote\tout\tsha256\tsize\n${U}\t"x\n\ty"\ta.bin\t${A}\t1234\n`],
  ["a sha256sum column", `url,out,sha256sum,size\n${U},a.bin,${A},1234\n`],
  ["a checksum column", `url,out,checksum,size\n${U},a.bin,sha256:${A},1234\n`],
  ["a stray quote", `note,url,out,sha256,size\n"Hi" there,${U},a.bin,${A},1234\n`],
  ["another name for the column", `download link,out,sha256,size\n${U},a.bin,${A},1234\n`],
])("a table with %s gives its one entry", async (_, text) => {
  const { entries, problems } = await read(text);
  expect(problems).toEqual([]);
  expect(withoutLines(entries)).toEqual([
    {
      url: U,
      host: "example.com",
      path: "a.bin",
      isNamed: true,
      checksum: { algorithm: "sha256", hex: A },
      size: 1234,
    },
  ]);
});

test("a single column keeps the commas in its URLs", async () => {
  expect(await urlsOf(`URL\n${U},x\n"${V},y"`)).toEqual([`${U},x`, `${V},y`]);
});

test("a headerless TSV uses its one column of URLs, stray quotes and all", async () => {
  const manifest = await read(`"an open quote\t${U}\n#1 of a 5" disk"\t${V}\n`);
  expect(manifest.entries.map(({ url }) => url)).toEqual([U, V]);
  expect(manifest.notes).toEqual(["Read as a table: column 2 holds the URLs."]);
  expect(await urlsOf(`${U}\ta cat\n${V}\ta dog`)).toEqual([U, V]);
  expect(await urlsOf(`${"0".repeat(32)}\t${U}`)).toEqual([U]);
});

test("two columns of URLs need a choice, by name or by number", async () => {
  const headerless = `a cat\t${U}\t${V}\n`;
  await expect(read(headerless)).rejects.toMatchObject({ hint: expect.stringContaining("--url-column") });
  await expect(read(`${U},${V},a cat`)).rejects.toThrow("Columns 1 and 2");
  expect(await urlsOf(headerless, { urlColumn: "3" })).toEqual([V]);
  expect(await read(`page,Image URL\n${U},${V}`, { urlColumn: "image_url" })).toMatchObject({ entries: [{ url: V }] });
  expect(await read(`page,image\n${U},${V}`, { urlColumn: "2" })).toMatchObject({
    entries: [{ url: V }],
    problems: [],
  });
  await expect(read(headerless, { urlColumn: "link" })).rejects.toThrow('no column "link"');
});

test("a column may hold paths under a base", async () => {
  expect(await urlsOf("id,file\n7,a/b.bin", { urlColumn: "file", base: "https://example.com/" })).toEqual([
    "https://example.com/a/b.bin",
  ]);
});

test("empty and rounded details check nothing, and a bad digest or a spilt row is a failure", async () => {
  const { entries, problems, notes } = await read(
    `url,sha256,size\n${U},NA,1.2 GB\n${V},,1.2E+09\n${U}x,abc,1\n${U}y,z,${A},1\n,${A},1`,
  );
  expect(entries.map(({ checksum, size }) => checksum ?? size)).toEqual([undefined, undefined]);
  expect(notes).toEqual([expect.stringContaining("line 2")]);
  expect(problems.map(({ line, isDownload }) => [line, isDownload])).toEqual([
    [4, true],
    [5, true],
    [6, false],
  ]);
});

test("a quote that would swallow rows is refused with its line", async () => {
  await expect(read(`note,url\n"open,${U}\nsay "hi",${V}\n`)).rejects.toThrow("opens on line 2");
  await expect(read(`note,url\nfine,${U}\n"open,${V}\n`)).rejects.toThrow("opens on line 3");
});

test("whatever a quoted cell holds, rows keep their URLs, names and line numbers", async () => {
  const note = fc.string({ unit: fc.constantFrom("a", " ", ",", ";", '"', "\n", "#"), maxLength: 8 });
  const property = fc.asyncProperty(
    fc.array(note, { minLength: 1 }),
    fc.constantFrom(",", ";"),
    async (notes, mark) => {
      const rows = notes.map((each, index) =>
        [`"${each.replaceAll('"', '""')}"`, `${U}/${index}`, `f${index}`].join(mark),
      );
      const text = [["note", "url", "out"].join(mark), ...rows].join("\n");
      expect(await pathsOf(text)).toEqual(notes.map((_, index) => `f${index}`));
      expect((await read(text)).entries.at(-1).line).toBe(text.split("\n").length - rows.at(-1).split("\n").length + 1);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
