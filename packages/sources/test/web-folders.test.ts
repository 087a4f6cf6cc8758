import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, hasPrograms, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { INDEX_SERVERS } from "./real-servers.ts";
import { html, startWebFolder } from "./stand-ins.ts";
import { filesAt, list } from "./support.ts";

afterEach(cleanUp);

const PATHS = [
  "75% a+b&c.txt",
  `${"long-name-".repeat(8)}.dat`,
  "same/same/same/same/x",
  "sub dir/12:30 é?#.csv",
  "sub dir/deep/y",
  "v1.2.d/page.html/z",
];

describe.each(INDEX_SERVERS)("the index of $name", ({ program, start, showsDates }) => {
  test.skipIf(program && !hasPrograms(program))(
    "is listed whole, without what is beside it or a link round in a circle",
    async () => {
      const root = tempFolder();
      for (const path of PATHS) writeInto(root, `pub/set 1/${path}`, path);
      writeInto(root, "pub/set 12/beside", "");
      symlinkSync("..", join(root, "pub/set 1/sub dir/deep/back"));
      const address = `${await start(root)}/pub/set%201/`;

      const { paths, problems, notes, entries, bytesOf, name } = await list(address);
      expect({ paths, problems, name }).toEqual({ paths: PATHS, problems: [], name: "set 1" });
      expect(notes).toEqual([expect.stringContaining("sub dir/deep/back/ leads to a folder that is listed already")]);
      for (const entry of entries) expect(String(await bytesOf(entry))).toBe(entry.path);
      expect(entries.map(({ sizeHint }) => sizeHint === undefined)).toEqual(PATHS.map(() => !showsDates));

      writeInto(root, `pub/set 1/${PATHS[2]}`, "x".repeat(5000));
      const changed = (await list(address)).entries.filter((entry, index) => entry.version !== entries[index].version);
      expect(changed.map(({ path }) => path)).toEqual(showsDates ? [PATHS[2]] : []);
    },
  );
});

test.each([
  [
    "IIS",
    '<title>host - /pub/</title><pre><A HREF="/">[To Parent]</A><br> 1/2/2024  3:04 PM  5 <A HREF="/pub/a">a</A><br> 1/2/2024  3:05 PM  6 <A HREF="/pub/b">b</A><br></pre>',
  ],
  ["Go", '<!doctype html>\n<pre>\n<a href="a">a</a>\n<a href="b">b</a>\n</pre>'],
])("the index of %s is read, and no file gets its neighbour's date", async (_, page) => {
  const server = await startWebFolder(filesAt("a", "b"));
  server.route("/pub/", (exchange) => html(exchange, page));
  const { entries } = await list(server.url("/pub/"));
  expect(entries.map(({ path, version }) => [path, version])).toEqual([
    ["a", undefined],
    ["b", undefined],
  ]);
});

test("links above, beside or away from the folder are never asked for", async () => {
  const [server, other] = [await startOrigin(), await startOrigin()];
  const links = [
    "..",
    "/",
    "/pub2/",
    "/pub",
    "?C=N;O=D",
    "#top",
    "a?download",
    "%2e%2e/x/",
    other.url("/pub/x/"),
    "mailto:a@example.com",
    "./a",
    "/pub/b",
    "a",
  ];
  server.route("/pub/", (exchange) =>
    html(exchange, `<h1>Index of /pub</h1>${links.map((link) => `<a href="${link}">x</a>`)}`),
  );
  expect((await list(server.url("/pub/"))).paths).toEqual(["a", "b"]);
  expect([...server.requests, ...other.requests].filter(({ path }) => !/^\/pub\/([ab]\/?)?$/.test(path))).toEqual([]);
});

test.each([
  ["an error", (exchange) => exchange.reply(403), "HTTP 403"],
  [
    "a page",
    (exchange) => html(exchange, '<title>Index of recipes</title><a href="more/">more</a>'),
    "not the index of a folder",
  ],
  ["a redirect to the top", (exchange) => exchange.redirect("/pub/"), "redirects to"],
  ["a page that names it", (exchange) => html(exchange, "<h1>Sign in to see /pub/bad/</h1>"), "not the index"],
  ["a file", (exchange) => exchange.reply(200, { "content-type": "application/json" }, "{}"), "not the index"],
  ["a redirect out of the address", (exchange) => exchange.redirect("/login/"), "redirects to"],
])("a folder that answers with %s is a problem, and the rest is listed", async (_, answer, cause) => {
  const server = await startWebFolder(filesAt("bad/a", "good/b"));
  server.route("/pub/bad/", answer);
  const listing = await list(server.url("/pub/"));
  expect(listing).toMatchObject({
    paths: ["good/b"],
    problems: [expect.stringContaining(cause)],
  });
  expect(["", "good", "bad", "bad/deep"].map(listing.isListed)).toEqual([true, true, false, false]);
  expect(server.requests).toHaveLength(3);
});

