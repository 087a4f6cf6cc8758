// Who may have a path, and what `delete` may take. tools/test/histories mixes these cases at random.
import fs from "node:fs";
import { join } from "node:path";
import { plan, sync, verify } from "@dl/folder-sync";
import {
  cleanUp,
  gate,
  listFiles,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
  zipOf,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";

afterEach(cleanUp);

const DELETE = { delete: true };

async function scene() {
  const origin = await startOrigin();
  const top = tempFolder();
  const root = join(top, "out");
  const read = (names) => names.map((name) => [name, fs.readFileSync(join(root, name), "utf8")]);
  return {
    origin,
    top,
    root,
    serve: (name, bytes, quirks?) => origin.serve(`/${name}`, testFile(bytes), quirks),
    list: (name, ...lines) => writeInto(top, name, lines.join("\n")),
    run: (sources, options = {}) => sync(sources, root, { extract: true, retries: 0, ...options }),
    contents: () => Object.fromEntries(read(listFiles(root).filter((name) => !name.startsWith(".dropdeck/")))),
    copyRecord: (name) =>
      fs.cpSync(join(import.meta.dirname, "fixtures", name), join(root, ".dropdeck"), { recursive: true }),
  };
}

const clashOver = (path) => ({ failures: [{ error: { code: "conflict", message: expect.stringContaining(path) } }] });

describe("two wanted files with one path", () => {
  test.each([{}, { skipExisting: true }])("clash in any order, for as long as both are wanted: %o", async (options) => {
    const { serve, run, contents, root } = await scene();
    const [train, test] = [serve("train.zip", zipOf({ labels: "1" })), serve("test.zip", zipOf({ labels: "22" }))];
    await run(train);
    for (const sources of [
      [test, train],
      [train, test],
    ]) {
      await expect(run(sources, options)).rejects.toMatchObject(clashOver("labels"));
      expect(contents()).toMatchObject({ labels: "1", "test.zip": expect.any(String) });
      await expect(verify(root)).rejects.toThrow();
    }
    expect((await run(test)).setAside).toHaveLength(1);
    expect(contents()).toEqual({ labels: "22" });
  });

  test("clash in a dry run, and in a new folder whose files are trusted", async () => {
    const { serve, run, root } = await scene();
    const sources = [serve("a.zip", zipOf({ labels: "1" })), serve("b.zip", zipOf({ labels: "22" }))];
    await expect(plan(sources, root, { extract: true })).rejects.toMatchObject(clashOver("labels"));
    await expect(run(sources, { skipExisting: true })).rejects.toMatchObject(clashOver("labels"));
  });

  test("clash between shards whose server names the archives", async () => {
    const { serve, run, list, contents } = await scene();
    const ids = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20];
    const named = (id) => ({ headers: { "content-disposition": `attachment; filename=set-${id}.tar` } });
    const shard = (each, ...urls) => run(list("l.txt", ...urls), { contentDisposition: true, shard: each });
    const urls = ids.map((id) => serve(`get/${id}`, tarOf({ [`file-${id}`]: "x" }), named(id)));
    await shard("1/2", ...urls);
    const [ours, theirs] = [true, false].map((isHere) => ids.find((id) => `file-${id}` in contents() === isHere));
    serve(`get/${theirs}`, tarOf({ [`file-${ours}`]: "other" }), named(theirs));
    await expect(shard("2/2", ...urls)).rejects.toMatchObject(clashOver(`file-${ours}`));
    expect(contents()[`file-${ours}`]).toBe("x");
  });

  test("share it if they are equal, and neither is fetched again", async () => {
    const { origin, serve, run, contents } = await scene();
    const sources = [serve("a.tar", tarOf({ LICENSE: "MIT" })), serve("LICENSE", "MIT")];
    await run(sources);
    const earlier = origin.requests.length;
    await run(sources);
    expect(origin.requests.slice(earlier).map(({ sentBytes }) => sentBytes)).toEqual([0, 0]);
    expect(contents()).toEqual({ LICENSE: "MIT" });
  });

  test("clash if the plain file is about to stop being equal", async () => {
    const { origin, serve, run, contents } = await scene();
    await run(serve("p", "old"));
    const read = gate();
    origin.route("/p", (exchange) => read.opened.then(() => exchange.send(testFile("newer"))));
    const running = run([origin.url("/p"), serve("a.tar", tarOf({ p: "old", x: "x" }))]);
    await waitFor(() => "x" in contents());
    read.open();
    await expect(running).rejects.toMatchObject(clashOver("p"));
    expect(contents().p).toBe("newer");
  });

  test("do not clash if a member has only moved to another archive", async () => {
    const { serve, run, list, contents } = await scene();
    const file = list("l.txt", serve("a.tar", tarOf({ a: "a", x: "1" })), serve("b.tar", tarOf({ b: "b" })));
    await run(file);
    serve("a.tar", tarOf({ a: "a" }));
    serve("b.tar", tarOf({ b: "b", x: "22" }));
    expect((await run(file, DELETE)).setAside).toEqual([]);
    expect(contents()).toEqual({ a: "a", b: "b", x: "22" });
  });

  test("do not clash if one is an archive that has gone", async () => {
    const { serve, run, contents } = await scene();
    const sources = [serve("a.tar", tarOf({ "b.tar": "text" })), serve("b.tar", tarOf({ y: "y" }))];
    for (const _ of [1, 2]) await run(sources);
    expect(contents()).toEqual({ "b.tar": "text", y: "y" });
  });
});

