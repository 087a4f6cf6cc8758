import { createSocket } from "node:dgram";
import dns from "node:dns";
import { once } from "node:events";
import { join } from "node:path";
import { cleanUp, gate, onCleanUp, startOrigin, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test, vi } from "vitest";

afterEach(cleanUp);
afterEach(() => vi.restoreAllMocks().unstubAllEnvs());

/** A name server that is silent about dead names, and a system whose two threads hang on them. */
async function startDeadNames() {
  const server = createSocket("udp4", (query, { port, address }) => {
    // The query itself, marked as an answer with no records.
    if (!query.includes("dead")) server.send(Buffer.from(query).fill(0x81, 2, 3).fill(0x80, 3, 4), port, address);
  });
  await once(server.bind(0, "127.0.0.1"), "listening");
  vi.spyOn(dns.promises, "getServers").mockReturnValue([`127.0.0.1:${server.address().port}`]);
  vi.stubEnv("UV_THREADPOOL_SIZE", "4");
  const outage = gate();
  const hanging = [];
  vi.spyOn(dns.promises, "lookup").mockImplementation(async (name) => {
    if (name.startsWith("dead")) hanging.push(name);
    if (name.startsWith("dead") || hanging.length >= 2) await outage.opened;
    if (name.startsWith("dead")) throw Object.assign(new Error(name), { code: "EAI_AGAIN" });
    return [{ address: "127.0.0.1", family: 4 }];
  });
  onCleanUp(() => {
    outage.open();
    server.close();
  });
  const downloader = createDownloader({ proxy: false, retries: 0 });
  const folder = tempFolder();
  const add = (url, job) => downloader.add({ ...job, url, to: join(folder, new URL(url).hostname) });
  const dead = Array.from({ length: 20 }, (_, index) => add(`http://dead-${index}.test/a`));
  await waitFor(() => hanging.length > 0);
  return { add, dead, hanging, outage, downloader };
}

test("live names are resolved while dead ones hang, and each dead one gets the system's verdict", async () => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(10)) });
  const { add, dead, outage, downloader } = await startDeadNames();
  for (const name of ["one.test", "two.test", "localhost"]) {
    expect(await add(`http://${name}:${origin.port}/a`).outcome).toMatchObject({ status: "downloaded" });
  }
  outage.open();
  await downloader.close();
  for (const { outcome } of dead) expect((await outcome).error.message).toContain("EAI_AGAIN");
});

test("a name that is not resolved in time is named as the cause", async () => {
  const { add, downloader, outage } = await startDeadNames();
  const { error } = await add("http://dead-too.test/a", { timeoutSeconds: 0.1 }).outcome;
  expect(error.message).toBe("The name dead-too.test was not resolved within 0.1 s.");
  outage.open();
  await downloader.close();
});

test("a lookup that nobody wants any more is never begun", async () => {
  const { dead, hanging, outage, downloader } = await startDeadNames();
  for (const transfer of dead) transfer.cancel();
  await downloader.close();
  outage.open();
  await new Promise(setImmediate);
  expect(hanging).toHaveLength(1);
});