test("a folder that cannot hold a wanted file is not listed", async () => {
  const server = await startWebFolder(filesAt("a/raw/1", "a/x/2", "b/x/3"));
  expect((await list(server.url("/pub/"), { include: ["a/**"], exclude: ["raw"] })).paths).toEqual(["a/x/2"]);
  expect(server.requests.map(({ path }) => path)).toEqual(["/pub/", "/pub/a/", "/pub/a/x/"]);
});

test("a server that makes up folders is stopped at the limit of depth", async () => {
  const fallback = (exchange) => html(exchange, `<title>Index of /</title><a href="${exchange.index}/">next</a>`);
  expect((await list((await startOrigin({ fallback })).url("/"))).problems).toEqual([
    expect.stringContaining("over 64 folders deep"),
  ]);
});

test("a login in the address is used for its server, and kept out of the entries", async () => {
  const server = await startWebFolder(filesAt("sub/a"));
  const { id, entries, bytesOf } = await list(`http://ann:p%40ss@${server.host}/pub/`);
  await bytesOf(entries[0]);
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(3).fill(`Basic ${btoa("ann:p@ss")}`),
  );
  expect(JSON.stringify([id, entries])).not.toContain("ann");
});

test("a URL that ends in a slash but serves a file is that file", async () => {
  const server = await startOrigin();
  const url = server.serve("/report/", testFile(100), { headers: { "content-type": "application/pdf" } });
  expect(await list(url)).toMatchObject({ isPlainUrl: true, isSingleFile: true, entries: [{ url }] });
});

test("at the top of a site, the links of a footer are not taken for rows", async () => {
  const row = '<pre><a href="a">a</a>  01-Sep-2026 10:00  5\n<a href="undated/">undated/</a>\n</pre>';
  const page = `<h1>Index of /</h1>${row}<a href="/policy.html">Policy</a> <a href="/about/">About</a>`;
  const server = await startOrigin({ fallback: (exchange) => html(exchange, "<h1>Index of /undated</h1>") });
  server.route("/", (exchange) => html(exchange, page));
  expect((await list(server.url("/"))).paths).toEqual(["a"]);
  expect(server.requests.map(({ path }) => path)).toEqual(["/", "/undated/"]);
});

test("a folder whose link lacks its slash is entered, and a link in the other scheme is followed in ours", async () => {
  const server = await startWebFolder(filesAt("a", "sub/b"));
  const page = `<h1>Index of /pub</h1><a href="https://${server.host}/pub/a">a</a><a href="sub">sub/</a>`;
  server.route("/pub/", (exchange) => html(exchange, page));
  const { entries } = await list(server.url("/pub/"));
  expect(entries.map(({ url }) => url)).toEqual([server.url("/pub/a"), server.url("/pub/sub/b")]);
});

test("an index with no files is a problem", async () => {
  const server = await startOrigin({ fallback: (exchange) => html(exchange, "<h1>Index of /pub</h1>") });
  const { problems } = await list(server.url("/pub/"), { filter: undefined });
  expect(problems).toEqual([expect.stringContaining("There are no files")]);
});

/** Serves `pages` by their path and query, and anything else as a file. */
const startPages = (pages) =>
  startOrigin({
    fallback: (exchange) =>
      pages[exchange.target] === undefined
        ? exchange.reply(200, { "content-type": "application/octet-stream" }, "data")
        : html(exchange, pages[exchange.target]),
  });
const row = (href, label = href) => `<tr><td><a href="${href}">${label}</a><td>2021-03-04 05:06<td>4</tr>`;

