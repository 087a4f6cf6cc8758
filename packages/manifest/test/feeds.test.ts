import { expect, test } from "vitest";
import { pathsOf, read } from "./helpers.ts";

const X = "https://example.com";
const episode = (
  id,
  title = "News",
) => `<item><title>${title}</title><guid>${id}</guid><itunes:title>Other</itunes:title>
  <pubDate>Mon, 02 Mar 2026 23:30:00 -0800</pubDate>
  <enclosure url="${X}/${id}/default.mp3?a=1&amp;b=2" length="1" type="audio/mpeg"/></item>`;
const rss = (...items) =>
  `<?xml version="1.0"?>\n<!-- made by hand -->\n<rss version="2.0"><channel><title>Show</title>${items.join("")}</channel></rss>`;

test("an episode is named by its own day, title and id, and its stated length is not used", async () => {
  const { entries } = await read(rss(episode("e1", "<![CDATA[AC/DC: a & b?]]>"), "<item><title>Words</title></item>"));
  expect(entries).toMatchObject([
    { url: `${X}/e1/default.mp3?a=1&b=2`, path: expect.stringMatching(/^2026-03-02 AC-DC_ a & b_ \[\w{6}\]\.mp3$/) },
  ]);
  expect(entries[0].size).toBeUndefined();
});

test("no name shifts as episodes come and go, though their days and titles are alike", async () => {
  const [before, after] = [
    await pathsOf(rss(episode("e2"), episode("e1"))),
    await pathsOf(rss(episode("e3"), episode("e2"))),
  ];
  expect(after[1]).toBe(before[0]);
  expect(new Set([...before, ...after]).size).toBe(3);
});

test("other files keep their names, in a folder for their entry", async () => {
  const links = ["a.zip", "b.zip"].map((name) => `<link rel="enclosure" href="tiles/${name}"/>`).join("");
  const atom = `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>Caf\xe9</title><link href="page"/>${links}</entry></feed>`;
  const bytes = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${atom}`, "latin1");
  const { entries } = await read(bytes, { listUrl: `${X}/feed` });
  expect(entries.map(({ url, path }) => `${url} ${path.replace(/\[\w+\]/, "[]")}`)).toEqual([
    `${X}/tiles/a.zip Café []/a.zip`,
    `${X}/tiles/b.zip Café []/b.zip`,
  ]);
});

test.each([
  [rss(episode("e1"), episode("e2")).slice(0, -200), "cut short"],
  [`<rss>${"<a>".repeat(100_000)}`, "damaged"],
  [rss("<item><title>Words</title></item>"), "no enclosures"],
])("a feed that is not whole, or has no files, is refused", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(cause);
});

test("a link is relative to xml:base and the feed, and a type may have any case or parameters", async () => {
  const entry = (base) =>
    `<entry${base}><id>${base.length}</id><link rel="enclosure" href="get" type="Audio/MPEG; q=1"/></entry>`;
  const text = `<feed xml:base="../media/">${entry(' xml:base="one/"')}${entry("")}</feed>`;
  const { entries } = await read(text, { listUrl: `${X}/show/feed` });
  expect(entries.map(({ url, path }) => url + path.slice(-5))).toEqual([
    `${X}/media/one/get].mp3`,
    `${X}/media/get].mp3`,
  ]);
});
