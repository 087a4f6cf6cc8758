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
     <x:url xmlns:x="urn:other">http://x.example/a</x:url><url priority="1">rsync://d.example/a</url><metaurl mediatype="torrent">http://d.example/a.torrent</metaurl></file></metalink>`,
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
    ["size", `${url}<size>large</size>`],
    ["odd digest", `${url}<hash type="md5">12</hash>`],
    ["good", url],
  ];
  const listing = await openMetalink(
    Buffer.from(`<metalink>${files.map(([name, body]) => `<file name="${name}">${body}</file>`)}</metalink>`),
  );
  const paths = [];
  for await (const { path } of listing.entries) paths.push(path);
  expect([paths, listing.problems.length]).toEqual([["odd digest", "good"], 4]);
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

test("a journal's DOI is not Figshare's article of that number, and Figshare is not sent the user's token", async () => {
  const server = await startArchive(filesAt("a"));
  const options = { endpoint: server.url(), headers: { authorization: "Bearer own" } };
  await expect(list("doi:10.7554/journal.4242", options)).rejects.toThrow("whose files cannot be listed");
  expect(server.requests.filter(({ path, headers }) => path.startsWith("/v2/") && headers.authorization)).toEqual([]);
});

test("a digest that is none leaves its file unchecked, with a note", async () => {
  const server = await startArchive(filesAt());
  const files = [`md5:${md5}`, `multipart:${md5}-2`].map((checksum, key) => ({ key: `${key}`, size: 1, checksum }));
  server.route("/api/records/1", (exchange) => json(exchange, { id: 1, files }));
  const { entries, notes } = await list("zenodo:1", { endpoint: server.url() });
  expect([entries.map(({ checksum }) => checksum?.hex), notes.length]).toEqual([[md5, undefined], 1]);
});

test("Metalinks that differ only in their query are different addresses, and any URL can be read as one", async () => {
  const server = await startArchive(filesAt());
  server.route("/order", (exchange) =>
    exchange.reply(200, {}, '<metalink><file name="a"><url>http://a.example/a</url></file></metalink>'),
  );
  const idOf = async (query) => (await list(server.url(`/order?${query}`), { as: "metalink" })).id;
  const ids = await Promise.all(["key=rain", "key=wind", "key=rain"].map(idOf));
  expect([new Set(ids).size, ids.join().includes("rain")]).toEqual([2, false]);
});

test.each([
  ["is cut short", '<metalink><file name="a"><url>http://a.example/a</url></file>', "not a whole Metalink"],
  ["is nested without end", `<metalink>${"<a>".repeat(100)}${"</a>".repeat(100)}</metalink>`, "not a whole Metalink"],
  [
    "has a file of endless parts",
    `<metalink><file>${"<url/>".repeat(100_000)}</file></metalink>`,
    "over 100,000 parts",
  ],
  ["has only unusable files", `<metalink>${"<file/>".repeat(1001)}</metalink>`, "Over 1000 files cannot be used"],
])("a Metalink that %s is refused", async (_, text, cause) => {
  await expect(openMetalink(Buffer.from(text))).rejects.toThrow(cause);
});
