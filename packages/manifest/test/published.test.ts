// Lists in the shapes that portals and tools publish. The values are made up.
import { expect, test } from "vitest";
import { A, B, pathsOf, read, urlsOf } from "./helpers.js";

const [M, N] = ["c1".repeat(16), "d2".repeat(16)];
const X = "https://example.com";
const base = `${X}/data/`;
const tsv = (...rows) => rows.map((row) => row.replaceAll(" | ", "\t")).join("\n");
const base64 = (hex) => Buffer.from(hex, "hex").toString("base64");

/** Each entry as `URL path digest size`, without the host and without what it lacks. */
async function filesOf(text, options) {
  const { entries, problems } = await read(text, options);
  expect(problems.filter(({ isDownload }) => isDownload)).toEqual([]);
  return entries.map(({ url, path, checksum, size }) =>
    [url.replace(X, ""), path, checksum?.hex, size].filter((each) => each !== undefined).join(" "),
  );
}

const ENA = tsv(
  "run_accession | nominal_length | fastq_bytes | fastq_md5 | fastq_ftp | fastq_aspera | fastq_galaxy | submitted_md5 | submitted_ftp",
  `R1 | 484 | 5;6 | ${M};${N} | example.com/v/r_1.gz;example.com/v/r_2.gz | fasp.example.com:/v/r_1.gz | example.com/v/r_1.gz;example.com/v/r_2.gz | ${N} | example.com/s/18#1.cram`,
);
const GDC = tsv("id | filename | md5 | size | state", `0d31-aa | a.maf.gz | ${M} | 5 | released`);
const FIGSHARE = { id: 7, name: "a.zip", size: 5, download_url: `${X}/f/7`, supplied_md5: M, computed_md5: M };
const RELEASE = { url: `${X}/api/1`, name: "a.zip", uploader: { url: `${X}/ada` }, size: 5, digest: `sha256:${A}` };

