import { join } from "node:path";
import { PassThrough } from "node:stream";
import { cleanUp, KiB, MiB, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { Reachability } from "../../src/budget/reachability.js";
import { simulateDownloader, sleep, waitFor } from "../simulation.js";

afterEach(cleanUp);

describe.each([
  ["midway", 8 * MiB, MiB],
  ["with every byte received", 200 * KiB, 200 * KiB],
])("a stream that nobody reads, %s,", (_, size, heldBytes) => {
  async function blocked() {
    const origin = await simulateOrigin();
    const stream = new PassThrough();
    const transfer = simulateDownloader().add({ url: origin.serve("/a", testFile(size)), to: stream });
    await waitFor(() => stream.writableLength > MiB || transfer.progress().bytes === size);
    expect(transfer.progress().bytes).toBeGreaterThanOrEqual(heldBytes);
    await sleep(50);
    return { stream, transfer };
  }

  test.each([undefined, new Error("gone")])("fails the download when it is destroyed (%s)", async (error) => {
    const { stream, transfer } = await blocked();
    stream.destroy(error);
    expect((await transfer.outcome).status).toBe("failed");
  });

  test("does not stop a cancellation", async () => {
    const { transfer } = await blocked();
    transfer.cancel();
    expect((await transfer.outcome).status).toBe("cancelled");
  });
});

test("a URL that stays silent is asked less and less often, although its host answers the redirect to it", async () => {
  const origin = await simulateOrigin();
  const target = origin.route("/b", (exchange) =>
    exchange.index === 0 ? exchange.send(testFile(MiB), { dropAfterBytes: KiB }) : exchange.request.socket.destroy(),
  );
  const url = origin.route("/a", (exchange) => exchange.redirect(target));
  const delays = [];
  const onEvent = ({ type, delayMs, transfer }) => type === "retry" && delays.push(delayMs) === 4 && transfer.cancel();
  await simulateDownloader({ onEvent }).add({ url, to: join(tempFolder(), "a") }).outcome;
  expect(delays[2]).toBeGreaterThanOrEqual(250);
  expect(delays[3]).toBeGreaterThan(delays[2]);
});

test("a host's silence of long ago does not count towards the next outage", () => {
  const reach = new Reachability();
  expect([0, 60_000, 3_600_000, 3_601_000].map((nowMs) => reach.sawSilence(nowMs))).toEqual([0, 60_000, 0, 1000]);
});

test("a pipeline whose files are all cancelled gives up its connection", async () => {
  const origin = await simulateOrigin();
  let closed = false;
  const url = origin.route("/a", ({ request }) => {
    request.socket.on("close", () => {
      closed = true;
    });
  });
  const controller = new AbortController();
  const downloader = simulateDownloader({ pipeline: 4, connectionsPerHost: 1, signal: controller.signal });
  const folder = tempFolder();
  for (const name of "abcd") downloader.add({ url, to: join(folder, name) });
  await waitFor(() => origin.requests.length > 0);
  controller.abort();
  await downloader.close();
  await waitFor(() => closed);
  expect(origin.connections.total).toBe(1);
});
