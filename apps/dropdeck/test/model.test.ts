// Random histories of a folder, its source and its user. MODEL_SEEDS=200 tries many more.
import { existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, filesContaining, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startS3 } from "../../../packages/sources/test/stand-ins.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);

const SEEDS = Array.from({ length: Number(process.env.MODEL_SEEDS ?? 2) }, (_, seed) => seed);
const ROUNDS = 5;
const CHANGES_A_ROUND = 6;

function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

/** Lines that share a few names, so that editing the list moves files between paths. */
async function listSource(ws, files, random) {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(files.get(exchange.path.slice(1))) });
  let order = [];
  const hasChecksum = (name) => name.startsWith("0");
  return {
    origin,
    names: ["0", "1", "2"].flatMap((folder) => ["a", "b", "c"].map((name) => `${folder}/${name}`)),
    prepare() {
      order = [...files.keys()];
      if (random.below(2)) order.reverse();
      const checksumOf = (name) => (hasChecksum(name) ? `\n  checksum=sha-256=${files.get(name).sha256()}` : "");
      ws.write("list.txt", order.map((name) => origin.url(`/${name}`) + checksumOf(name)).join("\n"));
      return ["list.txt"];
    },
    wanted: () =>
      order.map((name, index) => {
        const earlier = order.slice(0, index).filter((each) => each.at(-1) === name.at(-1)).length;
        return [name.at(-1) + (earlier > 0 ? `-${earlier + 1}` : ""), name];
      }),
  };
}

async function bucketSource(_, files) {
  // With no size to go by, the stand-in sorts the keys anew for each listing.
  const origin = await startS3({
    keys: () => files.keys(),
    get: (key) => files.get(key),
    has: (key) => files.has(key),
  });
  return {
    origin,
    names: ["a", "b", "c", "d/a", "d/b", "d/e/a", "f/a", "f/b"],
    prepare: () => ["s3://store/", "--endpoint", origin.url(), "--delete"],
    wanted: () => [...files.keys()].map((name) => [name, name]),
  };
}

test.each(SEEDS)("after history %i the folder is the server's, and all that the user wrote is in it", async (seed) => {
  const random = randomFrom(seed);
  const ws = workspace();
  const files = new Map();
  const source = await (seed % 2 ? bucketSource : listSource)(ws, files, random);
  // Every version has one size and one date, and earlier ones come back.
  const versions = Array.from({ length: 6 }, (_, id) => testFile(`version ${id}`.padEnd(16)));
  for (const name of source.names) files.set(name, random.pick(versions));
  source.prepare();

  let written = [];
  let marks = 0;
  const ownFile = () => `out/${random.pick(source.wanted())[0]}`;
  const textOf = (path) => (existsSync(ws.path(path)) ? readFileSync(ws.path(path), "utf8") : "");
  const discard = (path) => {
    written = written.filter((mark) => !textOf(path).includes(mark));
    rmSync(ws.path(path), { force: true });
  };
  const write = (path, before) => {
    written.push(`<mine ${marks++}>`);
    ws.write(path, before + written.at(-1).padEnd(16));
  };
  const changes = [
    () => files.set(random.pick(source.names), random.pick(versions)),
    () => files.set(random.pick([...files.keys()]), random.pick(versions)),
    () => files.size > 3 && files.delete(random.pick([...files.keys()])),
    (path) => write(path, textOf(path)),
    (path) => [discard(path), write(path, "")],
    (path) => discard(path),
    (path) => textOf(path) && utimesSync(ws.path(path), 1_800_000_000 + marks++, 1_800_000_000 + marks++),
    () => random.below(4) === 0 && rmSync(ws.path("out/.dropdeck/record"), { recursive: true, force: true }),
  ];
  const start = (args, ...flags) => ws.start(["fetch", ...args, "--out", "out", "--apply", ...flags]);
  const runs = [
    async (args) => expect(await start(args).result).toMatchObject({ code: 0 }),
    async (args) => {
      const results = await Promise.all(["1/2", "2/2"].map((shard) => start(args, "--shard", shard).result));
      expect(results).toMatchObject([{ code: 0 }, { code: 0 }]);
    },
    ...Array(2).fill(async (args) => {
      const { child, result } = start(args, "--per-host-concurrency", "1");
      const fatal = source.origin.requests.length + 2 + random.below(5);
      const timer = setInterval(() => source.origin.requests.length >= fatal && child.kill("SIGKILL"), 1);
      await result.finally(() => clearInterval(timer));
    }),
  ];

  for (let round = 0; round < ROUNDS; round++) {
    await (round === 0 ? runs[0] : random.pick(runs))(source.prepare());
    for (let change = 0; change < CHANGES_A_ROUND; change++) random.pick(changes)(ownFile());
  }
  await runs[0](source.prepare());

  const wanted = source.wanted().map(([path, name]) => [path, String(files.get(name).bytes())]);
  expect(ws.contents()).toMatchObject(Object.fromEntries(wanted));
  expect(written.filter((mark) => filesContaining(ws.path("out"), mark).length === 0)).toEqual([]);
});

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
