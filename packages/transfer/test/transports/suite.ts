// What the engine relies on from every transport, seen through the public interface.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, type TestFile, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

export interface Server {
  urlOf(name: string): string;
  /** Serves the file with its `lastModified`, in place of any other of that name. */
  put(name: string, file: TestFile): void;
  /** The next body that it sends ends early, after so many bytes. */
  cutNextBody(afterBytes: number): void;
  connections: { total: number; peak: number };
}

const LATER = "Tue, 05 Mar 2024 09:30:00 GMT";
const ONE_TRY = { connectionsPerHost: 1, retries: 0 };

/** `start` gives a server that sends at most about `bytesPerSecond` on each connection, if that is given. */
export function describeTransport(name: string, start: (bytesPerSecond?: number) => Promise<Server>): void {
  async function serving(file: TestFile, bytesPerSecond?: number) {
    const server = await start(bytesPerSecond);
    server.put("a.bin", file);
    return { server, url: server.urlOf("a.bin") };
  }

  describe(`the ${name} transport`, () => {
    afterEach(cleanUp);

    test.each([0, 1, 300 * KiB, MiB + 1])("delivers %i bytes, under the server's name and date", async (size) => {
      const file = testFile(size);
      const [{ url }, folder] = [await serving(file), tempFolder()];
      const result = await runOne({ url, to: ({ filename }) => join(folder, filename) }, { folder });
      await expectFile(result, file);
      expect(statSync(join(folder, "a.bin")).mtimeMs).toBe(Date.parse(file.lastModified));
    });

    test("reports a missing file once, and goes on with the next", async () => {
      const file = testFile(KiB);
      const { server, url } = await serving(file);
      const [missing, found] = await runAll([server.urlOf("absent.bin"), url], { connectionsPerHost: 1 });
      expectFailure(missing, "not_found");
      expect(missing.events.filter(({ type }) => type === "retry")).toEqual([]);
      await expectFile(found, file);
    });

    test("keeps to the host's connections, and reuses them", async () => {
      const file = testFile(KiB);
      const { server, url } = await serving(file);
      for (const result of await runAll(Array(12).fill(url), { connectionsPerHost: 2 })) await expectFile(result, file);
      expect(server.connections.total).toBeLessThanOrEqual(2);
    });

    test("keeps to the rate", async () => {
      const file = testFile(200 * KiB);
      const { url } = await serving(file);
      const startedAt = performance.now();
      await expectFile(await runOne(url, { rate: 500 * KiB }), file);
      expect(performance.now() - startedAt).toBeGreaterThan(250);
    });

    test("shares a large file among connections", async () => {
      const file = testFile(4 * MiB);
      const { server, url } = await serving(file, 4 * MiB);
      const result = await runOne(url, { connectionsPerHost: 3 });
      await expectFile(result, file);
      expect(result.events.map(({ type }) => type)).toContain("split");
      expect(server.connections.total).toBeGreaterThan(1);
    });

    test.each([200 * KiB, 3 * MiB])("continues %i bytes that were cut short", async (size) => {
      const file = testFile(size);
      const { server, url } = await serving(file);
      server.cutNextBody(size / 2);
      const result = await runOne(url, { connectionsPerHost: 1 });
      await expectFile(result, file);
      expect(result.fetchedBytes).toBe(size);
    });

    test.each([
      ["continues an earlier run's partial", false],
      ["starts over when the file has changed since", true],
    ])("%s", async (_, changes) => {
      const file = testFile(2 * MiB);
      const { server, url } = await serving(file);
      server.cutNextBody(MiB);
      const { folder, keptBytes } = await runOne(url, ONE_TRY);
      expect(keptBytes).toBe(MiB);
      // The same around the seam, so that only the version can tell.
      const fresh = testFile(Buffer.from(file.bytes()).fill("new", 0, 100), { lastModified: LATER });
      if (changes) server.put("a.bin", fresh);
      const result = await runOne(url, { folder });
      await expectFile(result, changes ? fresh : file);
      expect(result.fetchedBytes).toBe(changes ? 2 * MiB : MiB);
    });

    test("tells a known version from a new one", async () => {
      const { server, url } = await serving(testFile(KiB));
      const { folder, version } = await runOne(url);
      const job = { url, ifExists: "update", knownVersion: version };
      expect(await runOne(job, { folder })).toMatchObject({ status: "skipped", fetchedBytes: 0, version });
      const fresh = testFile(KiB, { lastModified: LATER });
      server.put("a.bin", fresh);
      await expectFile(await runOne(job, { folder }), fresh);
    });

    test("keeps a large file of unknown origin only if all its bytes agree", async () => {
      const file = testFile(2 * MiB);
      const [{ url }, folder] = [await serving(file), tempFolder()];
      const job = { url, ifExists: "update" };
      writeInto(folder, "0.bin", file.bytes());
      expect(await runOne(job, { folder })).toMatchObject({ status: "skipped", fetchedBytes: 2 * MiB });
      writeInto(folder, "0.bin", Buffer.from(file.bytes()).fill("other", 2 * MiB - 10));
      await expectFile(await runOne(job, { folder }), file);
    });

    test("reads a file into memory", async () => {
      const { url } = await serving(testFile("one\ntwo\n"));
      const downloader = createDownloader({ proxy: false });
      const { status, body } = await downloader.read(url, { maxBytes: 100 });
      await downloader.close();
      expect([status, String(body)]).toEqual([200, "one\ntwo\n"]);
    });

    test("frees its connection when a download is cancelled", async () => {
      const { server, url } = await serving(testFile(16 * MiB), MiB);
      server.put("b.bin", testFile("next"));
      const folder = tempFolder();
      const downloader = createDownloader({ proxy: false, connectionsPerHost: 1 });
      const large = downloader.add({ url, to: join(folder, "a.bin"), resume: false });
      downloader.add({ url: server.urlOf("b.bin"), to: join(folder, "b.bin") });
      await waitFor(() => large.progress().bytes > 0);
      large.cancel();
      await downloader.close();
      expect([listFiles(folder), readFileSync(join(folder, "b.bin"), "utf8")]).toEqual([["b.bin"], "next"]);
    });
  });
}
