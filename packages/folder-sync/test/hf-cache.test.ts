import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { lock, plan, sync } from "@dl/folder-sync";
import { cleanUp, hasPrograms, listFiles, runProcess, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { startHub } from "../../sources/test/stand-ins.js";

afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

async function scene(options) {
  const weights = testFile("w".repeat(5000));
  const files = new Map([
    ["config.json", testFile("{}")],
    ["d/model.bin", weights],
    ["d/twin.bin", weights],
  ]);
  const hub = await startHub(files, options);
  const env = { HF_HOME: tempFolder(), XDG_CACHE_HOME: tempFolder(), HF_ENDPOINT: hub.url("") };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const repository = join(env.HF_HOME, "hub/models--team--set");
  return {
    files,
    hub,
    repository,
    fetch: (address = "hf://team/set", options = {}) => sync(address, undefined, { hfCache: true, ...options }),
    /** The files whose bytes were asked for since the last call. */
    downloads: () =>
      hub.requests
        .splice(0)
        .flatMap(({ method, path }) => (method === "GET" && /\/resolve\/\w+\/(.*)/.exec(path)?.[1]) || [])
        .sort(),
    async python(script, more = {}) {
      const { code, stdout, stderr } = await runProcess(
        ["hf-python", "-c", `from huggingface_hub import *\n${script}`],
        {
          env: { ...env, HF_HUB_DISABLE_TELEMETRY: "1", HF_HUB_DISABLE_XET: "1", ...more },
        },
      );
      expect(code, stderr).toBe(0);
      return stdout.trim();
    },
  };
}

test.skipIf(process.platform === "win32")(
  "a revision becomes blobs, links and a ref, and the next costs its changes",
  async () => {
    const { files, repository, fetch, downloads } = await scene();
    expect((await plan("hf://team/set", undefined, { hfCache: true })).files).toMatchObject([
      { state: "new" },
      { state: "new" },
    ]);
    const { folder, revisions, files: given } = await fetch();
    expect(given.map(({ path }) => path)).toEqual([...files.keys()].map((path) => join(folder, path)));
    const sha256 = files.get("d/model.bin").sha256();
    expect(folder).toBe(join(repository, "snapshots", revisions[0].commit));
    expect(readFileSync(join(repository, "refs/main"), "utf8")).toBe(basename(folder));
    expect(readlinkSync(join(folder, "d/twin.bin"))).toBe(`../../../blobs/${sha256}`);
    expect(readdirSync(join(repository, "blobs")).sort()).toEqual(
      ["9e26dfeeb6e641a33dae4961196235bdb965b21b", sha256].sort(),
    );
    expect(downloads()).toEqual(["config.json", "d/model.bin"]);

    files.set("config.json", testFile("[]"));
    const next = await fetch();
    expect([downloads(), readFileSync(join(repository, "refs/main"), "utf8")]).toEqual([
      ["config.json"],
      basename(next.folder),
    ]);
    expect([folder, next.folder].map((each) => readFileSync(join(each, "config.json"), "utf8"))).toEqual(["{}", "[]"]);
  },
);

test("a folder of a repository keeps its place in the snapshot, and a run that fails names no revision", async () => {
  const { hub, repository, fetch } = await scene();
  const { folder } = await fetch(`hf://team/set@refs/pr/1/d`);
  expect(readFileSync(join(folder, "d/model.bin")).length).toBe(5000);
  hub.route(`/team/set/resolve/${basename(folder)}/config.json`, (exchange) => exchange.reply(404));
  await expect(fetch()).rejects.toMatchObject({ code: "not_found" });
  expect(listFiles(join(repository, "refs"))).toEqual(["refs/pr/1"]);
});

test("where links are not allowed the files are copies, and an edited one is never replaced", async () => {
  const { fetch, downloads } = await scene();
  vi.stubEnv("HF_HUB_DISABLE_SYMLINKS", "1");
  const { folder } = await fetch();
  expect([lstatSync(join(folder, "d/twin.bin")).isFile(), downloads().length]).toEqual([true, 2]);
  expect([(await fetch()).folder, downloads()]).toEqual([folder, []]);
  writeFileSync(join(folder, "config.json"), "mine");
  await expect(fetch()).rejects.toMatchObject({ code: "conflict" });
  expect(readFileSync(join(folder, "config.json"), "utf8")).toBe("mine");
});

test.skipIf(process.platform === "win32")(
  "an edited blob is set aside even by force, and an address that fails costs only itself",
  async () => {
    const { fetch } = await scene();
    await expect(fetch(["hf://team/set/absent", "hf://team/set"])).rejects.toMatchObject({ failures: { length: 1 } });
    const { folder, files } = await fetch();
    expect(files.map(({ status }) => status)).toEqual(["skipped", "skipped", "skipped"]);
    writeFileSync(join(folder, "config.json"), "mine");
    const { setAside } = await fetch("hf://team/set", { force: true });
    expect([setAside[0].to, join(folder, "config.json")].map((path) => readFileSync(path, "utf8"))).toEqual([
      "mine",
      "{}",
    ]);
  },
);

test("HF_HUB_OFFLINE gives what the cache has, and asks nobody", async () => {
  const { hub, fetch } = await scene();
  const { folder } = await fetch("hf://team/set", { include: "*.json" });
  hub.requests.length = 0;
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect((await fetch("hf://team/set/config.json")).folder).toBe(folder);
  await expect(fetch("hf://team/set", { include: ["*.json", "*.bin"] })).rejects.toThrow("HF_HUB_OFFLINE is set");
  expect((await fetch("hf://team/set", { include: "*.json" })).folder).toBe(folder);
  await expect(fetch()).rejects.toThrow("HF_HUB_OFFLINE is set");
  await expect(fetch("hf://team/set@v2")).rejects.toThrow("HF_HUB_OFFLINE is set");
  expect(hub.requests).toEqual([]);

  vi.stubEnv("HF_HUB_OFFLINE", "0");
  await fetch();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  for (const address of ["hf://team/set", "hf://team/set/d"]) expect((await fetch(address)).folder).toBe(folder);
});

test("offline, the result has the files that were asked for", async () => {
  const { fetch } = await scene();
  const file = join(tempFolder(), "a.lock");
  const { files } = await fetch("hf://team/set", { writeLock: file });
  const all = files.map(({ path, size }) => ({ path, size, status: "skipped", input: 0 }));
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  expect((await fetch(file)).files).toMatchObject(all.map((each) => ({ ...each, verified: true })));
  expect((await fetch()).files).toMatchObject(all.map((each) => ({ ...each, verified: false })));
  expect((await fetch("hf://team/set", { include: "*.json" })).files).toMatchObject(all.slice(0, 1));
});

test("a signal that stops it before the listing gives `cancelled`, whatever its reason", async () => {
  await scene();
  const options = { hfCache: true, signal: AbortSignal.abort("closing") };
  for (const call of [sync, plan])
    await expect(call("hf://team/set", undefined, options)).rejects.toMatchObject({ code: "cancelled" });
});

test("offline, a snapshot that we have listed must have its files, wherever the cache has been taken", async () => {
  const { repository, fetch } = await scene();
  const { folder } = await fetch();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  vi.stubEnv("XDG_CACHE_HOME", tempFolder());
  writeFileSync(join(folder, "d/model.bin"), "cut");
  await expect(fetch()).rejects.toThrow("lacks d/model.bin");
  rmSync(realpathSync(join(folder, "d/model.bin")));
  await expect(fetch("hf://team/set/d/*.bin")).rejects.toThrow("lacks d/model.bin");
  expect((await fetch("hf://team/set", { exclude: "d" })).folder).toBe(folder);

  // As huggingface_hub leaves it, after deleting the repository and fetching one file.
  rmSync(repository, { recursive: true });
  writeInto(folder, "config.json", "{}");
  writeInto(repository, "refs/main", basename(folder));
  await expect(fetch()).rejects.toThrow("lacks d/model.bin");
  rmSync(join(repository, "../.locks"), { recursive: true });
  expect((await fetch()).folder).toBe(folder);
});

test("a snapshot's stored listing is read", async () => {
  const { repository, fetch } = await scene();
  const stored = readFileSync(join(import.meta.dirname, "fixtures/listed-snapshot.json"));
  writeInto(repository, ".dropdeck/listed/0123-a.json", stored);
  writeInto(repository, "snapshots/0123/config.json", "{}");
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await fetch("hf://team/set@0123", { include: "*.json" });
  await expect(fetch("hf://team/set@0123")).rejects.toThrow("lacks d/model.bin");
});

test.skipIf(process.platform === "win32")(
  "a lock fills the cache as its address did, and the cache writes one",
  async () => {
    const { files, hub, repository, fetch } = await scene();
    const [file, other] = ["a", "b"].map((name) => join(tempFolder(), name));
    const { folder } = await fetch("hf://team/set", { writeLock: file });
    await lock("hf://team/set", other);
    expect(readFileSync(file, "utf8")).toBe(readFileSync(other, "utf8"));
    const layout = listFiles(repository);

    files.set("config.json", testFile("[]"));
    rmSync(join(repository, ".."), { recursive: true });
    hub.requests.length = 0;
    expect((await plan(file, undefined, { hfCache: true })).files).toHaveLength(2);
    expect((await fetch(file)).folder).toBe(folder);
    expect([listFiles(repository), readFileSync(join(repository, "refs/main"), "utf8")]).toEqual([
      layout,
      basename(folder),
    ]);
    expect(hub.requests.filter(({ path }) => path.startsWith("/api"))).toEqual([]);

    vi.stubEnv("HF_HUB_OFFLINE", "1");
    for (const source of [file, "hf://team/set"]) expect((await fetch(source)).folder).toBe(folder);
    writeFileSync(join(folder, "config.json"), "[]");
    await expect(fetch(file)).rejects.toThrow("lacks config.json as it was locked");
  },
);

test("a lock's own digest holds in the cache, and a part of it is not taken for the whole", async () => {
  const { files, repository, fetch } = await scene();
  const file = join(tempFolder(), "a.lock");
  await lock("hf://team/set", file);
  const text = readFileSync(file, "utf8");
  const edited = (from, to) => writeInto(tempFolder(), "b.lock", text.replace(from, to));
  await expect(fetch(edited(files.get("config.json").sha256(), "0".repeat(64)))).rejects.toThrow(
    "not as it was locked",
  );
  expect(readdirSync(repository)).not.toContain("refs");
  await expect(fetch(edited(/"address":"[^"]*",/, ""))).rejects.toThrow("config.json is not of the hub");

  rmSync(join(repository, ".."), { recursive: true });
  await fetch(file, { include: "*.json" });
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(fetch()).rejects.toThrow("may not have all");
});

test("a private repository's blobs are fetched with its token", async () => {
  const { fetch } = await scene({ token: "hf_secret" });
  expect((await fetch("hf://team/set", { header: "Authorization: Bearer hf_secret" })).files).toHaveLength(3);
  vi.stubEnv("HF_TOKEN", "hf_secret");
  expect((await fetch("hf://team/set", { force: true })).files[0].status).toBe("downloaded");
});

test("a resolve link is verified by the digest that its redirect states", async () => {
  const { files, hub } = await scene();
  files.set("large.bin", testFile(3_000_000));
  const { revisions } = await sync("hf://team/set/config.json", tempFolder());
  const urls = ["d/model.bin", "large.bin"].map((path) => hub.url(`/team/set/resolve/${revisions[0].commit}/${path}`));
  const verified = [];
  await sync(urls, tempFolder(), {
    onEvent: (event) => event.type === "file" && verified.push(event.outcome.verified),
  });
  expect(verified).toEqual([true, true]);
});

test("it takes no folder, no command and no other source", async () => {
  const { hub, fetch } = await scene();
  await expect(sync("hf://team/set", tempFolder(), { hfCache: true })).rejects.toThrow("does not go with `folder`");
  await expect(fetch("hf://team/set", { exec: "rm {}" })).rejects.toThrow("does not go with `exec`");
  await expect(fetch(hub.store.url("/a.bin"))).rejects.toThrow("only addresses of Hugging Face's hub");
});

// `hf-python` is a Python that has huggingface_hub.
describe.skipIf(!hasPrograms("hf-python"))("beside huggingface_hub", () => {
  test("it loads our cache offline, finds nothing wrong with it, and downloads nothing that we did", async () => {
    const { fetch, downloads, python } = await scene();
    const { folder } = await fetch();
    downloads();
    const report = 'print(snapshot_download("team/set"), scan_cache_dir().warnings, len(scan_cache_dir().repos))';
    expect(await python(report, { HF_HUB_OFFLINE: "1" })).toBe(`${folder} [] 1`);
    expect([await python(report), downloads()]).toEqual([`${folder} [] 1`, []]);
  });

  test("it loads a locked commit offline, by its branch", async () => {
    const { files, fetch, python } = await scene();
    const file = join(tempFolder(), "a.lock");
    await lock("hf://team/set", file);
    files.set("config.json", testFile("[]"));
    await fetch();
    await fetch(file);
    const report = 'print(open(hf_hub_download("team/set", "config.json")).read(), scan_cache_dir().warnings)';
    expect(await python(report, { HF_HUB_OFFLINE: "1" })).toBe("{} []");
  });

  test("we download nothing that it did", async () => {
    const { fetch, downloads, python } = await scene();
    const folder = await python('print(snapshot_download("team/set"))');
    expect(downloads()).toContain("config.json");
    expect([(await fetch()).folder, downloads()]).toEqual([folder, []]);
  });
});

test("each file in the cache says which address it came from", async () => {
  const { files } = await (await scene()).fetch(["hf://team/set/d/model.bin", "hf://team/set/config.json"]);
  expect(files.map(({ path, input }) => [path.endsWith("config.json"), input])).toEqual([
    [true, 1],
    [false, 0],
  ]);
});
