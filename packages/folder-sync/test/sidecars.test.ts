import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { lock, sync } from "@dl/folder-sync";
import { cleanUp, listFiles, tarOf, tempFolder, testFile, writeInto, zipOf } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startS3, startWebFolder } from "../../sources/test/stand-ins.js";

afterEach(cleanUp);

const holding = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, testFile(text)]));
const visible = (folder) => listFiles(folder).filter((path) => !path.startsWith(".dropdeck"));
const sidecarsAsked = (server) => server.requests.splice(0).filter(({ path }) => /\.(md5|sha256)$/.test(path)).length;
const PUBLISHED = {
  "a.gz": "a",
  "a.gz.md5": `MD5(a.gz)= ${hash("md5", "a")}\n`,
  "b.gz": "damaged",
  "b.gz-notes": "between them, in a bucket's order",
  "b.gz.sha256": `${hash("sha256", "b")} */build/b.gz\r\n`,
  c: "damaged",
  "c.md5": hash("md5", "c"),
  "d.gz": "d",
  "d.gz.md5": `${hash("md5", "unpacked")}  d\n`,
};
const SERVERS = {
  "a web folder": async (files) => {
    const server = await startWebFolder(files);
    return { server, address: server.url("/pub/") };
  },
  ...Object.fromEntries(
    [1, 3].map((pageSize) => [
      `a bucket with pages of ${pageSize}`,
      async (files) => {
        const server = await startS3(files, { pageSize });
        return { server, address: "s3://store/", endpoint: server.url(), noSignRequest: true };
      },
    ]),
  ),
};

test.each(Object.keys(SERVERS))(
  "the files of %s are checked by their sidecars, though a filter hides those",
  async (kind) => {
    const { server, address, ...access } = await SERVERS[kind](holding(PUBLISHED));
    const options = { ...access, exclude: ["*.md5", "*.sha256"], retries: 0 };
    for (const limit of [undefined, 99]) {
      const out = tempFolder();
      const { failures } = await sync(address, out, { ...options, limit }).catch((error) => error);
      expect(failures.map(({ path }) => basename(path)).sort()).toEqual(["b.gz", "c"]);
      expect(failures.find(({ path }) => path.endsWith("c")).error).toMatchObject({
        message: expect.stringContaining("c.md5"),
        hint: expect.stringContaining("`noSidecars`"),
      });
      expect(visible(out)).toEqual(["a.gz", "b.gz-notes", "d.gz"]);
    }

    const out = tempFolder();
    server.requests.length = 0;
    await sync(address, out, { ...options, noSidecars: true });
    expect([visible(out).length, sidecarsAsked(server)]).toEqual([5, 0]);
    await expect(sync(address, out, options)).rejects.toMatchObject({ failures: { length: 2 } });
  },
);

test.each([false, true])("a sidecar is read again only for new bytes, with extract %s", async (extract) => {
  // The second is large enough to leave a partial, which must not outlive its mismatch.
  const large = "2".repeat(3_000_000);
  const [first, second] = ["1", large].map((m) => tarOf({ m }));
  const files = holding({ "a.tar": first, "a.tar.md5": hash("md5", first) });
  const site = await startWebFolder(files);
  const out = tempFolder();
  const told = [];
  const onEvent = (event) => event.type === "file" && told.push(event.outcome.verified);
  const run = () => sync(site.url("/pub/"), out, { include: "*.tar", extract, retries: 0, resume: true, onEvent });
  await run();
  expect([told, sidecarsAsked(site)]).toEqual([[true], 1]);
  await run();
  expect(sidecarsAsked(site)).toBe(0);

  files.set("a.tar", testFile(second, { lastModified: new Date("2026-02-02").toUTCString() }));
  await expect(run()).rejects.toThrow("a.tar.md5");
  const kept = () => readFileSync(join(out, extract ? "m" : "a.tar"));
  expect([visible(out).length, kept()]).toEqual([1, extract ? Buffer.from("1") : first]);
  files.set("a.tar.md5", testFile(hash("md5", second)));
  await run();
  expect(kept().equals(extract ? Buffer.from(large) : second)).toBe(true);
});

