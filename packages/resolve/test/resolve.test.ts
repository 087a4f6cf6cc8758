import { readOptions, resolveFlags } from "@dl/options";
import { resolve } from "@dl/resolve";
import { cleanUp, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startWebFolder } from "../../sources/test/stand-ins.js";
import { makeTorrent } from "../../torrent/test/swarms.js";

afterEach(cleanUp);

const UNASKED = "http://127.0.0.1:9";
const listOf = (...lines) => writeInto(tempFolder(), "list.txt", lines.join("\n"));
const webFolder = async (...names) =>
  (await startWebFolder(new Map(names.map((name) => [name, testFile(name)])))).url("/pub/");

async function listed(inputs, options) {
  const resolution = await resolve(inputs, { ...readOptions(resolveFlags, options), out: tempFolder() });
  const entries = [];
  const walk = await resolution.list((entry) => void entries.push(entry));
  return { entries, paths: entries.map(({ path }) => path), walk, notices: resolution.notices };
}

test("inputs of every kind come to entries with paths of their own, each with its input and line", async () => {
  const { entries } = await listed([
    await webFolder("a"),
    `${UNASKED}/url/a`,
    listOf("# A remark", `${UNASKED}/listed/a`),
    { url: `${UNASKED}/entry`, path: "a" },
    { name: "set.torrent", bytes: makeTorrent({ b: Buffer.from("b"), c: Buffer.from("c") }).bytes },
  ]);
  expect(entries.map(({ input, line, path }) => [input, line, path])).toEqual([
    [3, 4, "a"],
    [2, 2, "a-2"],
    [1, undefined, "a-3"],
    [0, undefined, "a-4"],
    [4, undefined, "set/b"],
    [4, undefined, "set/c"],
  ]);
});

test("a file that two inputs name is given once, and the walk has the repeat", async () => {
  const { paths, walk } = await listed([listOf(`${UNASKED}/a`), listOf(`${UNASKED}/a`, `${UNASKED}/b`)]);
  expect([paths, walk.repeats.map(({ input }) => input)]).toEqual([["a", "b"], [1]]);
});

test("shards share out what the filter leaves, and each walk counts all of it", async () => {
  const inputs = [await webFolder("a.txt", "b.txt", "c.md"), listOf(`${UNASKED}/d.txt`, `${UNASKED}/e.md`)];
  const shards = await Promise.all(["1/2", "2/2"].map((shard) => listed(inputs, { shard, include: "*.txt" })));
  expect(shards.flatMap(({ paths }) => paths).sort()).toEqual(["a.txt", "b.txt", "d.txt"]);
  expect(shards.map(({ walk }) => walk.count)).toEqual([3, 3]);
});

test("an address that cannot be read, or a bad line, costs only itself", async () => {
  const gone = (await startOrigin()).url("/gone/");
  const { paths, notices } = await listed([listOf("htp://slip/a.txt", `${UNASKED}/b`), gone]);
  expect(paths).toEqual(["b"]);
  expect(notices.faults).toMatchObject([{ error: { code: "not_found" }, from: { address: gone, input: 1 } }]);
  expect(notices.problems).toMatchObject([{ input: 0, line: 1, isDownload: true }]);
});

test("the walk has the addresses that lie beyond a long list's head", async () => {
  const [address, urls] = [await webFolder("last"), Array.from({ length: 10_001 }, (_, n) => `${UNASKED}/${n}.bin`)];
  const { paths, walk } = await listed([listOf(...urls, `${address} follow=true`)]);
  expect([paths.at(-1), walk.addresses]).toMatchObject(["last", [{ address, line: 10_002 }]]);
});

test.each([
  [[], {}, "There is no list or address."],
  [["gopher://127.0.0.1/a"], {}, "gopher:// is not supported."],
  [[undefined], {}, "Source 1 is undefined"],
  [[{ name: "list", bytes: "text" }], {}, "not a Buffer"],
  [[`${UNASKED}/a`, `${UNASKED}/b`], { checksum: "0".repeat(32) }, "is for the URL of one file"],
  [[`${UNASKED}/a.txt`], { include: "*.TXT" }, "No file matches"],
])("%j with %j is refused", async (inputs, options, message) => {
  await expect(listed(inputs, options)).rejects.toMatchObject({
    code: "validation",
    message: expect.stringContaining(message),
  });
});
