// What every source promises.
import { classify, serviceOf } from "@dl/sources";
import { cleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import {
  digestOf,
  html,
  json,
  startArchive,
  startGoogleStorage,
  startHub,
  startS3,
  startWebFolder,
} from "./stand-ins.ts";
import { filesAt, list } from "./support.ts";

afterEach(cleanUp);

const PATHS = [
  "README.md",
  "Readme.md",
  "a b+c&d=e.txt",
  ...["1", "2", "3", "4"].map((name) => `more/${name}`),
  "raw/100%.bin",
  "raw/deep/x?#'.json",
  "t 12:30/é日本.csv",
  "z.json",
];

async function startMetalink(files) {
  const server = await startWebFolder(files);
  server.route("/set.meta4", (exchange) => {
    const describe = ([name, file]) =>
      `<file name="${name.replaceAll("&", "&amp;")}"><size>${file.size}</size><hash type="sha-256">${file.sha256()}</hash>
       <url>${server.url(`/pub/${name.split("/").map(encodeURIComponent).join("/")}`)}</url></file>`;
    exchange.reply(
      200,
      {},
      `<metalink xmlns="urn:ietf:params:xml:ns:metalink">${[...files].map(describe).join("")}</metalink>`,
    );
  });
  return server;
}

const paged = (start) => (files) => start(files, { pageSize: 2 });

describe.each([
  ["hf://team/set", paged(startHub)],
  ["https://huggingface.co/datasets/team/set/tree/main", paged(startHub)],
  ["s3://store", paged(startS3)],
  ["s3://store/", (files) => startS3(files, { pageSize: 2, isOld: true })],
  ["gs://store/", paged(startGoogleStorage)],
  ["SERVER/pub/", paged(startWebFolder)],
  ["zenodo:6", startArchive],
  ["SERVER/records/abcde-12345", startArchive],
  ["https://team.figshare.com/articles/dataset/A_title/4242/2", startArchive],
  ["SERVER/dataset.xhtml?persistentId=doi:10.5072/FK2/ABC", startArchive],
  ["doi:10.5281/zenodo.7", startArchive],
  ["doi:10.6084/m9.figshare.4242.v2", startArchive],
  ["doi:10.1184/R1/4242", startArchive],
  ["https://zenodo.org/doi/10.5281/zenodo.7", startArchive],
  ["https://doi.org/10.5072/FK2/ABC", startArchive],
  ["gh://team/tool", startArchive],
  ["SERVER/set.meta4", startMetalink],
])("%s", (address, start) => {
  const listAt = (server, options) =>
    list(address.replace("SERVER", server.url()), { endpoint: server.url(), ...options });

  test("lists each file once, at its exact path, with a URL, size and digest that are its own", async () => {
    const files = filesAt(...PATHS).set("z.json", testFile(2000));
    const { entries, paths, problems, bytesOf } = await listAt(await start(files));
    expect({ paths, problems }).toEqual({ paths: PATHS, problems: [] });
    expect(new Set(entries.map(({ key }) => key)).size).toBe(PATHS.length);
    for (const entry of entries) {
      const file = files.get(entry.path);
      expect(await bytesOf(entry), entry.url).toEqual(file.bytes());
      expect(entry.size ?? entry.sizeHint).toBe(file.size);
      if (!entry.checksum) continue;
      const { algorithm, hex } = entry.checksum;
      expect(hex).toBe(
        algorithm === "git-sha1" ? digestOf(file, "sha1", `blob ${file.size}\0`) : digestOf(file, algorithm),
      );
    }
  });

  test("shows a change in the changed file's mark alone, and keeps every key", async () => {
    const files = filesAt(...PATHS);
    const server = await start(files);
    const before = await listAt(server);
    files.set("z.json", testFile("longer than it was before the change\n"));
    const after = await listAt(server);
    const mark = ({ checksum, version }) => checksum?.hex ?? version;
    expect(after.entries.filter((entry, index) => mark(entry) !== mark(before.entries[index]))).toMatchObject([
      { path: "z.json" },
    ]);
    expect([after.id, ...after.entries.map(({ key }) => key)]).toEqual([
      before.id,
      ...before.entries.map(({ key }) => key),
    ]);
  });

  test("applies the filter", async () => {
    const { paths, isListed } = await listAt(await start(filesAt(...PATHS)), {
      include: ["*.json", "*.csv"],
      exclude: ["raw/**"],
    });
    expect(paths).toEqual(["t 12:30/é日本.csv", "z.json"]);
    expect(["", "t 12:30", "gone", "raw", "raw/deep"].map(isListed)).toEqual([true, true, true, false, false]);
  });

  test.each([
    ["a missing address", (exchange) => exchange.reply(404)],
    ["a login page", (exchange) => html(exchange, "<title>Sign in</title><a href='help/'>Help</a>")],
    ["half a document", (exchange) => html(exchange, "<ListBucketResult><Contents><Key>a</Key></Contents>")],
    ["another service's reply", (exchange) => json(exchange, { items: "none" }, { "content-type": "text/html" })],
  ])("never takes %s for an empty listing", async (_, fallback) => {
    await expect(listAt(await startOrigin({ fallback }))).rejects.toMatchObject({
      name: "DownloadError",
      hint: expect.any(String),
    });
  });
});

test.each([
  "https://example.com/a.bin",
  "https://example.com/get?folder=a/",
  "https://example.com/a?range={1..3}",
  "https://example.com/{6F9619FF-8B86}/a.bin",
  "https://example.com/records/7",
  "https://huggingface.co/team/set/resolve/main/a.bin",
  "https://huggingface.co/team/set/resolve/main/tree/a.bin",
  "https://huggingface.co/api/models",
  "https://zenodo.org/records/7/files/a.zip?download=1",
  "https://zenodo.org/api/records/7",
  "https://figshare.com/ndownloader/articles/4242/versions/2",
  "https://example.com/api/access/datafile/:persistentId?persistentId=doi:10.5072/A",
  "https://docs.google.com/spreadsheets/d/abc/export?format=csv",
  "https://github.com/team/tool/releases/download/v1/blob/a.bin",
  "https://dl.dropboxusercontent.com/s/abc/a.zip",
  "sftp://example.com/a",
])("%s is one file's URL", (address) => {
  expect(classify(address, { env: {} })).toBe("url");
});

test.each([
  ["list.txt", "list", "list"],
  ["C:\\lists\\a.torrent", "torrent", "list"],
  ["magnet:?xt=urn:btih:1", "torrent", "torrent"],
  ["HF://team/set", "listing", "listing"],
  ["https://hf.co/team/set:Q4_K_M", "listing", "listing"],
  ["https://example.com/pub/", "listing", "url"],
  ["https://example.com/a.torrent?key=1", "torrent", "url"],
  ["https://github.com/team/tool/blob/main/a.torrent", "listing", "listing"],
  ["ftp://example.com/pub/", "listing", "listing"],
])("%s is a %s as an argument, and a %s in a list", (text, ...kinds) => {
  expect([false, true].map((isInList) => classify(text, { isInList, env: {} }))).toEqual(kinds);
});

test("addresses are known to share a server by their scheme, and DOIs never are", () => {
  const addresses = ["hf://a/b", "HF://c/d", "zenodo:1", "doi:10.1/a", "https://example.com/"];
  expect(addresses.map(serviceOf)).toEqual(["hf", "hf", "zenodo", "doi:10.1/a", undefined]);
});
