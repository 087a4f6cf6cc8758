import { mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, sep } from "node:path";
import {
  cleanUp,
  listFiles,
  rounds,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { heldFile, queueOf, startServer } from "./harness.js";

afterEach(cleanUp);

/** A download folder with links out of it, into it and to nowhere. */
async function startAmongLinks() {
  const context = await startServer();
  const outside = join(context.root, "downloads-other");
  mkdirSync(outside);
  mkdirSync(join(context.dir, "real"));
  const links = { exit: outside, inner: join(context.dir, "real"), dangling: join(outside, "new") };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(context.dir, name));
  return { ...context, outside, url: context.origin.serve("/a.txt", testFile("new")) };
}

describe("the download folder", () => {
  test("cannot be left by any call", async () => {
    const { call, url, outside } = await startAmongLinks();
    const gid = await call("addUri", [url], { pause: "true" });
    for (const dir of ["..", outside, "real/../..", "exit", "exit/deeper", "inner/../exit", "dangling"]) {
      for (const options of [{ dir }, { out: `${dir}/a.txt` }]) {
        await expect(call("addUri", [url], options)).rejects.toThrow("outside the download folder");
        await expect(call("changeOption", gid, options)).rejects.toThrow("outside the download folder");
      }
      await expect(call("changeGlobalOption", { dir })).rejects.toThrow("outside the download folder");
    }
  });

  test("holds every file, whatever dir and out are", async () => {
    const { call, url, dir, outside, until } = await startAmongLinks();
    const segment = fc.constantFrom(
      "..",
      ".",
      "",
      "exit",
      "exit.",
      "inner",
      "dangling",
      "real",
      "a",
      "..\\b",
      " ..",
      "C:",
      "\0",
    );
    const path = fc.array(segment, { maxLength: 4 }).map((segments) => segments.join("/"));
    const property = fc.asyncProperty(path, path, async (folder, out) => {
      // An absolute path would name a place that this test does not own.
      const options = { dir: `./${folder}`, out: `./${out}` };
      const gid = await call("addUri", [url], options).catch(() => undefined);
      if (gid) expect(`${(await until(gid, (status) => status.errorCode)).dir}${sep}`).toContain(dir + sep);
      expect(listFiles(outside)).toEqual([]);
    });
    await fc.assert(property, { seed: 7, numRuns: rounds(80) });
  });

  test("may be a link, and may hold links to its own parts", async () => {
    const [root, real] = [tempFolder(), tempFolder()];
    symlinkSync(real, join(root, "downloads"));
    mkdirSync(join(real, "films"));
    symlinkSync(join(real, "films"), join(real, "movies"));
    const { origin, download } = await startServer({ root });
    await download(origin.serve("/a.txt", testFile("new")), { dir: "movies" });
    expect(readFileSync(join(real, "films/a.txt"), "utf8")).toBe("new");
  });

  test("is not left through a link made after the download was added", async () => {
    const { call, url, dir, outside, until } = await startAmongLinks();
    const gid = await call("addUri", [url], { dir: "later", pause: "true" });
    symlinkSync(outside, join(dir, "later"));
    await call("unpause", gid);
    expect((await until(gid, (status) => status.errorCode)).errorMessage).toMatch("outside the download folder");
    expect(listFiles(outside)).toEqual([]);
  });

  test("does not confine what the user queued from the command line", async () => {
    const outside = tempFolder();
    const url = (await startOrigin()).serve("/a.txt", testFile("new"));
    const root = queueOf([{ url, out: "films/a.txt", status: "queued", keepExisting: true }]);
    mkdirSync(join(root, "downloads"));
    symlinkSync(outside, join(root, "downloads/films"));
    const { stored } = await startServer({ root });
    await waitFor(() => ["done", "failed"].includes(stored()[0].status));
    expect(listFiles(outside)).toEqual(["a.txt"]);
  });
});

