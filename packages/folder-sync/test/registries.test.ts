import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { sync } from "@dl/folder-sync";
import { cleanUp, filesContaining, hasPrograms, listFiles, tarOf, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { digestOf, LOGIN, startDockerRegistry, startRegistry } from "../../sources/test/registries.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

const MANIFEST = "manifests/registry.ollama.ai/library/tiny/1b";
const blobOf = (bytes) => `blobs/${digestOf(bytes).replace(":", "-")}`;
const named = (title, bytes = title, more = {}) => [bytes, { "org.opencontainers.image.title": title, ...more }];
const filesIn = (folder) => listFiles(folder).filter((name) => !name.startsWith(".dropdeck/"));
const contentsOf = (folder) =>
  Object.fromEntries(filesIn(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
const statusesOf = ({ files }) => [...new Set(files.map(({ status }) => status))];

function logIn(config) {
  const folder = tempFolder();
  writeInto(folder, "config.json", JSON.stringify(config));
  vi.stubEnv("DOCKER_CONFIG", folder);
  return folder;
}

describe.each([
  ["a stand-in", startRegistry, true],
  ["docker-registry", startDockerRegistry, hasPrograms("docker-registry", "openssl")],
])("%s", (_, start, isInstalled) => {
  test.runIf(isInstalled)(
    "gives a private artifact's named files and folders, by a tag, an index and a lock",
    async () => {
      const { host, push, pushManifest } = await start();
      const docs = named("a/docs", gzipSync(tarOf({ "a/docs/read.md": "read" })), {
        "io.deis.oras.content.unpack": "true",
      });
      const first = await push("private/set", "v1", [named("a.txt"), named("sub/b.txt"), ["no name"], docs]);
      const [folder, beside] = [tempFolder(), tempFolder()];
      const address = `oci://${host}/private/set`;
      await expect(sync(`${address}:v1`, folder)).rejects.toMatchObject({ code: "auth" });

      logIn({ auths: { [`http://${host}/v1/`]: { auth: LOGIN } } });
      const lock = join(beside, "set.lock");
      await sync(`${address}:v1`, folder, { writeLock: lock });
      const files = { "a.txt": "a.txt", "a/docs/read.md": "read", "sub/b.txt": "sub/b.txt" };
      expect(contentsOf(folder)).toEqual(files);
      expect(statusesOf(await sync(`${address}@${first.digest}`, folder))).toEqual(["skipped"]);

      const manifests = [
        await push("private/set", "v1", [named("a.txt", "new")]),
        await push("private/set", "x", [named("c.txt"), named("d.md")]),
      ];
      await pushManifest("private/set", "latest", { mediaType: "application/vnd.oci.image.index.v1+json", manifests });
      await sync(address, folder, { delete: true, exclude: "d.md" });
      expect(contentsOf(folder)).toEqual({ "a.txt": "new", "c.txt": "c.txt" });

      await sync(lock, join(beside, "again"));
      expect(contentsOf(join(beside, "again"))).toEqual(files);
      expect([folder, beside].flatMap((each) => filesContaining(each, LOGIN))).toEqual([]);
    },
  );

  test.runIf(isInstalled)("gives models in Ollama's layout, with one copy of what they share", async () => {
    const { endpoint, pushModel } = await start();
    const { digest } = await pushModel("library/tiny", "1b", "weights", "licence");
    await pushModel("ann/other", "latest", "licence");
    const [folder, beside] = [tempFolder(), tempFolder()];
    const [addresses, lock] = [["ollama://tiny:1b", "ollama://ann/other"], join(beside, "lock")];
    await sync(addresses, folder, { endpoint, writeLock: lock });
    const store = contentsOf(folder);
    const manifests = [MANIFEST, "manifests/registry.ollama.ai/ann/other/latest"];
    expect(Object.keys(store).sort()).toEqual([...["{}", "weights", "licence"].map(blobOf), ...manifests].sort());
    expect(digestOf(store[MANIFEST])).toBe(digest);
    expect(statusesOf(await sync(addresses[1], folder, { endpoint }))).toEqual(["skipped"]);

    await pushModel("library/tiny", "1b", "newer");
    await sync(addresses[0], folder, { endpoint, delete: true });
    expect(filesIn(folder).sort()).toEqual([...Object.keys(store), blobOf("newer")].sort());
    await sync(lock, join(beside, "again"), { endpoint });
    expect(contentsOf(join(beside, "again"))).toEqual(store);
  });
});

test.each(["an address", "a lock"])("the manifest of %s waits for every blob, and comes with a retry", async (kind) => {
  const { endpoint, pushModel, state } = await startRegistry();
  await pushModel("library/tiny", "1b", "weights", "licence");
  const [folder, beside] = [tempFolder(), tempFolder()];
  const [lock, failed] = [join(beside, "lock"), join(beside, "failed.txt")];
  await sync("ollama://tiny:1b", tempFolder(), { endpoint, writeLock: lock });
  state.onBlob = (exchange) =>
    exchange.path.endsWith(digestOf("weights")) ? exchange.reply(200, {}, "WEIGHTS") || true : undefined;
  const run = sync(kind === "a lock" ? lock : "ollama://tiny:1b", folder, { endpoint, failed, retries: 0 });
  expect((await run.catch((error) => error)).failures).toHaveLength(2);
  expect(filesIn(folder).sort()).toEqual(["{}", "licence"].map(blobOf).sort());
  state.onBlob = undefined;
  await sync(failed, folder, { endpoint });
  expect(filesIn(folder).sort()).toEqual([...["{}", "licence", "weights"].map(blobOf).sort(), MANIFEST]);
});

test("a manifest is refused if a filter leaves out a blob, and waits for blobs that lie behind a link", async () => {
  const { endpoint, pushModel } = await startRegistry();
  await pushModel("library/tiny", "1b", "weights");
  const folder = tempFolder();
  await expect(sync("ollama://tiny:1b", folder, { endpoint, exclude: blobOf("weights") })).rejects.toThrow("needs");
  expect(filesIn(folder)).toEqual([blobOf("{}")]);
  rmSync(join(folder, "blobs"), { recursive: true });
  mkdirSync(join(folder, "disk"));
  symlinkSync(join(folder, "disk"), join(folder, "blobs"), "junction");
  await sync("ollama://tiny:1b", folder, { endpoint });
  expect(filesIn(folder)).toContain(MANIFEST);
});

test("a token that expires is renewed once for all files, and never follows a redirect", async () => {
  const { host, push, state, tokens, storage } = await startRegistry();
  await push(
    "set",
    "latest",
    Array.from("abcdefgh", (name) => named(name)),
  );
  const onEvent = ({ type }) => type === "expected" && Object.assign(state, { era: 1 });
  expect((await sync(`oci://${host}/set`, tempFolder(), { onEvent })).files).toHaveLength(8);
  expect(tokens.requests).toHaveLength(2);
  expect(storage.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("a lock's files come from the registry at --endpoint", async () => {
  const [first, mirror, lock] = [await startRegistry(), await startRegistry(), join(tempFolder(), "lock")];
  for (const { push } of [first, mirror]) await push("set", "latest", [named("a")]);
  await sync(`oci://${first.host}/set`, tempFolder(), { writeLock: lock });
  first.stored.clear();
  expect((await sync(lock, tempFolder(), { endpoint: mirror.endpoint })).files).toHaveLength(1);
});

test("--user is exchanged for a token, for an address and a lock, and goes to no storage", async () => {
  const { host, endpoint, push, storage } = await startRegistry();
  await push("private/set", "latest", [named("a"), named("b")]);
  const [address, lock] = [`oci://${host}/private/set`, join(tempFolder(), "lock")];
  logIn({ auths: { [host]: { auth: btoa("ann:old") } } });
  for (const [source, more] of [[address, { writeLock: lock }], [address, { endpoint }], [lock]])
    expect((await sync(source, tempFolder(), { user: atob(LOGIN), ...more })).files).toHaveLength(2);
  expect(storage.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  await expect(sync(address, tempFolder(), { user: "ann:wrong" })).rejects.toMatchObject({ code: "auth" });
});

test.each([
  [{ username: "ann", password: "pw" }, "ann:pw"],
  [{ identitytoken: "t" }, "00000000-0000-0000-0000-000000000000:t"],
])("the stored login %j is sent as %s", async (stored, sent) => {
  const { host, push, tokens } = await startRegistry();
  await push("set", "latest", [named("a")]);
  logIn({ auths: { [host]: stored } });
  await sync(`oci://${host}/set`, tempFolder());
  expect(tokens.requests[0].headers.authorization).toBe(`Basic ${btoa(sent)}`);
});

test("a stale login is dropped, and another registry's is never sent", async () => {
  const [one, other] = [await startRegistry(), await startRegistry()];
  for (const { push } of [one, other]) await push("set", "latest", [named("a")]);
  logIn({ auths: { [one.host]: { auth: btoa("ann:old") } } });
  expect((await sync(`oci://${one.host}/set`, tempFolder())).notes.join()).toContain("was refused");
  await sync(`oci://${one.host}/set`, tempFolder(), { endpoint: other.endpoint });
  expect(other.tokens.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.skipIf(process.platform === "win32")("a login comes from Docker's credential helper", async () => {
  const { host, push } = await startRegistry();
  await push("private/set", "latest", [named("a")]);
  const folder = logIn({ credsStore: "none", credHelpers: { [host]: "test" } });
  const script = `#!/bin/sh\nread host\n[ "$1 $host" = "get ${host}" ] && echo '{"Username":"ann","Secret":"secret-password"}'`;
  chmodSync(writeInto(folder, "docker-credential-test", script), 0o755);
  vi.stubEnv("PATH", folder + delimiter + process.env.PATH);
  expect((await sync(`oci://${host}/private/set`, tempFolder())).files).toHaveLength(1);
});

test("an image, a wrong manifest and a name that leads out are each kept from doing harm", async () => {
  const { host, push, stored } = await startRegistry();
  const [address, root] = [`oci://${host}/set`, tempFolder()];
  const { digest } = await push("set", "image", [["layer"]]);
  await expect(sync(`${address}:image`, root)).rejects.toThrow("no files");
  await push("set", "out", [named("../../up.txt")]);
  stored.set(`/v2/set/manifests/${digest}`, stored.get("/v2/set/manifests/out"));
  await expect(sync(`${address}@${digest}`, root)).rejects.toThrow("does not have the digest");
  await sync(`${address}:out`, join(root, "a/b"));
  expect(listFiles(root).filter((path) => !path.startsWith("a/b/"))).toEqual([]);
});

test("--delete keeps what lies past a limit, though another tag of the repository lacks it", async () => {
  const { host, push } = await startRegistry();
  await push("set", "one", [named("a"), named("b")]);
  await push("set", "two", [named("c")]);
  const [addresses, folder] = [[`oci://${host}/set:one`, `oci://${host}/set:two`], tempFolder()];
  await sync(addresses, folder);
  await sync(addresses, folder, { limit: 1, delete: true });
  expect(filesIn(folder)).toEqual(["a", "b", "c"]);
});

test.each(["list", "lock"])("--delete leaves the blobs of a model that its %s no longer has", async (kind) => {
  const { endpoint, pushModel } = await startRegistry();
  await pushModel("library/tiny", "1b", "weights");
  await pushModel("ann/other", "latest", "base");
  const [folder, beside] = [tempFolder(), tempFolder()];
  for (const lines of ["ollama://tiny:1b\nollama://ann/other\n", "ollama://tiny:1b\n"]) {
    await sync(writeInto(beside, "list", lines), tempFolder(), { endpoint, writeLock: join(beside, "lock") });
    await sync(join(beside, kind), folder, { endpoint, delete: true });
  }
  expect(filesIn(folder).sort()).toEqual([...["{}", "weights", "base"].map(blobOf), MANIFEST].sort());
});
