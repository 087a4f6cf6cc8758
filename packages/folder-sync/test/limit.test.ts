import { join } from "node:path";
import { sync } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const filesIn = (folder) => listFiles(folder).filter((name) => !name.startsWith(".dropdeck/"));

/** Serves `site.paths` below /pub/, with an index for each folder. */
async function startSite(...paths) {
  const site = { paths };
  site.origin = await startOrigin({
    fallback(exchange) {
      const folder = exchange.path.slice("/pub/".length);
      if (exchange.path === "/pub") return exchange.redirect("/pub/");
      if (!exchange.path.endsWith("/")) return exchange.send(testFile(exchange.path));
      const below = site.paths.filter((path) => path.startsWith(folder));
      const names = new Set(below.map((path) => /^[^/]*\/?/.exec(path.slice(folder.length))[0]));
      const rows = Array.from(names, (name) => `<a href="${name}">${name}</a>\n`).join("");
      exchange.send(testFile(`<html><h1>Index of ${exchange.path}</h1><pre>${rows}</pre>`), {
        headers: { "content-type": "text/html" },
      });
    },
  });
  return site;
}

const SOURCES = {
  "a web folder": ({ origin }) => origin.url("/pub/"),
  "a web folder without its slash": ({ origin }) => origin.url("/pub"),
  "a list": ({ origin, paths }, beside) =>
    writeInto(beside, "list.txt", paths.map((path) => origin.url(`/pub/${path}`)).join("\n")),
  async "a lock"({ origin }, beside) {
    await sync(origin.url("/pub/"), tempFolder(), { writeLock: join(beside, "lock") });
    return join(beside, "lock");
  },
};

test.each(Object.keys(SOURCES))(
  "a limit on %s comes after the filters, and --delete keeps what lies past it",
  async (kind) => {
    const site = await startSite("b.txt", "c.md", "d.txt", "e.txt", "f.txt");
    const [folder, beside] = [tempFolder(), tempFolder()];
    await sync(await SOURCES[kind](site, beside), folder, { limit: 3, exclude: "*.md" });
    expect(filesIn(folder)).toEqual(["b.txt", "d.txt", "e.txt"]);
    site.paths = ["a.txt", "b.txt", "e.txt", "f.txt"];
    await sync(await SOURCES[kind](site, beside), folder, { limit: 1, delete: true });
    expect(filesIn(folder)).toEqual(["a.txt", "b.txt", "e.txt"]);
  },
);

test("a tree is listed in order, and no further than the limit needs", async () => {
  const { origin } = await startSite(...Array.from("abcdefgh", (name) => `${name}/1.txt`));
  const folder = tempFolder();
  await sync(origin.url("/pub/"), folder, { limit: 2 });
  expect(filesIn(folder)).toEqual(["a/1.txt", "b/1.txt"]);
  expect(origin.requests.filter(({ path }) => path === "/pub/h/")).toEqual([]);
});

test("a limit on a torrent is refused", async () => {
  await expect(sync(`magnet:?xt=urn:btih:${"a".repeat(40)}`, tempFolder(), { limit: 1, dht: "off" })).rejects.toThrow(
    "does not go with a torrent",
  );
});
