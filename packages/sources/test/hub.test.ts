import { join } from "node:path";
import { authorizerFor, namesManyFiles } from "@dl/sources";
import { cleanUp, tempFolder, testFile, writeInto } from "@dl/test-origin";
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
  ["hf://team/set/{onnx,onnx2}/", ["onnx/a b.json", "onnx2/c.json"], false],
])("%s names %j", async (address, paths, isSingleFile) => {
  const listing = await listAt(await startHub(someFiles(), { pageSize: 2 }), address);
  expect(listing).toMatchObject({ paths, isSingleFile, problems: [], connections: 16, keepsPartials: true });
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
