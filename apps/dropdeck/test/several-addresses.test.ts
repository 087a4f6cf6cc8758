import { existsSync, rmSync } from "node:fs";
import { cleanUp, gate, testFile, waitFor } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startArchive, startHub, startS3, startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { ASK_ONCE, workspace } from "./helpers.js";

afterEach(cleanUp);

const holding = (contents) => new Map(Object.entries(contents).map(([name, text]) => [name, testFile(text)]));
const APPLY = ["--out", "out", "--apply", ...ASK_ONCE];

test("an address that is silent or fails holds up no other, and keeps its paths", async () => {
  const files = holding({ README: "second" });
  const ws = workspace();
  // The first address has the first choice of paths only for a while.
  const around = (answer) => waitFor(() => existsSync(ws.path("out/README"))).then(answer);
  const [first, second] = [await startWebFolder(holding({ README: "first" })), await startWebFolder(files, { around })];
  const sync = () => ws.run("fetch", first.url("/pub/"), second.url("/pub/"), ...APPLY);
  await sync();
  files.set("new", testFile("new"));
  const { open, opened } = gate();
  first.route("/pub/", (exchange) => opened.then(() => exchange.reply(403)));
  const run = sync();
  await waitFor(() => existsSync(ws.path("out/new")));
  open();
  expect([(await run).code, ws.contents()]).toEqual([1, { README: "first", "README-2": "second", new: "new" }]);
});

test("a token that names no host is sent with the first service's listing, and to no other when that fails", async () => {
  const [hub, bucket] = [await startHub(holding({ a: "a" })), await startS3(holding({ b: "b" }))];
  const ws = workspace();
  const env = { HF_ENDPOINT: hub.url(), HF_HOME: ws.cwd, AWS_ENDPOINT_URL_S3: bucket.url() };
  const args = ["fetch", "hf://team/missing", "s3://store/", "--header", "Authorization: Bearer own", ...APPLY];
  await ws.start(args, { env }).result;
  const tokensAt = ({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))];
  expect([tokensAt(hub), tokensAt(bucket), ws.files()]).toEqual([["Bearer own"], [undefined], ["b"]]);
});

test("the header of a list's line is sent with its listing", async () => {
  const archive = await startArchive(holding({ a: "a" }));
  await workspace("zenodo:7", "  header=Authorization: Bearer own").fetch("--endpoint", archive.url(), ...ASK_ONCE);
  expect(archive.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer own", "Bearer own"]);
});

test("an empty object that marks a folder does not take the folder's name", async () => {
  const bucket = await startS3(holding({ d: "", "d/a": "a", empty: "" }));
  const ws = workspace();
  await ws.run("fetch", "s3://store/", "--endpoint", bucket.url(), ...APPLY);
  expect(ws.contents()).toEqual({ "d-2": "", "d/a": "a", empty: "" });
});

test("a series that is signed anew keeps its shards", async () => {
  const shareOf = async (signature) => {
    const address = `http://127.0.0.1:1/{00..40}.tar?sv=2024-01-01&sig=${signature}`;
    const { stdout } = await workspace().run("plan", address, "--shard", "1/2", "--json");
    return JSON.parse(stdout).entries.map(({ path }) => path);
  };
  const share = await shareOf("old");
  expect([share.length > 0, await shareOf("new")]).toEqual([true, share]);
});

test.skipIf(process.platform === "win32").each([
  ["s3://store/", startS3, ["f", "f/g"]],
  ["hf://team/set", startHub, []],
])("the failures of %s are retried under their own paths, however odd", async (address, start, more) => {
  const names = ["a #1?.txt", "{x,y}.t", "d/end ", "50%", ...more];
  const server = await start(holding(Object.fromEntries(names.map((name) => [name, name]))));
  const [ws, whole] = [workspace(), workspace()];
  const flags = ["--endpoint", server.url(), ...APPLY];
  await whole.run("fetch", address, ...flags);
  for (const path of whole.files()) ws.write(`out/${path}/in-the-way`, "");
  await ws.run("fetch", address, "--failed", "failed.txt", ...flags);
  rmSync(ws.path("out"), { recursive: true });
  expect([(await ws.run("fetch", "failed.txt", ...flags)).code, ws.contents()]).toEqual([0, whole.contents()]);
  expect(ws.files()).toHaveLength(names.length);
});
