import { join } from "node:path";
import { authorizerFor, createLinkAuthorizers, namesManyFiles } from "@dl/sources";
import { cleanUp, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { html, startHub } from "./stand-ins.ts";
import { filesAt, list } from "./support.ts";

afterEach(cleanUp);

const someFiles = () => filesAt("config.json", "onnx/a b.json", "onnx2/c.json").set("weights.bin", testFile(2000));
const listAt = (hub, address, { env, ...options } = {}) =>
  list(address, { env: { HF_ENDPOINT: hub.url("/"), ...env }, ...options });

test.each([
  ["hf://team/set/onnx", ["a b.json"], false],
  ["hf://datasets/team/set@refs/pr/1/onnx/", ["a b.json"], false],
  ["hf://team/set@refs%2Fpr%2F1/config.json", ["config.json"], true],
  ["https://huggingface.co/team/set/blob/main/onnx/a%20b.json", ["a b.json"], true],
  ["https://hf.co/team/set/tree/main/onnx", ["a b.json"], false],
  [
    "https://huggingface.co/team/set?library=onnx",
    ["config.json", "onnx/a b.json", "onnx2/c.json", "weights.bin"],
    false,
  ],
  ["hf://team/set/onnx*/*.json", ["onnx/a b.json", "onnx2/c.json"], false],
  ["hf://team/set/*.{json,bin}", ["config.json", "weights.bin"], false],
  ["hf://team/set/onnx2/[a-c].json", ["c.json"], false],
  ["hf://team/set/{onnx,onnx2}/", ["onnx/a b.json", "onnx2/c.json"], false],
])("%s names %j", async (address, paths, isSingleFile) => {
  const listing = await listAt(await startHub(someFiles(), { pageSize: 2 }), address);
  expect(listing).toMatchObject({ paths, isSingleFile, problems: [], keepsPartials: true });
  expect(listing.entries[0].pace).toBe("bulk");
});

test("a mirror's link to a repository is one, but not its plain files and folders", async () => {
  const hub = await startHub(someFiles());
  expect((await listAt(hub, hub.url("/team/set"))).id).toBe("hf://team/set/");
  expect(namesManyFiles(hub.url("/pub/a.bin"), { env: { HF_ENDPOINT: hub.url() } })).toBe(false);
  hub.route("/pub/set/", (exchange) => html(exchange, '<h1>Index of /pub/set</h1><a href="a">a</a>'));
  expect((await listAt(hub, hub.url("/pub/set/"))).paths).toEqual(["a"]);
});

test("a push during the run changes nothing that was listed", async () => {
  const files = someFiles();
  const hub = await startHub(files);
  const { entries, bytesOf } = await listAt(hub, "hf://team/set");
  files.set("config.json", testFile("pushed"));
  expect(String(await bytesOf(entries[0]))).toBe("content of config.json\n");
  expect((await listAt(hub, entries[0].address)).entries).toEqual([entries[0]]);
});

test("the token is found where hf keeps it, goes to the hub alone, and is in no entry", async () => {
  const hub = await startHub(someFiles(), { token: "hf_secret" });
  const home = tempFolder();
  const file = writeInto(home, ".cache/huggingface/token", "\ufeffhf_secret\r\n");
  const places = [
    { HOME: home },
    { XDG_CACHE_HOME: join(home, ".cache") },
    { HF_HOME: join(file, "..") },
    { HF_TOKEN_PATH: file },
    { HF_TOKEN: "hf_secret" },
  ];
  for (const env of places) {
    const { entries, bytesOf } = await listAt(hub, "hf://team/set", { env });
    expect(await bytesOf(entries.at(-1))).toHaveLength(2000);
    expect(JSON.stringify(entries)).not.toContain("hf_secret");
  }
  expect(hub.store.requests.map(({ headers }) => headers.authorization)).toEqual(places.map(() => undefined));
  const authorize = await authorizerFor("hf://team/set", { endpoint: hub.url(), env: { HOME: home } });
  expect([hub, hub.store].map((server) => authorize(server.url("/a")).headers)).toEqual([
    { authorization: "Bearer hf_secret" },
    {},
  ]);
});

test.each([false, true])(
  "a repository that is private or gated (%s) fails once, and names HF_TOKEN",
  async (isGated) => {
    const hub = await startHub(someFiles(), { token: "hf_secret", isGated });
    await expect(listAt(hub, "hf://team/set")).rejects.toMatchObject({
      code: "auth",
      hint: expect.stringMatching(/accept its terms.*HF_TOKEN/),
    });
  },
);

test.each([
  ["hf://team/set@nope", "RevisionNotFound"],
  ["hf://team/set/nope", "no files at hf://team/set/nope"],
  ["hf://buckets/team/set", "buckets are not supported"],
  ["hf://", "not a whole address"],
])("%s fails with its cause", async (address, cause) => {
  await expect(listAt(await startHub(someFiles()), address)).rejects.toThrow(cause);
});

test("a large excluded folder is not paged through", async () => {
  const files = filesAt("a.json", "keep/b.json", ...Array.from({ length: 100 }, (_, n) => `raw/${n}.bin`));
  const hub = await startHub(files, { pageSize: 5 });
  expect((await listAt(hub, "hf://team/set", { exclude: ["raw"] })).paths).toEqual(["a.json", "keep/b.json"]);
  expect(hub.requests).toHaveLength(4);
});

test("a series whose member is missing is not complete", async () => {
  const { paths, problems } = await listAt(
    await startHub(filesAt("s-1.tar", "s-2.tar", "s-9.tar")),
    "hf://team/set/s-{1..3}.tar",
  );
  expect({ paths, problems }).toEqual({ paths: ["s-1.tar", "s-2.tar"], problems: ["There are no files at s-3.tar."] });
});

test("a quantisation is taken in any case, with all its parts and none of its lookalikes", async () => {
  const parts = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"];
  const others = [
    "m-Q4_K.gguf",
    "m.q4_k_m.gguf",
    "m-UD-Q4_K.gguf",
    "m-IQ4_K.gguf",
    "other/mmproj-Q8_0.gguf",
    "Q8_0.md",
  ];
  const hub = await startHub(filesAt(...parts, ...others), { pageSize: 3 });
  const picked = async (tag) => (await listAt(hub, `hf://team/set:${tag}`)).paths;
  expect(await Promise.all(["q8_0", "Q4_K", "Q4_K_M@main"].map(picked))).toEqual([parts, [others[0]], [others[1]]]);
  const { problems } = await listAt(hub, "hf://team/set:Q2_K");
  expect(problems).toEqual(["There are no files at hf://team/set:Q2_K/."]);
});

test("a quantisation brings the projector that is nearest, in folders and then in bits", async () => {
  const projectors = ["mmproj-m-F32.gguf", "mmproj-m-Q8_0.gguf", "mmproj-m-f16.gguf", "big/mmproj-F32.gguf"];
  const hub = await startHub(filesAt("m-Q4_K_M.gguf", "m-BF16.gguf", "big/m-Q8_0.gguf", ...projectors));
  const picked = async (tag) => (await listAt(hub, `hf://team/set:${tag}`)).paths;
  expect(await Promise.all(["Q4_K_M", "BF16", "Q8_0"].map(picked))).toEqual([
    ["m-Q4_K_M.gguf", projectors[1]],
    ["m-BF16.gguf", projectors[2]],
    ["big/m-Q8_0.gguf", projectors[3]],
  ]);
});

test("a listing says where it lies in its repository, and takes a revision that is given apart", async () => {
  const hub = await startHub(someFiles());
  const { revision, repository, entries } = await listAt(hub, "hf://datasets/team/set/onnx", { revision: "refs/pr/1" });
  expect(repository).toEqual({ type: "dataset", id: "team/set", revision: "refs/pr/1", folder: "onnx/" });
  expect(entries[0].url).toContain(`/resolve/${revision}/`);
  await expect(listAt(hub, "hf://team/set@main", { revision: "v2" })).rejects.toThrow(
    "names the revision main, not v2",
  );
});

test("a stale token is dropped once, with a note, and a public repository is still fetched", async () => {
  const hub = await startHub(someFiles());
  const { entries, bytesOf, notes } = await listAt(hub, "hf://team/set", { env: { HF_TOKEN: "stale" } });
  expect(await bytesOf(entries.at(-1))).toHaveLength(2000);
  expect(notes).toEqual(["The token in HF_TOKEN was refused, and is no longer sent."]);
  expect(hub.requests.filter(({ headers }) => headers.authorization)).toHaveLength(1);
  const closed = await startHub(someFiles(), { token: "hf_secret" });
  await expect(listAt(closed, "hf://team/set", { env: { HF_TOKEN: "stale" } })).rejects.toMatchObject({
    hint: expect.stringContaining("The token in HF_TOKEN was refused"),
  });
});

test("a resolve link gets the token, which follows a mirror's redirect to the hub and nowhere else", async () => {
  const [mirror, other] = [await startOrigin(), await startOrigin()];
  const authorizerOf = createLinkAuthorizers({ env: { HF_ENDPOINT: mirror.url(), HF_TOKEN: "own" } });
  expect(authorizerOf(other.url("/team/set/resolve/main/a"))).toBeUndefined();
  const authorize = await authorizerOf(mirror.url("/team/set/resolve/main/a?download=true"));
  const urls = [mirror.url("/a"), "https://huggingface.co/a", "http://huggingface.co/a", "https://cdn-lfs.hf.co/a"];
  expect(urls.map((url) => authorize(url).headers.authorization)).toEqual([
    "Bearer own",
    "Bearer own",
    undefined,
    undefined,
  ]);
});
