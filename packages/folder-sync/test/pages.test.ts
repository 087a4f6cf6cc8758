import { sync } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const filesIn = (folder) => listFiles(folder).filter((name) => !name.startsWith(".dropdeck/"));

/** A list of `portal.names`, two to a page. `pageOf` gives a page's body and headers. */
async function startPortal(pageOf) {
  const portal = { names: ["a", "b", "c", "d", "e"], pageOf };
  const origin = await startOrigin({
    fallback(exchange) {
      const { pathname, searchParams } = new URL(exchange.target, origin.url());
      if (pathname !== "/list") return exchange.send(testFile(pathname));
      const from = Number(searchParams.get("from"));
      const urls = portal.names.slice(from, from + 2).map((name) => origin.url(`/${name}.tif`));
      const [body, headers] = portal.pageOf(urls, urls.length > 0 ? `?from=${from + 2}` : undefined, from);
      if (typeof body === "number") return exchange.reply(body);
      exchange.send(testFile(typeof body === "string" ? body : JSON.stringify(body)), { headers });
    },
  });
  return Object.assign(portal, { origin, list: origin.url("/list") });
}

const files = (urls) => urls.map((url) => ({ url }));
const linked = (next) => (next ? { link: `</list>; rel="first", <${next}>; rel="next"` } : {});
const inBody = (urls, href) => [{ files: files(urls), links: href ? [{ rel: "next", href }] : [] }];

test.each([
  ["a link in the body", inBody],
  ["a key", (urls, next = null) => [{ next, results: files(urls) }]],
  ["a named link", (urls, href) => [{ _links: { next: href && { href } }, files: files(urls) }]],
  ["a key of its paging", (urls, next) => [{ paging: { next }, files: files(urls), links: [{ rel: "self" }] }]],
  ["a link that ends empty", (urls, href = null) => [{ files: files(urls), links: [{ rel: ["next"], href }] }]],
  ["a header", (urls, next) => [files(urls), linked(next)]],
  ["a table's header", (urls, next) => [["url,x", ...urls.map((url) => `${url},1`)].join("\n"), linked(next)]],
  [
    "a feed's link",
    (urls, next) => [
      `<rss><channel>${next ? `<atom:link rel="next" href="${next}"/>` : ""}${urls.map((url) => `<item><enclosure url="${url}"/></item>`).join("")}</channel></rss>`,
    ],
  ],
])("a list is followed through its pages by %s", async (_, pageOf) => {
  const { list } = await startPortal(pageOf);
  const folder = tempFolder();
  await sync([], folder, { list });
  expect(
    filesIn(folder)
      .map((path) => path.at(-5))
      .sort(),
  ).toEqual([..."abcde"]);
});

test.each([
  ["is refused", (urls, next, from) => (from ? [403] : inBody(urls, next)), "HTTP 403"],
  ["is a web page", (urls, next, from) => (from ? ["<html>Sign in</html>"] : inBody(urls, next)), "another format"],
  ["is an error", (urls, next, from) => (from ? [{ error: "busy" }] : inBody(urls, next)), "not like its first"],
  ["is the same page", (urls) => inBody(urls, "/list"), "read already"],
  ["takes a POST", (urls, href) => [{ files: files(urls), links: [{ rel: "next", href, method: "POST" }] }], "no link"],
  ["has only a token, in capitals", (urls) => [{ files: files(urls), NextToken: "t" }], "no link"],
  ["has only a token", (urls) => [{ files: files(urls), nextPageToken: "t" }], "no link"],
  ["has only a cursor", (urls) => [{ files: files(urls), next: "dXNlcjo0" }], "no link"],
])("where the next page %s, the run fails and deletes nothing", async (_, pageOf, cause) => {
  const portal = await startPortal(inBody);
  const folder = tempFolder();
  await sync([], folder, { list: portal.list });
  portal.pageOf = pageOf;
  await expect(sync([], folder, { list: portal.list, delete: true })).rejects.toThrow(cause);
  expect(filesIn(folder)).toHaveLength(5);
});

test("a limit reads no more pages than it needs", async () => {
  const { list, origin } = await startPortal(inBody);
  const folder = tempFolder();
  await sync([], folder, { list, limit: 3 });
  expect(filesIn(folder)).toEqual(["a.tif", "b.tif", "c.tif"]);
  expect(origin.requests.some(({ target }) => target.endsWith("from=4"))).toBe(false);
});

test("a saved first page gives its files, and fails for the rest", async () => {
  const url = (await startOrigin()).serve("/a.tif", testFile("a"));
  const list = writeInto(tempFolder(), "page.json", JSON.stringify(inBody([url], "?from=1")[0]));
  const folder = tempFolder();
  await expect(sync(list, folder)).rejects.toThrow("`list`");
  expect(filesIn(folder)).toEqual(["a.tif"]);
});

test("a file that is keyed as next is no page", async () => {
  const { list } = await startPortal(([a, b]) => [{ stable: { url: a }, next: { url: b } }]);
  expect((await sync([], tempFolder(), { list })).files).toHaveLength(2);
});
