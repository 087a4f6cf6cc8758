// Seeded histories of some sources, a folder and its user, by every route. MODEL_SEEDS=500 tries many more, and
// MODEL_FIRST says where to start.
import { readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { serveQueue } from "@dl/queue-server";
import { cleanUp, runProcess, startOrigin, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, onTestFailed, test } from "vitest";
import { startDownload, waitForDownload } from "../../../apps/raycast-downloader/dist/index.js";
import { randomFrom } from "./random.js";
import { overlap, startSources, UNWRAPPING } from "./sources.js";
import { treeOf, userOf } from "./user.js";

afterEach(cleanUp);

const COUNT = Number(process.env.MODEL_SEEDS ?? (process.env.TEST_THOROUGHLY ? 24 : 4));
const SEEDS = Array.from({ length: COUNT }, (_, index) => index + Number(process.env.MODEL_FIRST ?? 0));
const STEPS = 12;

/** Dies just after one of its renames, which is when a file has its name and nothing says so yet. */
const FATAL_RENAME = `
  const fs = require("node:fs"), { renameSync } = fs;
  let left = Number(process.env.FATAL_RENAME);
  fs.renameSync = (...args) => { renameSync(...args); if (--left === 0) process.kill(process.pid, "SIGKILL"); };`;

function begin(seed) {
  const [cwd, random, story] = [tempFolder(), randomFrom(seed), []];
  onTestFailed(() => console.log(story.join("\n")));
  const preload = writeInto(cwd, "fatal-rename.cjs", FATAL_RENAME);
  async function command(app, args, fatalRename = 0) {
    const bin = join(import.meta.dirname, `../../../apps/${app}/dist/${app}.cjs`);
    const env = { FATAL_RENAME: String(fatalRename) };
    const { code, stdout, stderr } = await runProcess([process.execPath, "-r", preload, bin, ...args], { cwd, env });
    story.push(`  ${app} ${args.join(" ")}: ${code}\n${stdout}${stderr}`.trimEnd());
    return code === 0;
  }
  const out = join(cwd, "out");
  return { cwd, out, random, story, command, user: userOf(out, random) };
}

describe.skipIf(process.platform === "win32")("a synced folder", () => {
  test.each(SEEDS)("keeps every promise through history %i", async (seed) => {
    const { cwd, out, random, story, command, user } = begin(seed);
    const unpack = { ...(seed % 2 === 1 && UNWRAPPING), ...(seed % 4 === 3 && { subfolders: true }) };
    const world = await startSources(cwd, random, unpack);
    const { endpoint } = world;

    const hasBucket = (inputs) => inputs.some((input) => input.startsWith("s3:"));

    async function call(inputs, options, firstInputs = inputs) {
      const access = hasBucket(firstInputs) && { endpoint, noSignRequest: true };
      const given = { extract: true, retries: 0, proxy: "off", ...access, ...unpack, ...options };
      const result = await sync(inputs, out, given).catch((error) => error);
      story.push(`  sync ${JSON.stringify(options)}: ${result.message ?? result.notes.join(" ")}`);
      if (result instanceof Error && !result.failures && result.code !== "validation") throw result;
      return !(result instanceof Error);
    }
    const SOURCE_FLAGS = ["--extract"];
    const accessFlags = (inputs) => (hasBucket(inputs) ? ["--endpoint", endpoint, "--no-sign-request"] : []);
    if (unpack.nested) SOURCE_FLAGS.push("--nested", "--decompress", "--members", "!junk", "--name-encoding", "gbk");
    if (unpack.subfolders) SOURCE_FLAGS.push("--subfolders");
    const flagsOf = (options) => [
      ...[...SOURCE_FLAGS, "--out", "out", "--retries", "0"],
      ...(options.delete ? ["--delete"] : []),
      ...(options.limit ? ["--limit", `${options.limit}`] : []),
      ...options.exclude.flatMap((glob) => ["--exclude", glob]),
    ];

    /** Each says whether it ended well. */
    const routes = {
      call,
      fetch: (inputs, options) =>
        command("dropdeck", ["fetch", ...inputs, ...accessFlags(inputs), ...flagsOf(options), "--apply"]),
      killed: (inputs, options) =>
        command(
          "dropdeck",
          ["fetch", ...inputs, ...accessFlags(inputs), ...flagsOf(options), "--apply"],
          1 + random.below(6),
        ),
      // A shard cannot know that a member has moved until the other has read its archive.
      async shards(inputs, options) {
        const shards = random.pick([
          ["1/2", "2/2"],
          ["2/2", "1/2"],
        ]);
        const inTurn = async () => [
          await call(inputs, { ...options, shard: shards[0] }),
          await call(inputs, { ...options, shard: shards[1] }),
        ];
        if (!(await inTurn()).includes(false)) return true;
        await inTurn();
        return !(await inTurn()).includes(false);
      },
      async retried(inputs, options) {
        const failed = join(cwd, "failed.txt");
        if (await call(inputs, { ...options, failed })) return true;
        world.faults.clear();
        return call([failed], {}, inputs);
      },
      async queue(inputs) {
        rmSync(join(cwd, "q.json"), { force: true });
        const pilot = (args, fatalRename) => command("downloadpilot", [...args, "--queue", "q.json"], fatalRename);
        for (const input of inputs) {
          const place = input.startsWith("s3:") ? "--out" : "--dir";
          expect(await pilot(["add", input, ...accessFlags([input]), ...SOURCE_FLAGS, place, "out"])).toBe(true);
        }
        if (await pilot(["run", "--retries", "0"], random.below(8))) return true;
        world.faults.clear();
        return pilot(["run", "--retries", "0", "--retry-failed"]);
      },
    };

    /** What each source's last run left in place, if that ended well. */
    let held = [];
    /** By path, the sources that have ever wanted it. "unknown" stands for one that no record can tell. */
    const wanters = new Map();

    for (let step = 0; step < STEPS; step++) {
      for (let count = random.below(5); count > 0; count--) story.push(world.change());
      const route = random.pick(["call", "call", "call", "fetch", "killed", "shards", "retried", "queue"]);
      const candidates = route === "queue" ? ["bucket", "lone"] : ["one", "two", "bucket", "lone"];
      const sources = [...new Set([random.pick(candidates), random.pick(candidates)].slice(random.below(2)))];
      const paths = world.pathsOf(sources[0]);
      const excluded = route !== "queue" && paths.length > 1 && random.oneIn(6) ? random.pick(paths) : undefined;
      // A limit is a filter too, and hides the end of a list.
      const isLast = ["one", "two"].includes(`${sources}`) && excluded === paths.at(-1);
      const filters = isLast ? { exclude: [], limit: paths.length - 1 } : { exclude: excluded ? [`/${excluded}`] : [] };
      const options = { delete: route !== "queue" && !random.oneIn(3), ...filters };
      if (random.oneIn(route === "retried" ? 1 : 6)) world.fail(sources[0]);
      const hadFault = world.faults.size > 0;
      story.push(`${route} ${sources} ${JSON.stringify({ ...options, faults: [...world.faults] })}`);

      const before = treeOf(out);
      const isWhole = await routes[route](sources.map(world.inputOf), options);
      const after = treeOf(out);
      const [named, wanted] = [world.wantedBy(sources), world.wantedBy(sources, excluded)];
      story.push(`  ${JSON.stringify(Object.entries(after).filter(([path]) => !path.startsWith(".dropdeck/")))}`);
      world.faults.clear();

      expect(user.lost(), "the user's files that are lost").toEqual([]);

      // Exit 0 means that the folder is whole, and only a fault, a clash or a kill keeps it from that.
      const wrong = wanted.filter(({ path, content }) => after[path] !== content);
      if (isWhole) expect(wrong, "wanted files that are wrong").toEqual([]);
      const hasClash = wanted.some((one) =>
        wanted.some(
          (other) => overlap(one.path, other.path) && (one.path !== other.path || one.content !== other.content),
        ),
      );
      const meetsFolder = wanted.some(({ path }) => Object.keys(after).some((each) => each.startsWith(`${path}/`)));
      // A link that is on no record may be the user's.
      const meetsLink = Object.keys(after).some(
        (link) =>
          after[link].startsWith("-> ") &&
          wanters.get(link)?.has("unknown") &&
          wanted.some(({ path }) => path.startsWith(`${link}/`)),
      );
      const mayFail = hasClash || meetsFolder || meetsLink || hadFault || route === "killed";
      // A retry takes a file for wanted if its source has ever had it.
      if (!mayFail && route !== "retried") expect(isWhole, "the run ends well").toBe(true);

      // A file goes only if this run wants its path, or deletes and names it no longer.
      const isReplaced = (path) => wanted.some((each) => overlap(each.path, path));
      const isSetAside = (path, content) =>
        Object.keys(after).some(
          (each) => /^\.dropdeck\/replaced\/[^/]+\/(.*)/.exec(each)?.[1] === path && after[each] === content,
        );
      for (const { source, origin, path, content } of held.filter((each) => after[each.path] !== each.content)) {
        const isRead = sources.includes(source) || wanted.some((each) => each.origin === origin);
        const isNamed = named.some((each) => each.origin === origin && each.path === path);
        const mayBeDeleted = options.delete && isRead && !isNamed;
        if (!isReplaced(path)) expect(mayBeDeleted, `${path} of ${source} may be deleted`).toBe(true);
        const isSameAddress = sources.includes(source) || named.some((each) => each.origin === origin);
        if (!isSameAddress) expect(isSetAside(path, content), `${path} of ${source} is set aside`).toBe(true);
      }
      for (const { path } of named) wanters.set(path, new Set([...(wanters.get(path) ?? []), ...sources]));
      if (isWhole && options.delete && !excluded && !hadFault && ["call", "fetch"].includes(route)) {
        const isDropped = (path) =>
          !wanted.some((each) => each.path === path) &&
          [...(wanters.get(path) ?? [""])].every((each) => sources.includes(each));
        const stale = Object.keys(after).filter((path) => isDropped(path) && !user.wrote(after[path]));
        expect(stale, "dropped files that are left").toEqual([]);
      }
      held = held.filter(({ source, path, content }) => !sources.includes(source) && after[path] === content);
      if (isWhole) held.push(...wanted);

      // `verify` agrees with the run, and sees what the user then does.
      const complaints = () =>
        verify(out).then(
          () => undefined,
          (error) => error.failures?.map(({ path }) => relative(out, path)) ?? [],
        );
      const found = await complaints();
      if (isWhole)
        expect(
          wanted.filter(({ path }) => found?.includes(path)),
          "sound files that fail",
        ).toEqual([]);
      else if (route !== "killed" && wrong.length < wanted.length) expect(found, "verify fails").toBeDefined();
      for (let count = random.below(3); count > 0; count--) {
        const { path } = random.pick(world.wantedBy(random.oneIn(4) ? ["one", "two", "bucket"] : sources));
        const action = user.meddle(path);
        story.push(`the user ${action} ${path}`);
        const damaged = held.filter((each) => treeOf(out)[each.path] !== each.content);
        held = held.filter((each) => !damaged.includes(each));
        if (damaged.length > 0 && random.oneIn(2)) expect(await complaints(), "what verify finds").toContain(path);
      }
      if (!random.oneIn(25)) continue;
      story.push("the record is deleted");
      for (const name of ["record", "archives", "unfinished"])
        rmSync(join(out, ".dropdeck", name), { recursive: true, force: true });
      for (const path of Object.keys({ ...before, ...after })) wanters.get(path)?.add("unknown");
      held = [];
    }
  });
});

describe("a folder of lone downloads", () => {
  test.each(SEEDS.slice(0, Math.ceil(COUNT / 4)))("keeps every promise through history %i", async (seed) => {
    const { cwd, out, random, story, command, user } = begin(seed);
    const versions = { "/1/a.txt": 0, "/2/a.txt": 0 };
    const textOf = (name) => `${name[1]} ${String(versions[name]).padStart(3, "0")}`;
    const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(textOf(exchange.path))) });

    async function byQueue(url, ...place) {
      const pilot = (args, fatalRename) => command("downloadpilot", [...args, "--queue", "q.json"], fatalRename);
      if (random.oneIn(2)) rmSync(join(cwd, "q.json"), { force: true });
      if (!(await pilot(["add", url, ...place]))) return undefined;
      if (!(await pilot(["run"], random.below(4)))) expect(await pilot(["run"])).toBe(true);
      const { base = ".", out: name } = JSON.parse(readFileSync(join(cwd, "q.json"))).items.findLast(
        (item) => item.url === url,
      );
      return relative(out, join(cwd, base, name));
    }

    /** Each gives the file's name if it ends well. */
    const routes = {
      get: async (url) => ((await command("downloadpilot", ["get", url, "--out", "out/"])) ? "a.txt" : undefined),
      dir: (url) => byQueue(url, "--dir", "out"),
      out: (url) => byQueue(url, "--out", "out/a.txt").then((name) => name && "a.txt"),
      async rpc(url) {
        const server = await serveQueue(join(tempFolder(), "q.json"), { port: 0, proxy: false, dir: out });
        async function call(method, ...params) {
          const body = JSON.stringify({
            id: 1,
            method: `aria2.${method}`,
            params: [`token:${server.secret}`, ...params],
          });
          return (await (await fetch(server.rpcUrl, { method: "POST", body })).json()).result;
        }
        const gid = await call("addUri", [url]);
        await waitFor(async () => (await call("tellStatus", gid)).status === "complete");
        const { files } = await call("tellStatus", gid);
        await server.stop();
        return relative(out, files[0].path);
      },
      async raycast(url) {
        const statusDir = tempFolder();
        const { id } = await startDownload({ url, outputPath: join(out, "a.txt"), ifExists: "confirm", statusDir });
        return waitForDownload(id, { statusDir }).then(
          ({ state }) => (state === "completed" ? "a.txt" : undefined),
          () => {},
        );
      },
    };

    /** The last download of each URL, if nothing has happened to it since. */
    const last = {};
    for (let step = 0; step < STEPS; step++) {
      const name = random.pick(Object.keys(versions));
      if (random.oneIn(2)) versions[name]++;
      const route = random.pick(Object.keys(routes));
      story.push(`${route} ${name}`);
      const before = treeOf(out);
      const path = await routes[route](origin.url(name));
      const after = treeOf(out);
      story.push(`  ${path} ${JSON.stringify(after)}`);

      expect(user.lost(), "the user's files that are lost").toEqual([]);
      expect(
        Object.keys(after).filter((each) => !/^a(-\d+)?\.txt$/.test(each)),
        "other names",
      ).toEqual([]);
      if (path) expect(after[path]).toBe(textOf(name));
      else expect(after).toEqual(before);
      // Only an earlier version of the same URL may go, and not even that for the RPC.
      const gone = Object.values(before).filter((text) => !Object.values(after).includes(text));
      expect(
        gone.filter((text) => route === "rpc" || text[0] !== name[1]),
        "files that are lost",
      ).toEqual([]);
      const isOwn = last[name]?.route === route && last[name].isNew;
      if (isOwn && ["get", "dir", "out"].includes(route))
        expect(path, "the same file is updated").toBe(last[name].path);
      const wasKilled = story.some((line) => line.includes(": null"));
      last[name] = path && { route, path, text: after[path], isNew: !wasKilled && before[path] !== after[path] };
      if (random.oneIn(3)) story.push(`the user ${user.meddle(random.pick(["a.txt", "a-2.txt"]))}`);
      for (const [each, download] of Object.entries(last))
        if (treeOf(out)[download?.path] !== download?.text) delete last[each];
    }
  });
});
