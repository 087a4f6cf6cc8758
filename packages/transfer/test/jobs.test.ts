import { join } from "node:path";
import { cleanUp, gate, KiB, listFiles, MiB, startOrigin, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { createDownloader, download } from "@dl/transfer";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, runAll, runOne } from "./hazards/support.js";

afterEach(cleanUp);

const file = testFile(KiB);
const serving = (served = file, options = {}) =>
  startOrigin({ fallback: (exchange) => exchange.send(served), ...options });

describe("a job", () => {
  test.each([
    [{ ifExists: "keep" }, "ifExists"],
    [{ sha265: "00" }, "sha265"],
    [{ sha256: "abc" }, "sha256"],
    [{ checksum: { algorithm: "sha3", hex: "00" } }, "sha3"],
    [{ checksum: 256 }, "checksum"],
    [{ sha256: file.sha256(), checksum: { algorithm: "md5", hex: "0".repeat(32) } }, "both"],
    [{ size: "1024" }, "size"],
    [{ size: -1 }, "size"],
    [{ resume: "no" }, "resume"],
    [{ mirrors: "http://127.0.0.1/a" }, "mirrors"],
    [{ connections: 0 }, "connections"],
    [{ priority: Number.NaN }, "priority"],
    [{ url: undefined }, "url"],
    [{ to: "" }, '"to"'],
    [{ to: {} }, '"to"'],
  ])("with %o is refused before any request", async (fields, named) => {
    const origin = await serving();
    const { error, folder } = await runOne({ url: origin.url("/a"), ...fields });
    expect([error.code, error.message]).toEqual(["validation", expect.stringContaining(named)]);
    expect([origin.requests, listFiles(folder)]).toEqual([[], []]);
  });

  test("that is no object is refused too, and so is an unknown option of download", async () => {
    expect(await createDownloader().add(null).outcome).toMatchObject({ error: { code: "validation" } });
    await expect(download("http://127.0.0.1:1/a", "a", { retry: 3 })).rejects.toThrow('"retry"');
  });

  test("takes a URL, Headers and a digest in capitals", async () => {
    const origin = await serving();
    const job = { url: new URL(origin.url("/a")), headers: new Headers({ "X-Trace": "7" }), context: { any: 1 } };
    const results = await runAll([
      { ...job, sha256: file.sha256().toUpperCase() },
      { ...job, checksum: { algorithm: "SHA-256", hex: file.sha256().toUpperCase() } },
      { ...job, sha256: "0".repeat(64) },
    ]);
    expect(results.map(({ verified, error }) => verified ?? error.code)).toEqual([true, true, "integrity"]);
    expect(origin.requests[0].headers["x-trace"]).toBe("7");
  });

  test("is read once, when it is added", async () => {
    const [origin, folder] = [await serving(), tempFolder()];
    const downloader = createDownloader({ proxy: false });
    const job = { url: origin.url("/a"), to: join(folder, "a") };
    downloader.add(job);
    job.to = join(folder, "b");
    downloader.add(job);
    await downloader.close();
    expect(listFiles(folder)).toEqual(["a", "b"]);
  });

  test("is checked against the checksum that comes with its late name", async () => {
    const folder = tempFolder();
    const to = () => ({ path: join(folder, "a"), checksum: { algorithm: "md5", hex: "0".repeat(32) } });
    expectFailure(await runOne({ url: (await serving()).url("/a"), to }, { folder }), "integrity");
  });

  test("hears of its progress, and last of the whole", async () => {
    const origin = await startOrigin();
    const heard = gate();
    const url = origin.serve("/a", file, { hold: { afterBytes: 100, until: heard.opened } });
    const reports = [];
    await runOne({ url, onProgress: ({ bytes, size }) => reports.push([bytes, size]) && heard.open() });
    expect([reports[0], reports.at(-1)]).toEqual([
      [100, KiB],
      [KiB, KiB],
    ]);
  });
});

describe("a read", () => {
  const reader = (options) => createDownloader({ proxy: false, ...options });
  const maxBytes = KiB;

  test("follows redirects, is retried, and returns a refusal with its body", async () => {
    const origin = await startOrigin();
    const target = origin.route("/b", (exchange) =>
      exchange.reply(exchange.index ? 403 : 503, { "x-why": "key" }, "<Error/>"),
    );
    const url = origin.route("/a", (exchange) => exchange.redirect(target));
    const { headers, body, ...rest } = await reader().read(url, { maxBytes });
    expect([rest, headers.get("x-why"), String(body)]).toEqual([
      { url: target, status: 403, filename: expect.any(String) },
      "key",
      "<Error/>",
    ]);
    expect(await reader().read(url, { maxBytes, followRedirects: false })).toMatchObject({ url, status: 302 });
  });

  test("refuses a body past its limit, unless that is not wanted", async () => {
    const url = (await serving(testFile(MiB))).url("/a");
    await expect(reader().read(url, { maxBytes })).rejects.toMatchObject({ code: "validation" });
    expect((await reader().read(url, { maxBytes, wantsBody: () => false })).body).toHaveLength(0);
  });

  test("goes ahead of waiting files, within the host's connections", async () => {
    const [origin, folder] = [await serving(), tempFolder()];
    const downloader = reader({ connectionsPerHost: 1, maxFiles: 1 });
    for (const name of "ab") downloader.add({ url: origin.url(`/${name}`), to: join(folder, name) });
    await downloader.read(origin.url("/list"), { maxBytes });
    await downloader.close();
    expect([origin.requests.map(({ path }) => path), origin.connections.total]).toEqual([["/list", "/a", "/b"], 1]);
  });

  test.each(["its own", "the downloader's"])("is cancelled by %s signal", async (whose) => {
    const origin = await startOrigin({ fallback: () => {} });
    const controller = new AbortController();
    const [own, shared] = whose === "its own" ? [controller.signal] : [undefined, controller.signal];
    const reading = reader({ signal: shared }).read(origin.url("/a"), { maxBytes, signal: own });
    await waitFor(() => origin.requests.length > 0);
    controller.abort();
    await expect(reading).rejects.toMatchObject({ code: "cancelled" });
  });
});