test.each([
  ["an ENA report", ENA, { urlColumn: "fastq_ftp" }, [`/v/r_1.gz r_1.gz ${M} 5`, `/v/r_2.gz r_2.gz ${N} 6`]],
  ["its other files", ENA, { urlColumn: "submitted_ftp" }, [`/s/18%231.cram 18#1.cram ${N}`]],
  ["one of its columns", "fastq_ftp\nexample.com/a;example.com/b", {}, ["/a a", "/b b"]],
  ["one from a URL", tsv("run | fastq_ftp", "R1 | example.com/a"), { listUrl: "https://example.org/api?x" }, ["/a a"]],
  ["a GDC manifest", GDC, { base }, [`/data/0d31-aa a.maf.gz ${M} 5`]],
  ["one by number", GDC, { base, urlColumn: "1" }, [`/data/0d31-aa a.maf.gz ${M} 5`]],
  [
    "two joined",
    `${GDC}\n${GDC.replace("aa", "bb")}`,
    { base, urlColumn: "id", sizeColumn: "none" },
    [`/data/0d31-aa a.maf.gz ${M}`, `/data/0d31-bb a.maf-2.gz ${M}`],
  ],
  [
    "a table of paths",
    tsv("md5 | id | path | bytes", `${M} | 1 | d/a.bin | 5`),
    { base },
    [`/data/d/a.bin a.bin ${M} 5`],
  ],
  [
    "base64 digests",
    `OriginalURL,Title,OriginalSize,OriginalMD5,ThumbnailURL\n${X}/a.jpg,IMG.JPG,5,${base64(M)},${X}/t.jpg`,
    { urlColumn: "OriginalURL" },
    [`/a.jpg a.jpg ${M} 5`],
  ],
  [
    "their thumbnails",
    `OriginalURL,OriginalSize,OriginalMD5,ThumbnailURL\n${X}/a.jpg,5,${M},${X}/t.jpg`,
    { urlColumn: "4" },
    ["/t.jpg t.jpg"],
  ],
  [
    "sizes of other things",
    `Run,size_MB,InsertSize,download_path,RunHash\nR1,29,280,${X}/R1.1,${M}`,
    {},
    ["/R1.1 R1.1"],
  ],
  ["several algorithms", `url,file_md5,file_sha256\n${X}/a,${M},${A}\n${X}/b,${N},`, {}, [`/a a ${A}`, `/b b ${N}`]],
  ["headers in another language", `Datei;Adresse;Prüfsumme\na.bin;${X}/1;${M}`, {}, [`/1 a.bin ${M}`]],
  ["a header in a comment", `#link,md5,filename\n${X}/1,${M},a.bin`, {}, [`/1 a.bin ${M}`]],
  ["no header", tsv(`${X}/1 | a.bin | 5 | ${M}`), {}, [`/1 a.bin ${M} 5`]],
  ["no header, with commas", `${X}/1,a.bin,${M}`, {}, [`/1 a.bin ${M}`]],
  ["a label that is a number", tsv(`${X}/a.jpg | 3`), {}, ["/a.jpg a.jpg"]],
  ["a title called name", `name,url\nRainfall by day,${X}/rain.csv`, {}, ["/rain.csv rain.csv"]],
  ["a name for a URL with none", `name,url\nrain,${X}/1`, {}, ["/1 rain"]],
  [
    "BagIt's fetch.txt",
    `${X}/1 5 data/n/a b.csv\n${X}/2\t-\tdata/50%25.csv`,
    {},
    ["/1 data/n/a b.csv 5", "/2 data/50%.csv"],
  ],
  [
    "apt's",
    `Reading package lists...\n'${X}/a.deb' a_1%3a2.deb 5 MD5Sum:${M}\n'${X}/InRelease' x_InRelease 0 `,
    {},
    [`/a.deb a_1%3a2.deb ${M} 5`, "/InRelease x_InRelease"],
  ],
  [
    "conda's",
    `# platform: linux-64\n@EXPLICIT\n${X}/a.conda#${M}\n${X}/b.conda#sha256:${A}`,
    {},
    [`/a.conda a.conda ${M}`, `/b.conda b.conda ${A}`],
  ],
  ["pip's", `${X}/a.whl#egg=a&sha256=${A}\n${X}/b.pdf#page=2`, {}, [`/a.whl a.whl ${A}`, "/b.pdf b.pdf"]],
  ["a URL and its digest", `${X}/a ${A}\n${X}/b`, {}, [`/a a ${A}`, "/b b"]],
  [
    "a pooch registry",
    `d/a.csv ${A}\nb.csv md5:${M} ${X}/7`,
    { base },
    [`/data/d/a.csv d/a.csv ${A}`, `/7 b.csv ${M}`],
  ],
  [
    "gpg's, with two algorithms",
    `a: MD5 = ${"C1 ".repeat(16)}\na: SHA256 = ${"AAAAAAAA ".repeat(5)}\n  ${"AAAAAAAA ".repeat(3)}`,
    { base },
    [`/data/a a ${A}`],
  ],
  ["JSON strings", JSON.stringify([`${X}/a`, `${X}/b`]), {}, ["/a a", "/b b"]],
  ["JSON objects", JSON.stringify([FIGSHARE], null, 2), {}, [`/f/7 a.zip ${M} 5`]],
  [
    "JSON under a key",
    JSON.stringify({ tags: ["x"], references: [`${X}/paper`], files: [FIGSHARE] }),
    {},
    [`/f/7 a.zip ${M} 5`],
  ],
  [
    "JSON with inner keys",
    JSON.stringify({ files: [{ key: "a.zip", checksum: `md5:${M}`, links: { self: `${X}/1/content` } }] }),
    {},
    [`/1/content a.zip ${M}`],
  ],
  [
    "a release's assets",
    JSON.stringify({ assets: [{ ...RELEASE, browser_download_url: `${X}/a.zip` }] }),
    {},
    [`/a.zip a.zip ${A} 5`],
  ],
  [
    "other algorithms",
    JSON.stringify({ urls: [{ url: `${X}/a`, digests: { blake2b_256: B, sha256: A } }] }),
    {},
    [`/a a ${A}`],
  ],
  [
    "one of two arrays",
    JSON.stringify({ train: [{ u: `${X}/a` }], test: [{ u: `${X}/b` }] }),
    { urlColumn: "test.u" },
    ["/b b"],
  ],
  [
    "JSON Lines",
    `{"url":"${X}/1"}\n\n{"url":"${X}/2","path":"d/b.bin","sha256":"${A}","size":null}`,
    {},
    ["/1 1", `/2 d/b.bin ${A}`],
  ],
  ["one JSON object", `{"url":"${X}/a","tags":["x"]}`, {}, ["/a a"]],
  [
    "rows with no URL at the top",
    tsv("run | fastq_md5 | fastq_ftp", "R0 |  | NA", `R1 | ${M} | example.com/a`),
    {},
    [`/a a ${M}`],
  ],
  ["a first row on two lines", `link,filename,note\n,,"a\nb"\n${X}/1,a.bin,`, {}, ["/1 a.bin"]],
  ["a row of totals", `${GDC}\nTotal\t\t\t5\t`, { base }, [`/data/0d31-aa a.maf.gz ${M} 5`]],
  ["a header alone", "file_name,download_url", {}, []],
  ["JSON from Markdown", `\`\`\`json\n// Files\n["${X}/a"]\n\`\`\``, {}, ["/a a"]],
  ["paths that look like hosts", "source\nv.zarr/0,1", { base }, ["/data/source source", "/data/v.zarr/0,1 0,1"]],
  ["a comment above commas", `# Source: us, resized\n${X}/w_1,h_2/a`, {}, ["/w_1,h_2/a a"]],
  ["a title above mirrors", tsv("primary | mirror", `${X}/a | ${X}/b`), {}, ["/a a"]],
  [
    "paired columns",
    tsv("FASTQ | FASTQ_MD5 | PAIRED_FASTQ | PAIRED_FASTQ_MD5", `${X}/1 | ${M} | ${X}/2 | ${N}`),
    { urlColumn: "3" },
    [`/2 2 ${N}`],
  ],
  ["a transfer service's", tsv("TsvHttpData-1.0", `${X}/a | 1357 | ${base64(M)}`), {}, [`/a a ${M} 1357`]],
  ["an empty column of digests", `url,sha256,computed_md5\n${X}/a,,${M}`, {}, [`/a a ${M}`]],
  ["a path that looks like a host", `url,path\n${X}/1,v.zarr/a.bin`, {}, ["/1 v.zarr/a.bin"]],
  ["an empty array", "[]", {}, []],
  ["JSON by file name", JSON.stringify({ "a.gz": `${X}/1`, "b.gz": `${X}/2` }), {}, ["/1 a.gz", "/2 b.gz"]],
  [
    "objects by file name",
    JSON.stringify({ home: X, files: { "a.gz": { url: `${X}/1`, md5: M }, "b.gz": { url: `${X}/2`, md5: N } } }),
    {},
    [`/1 a.gz ${M}`, `/2 b.gz ${N}`],
  ],
  [
    "an array of digests",
    JSON.stringify([
      {
        url: `${X}/a`,
        checksums: [
          { type: "md5", checksum: M },
          { type: "sha-256", checksum: A },
        ],
      },
    ]),
    {},
    [`/a a ${A}`],
  ],
  ["a size and a digest after spaces", `${X}/a 5 ${M}`, {}, [`/a a ${M} 5`]],
  ["base64 after commas", `${X}/a,5,${base64(M)}`, {}, [`/a a ${M} 5`]],
  ["ESGF's", `'a.nc' '${X}/1' 'SHA256' '${A}'`, {}, [`/1 a.nc ${A}`]],
  ["Markdown links", `- [The first](${X}/a)\n[b](${X}/b)`, {}, ["/a a", "/b b"]],
  ["a title with a URL", `Files from ${X}/study/1.0/, March\nSource: ${X}/about.html\n${X}/a`, {}, ["/a a"]],
  ["such a title above an address", `Listed at ${X}/study\nhf://org/model`, {}, []],
  ["a source above the header", `Source,${X}/study,\nfilename,link,md5\na.gz,${X}/1,${M}`, {}, [`/1 a.gz ${M}`]],
  ["a header again", `name,url\nRain,${X}/a.gz\nname,url\nSnow,${X}/b.gz`, {}, ["/a.gz a.gz", "/b.gz b.gz"]],
])("%s is read as it is", async (_, text, options, files) => {
  expect(await filesOf(text, options)).toEqual(files);
});

