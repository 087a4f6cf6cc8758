import { listOfUrls } from "@dl/manifest";
import fc from "fast-check";
import { expect, test } from "vitest";
import { A, B, pathsOf, read, urlsOf } from "./helpers.js";

test.each([
  ["  https://example.com/a.bin  ", "https://example.com/a.bin"],
  ["HTTPS://Example.COM/A.bin", "https://example.com/A.bin"],
  ['"https://example.com/a.bin"', "https://example.com/a.bin"],
  ["'https://example.com/a.bin',", "https://example.com/a.bin"],
  ["“https://example.com/a.bin”", "https://example.com/a.bin"],
  ["<https://example.com/a.bin>", "https://example.com/a.bin"],
  ["- https://example.com/a.bin", "https://example.com/a.bin"],
  ["https://example.com/my file.bin", "https://example.com/my%20file.bin"],
  ["https://example.com/a.bin # the big one", "https://example.com/a.bin"],
  ["https://example.com/a.bin\t# the big one", "https://example.com/a.bin"],
  ["https://example.com/a.bin#part", "https://example.com/a.bin"],
  ["\u00a0https://example.com/my\u00a0file.bin\u00a0\u200b", "https://example.com/my%20file.bin"],
  ["https://example.com/a b?q='1'#top", "https://example.com/a%20b?q='1'"],
  ["https://example.com/w_1,h_2/a;b.jpg", "https://example.com/w_1,h_2/a;b.jpg"],
  ["https://example.com/a%2Fb+c?sig=x%2By+z&q='1'", "https://example.com/a%2Fb+c?sig=x%2By+z&q='1'"],
])("%j means %s", async (line, url) => {
  expect(await read(line)).toMatchObject({ entries: [{ url, host: "example.com" }], problems: [] });
});

