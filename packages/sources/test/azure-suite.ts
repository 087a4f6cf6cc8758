// What az:// must do, against the stand-in and against Azurite.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesContaining, listFiles, MiB, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { sync } from "../../folder-sync/src/index.ts";

const filesIn = (folder) => listFiles(folder).filter((name) => !name.startsWith(".dropdeck/"));
const ODD = "set/a b+c%41 é#.txt";

/** `start(access)` gives the container `data` of the account `store`: its `endpoint`, a `sas`, `put` and `remove`. */
export function testAzure(start) {
  afterEach(() => vi.unstubAllEnvs());

  async function filled(access) {
    const server = await start(access);
    for (const name of [ODD, "set/sub/b.txt", "set/c.md", "set2/d.txt"]) await server.put(name, name);
    return server;
  }

  test("a public prefix is synced, verified, and brought up to date", async () => {
    const { endpoint, put, remove } = await filled("container");
    const [folder, large] = [tempFolder(), testFile(9 * MiB)];
    await put("set/large.bin", large.bytes());
    await put("set/sub", "", { hdi_isfolder: "true" });
    const run = (more) => sync("az://store/data/set", folder, { endpoint, exclude: "*.md", ...more });
    expect((await run()).files.map(({ verified }) => verified)).toEqual([true, true, true]);
    expect(readFileSync(join(folder, ODD.slice(4)), "utf8")).toBe(ODD);
    await put("set/sub/b.txt", "newer");
    await remove(ODD);
    expect((await run({ delete: true })).files.map(({ status }) => status)).toEqual(["skipped", "downloaded"]);
    expect(filesIn(folder)).toEqual(["large.bin", "sub/b.txt"]);
  });

  test.each(["az://store/data/set/", "https://store.blob.core.windows.net/data/set/", "ENDPOINT/data/set/"])(
    "a SAS in %s opens a private container, and stays out of the record and the lock",
    async (form) => {
      const { endpoint, sas } = await filled();
      const [folder, address] = [tempFolder(), form.replace("ENDPOINT", endpoint)];
      const lock = join(folder, "lock");
      await sync(`${address}?${sas}`, join(folder, "one"), { endpoint, writeLock: lock });
      expect(filesContaining(folder, "sig=")).toEqual([]);
      await expect(sync(lock, join(folder, "two"), { endpoint })).rejects.toThrow();
      vi.stubEnv("AZURE_STORAGE_SAS_TOKEN", `?${sas}`);
      await sync(lock, join(folder, "two"), { endpoint });
      expect(filesIn(join(folder, "two"))).toEqual([ODD.slice(4), "c.md", "sub/b.txt"]);
    },
  );

  test("a SAS in a series opens a private container", async () => {
    const { endpoint, sas } = await filled();
    const folder = tempFolder();
    await sync(`az://store/data/set/{c.md,sub}?${sas}`, folder, { endpoint });
    expect([filesIn(folder), filesContaining(folder, "sig=")]).toEqual([["c.md", "sub/b.txt"], []]);
  });

  test("a private container is refused with what to do, and a refused SAS does not shut a public one", async () => {
    const closed = await filled();
    const error = await sync("az://store/data", tempFolder(), { endpoint: closed.endpoint }).catch((thrown) => thrown);
    expect((error.failures?.[0].error ?? error).hint).toContain("AZURE_STORAGE_SAS_TOKEN");
    const { endpoint, sas } = await filled("container");
    vi.stubEnv("AZURE_STORAGE_SAS_TOKEN", sas.replace(/sig=\w?/, "sig=xx"));
    expect((await sync("az://store/data/set2", tempFolder(), { endpoint })).files).toHaveLength(1);
  });

  test("a blob that anyone may read comes without a listing", async () => {
    const { endpoint } = await filled("blob");
    const folder = tempFolder();
    await sync("az://store/data/set/c.md", folder, { endpoint });
    expect(filesIn(folder)).toEqual(["c.md"]);
  });
}