test("one note says which columns were taken for what", async () => {
  expect((await read(GDC, { base })).notes).toEqual([
    'Read as a table, with its header on line 1: column "id" holds the URLs, "filename" the names, "md5" the digests, "size" the sizes.',
  ]);
});

test.each([
  [ENA, '"fastq_ftp", "fastq_galaxy" and "submitted_ftp"', "--url-column"],
  [`url,old_md5,new_md5\n${X}/a,${M},${N}`, '"old_md5" and "new_md5"', "--checksum-column none"],
  [`url,name,path\n${X}/1,a.bin,d/b.bin`, '"name" and "path"', "--name-column none"],
  [`url,raw_bytes,packed_bytes\n${X}/a,1,2`, '"raw_bytes" and "packed_bytes"', "--size-column none"],
  [GDC, "no column of URLs", "--base"],
  [JSON.stringify({ train: [`${X}/a`], test: [`${X}/b`] }), '"train", "test"', "--url-column KEY"],
  [`[\n"${X}/a?secret"\n"${X}/b"]`, "not valid JSON on line 3", "comma"],
  [`<!DOCTYPE html>\n<a href="${X}/a">a</a>`, "HTML", "index"],
  [`<html lang="en">${"x".repeat(100_000)}`, "HTML", "index"],
])("a list in doubt stops, and names the choices: %#", async (text, message, hint) => {
  await expect(read(text)).rejects.toMatchObject({
    message: expect.stringContaining(message),
    hint: expect.stringContaining(hint),
  });
});