test("an entry's host and name agree with the URL standard", async () => {
  const segment = fc.constantFrom("a", "b.c", ".", "..", "%2e", "%2E%2e", "", ".x", "x;y");
  const origin = fc.constantFrom("http://EXAMPLE.com:80", "https://example.com:8443", "http://0x7f.1", "http://[::1]");
  const property = fc.asyncProperty(origin, fc.array(segment, { maxLength: 4 }), async (start, segments) => {
    const written = `${start}/${segments.join("/")}`;
    const { host, pathname } = new URL(written);
    const path = pathname.split("/").filter(Boolean).join("/") || "index";
    expect((await read(written, { keepPaths: true })).entries).toMatchObject([{ host, path }]);
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test("unusable lines are reported with their numbers and causes, and the rest is read", async () => {
  const { entries, problems } = await read(
    "My files\nhtps://me:secret@example.com/a\nexample.com/x\nhttps://example.com/ok\nwget https://a.com/2\nhttp://",
  );
  expect(entries).toMatchObject([{ line: 4, path: "ok" }]);
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringMatching(/^1 "My files" is not a URL/),
    '2 "htps://***@example.com/a" has none of the schemes https, http, ftp, ftps, sftp.',
    expect.stringMatching(/^3 .*Start it with http:\/\/ or https:\/\//),
    expect.stringMatching(/^5 .*own line/),
    expect.stringMatching(/^6 .*not a valid URL/),
  ]);
});

test("a title with a comma does not turn URLs with commas into a table", async () => {
  expect(await urlsOf("Images, resized\nhttps://example.com/w_1,h_2/a.jpg")).toEqual([
    "https://example.com/w_1,h_2/a.jpg",
  ]);
});

test("aria2's mirrors and options are read", async () => {
  const { entries } = await read(
    `https://example.com/a\thttps://example.org/a\n  dir=d\n\tout=x # 1.bin\n  checksum=sha-256=${A.toUpperCase()}\n  header=X-One: a: b\n  referer=https://example.net/\n  https://example.com/indented\n  checksum=md5=${"c".repeat(32)}`,
  );
  expect(entries).toEqual([
    {
      line: 1,
      url: "https://example.com/a",
      host: "example.com",
      mirrors: ["https://example.org/a"],
      path: "d/x # 1.bin",
      isNamed: true,
      checksum: { algorithm: "sha256", hex: A },
      headers: { "X-One": "a: b", Referer: "https://example.net/" },
    },
    expect.objectContaining({ path: "indented", checksum: { algorithm: "md5", hex: "c".repeat(32) } }),
  ]);
});

test("a list that aria2 rewrote is read as meant, with one note", async () => {
  const manifest = await read(
    "https://example.com/a\t\n gid=2089b05ecca3d829\n dir=\n split=4\nftp://example.com/b\thttps://example.com/b\t\n gid=1\n",
  );
  expect(manifest.entries.map(({ path, mirrors }) => [path, mirrors])).toEqual([
    ["a", undefined],
    ["b", ["ftp://example.com/b"]],
  ]);
  expect(manifest.problems).toEqual([]);
  expect(manifest.notes.filter((note) => note.includes("gid"))).toEqual([
    "These tuning options of aria2 are ignored: gid, split.",
  ]);
});

test("the options of an unusable line do not land on the entry before it", async () => {
  expect(await pathsOf("https://example.com/a\nhtps://example.com/b\n  out=b.bin")).toEqual(["a"]);
});

test.each(["checksum=sha-256=abc", `checksum=crc32=${A}`, `checksum: ${A}`, "header=secret-token"])(
  "an entry with %s is not fetched without it, and keeps its name for later",
  async (option) => {
    const { entries, problems } = await read(`https://example.com/1/a\n  ${option}\nhttps://example.com/2/a`);
    expect(entries).toMatchObject([{ path: "a-2" }]);
    expect(problems).toMatchObject([{ line: 1, isDownload: true, message: expect.not.stringContaining("secret") }]);
  },
);

test("an identical entry is fetched once, and one that differs is not", async () => {
  const url = "https://example.com/a";
  const { entries, duplicates } = await read(
    `${url}\n${url}\n${url}\n  out=b\n${url}\n  out=b\n${url}\n  checksum=${B}\n<${url}#x>`,
  );
  expect(entries.map(({ path }) => path)).toEqual(["a", "b", "a-2"]);
  expect(duplicates).toEqual([
    { line: 2, firstLine: 1 },
    { line: 5, firstLine: 3 },
    { line: 9, firstLine: 1 },
  ]);
});

test("relative paths start from the base, which is a folder even without its slash", async () => {
  const list = "crawl/seg1/part-0.gz\n./a b\nyear=2020/p\na:b\n/root.bin\nhttps://example.org/x";
  expect(await urlsOf(list, { base: "https://example.com/data" })).toEqual([
    "https://example.com/data/crawl/seg1/part-0.gz",
    "https://example.com/data/a%20b",
    "https://example.com/data/year=2020/p",
    "https://example.com/data/a:b",
    "https://example.com/root.bin",
    "https://example.org/x",
  ]);
  expect((await read("crawl/a.gz")).problems[0].message).toContain("--base");
  await expect(read("a", { base: "example.com" })).rejects.toThrow("not a URL");
});

test("a token in the base's query goes with its paths, and to no other host", async () => {
  expect(await urlsOf("a\n//example.org/b", { base: "https://example.com/d?sig='1'" })).toEqual([
    "https://example.com/d/a?sig='1'",
    "https://example.org/b",
  ]);
});

test("a list of comments is empty", async () => {
  expect(await read("# url\n\n   # more\n")).toEqual({
    entries: [],
    sources: [],
    problems: [],
    duplicates: [],
    notes: [],
  });
});

test.each([
  ["My files", false],
  ["and/or more", false],
  ["notes.txt", false],
  ["htp://example.com/a", true],
  ["https:/example.com/a", true],
  ["https//example.com/a", true],
  ["example.com/a", true],
  ["www.example.com", true],
  ["rsync://example.com/a", true],
  ["https://example.com:99999/a", true],
  ["curl -O https://example.com/a", true],
  ["crawl/part-0.gz", true],
  ["Taken from https://example.com/study", false],
  ["a.zip https://example.com/1", true],
])("the unusable line %j stands for a missing file: %s", async (line, isDownload) => {
  expect((await read(`${line}\nhttps://example.com/ok`, { isAddress: () => false })).problems).toMatchObject([
    { line: 1, isDownload },
  ]);
});

test.each(["%s, %s", "%s %s", '"%s", "%s",', "%s,\n%s,,", "- %s\n2. %s"])("%j is two files", async (form) => {
  const urls = ["https://example.com/a", "ftps://example.com/b"];
  const left = [...urls];
  expect(await urlsOf(form.replaceAll("%s", () => left.shift()))).toEqual(urls);
});

test("addresses with a scheme of their own, and magnet links, are sources; an http line stays one file", async () => {
  const list =
    "hf://org/model\n  dir=../m\n  out=a/small\n- s3://b/set/\n<doi:10.1/x>\nmagnet:?xt=urn:btih:1\nftp://example.com/e/\nhttps://example.com/d/";
  expect(await read(list, { base: "https://example.org/" })).toMatchObject({
    entries: [{ path: "d" }],
    sources: [
      { line: 1, address: "hf://org/model", dir: "m/a", out: "small" },
      { line: 4, address: "s3://b/set/", dir: "", out: undefined },
      { line: 5, address: "doi:10.1/x" },
      { line: 6, address: "magnet:?xt=urn:btih:1" },
      { line: 7, address: "ftp://example.com/e/" },
    ],
    problems: [],
  });
});

test("aria2's logins become a header, for the URL's protocol alone", async () => {
  const options = "\n  http-passwd=p:w\n  http-user=ada\n  ftp-user=bob\n";
  const { entries, notes } = await read(`https://example.com/a${options}ftp://example.com/b${options}`);
  expect(entries.map(({ headers }) => atob(headers.Authorization.slice(6)))).toEqual(["ada:p:w", "bob:"]);
  expect(notes).toEqual([]);
});

test("a list from a URL has that URL's folder as its base", async () => {
  const listUrl = "https://example.com/v1/files.txt?format=plain";
  expect(await urlsOf("a.zarr/0\nb", { listUrl })).toEqual([
    "https://example.com/v1/a.zarr/0",
    "https://example.com/v1/b",
  ]);
});

test("words before a URL are a title only above a usable line", async () => {
  const { problems } = await read("One: https://example.com/1\nTwo: https://example.com/2");
  expect(problems).toMatchObject([{ isDownload: true }, { isDownload: true }]);
});

test("URLs that are given one by one are taken to the letter", () => {
  const urls = ["a,", "b;", `c,${A}`, "d,https://example.org/e"].map((path) => `https://example.com/${path}`);
  expect(
    listOfUrls(urls)
      .read()
      .head.map(({ url }) => url),
  ).toEqual(urls);
});

test("the caller says which lines are addresses to be listed", async () => {
  const isAddress = (text) => text.includes("/tree/");
  expect(await read("<https://example.com/m/tree/main>\nhttps://example.com/a\nhf://o/m", { isAddress })).toMatchObject(
    {
      sources: [{ line: 1, address: "https://example.com/m/tree/main" }],
      entries: [{ line: 2 }],
      problems: [{ line: 3, isDownload: true }],
    },
  );
});
