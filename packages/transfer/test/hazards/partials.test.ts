import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, MiB, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { inspectPartial } from "@dl/transfer/internal";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, LARGE, runOne } from "./support.js";

afterEach(cleanUp);

const ONE_TRY = { connectionsPerHost: 1, retries: 0 };
const checksumOf = (file) => ({ algorithm: "sha256", hex: file.sha256() });

/** Leaves the first MiB of `file` in a partial, and has `later` answer every other request. */
async function leavePartial(file, later, job = {}) {
  const origin = await startOrigin();
  const url = origin.route("/a.bin", (exchange) =>
    exchange.index === 0 ? exchange.send(file, { dropAfterBytes: MiB }) : later(exchange),
  );
  const { folder, path, keptBytes } = await runOne({ url, ...job }, { folder: tempFolder(), ...ONE_TRY });
  expect(keptBytes).toBe(MiB);
  return { origin, url, folder, path };
}

test.each([{ etag: '"page"' }, { "last-modified": "Tue, 05 Mar 2024 09:30:00 GMT" }])(
  "a partial outlives a maintenance page that has a validator of its own (%o)",
  async (validator) => {
    const { url, folder, path } = await leavePartial(testFile(LARGE), (exchange) =>
      exchange.reply(200, { "content-type": "text/html", ...validator }, "<html>Back soon</html>"),
    );
    expectFailure(await runOne(url, { folder }), "integrity");
    expect(inspectPartial(path)?.bytes).toBe(MiB);
  },
);

test("a partial of an update is continued when HEAD is refused", async () => {
  const file = testFile(LARGE);
  const { url, folder } = await leavePartial(file, (exchange) =>
    exchange.method === "HEAD" ? exchange.reply(403) : exchange.send(file),
  );
  writeFileSync(join(folder, "0.bin"), "the old version");
  const result = await runOne({ url, ifExists: "update" }, { folder });
  await expectFile(result, file);
  expect(result.fetchedBytes).toBe(LARGE - MiB);
});

test("pieces that only a checksum vouched for are not finished without it", async () => {
  const old = testFile(LARGE);
  const fresh = testFile(Buffer.from(old.bytes()).fill("new", MiB + 100, MiB + 200));
  const { url, folder } = await leavePartial(old, (exchange) =>
    exchange.index === 1 ? exchange.send(fresh, { dropAfterBytes: MiB }) : exchange.send(old),
  );
  await runOne({ url, checksum: checksumOf(old) }, { folder, ...ONE_TRY });
  await expectFile(await runOne(url, { folder }), old);
});

test("a partial that a bad mirror spoils is fetched again from one source", async () => {
  const file = testFile(LARGE);
  const spoiled = Buffer.from(file.bytes());
  const mirror = (await startOrigin()).route("/a.bin", (exchange) => {
    // Away from the seams, so that only the checksum can tell.
    const at = (exchange.range?.start ?? 0) + 8192;
    return exchange.send(testFile(Buffer.from(spoiled).fill(0, at, at + 16)));
  });
  const checksum = checksumOf(file);
  const { url, folder } = await leavePartial(file, (exchange) => exchange.send(file, { bytesPerSecond: 8 * MiB }), {
    checksum,
  });
  await expectFile(await runOne({ url, checksum, mirrors: [mirror] }, { folder, connectionsPerHost: 1 }), file);
});