test("flags decide, and each takes none", async () => {
  const text = `url,name,path,old_md5,new_md5,bytes\n${X}/1,a.bin,d/b.bin,${M},${N},5`;
  expect(await filesOf(text, { nameColumn: "path", checksumColumn: "5" })).toEqual([`/1 d/b.bin ${N} 5`]);
  expect(await filesOf(text, { nameColumn: "none", checksumColumn: "none", sizeColumn: "none" })).toEqual(["/1 1"]);
  await expect(read(text, { checksumColumn: "title" })).rejects.toThrow('no column "title"');
});

test.each([
  `url,image_id\n${X}/a,${M}`,
  `url,blake2b\n${X}/a,${A}`,
  `url,checksum\n${X}/a,12345`,
  `${M}\t${X}/a`,
  `${X}/a\t${M}\n${X}/b\tunknown`,
])("what may be a digest, and is not checked, gets a note: %j", async (text) => {
  const { entries, notes } = await read(text);
  expect(entries[0].checksum).toBeUndefined();
  expect(notes.join()).toContain("No digest is checked");
});

test("addresses of one name with one digest are mirrors, and other counts that differ are a failure", async () => {
  const mirrors = await read(tsv("md5 | urls", `${M} | fasp://example.com/a,${X}/a,ftp://example.org/a`));
  expect(mirrors.entries).toMatchObject([{ url: `${X}/a`, mirrors: ["ftp://example.org/a"], checksum: { hex: M } }]);
  const uneven = await read(tsv("md5 | urls", `${M} | ${X}/a;${X}/b`));
  expect(uneven).toMatchObject({ entries: [], problems: [{ isDownload: true }, { isDownload: true }] });
});

test("a damaged line of JSON Lines, or a damaged digest after a URL, is a failure of its own", async () => {
  for (const text of [`{"url":"${X}/a"}\n{"url":"${X}/b`, `${X}/a\n${X}/b#sha256=abc`]) {
    expect(await read(text)).toMatchObject({ entries: [{ path: "a" }], problems: [{ line: 2, isDownload: true }] });
  }
});

test("JSON on one line may be longer than a line", async () => {
  const urls = Array.from({ length: 5000 }, (_, index) => `${X}/${index}`);
  expect(await urlsOf(JSON.stringify(urls))).toEqual(urls);
});

test("a column's name goes in the URL's folders under keepPaths", async () => {
  expect(await pathsOf(`url,filename\n${X}/d/1,a.bin\n${X}/d/2,e/b.bin`, { keepPaths: true })).toEqual([
    "d/a.bin",
    "e/b.bin",
  ]);
});
