// Every way of asking for an address must give the same folder.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, listFiles, MiB, runProcess, tarOf, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { startServer } from "../../../packages/queue-server/test/harness.js";
import { startHub, startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { BIN, visibleFiles } from "./cli.js";

const DROPDECK = [process.execPath, join(import.meta.dirname, "../../dropdeck/dist/dropdeck.cjs")];
const succeeds = async (...command) => (await runProcess(command.flat())).code === 0;
const flagsOf = ({ extract }) => (extract ? ["--extract"] : []);

async function byQueue(queue, address, root, options) {
  const isAdded = await succeeds(BIN, "add", address, "--dir", root, "--queue", queue, flagsOf(options));
  return (await succeeds(BIN, "run", "--retry-failed", "--queue", queue)) && isAdded;
}

/** Each puts the address in `root/NAME`, and says whether the folder is whole. */
const ROUTES = {
  "sync()": (address, root, name, options) => sync(address, join(root, name), options).then(Boolean, () => false),
  fetch: (address, root, name, options) =>
    succeeds(DROPDECK, "fetch", address, "--out", join(root, name), "--apply", flagsOf(options)),
  get: (address, root, name, options) => succeeds(BIN, address, "--out", `${join(root, name)}/`, flagsOf(options)),
  "add and run": (address, root, _, options) => byQueue(join(root, "q.json"), address, root, options),
  "a new queue each time": (address, root, _, options) => byQueue(join(tempFolder(), "q.json"), address, root, options),
  async "the server"(address, root, _, options) {
    const { server, uploadAll, call, stored } = await startServer({ root, dir: root });
    await uploadAll(address, options);
    await waitFor(async () => (await call("tellActive")).length + (await call("tellWaiting", 0, 9)).length === 0);
    await server.stop();
    return stored().every(({ status }) => status === "done");
  },
};

const SOURCES = {
  async "a model"(files) {
    const hub = await startHub(files);
    vi.stubEnv("HF_ENDPOINT", hub.url(""));
    return { address: "hf://team/set", name: "set", servers: [hub, hub.store] };
  },
  async "a web folder"(files) {
    const site = await startWebFolder(files);
    return { address: site.url("/pub/"), name: "pub", servers: [site] };
  },
};

beforeEach(() => void vi.stubEnv("XDG_CACHE_HOME", tempFolder()));
afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

async function scene(route, source, texts) {
  const files = new Map(Object.entries(texts).map(([path, text]) => [path, testFile(text)]));
  const { address, name, servers } = await SOURCES[source](files);
  const root = tempFolder();
  const folder = join(root, name);
  const read = (path) => readFileSync(join(folder, path), "utf8");
  return {
    files,
    folder,
    servers,
    run: (options = {}, into = root) => ROUTES[route](address, into, name, options),
    contents: () => Object.fromEntries(visibleFiles(folder).map((path) => [path, read(path)])),
    setAside: () => listFiles(folder).flatMap((path) => (path.startsWith(".dropdeck/replaced/") ? read(path) : [])),
  };
}

describe.each(Object.keys(ROUTES))("%s", (route) => {
  test.each(Object.keys(SOURCES))("brings %s up to date, and sets the user's edit aside", async (source) => {
    const first = { "config.json": "old", "d/same.bin": "same", "notes.txt": "theirs", "lost.txt": "lost" };
    const { files, folder, run, contents, setAside } = await scene(route, source, first);
    expect([await run(), contents()]).toEqual([true, first]);

    files.set("config.json", testFile("newer")).set("d/added.bin", testFile("added"));
    writeInto(folder, "notes.txt", "my edit");
    rmSync(join(folder, "lost.txt"));
    const second = { ...first, "config.json": "newer", "d/added.bin": "added" };
    expect([await run(), contents(), setAside()]).toEqual([true, second, ["my edit"]]);
    expect((await verify(folder)).files.map(({ status }) => status)).toEqual(Array(5).fill("ok"));
  });

  test("fails a folder that got a page in place of a file, and so does verify", async () => {
    const { folder, servers, run, contents } = await scene(route, "a web folder", { "a.bin": "a", weights: "w" });
    servers[0].route("/pub/weights", (exchange) =>
      exchange.reply(200, { "content-type": "text/html" }, "<html>Log in</html>"),
    );
    expect([await run(), contents()]).toEqual([false, { "a.bin": "a" }]);
    await expect(verify(folder)).rejects.toMatchObject({ code: "integrity" });
  });

  test("unpacks an archive, and reuses a large file for a second folder", async () => {
    const large = "w".repeat(8 * MiB);
    const { servers, run, contents } = await scene(route, "a model", { "set.tar": tarOf({ "in/a.txt": "a" }), large });
    expect([await run({ extract: true }), Object.keys(contents())]).toEqual([true, ["in/a.txt", "large"]]);
    servers[1].requests.length = 0;
    expect(await run({ extract: true }, tempFolder())).toBe(true);
    expect(servers[1].requests.filter(({ path }) => path.includes("large"))).toEqual([]);
  });
});
