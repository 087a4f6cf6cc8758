import { openMetalink } from "@dl/sources";
import { cleanUp, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { json, startArchive } from "./stand-ins.ts";
import { filesAt, list } from "./support.ts";

afterEach(cleanUp);

test("a DOI that leads to no repository says where it leads", async () => {
  const server = await startArchive(filesAt("a"));
  await expect(list("doi:10.1000/paper", { endpoint: server.url() })).rejects.toThrow(
    `leads to ${server.url("/journal/paper")}, whose`,
  );
});

test("a Figshare file that is only a link is named, and folders are kept", async () => {
  const server = await startArchive(filesAt());
  const file = { name: "a.txt", size: 1, download_url: server.url("/a"), computed_md5: "" };
  const files = [
    { ...file, id: 1 },
    { ...file, id: 2, name: "elsewhere", is_link_only: true },
  ];
  server.route("/v2/articles/9876", (exchange) => json(exchange, { files, folder_structure: { 1: "sub" } }));
  const listing = await list("https://figshare.com/articles/dataset/2024/9876", { endpoint: server.url("/v2") });
  expect(listing).toMatchObject({ paths: ["sub/a.txt"], notes: [expect.stringContaining("elsewhere is only a link")] });
});

test("a release is fetched through the API with a token, and github.com's token goes to no other server", async () => {
  const server = await startArchive(filesAt("a"));
  const env = { GH_TOKEN: "public", GH_ENTERPRISE_TOKEN: "own" };
  const { entries, bytesOf } = await list("gh://team/tool", { endpoint: server.url(), env });
  expect(String(await bytesOf(entries[0]))).toBe("content of a\n");
  await list("gh://team/tool", { endpoint: server.url(), env: { GH_TOKEN: "public" } });
  await list("gh://team/tool", { env, fetch: (url) => url.replace("https://api.github.com", server.url()) });
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([
    "Bearer own",
    "Bearer own",
    undefined,
    "Bearer public",
  ]);
});

const [md5, sha1] = ["a".repeat(32), "b".repeat(40)];

test.each([
  `<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="d/a.iso"><size>5</size>
     <hash type="md5">${md5}</hash><hash type="sha-1">${sha1}</hash><pieces type="sha-256"><hash>${"c".repeat(64)}</hash></pieces>
     <url>ftp://c.example/a</url><url priority="2">http://b.example/a</url><url priority="1"> https://a.example/a </url>
     <url priority="1">rsync://d.example/a</url><metaurl mediatype="torrent">http://d.example/a.torrent</metaurl></file></metalink>`,
  `\ufeff\r\n<?xml version="1.0"?><metalink version="3.0"><files><file name="d/a.iso"><size>5</size>
     <verification><hash type="sha1">${sha1.toUpperCase()}</hash><hash type="tiger">x</hash></verification>
     <resources><url>ftp://c.example/a</url><url preference="90">http://b.example/a</url><url preference="100">https://a.example/a</url>
     <url type="bittorrent" preference="100">http://d.example/a.torrent</url></resources></file></files></metalink>`,
])("a Metalink file gives its mirrors in order, its size and its strongest digest (%#)", async (text) => {
  expect(await list(writeInto(tempFolder(), "a.meta4", text))).toMatchObject({
    isSingleFile: true,
    entries: [
      {
        path: "d/a.iso",
        url: "https://a.example/a",
        mirrors: ["http://b.example/a", "ftp://c.example/a"],
        size: 5,
        checksum: { algorithm: "sha1", hex: sha1 },
      },
    ],
  });
});

test("a Metalink's unusable files are problems, and the rest is listed", async () => {
  const url = "<url>http://a.example/a</url>";
  const files = [
    ["../up", url],
    ["/root", url],
    ["none", ""],
    ["digest", `${url}<hash type="md5">12</hash>`],
    ["good", url],
  ];
  const listing = await openMetalink(
    Buffer.from(`<metalink>${files.map(([name, body]) => `<file name="${name}">${body}</file>`)}</metalink>`),
  );
  const paths = [];
  for await (const { path } of listing.entries) paths.push(path);
  expect([paths, listing.problems.length]).toEqual([["good"], 4]);
});

test("the user's token goes to the record's server, and not to the resolver", async () => {
  const server = await startArchive(filesAt("a"));
  await list("doi:10.5281/zenodo.7", { endpoint: server.url(), headers: { authorization: "Bearer own" } });
  expect(server.requests.filter(({ headers }) => headers.authorization).map(({ path }) => path)).toEqual([
    "/api/records/7",
  ]);
});

test("an asset that needs the token has an address of its own, by which it can be retried", async () => {
  const server = await startArchive(filesAt("a@1.zip", "b"));
  const options = { endpoint: server.url(), env: { GH_ENTERPRISE_TOKEN: "own" } };
  const [first] = (await list("gh://team/tool", options)).entries;
  expect(await list(first.address, options)).toMatchObject({ isSingleFile: true, entries: [first] });
});
