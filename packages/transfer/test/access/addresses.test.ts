import dns from "node:dns";
import { join } from "node:path";
import { cleanUp, KiB, MiB, startOrigin, tempFolder, testFile, unusedPort } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expectFile, runAll, runOne, SPLITTING } from "../hazards/support.js";

afterEach(cleanUp);
afterEach(() => vi.restoreAllMocks());

/** One name for a machine of each of these descriptions. */
async function startHost(...machines) {
  const port = await unusedPort();
  const addresses = machines.map((_, index) => ({ address: `127.0.0.${index + 1}`, family: 4 }));
  vi.spyOn(dns.promises, "lookup").mockResolvedValue(addresses);
  const origins = await Promise.all(machines.map((each, index) => startOrigin({ ...each, ...addresses[index], port })));
  return { origins, url: `http://several.localhost:${port}/a` };
}

// Only Linux has more than one address on loopback by default.
describe.skipIf(process.platform !== "linux")("a host with several addresses", () => {
  const file = testFile(4 * MiB);
  const serving = (served, linkBytesPerSecond = 8 * MiB) => ({
    linkBytesPerSecond,
    fallback: ({ send }) => send(served),
  });

  test.each([undefined, 2])("sends most of a file from the fast one, on %s connections", async (connectionsPerHost) => {
    const { origins, url } = await startHost(serving(file, 100 * KiB), serving(file));
    await expectFile(await runOne(url, { connectionsPerHost }), file);
    expect(origins[1].sentBytes).toBeGreaterThan(file.size / 2);
  });

  test("joins no pieces from machines whose copies differ", async () => {
    const other = { ...testFile(4 * MiB, { seed: 2 }), etag: '"other"' };
    const { origins, url } = await startHost(serving(file), serving(other));
    await expectFile(await runOne(url), file);
    expect(origins[1].requests).not.toEqual([]);
    expect(origins[0].requests.filter(({ range }) => !range)).toHaveLength(1);
  });

  const stale = { ...testFile(4 * MiB, { seed: 2 }), etag: '"stale"' };

  test("asks only the usual one for whole files", async () => {
    const small = testFile(KiB);
    const { origins, url } = await startHost(serving(small), serving(testFile(KiB, { seed: 2 })));
    for (const result of await runAll(Array(12).fill(url))) await expectFile(result, small);
    expect(origins[1].requests).toEqual([]);
  });

  test.each([
    ["the main thread", "others", [{ rate: 100 * MiB }, {}]],
    ["another thread", "the main one", [{}, { rate: 100 * MiB }]],
  ])("keeps to the address that %s chose on %s, in whatever order the name gives them", async (_, __, jobs) => {
    const small = testFile(KiB);
    const { origins, url } = await startHost(serving(small), serving(testFile(KiB, { seed: 2 })));
    const [downloader, folder] = [createDownloader({ proxy: false, threads: 2 }), tempFolder()];
    // A job's own rate keeps its connection on the main thread.
    for (const [index, job] of jobs.entries()) {
      const { sha256 } = await downloader.add({ url, to: join(folder, `${index}`), ...job }).outcome;
      expect(sha256).toBe(small.sha256());
      dns.promises.lookup.mockResolvedValue([2, 1].map((last) => ({ address: `127.0.0.${last}`, family: 4 })));
    }
    await downloader.close();
    expect(origins.map(({ connections }) => connections.total)).toEqual([2, 0]);
  });

  test("begins no file on a connection that was opened to another for a range", async () => {
    const changed = { fallback: ({ send, range }) => send(range ? file : stale) };
    const { origins, url } = await startHost(serving(file, 24 * MiB), changed);
    const downloader = createDownloader({ proxy: false, ...SPLITTING });
    for (const folder of [tempFolder(), tempFolder(), tempFolder()])
      await expectFile({ ...(await downloader.add({ url, to: join(folder, "a") }).outcome), folder }, file);
    await downloader.close();
    expect(origins[1].requests).not.toEqual([]);
    expect(origins[1].requests.filter(({ range }) => !range)).toEqual([]);
  });

  test("moves to another when the usual one has died", async () => {
    const small = testFile(KiB);
    const { origins, url } = await startHost(serving(small), serving(small));
    const downloader = createDownloader({ proxy: false, ...SPLITTING });
    const folder = tempFolder();
    await downloader.add({ url, to: join(folder, "a") }).outcome;
    await origins[0].stop();
    await expectFile({ ...(await downloader.add({ url, to: join(folder, "b") }).outcome), folder }, small);
    await downloader.close();
    expect(origins.map(({ requests }) => requests.length)).toEqual([1, 1]);
  });

  test("takes no stale piece under a checksum", async () => {
    const { origins, url } = await startHost(serving(file), { fallback: ({ send }) => send(stale) });
    await expectFile(await runOne({ url, checksum: `sha256:${file.sha256()}` }, { retries: 0 }), file);
    expect(origins[1].requests).not.toEqual([]);
    expect(origins[0].requests.filter(({ range }) => !range)).toHaveLength(1);
  });

  test("does not finish an outdated partial from one that still has its version", async () => {
    const updated = {
      fallback: ({ send, index }) => (index === 0 ? send(stale, { dropAfterBytes: MiB }) : send(file)),
    };
    const { url } = await startHost(updated, serving(stale));
    const { folder, status } = await runOne(url, { connectionsPerHost: 1, retries: 0 });
    expect(status).toBe("failed");
    await expectFile(await runOne(url, { folder }), file);
  });

  test.each([
    ["answers 404", ({ reply }) => reply(404)],
    ["answers 503", ({ reply }) => reply(503, { "retry-after": "600" })],
    ["shows a page", ({ reply }) => reply(200, { "content-type": "text/html" }, "<!DOCTYPE html><h1>Welcome</h1>")],
    ["redirects", ({ redirect }) => redirect("/login")],
    ["hangs up", ({ request }) => request.socket.destroy()],
    ["breaks off", ({ send }) => send(file, { dropAfterBytes: 100 * KiB })],
  ])("spends no retry because another %s", async (_, fallback) => {
    const { origins, url } = await startHost(serving(file, 16 * MiB), { fallback });
    await expectFile(await runOne(url, { retries: 0 }), file);
    expect(origins[1].requests).not.toEqual([]);
    expect(origins[0].requests.filter(({ range }) => !range)).toHaveLength(1);
  });
});