test.each([
  ["rows under any title", { "/p/": `<h1>一覧</h1>${row("a") + row("s/")}`, "/p/s/": row("/p/s/b", "b") }],
  ["a script's folders", { "/p/": row("a") + row("?dir=s", "s"), "/p/?dir=s": row("s/b", "b") + row("?dir=.", "..") }],
  ["folders' own pages", { "/p/": row("a?raw=1", "a") + row("s/index.html", "s"), "/p/s/": row("b") }],
  [
    "folders that are served with no slash",
    { "/p/": `<pre><a href="/p/a">a</a>\n<a href="/p/s">s</a></pre>`, "/p/s": row("/p/s/b", "b"), "/p/s/": row("b") },
  ],
  [
    "XRootD's rows",
    {
      "/p/":
        '<tr><td>---r--<td>2<td>02 Jan 2027 14:24:23<td><a href="/p//a">a</a><tr><td>d--r-x<td>4096<td>02 Jan 2027 14:24:23<td><a href="/p//s">s</a>',
      "/p/s/": row("/p/s//b", "b"),
    },
  ],
  ["a file with a folder's icon", { "/p/": row("a", '<i class="folder"></i>a') + row("s/"), "/p/s/": row("b") }],
  [
    "numbered pages",
    { "/p/": `${row("a")}<a href="?p=2">2</a>`, "/p/?p=2": `${row("s/")}<a href="?p=2">2</a>`, "/p/s/": row("b") },
  ],
  [
    "a next page of another name",
    { "/p/": `${row("a")}<a rel=next href="2.html">→</a>`, "/p/2.html": row("s/"), "/p/s/": row("b") },
  ],
])("an index of %s is listed whole", async (_, pages) => {
  expect(await list((await startPages(pages)).url("/p/"))).toMatchObject({ paths: ["a", "s/b"], problems: [] });
});

test.each([
  '<nav><a href="about/">About</a> <a href="blog/">Blog</a> <a href="shop/">Shop</a></nav>',
  '<li><a href="first-post/">My first post</a> 2021-03-04<li><a href="second/">Another</a> 2021-03-05',
])("a site's own page is no index (%#)", async (page) => {
  await expect(list((await startPages({ "/": page })).url("/"))).rejects.toThrow("is not the index of a folder");
});

test("a next page that fails, and a row that leads elsewhere, are problems unless they are excluded", async () => {
  const server = await startPages({
    "/p/": row("a") + row("s/") + row("/get.php?file=b.zip", "b.zip"),
    "/p/s/": `${row("c")}<a href="?page=2">Next</a>`,
  });
  const { paths, problems, isListed } = await list(server.url("/p/"));
  expect([paths, isListed("")]).toEqual([["a"], false]);
  expect(problems).toEqual([
    expect.stringContaining("b.zip is in the index"),
    expect.stringContaining("not the index"),
  ]);
  expect((await list(server.url("/p/"), { exclude: ["*.zip", "s"] })).problems).toEqual([]);
});

test.each([
  ["ftp://elsewhere.example/b.zip", 1],
  ["/store/b.zip", 1],
  ["s/b.zip", 0],
])("a plain row that leads to %s makes %i problems", async (href, count) => {
  const heading = "<h1>Index of /p/</h1>";
  const server = await startPages({
    "/p/": `${heading}<li><a href="s/">s/</a><li><a href="${href}">b.zip</a>`,
    "/p/s/": row("b.zip"),
  });
  expect((await list(server.url("/p/"))).problems).toHaveLength(count);
});

test("a folder that redirects inside the address is left out only if its files are listed anyway", async () => {
  const server = await startWebFolder(filesAt("closed/a", "latest/a", "v2/a"));
  server.route("/pub/latest/", (exchange) => exchange.redirect("/pub/v2/"));
  server.route("/pub/closed/", (exchange) => exchange.redirect("/pub/login/"));
  server.route("/pub/login/", (exchange) => html(exchange, "<h1>Sign in</h1>"));
  const all = await list(server.url("/pub/"));
  expect(all).toMatchObject({ paths: ["v2/a"], problems: [expect.stringContaining("/pub/login/ is not the index")] });
  expect(["v2", "latest", "closed"].map(all.isListed)).toEqual([true, false, false]);
  expect((await list(server.url("/pub/"), { include: ["/latest"] })).paths).toEqual(["latest/a"]);
});

test("an address with no slash can be opened as the same folder", async () => {
  const server = await startWebFolder(filesAt("a"));
  server.route("/pub", (exchange) => exchange.redirect("/pub/"));
  const { id, entries } = await list(server.url("/pub/"));
  expect(await list(server.url("/pub"), { as: "folder" })).toMatchObject({ id, entries });
});

test("of many rows that could be folders, only a sample is asked about", async () => {
  const names = Array.from({ length: 100 }, (_, n) => `${n}.jpg`);
  const server = await startPages({
    "/p/": `<pre>${names.map((name) => `<a href="${name}">${name}</a>\n`).join("")}</pre>`,
  });
  expect((await list(server.url("/p/"))).paths).toEqual(names.sort());
  expect(server.requests).toHaveLength(33);
});