describe("delete", () => {
  test("takes what a list has dropped, but not what a filter hides", async () => {
    const { serve, run, list, contents } = await scene();
    const [a, b, c] = ["a", "b", "c"].map((name) => serve(name, name));
    await run(list("l.txt", a, b, c));
    await run(list("l.txt", a, b), { ...DELETE, exclude: ["b"] });
    expect(contents()).toEqual({ a: "a", b: "b" });
  });

  test.each([{}, { skipExisting: true }])("takes a file only when its last source drops it: %o", async (options) => {
    const { serve, run, list, contents } = await scene();
    const [a, b] = ["a", "b"].map((name) => serve(name, name));
    await run(list("one.txt", a, b));
    await run(list("two.txt", a, b), options);
    await run(list("one.txt", a), DELETE);
    expect(contents()).toEqual({ a: "a", b: "b" });
    await run(list("two.txt", a), DELETE);
    expect(contents()).toEqual({ a: "a" });
  });

  test("leaves what another list has taken from the same archive in another way", async () => {
    const { serve, run, list, contents } = await scene();
    const url = serve("a.tar", tarOf({ "top/x": "x" }));
    for (const file of [list("one.txt", url), list("two.txt", url, "  strip=1")]) await run(file, DELETE);
    expect(contents()).toEqual({ "top/x": "x", x: "x" });
  });

  test.each([
    ["a line that cannot be used", () => "htp://example.com/b"],
    ["a link that fails", ({ origin }) => origin.url("/expired")],
    ["an archive of zeros", ({ serve }) => serve("new.tar", Buffer.alloc(10240))],
    ["a damaged archive", ({ serve }) => serve("new.zip", zipOf({ b: "b" }).subarray(0, 40))],
  ])("takes nothing after %s", async (_, lineOf) => {
    const world = await scene();
    const { serve, run, list, contents } = world;
    const a = serve("a", "a");
    await run(list("l.txt", a, serve("b", "b"), serve("c.tar", tarOf({ c: "c" }))));
    await run(list("l.txt", a, lineOf(world)), DELETE).catch(() => {});
    expect(contents()).toMatchObject({ a: "a", b: "b", c: "c" });
  });

  test("is refused for a list that owns nothing", async () => {
    const { origin, serve, run, list, top } = await scene();
    const failed = join(top, "failed.txt");
    await expect(run(list("l.txt", serve("a", "a"), origin.url("/b")), { failed })).rejects.toThrow();
    for (const source of [failed, { name: "pasted", bytes: Buffer.from(origin.url("/a")) }]) {
      await expect(run(source, DELETE)).rejects.toMatchObject({ code: "validation" });
    }
  });
});

test.skipIf(process.platform === "win32")("verify sees that an unpacked link has gone", async () => {
  const { serve, run, root } = await scene();
  await run(serve("a.tar", tarOf({ a: "a", latest: { link: "a" } })));
  await verify(root);
  fs.rmSync(join(root, "latest"));
  await expect(verify(root)).rejects.toMatchObject({ failures: [{ path: join(root, "latest") }] });
});

describe("a stored record", () => {
  const TARS = { "a.tar": tarOf({ a: "a", labels: "1" }), "b.tar": tarOf({ b: "b", labels: "22" }) };
  const lineOf = (serve, name) => `${serve(name, TARS[name])}\n  checksum=sha-256=${testFile(TARS[name]).sha256()}`;

  test("in which a member lost its path to another opens whole, and the clash then shows", async () => {
    const { origin, serve, run, list, root, contents, copyRecord } = await scene();
    copyRecord("shadowed-v1");
    for (const [name, text] of Object.entries({ a: "a", b: "b", labels: "1" })) writeInto(root, name, text);
    expect((await verify(root)).files.map(({ status }) => status)).toEqual(["ok", "ok", "ok"]);
    const both = list("l.txt", lineOf(serve, "a.tar"), lineOf(serve, "b.tar"));
    await expect(run(both)).rejects.toMatchObject(clashOver("labels"));
    expect(new Set(origin.requests.map(({ path }) => path))).toEqual(new Set(["/b.tar"]));
    expect(contents()).toMatchObject({ a: "a", b: "b", labels: "1" });
  });

  test("with several sources for a file keeps them, and knows which source a failed file is for", async () => {
    const { serve, run, list, root, contents, copyRecord } = await scene();
    copyRecord("holders-v1");
    for (const [name, text] of Object.entries({ a: "a", labels: "1" })) writeInto(root, name, text);
    await expect(verify(root)).rejects.toMatchObject({ message: expect.stringContaining("lost") });
    const other = serve("other", "other");
    await run(list("one.txt", other), DELETE);
    expect(contents()).toEqual({ a: "a", labels: "1", other: "other" });
    await run(list("two.txt", other), DELETE);
    expect(contents()).toEqual({ other: "other" });
  });
});
