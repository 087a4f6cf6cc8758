// Random histories of two web folders that fail, page and cache. MODEL_SEEDS=200 tries many more.

import { sync, verify } from "@dl/folder-sync";
import { cleanUp, filesContaining, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { randomFrom } from "../../../tools/test/histories/random.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);

/** Two web folders whose names overlap, behind a cache. A file's text is its address and the hour of its version. */
async function webFolders() {
  const site = { hours: new Map(), cached: new Map(), faults: new Map() };
  const dateOf = (hour) => new Date(Date.UTC(2024, 2, 4, hour));
  const page = (exchange, html) => exchange.reply(200, { "content-type": "text/html" }, html);

  function index(exchange, folder) {
    const fault = site.faults.get(folder);
    if (fault === "refuses") return exchange.reply(403);
    if (fault === "redirects") return exchange.redirect(`/${folder.split("/")[1]}/login/`);
    if (fault === "is down") return exchange.reply(200, { "content-type": "text/plain" }, "Back soon.");
    const below = [...site.hours.keys()].filter((name) => name.startsWith(folder));
    const rows = [...new Set(below.map((name) => /^[^/]*\/?/.exec(name.slice(folder.length))[0]))].map((name) => {
      const date = dateOf(site.hours.get(folder + name) ?? 0).toISOString();
      return `<a href="${name}">${name}</a>  ${date.slice(0, 10)} ${date.slice(11, 16)}  -\n`;
    });
    const isSecond = exchange.target.endsWith("?page=2");
    const shown = fault === "pages" ? (isSecond ? rows.slice(1) : rows.slice(0, 1)) : rows;
    const next = fault === "pages" && !isSecond ? '<a rel="next" href="?page=2">Next</a>' : "";
    return page(exchange, `<title>Index of ${folder}</title><pre>${shown.join("")}</pre>${next}`);
  }

  const origin = await startOrigin({
    fallback(exchange) {
      const { path } = exchange;
      if (path.endsWith("/login/")) return page(exchange, "<h1>Sign in</h1>");
      if (path.endsWith("/")) return index(exchange, path);
      const hour = site.cached.get(path) ?? site.hours.get(path);
      return exchange.send(
        testFile(textOf(path, hour), { etag: `"${hour}"`, lastModified: dateOf(hour).toUTCString() }),
      );
    },
  });
  const textOf = (name, hour = site.hours.get(name)) => `${name} ${String(hour).padStart(4)}`;
  return { ...site, origin, textOf };
}

const WEB_SEEDS = Array.from({ length: Number(process.env.MODEL_SEEDS ?? 4) }, (_, seed) => seed);

test.each(WEB_SEEDS)("history %i of two addresses in one folder loses nothing, and ends whole", async (seed) => {
  const random = randomFrom(seed);
  const ws = workspace();
  const { origin, hours, cached, faults, textOf } = await webFolders();
  const tops = ["/one/", "/two/"];
  const names = tops.flatMap((top) => ["a.csv", "b.txt", "d/a.csv", "d/b.txt", "d/e/c.csv"].map((name) => top + name));
  const folders = tops.flatMap((top) => [top, `${top}d/`, `${top}d/e/`]);
  for (const name of names) hours.set(name, 0);
  const sourceOf = (text) => text.split(" ")[0];
  const succeeds = (promise) =>
    promise.then(Boolean, (error) => (error.code === "unknown" ? Promise.reject(error) : false));
  const run = (some, options) =>
    succeeds(sync(some.map(origin.url), ws.path("out"), { delete: true, retries: 0, proxy: "off", ...options }));
  const expectWhole = (some) => {
    const isOurs = (text) => some.some((top) => text.startsWith(top));
    const wanted = [...hours.keys()].filter(isOurs).map((name) => textOf(name));
    expect(Object.values(ws.contents()).filter(isOurs).sort()).toEqual(wanted.sort());
  };
  expect(await run(tops)).toBe(true);

  for (let hour = 1; hour <= 8; hour++) {
    for (const name of [random.pick(names), random.pick(names), random.pick(names)]) {
      if (hours.has(name) && random.below(3) === 0) cached.set(name, cached.get(name) ?? hours.get(name));
      if (random.below(4) === 0 && !/^\/\w+\/a/.test(name)) hours.delete(name);
      else hours.set(name, hour);
    }
    if (random.below(2)) faults.set(random.pick(folders), random.pick(["refuses", "redirects", "is down", "pages"]));
    const some = random.pick([tops, [tops[0]], [tops[1]]]);
    const filter = random.pick([{}, {}, { include: ["/**.csv"] }, { include: ["*.csv"] }, { exclude: ["d/e/"] }]);
    const held = Object.values(ws.contents()).map(sourceOf);

    const isWhole = await run(some, filter);
    const lost = held.filter((name) => hours.has(name) && filesContaining(ws.path("out"), `${name} `).length === 0);
    expect(lost).toEqual([]);
    if (!isWhole) expect(await succeeds(verify(ws.path("out")))).toBe(false);
    else if (cached.size === 0 && Object.keys(filter).length === 0) expectWhole(some);
    faults.clear();
    cached.clear();
  }
  expect(await run(tops)).toBe(true);
  expectWhole(tops);
  expect(await succeeds(verify(ws.path("out")))).toBe(true);
});