test("a file is locked by its NAME.sha256 without being fetched, and fails if that cannot be read", async () => {
  const iso = testFile(100_000);
  const site = await startWebFolder(
    new Map([
      ["a.iso", iso],
      ["a.iso.sha256", testFile(iso.sha256())],
    ]),
  );
  const file = join(tempFolder(), "a.lock");
  await lock(site.url("/pub/"), file, { include: "*.iso" });
  expect(readFileSync(file, "utf8")).toContain(`"size":100000,"sha256":"${iso.sha256()}"`);
  expect(site.sentBytes).toBeLessThan(1000);
  site.route("/pub/a.iso.sha256", (exchange) => exchange.reply(403));
  await expect(sync(site.url("/pub/"), tempFolder(), { include: "*.iso" })).rejects.toThrow("Cannot read a.iso.sha256");
});

test("one with no digest for its file is read once", async () => {
  const site = await startWebFolder(holding(PUBLISHED));
  const out = tempFolder();
  for (const count of [1, 0]) {
    const { notes } = await sync(site.url("/pub/"), out, { include: "d.gz" });
    expect([notes.length, sidecarsAsked(site)]).toEqual([count, count]);
  }
});

test("a zip's chosen members cost only their ranges, though it has a sidecar", async () => {
  const zip = zipOf({ small: "s", large: testFile(3_000_000).bytes() });
  const site = await startWebFolder(holding({ "a.zip": zip, "a.zip.md5": hash("md5", zip) }));
  const out = tempFolder();
  await sync(site.url("/pub/"), out, { include: "a.zip", members: "small" });
  expect(visible(out)).toEqual(["small"]);
  expect(site.sentBytes).toBeLessThan(1_000_000);
});

test.each(Object.keys(SERVERS).slice(0, 2))("a list of failures from %s keeps to the sidecars", async (kind) => {
  const archive = tarOf({ m: "m" });
  const files = holding({ "a.tar": tarOf({ m: "damaged" }), "a.tar.md5": `${hash("md5", archive)}  a.tar` });
  const { address, server, ...access } = await SERVERS[kind](files);
  const [out, failed] = [tempFolder(), join(tempFolder(), "failed.txt")];
  const options = { ...access, retries: 0 };
  await expect(sync(address, out, { ...options, include: "*.tar", extract: true, failed })).rejects.toThrow(
    "a.tar.md5",
  );
  await expect(sync(failed, out, options)).rejects.toThrow("a.tar.md5");
  expect(visible(out)).toEqual([]);
  await sync(failed, tempFolder(), { ...options, noSidecars: true });
  files.set("a.tar", testFile(archive));
  await sync(failed, out, options);
  expect(visible(out)).toEqual(["m"]);
});

test("a line's credential does not go to a sidecar on another host", async () => {
  const [site, other] = [await startWebFolder(holding(PUBLISHED)), await startWebFolder(holding(PUBLISHED))];
  const lines = [
    site.url("/pub/a.gz"),
    "out=b",
    "header=Authorization: secret",
    `sidecar=${other.url("/pub/a.gz.md5")}`,
  ];
  const { notes } = await sync(writeInto(tempFolder(), "list", lines.join("\n  ")), tempFolder());
  expect([notes, other.requests.map(({ headers }) => headers.authorization)]).toEqual([[], [undefined]]);
});

test("a line with both a digest and a sidecar is refused", async () => {
  const site = await startWebFolder(holding(PUBLISHED));
  const line = `${site.url("/pub/a.gz")} md5=${hash("md5", "a")} sidecar=${site.url("/pub/a.gz.md5")}`;
  await expect(sync(writeInto(tempFolder(), "list", line), tempFolder())).rejects.toThrow("one or the other");
});
