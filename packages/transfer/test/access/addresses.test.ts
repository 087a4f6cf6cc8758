import dns from "node:dns";
import { cleanUp, KiB, MiB, startOrigin, testFile, unusedPort } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expectFile, runAll, runOne } from "../hazards/support.js";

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

  test.each([403, 404])("fails no file because another of them answers %i", async (status) => {
    const small = testFile(KiB);
    const { origins, url } = await startHost(serving(small), { fallback: ({ reply }) => reply(status) });
    await runOne(url);
    for (const result of await runAll(Array(12).fill(url), { retries: 0 })) await expectFile(result, small);
    expect(origins[1].requests).not.toEqual([]);
  });
});