describe("existing files", () => {
  test("are never replaced: by out, by the server's name, through a link, or as a partial", async () => {
    const { origin, download, dir, outside, url } = await startAmongLinks();
    const kept = ["a.txt", "b.txt.part", "c.txt.part.state"].map((name) => writeInto(dir, name, "old"));
    kept.push(writeInto(outside, "target", "old"));
    symlinkSync(join(outside, "target"), join(dir, "link"));
    const named = origin.serve("/x", testFile("new"), {
      headers: { "content-disposition": "attachment; filename=a.txt" },
    });
    const results = [await download(named)];
    for (const out of ["a.txt", "b.txt", "c.txt", "link", "dangling"]) {
      results.push(await download(url, { out, "allow-overwrite": "true", "auto-file-renaming": "false" }));
    }
    const names = results.map(({ files }) => files[0].path.slice(dir.length + 1));
    expect(names).toEqual(["a-2.txt", "a-3.txt", "b-2.txt", "c-2.txt", "link-2", "dangling-2"]);
    expect(kept.map((path) => readFileSync(path, "utf8"))).toEqual(["old", "old", "old", "old"]);
    expect(listFiles(outside)).toEqual(["target"]);
  });

  test("are kept when they appear while a download waits, or when it is renamed onto them", async () => {
    const root = tempFolder();
    const item = {
      id: "1",
      url: "http://127.0.0.1/",
      out: join(root, "x"),
      sha256: "",
      status: "queued",
      paused: true,
    };
    const { origin } = await startServer();
    const url = origin.serve("/a", testFile("new"));
    writeInto(root, "queue.json", JSON.stringify({ items: [{ ...item, url }] }));
    const { call, until, dir } = await startServer({ root });
    const [{ gid: renamed }] = await call("tellWaiting", 0, 1);
    const late = await call("addUri", [url], { out: "late", pause: "true" });
    const kept = [writeInto(dir, "late", "old"), writeInto(dir, "taken", "old")];
    await call("changeOption", renamed, { dir, out: "taken" });
    await call("unpauseAll");
    for (const gid of [renamed, late]) await until(gid, "complete");
    expect(kept.map((path) => readFileSync(path, "utf8"))).toEqual(["old", "old"]);
  });

  test("are kept when they appear while a download runs", async () => {
    const { origin, call, until, dir } = await startServer();
    const { url, release } = heldFile(origin, "/big.bin");
    const gid = await call("addUri", [url]);
    await until(gid, (status) => status.completedLength !== "0");
    const path = writeInto(dir, "big.bin", "old");
    release();
    await until(gid, (status) => status.errorCode);
    expect(statSync(path).size).toBe(3);
  });

  test("include the queue and its own files, when they are in the download folder", async () => {
    const root = tempFolder();
    const { origin, call, download, server, stored } = await startServer({ root, dir: root });
    const url = origin.serve("/a", testFile("new"));
    for (const options of [{ out: "queue.json.writing/a" }, { dir: "queue.json.lock" }]) {
      await expect(call("addUri", [url], options)).rejects.toThrow("the queue keeps for itself");
    }
    const paths = [(await download(url, { out: "queue.json" })).files[0].path];
    for (const name of ["queue.json", "queue.json.secret", "queue.json.writing", "queue.json.lock"]) {
      paths.push((await download(origin.serve(`/${name}`, testFile("new")))).files[0].path);
    }
    expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(Array(5).fill("new"));
    expect(readFileSync(server.secretFile, "utf8").trim()).toBe(server.secret);
    expect(stored()).toHaveLength(5);
  });

  test("include a secret of another name, which an archive's member might have", async () => {
    const root = tempFolder();
    const { origin, upload, rowWith, server } = await startServer({ root, dir: root, secretFile: join(root, "key") });
    await upload(origin.serve("/a.tar", testFile(tarOf({ key: "theirs" }))), { extract: true });
    await rowWith({ state: "failed" });
    expect(readFileSync(server.secretFile, "utf8").trim()).toBe(server.secret);
  });
});
