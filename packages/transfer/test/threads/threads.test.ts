import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspectPartial, OVERLAP_BYTES, useThreads } from "@dl/part-writer";
import {
  bundleScript,
  cleanUp,
  gate,
  KiB,
  MiB,
  startOrigin,
  startProcess,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
} from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { threadCode } from "../../../../tools/tsup/thread-code.ts";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterAll(cleanUp);

describe.each([1, 4])("with threads: %i", (threads) => {
  test("files that are split, dropped and cut at any byte are whole, and no byte is counted twice", async () => {
    const origin = await startOrigin();
    const files = [1, 2, 3].map((seed) => testFile(8 * MiB + seed, { seed }));
    const urls = files.map((file, index) =>
      origin.route(`/${index}`, (exchange) => {
        const dropAfterBytes = exchange.index < 4 ? (exchange.index + 1) * 700_001 : undefined;
        return exchange.send(file, { dropAfterBytes, chunked: index === 1 && exchange.index === 0 });
      }),
    );
    for (const [index, result] of (await runAll(urls, { threads, connectionsPerHost: 6 })).entries()) {
      await expectFile(result, files[index]);
      expect(result.fetchedBytes).toBe(files[index].size);
    }
  });

  test("a rate that is set in the middle of a file holds from then on", async () => {
    const [origin, file, hold] = [await startOrigin(), testFile(64 * MiB), gate()];
    const url = origin.serve("/a", file, { hold: { afterBytes: 4 * MiB, until: hold.opened } });
    const downloader = createDownloader({ threads, proxy: false, connectionsPerHost: 1 });
    const transfer = downloader.add({ url, to: join(tempFolder(), "a") });
    await waitFor(() => transfer.progress().bytes === 4 * MiB);
    downloader.setLimits({ rate: 100 * KiB });
    // Timers fire in order, so the downloader's next tick comes first.
    await new Promise((resolve) => setTimeout(resolve, 60));
    const startedAtMs = performance.now();
    hold.open();
    await waitFor(() => transfer.progress().bytes > 4 * MiB + 20 * KiB);
    const allowed = 100 * KiB * (1 + (performance.now() - startedAtMs) / 1000);
    expect(transfer.progress().bytes - 4 * MiB).toBeLessThan(allowed);
    transfer.cancel();
    await downloader.close();
  });
});

test("runs of small files keep their order, their connections and their one request, whatever breaks them", async () => {
  const files = Array.from({ length: 600 }, (_, seed) =>
    testFile(seed % 150 === 70 ? 1500 * KiB : 500 + seed, { seed }),
  );
  const asked = files.map(() => 0);
  const origin = await startOrigin({
    fallback: async (exchange) => {
      const index = Number(exchange.target.slice(1));
      const isFirst = asked[index]++ === 0;
      if (index === 130) return exchange.reply(404);
      if (index === 260 && isFirst) return exchange.reply(500);
      if (index === 330 && isFirst) return exchange.send(files[index], { dropAfterBytes: 0 });
      if (index === 440) await new Promise((resolve) => setTimeout(resolve, 120));
      return exchange.send(files[index], index % 97 === 0 ? { headers: { connection: "close" } } : {});
    },
  });
  const jobs = files.map((_, index) => ({ url: origin.url(`/${index}`), connections: 1 }));
  const results = await runAll(jobs, { threads: 4, connectionsPerHost: 2 });
  expect(results.map(({ sha256, error }) => sha256 ?? error.code)).toEqual(
    files.map((file, index) => (index === 130 ? "not_found" : file.sha256())),
  );
  expect(asked.flatMap((count, index) => (count === 1 ? [] : index))).toEqual([260, 330]);
  expect(origin.deepestPipeline).toBe(1);
});

test("a large file that is under way moves to a thread, but only once its link has worked twice", async () => {
  const [origin, file, first, never] = [await startOrigin(), testFile(1024 * MiB), gate(), gate()];
  const url = origin.route("/a", async (exchange) => {
    if (exchange.index === 0) void first.opened.then(() => exchange.response.destroy());
    await exchange.send(file, { hold: { afterBytes: MiB, until: never.opened } });
  });
  const downloader = createDownloader({ proxy: false, connectionsPerHost: 1 });
  const transfer = downloader.add({ url, to: join(tempFolder(), "a"), resume: false });
  await waitFor(() => transfer.progress().bytes === MiB);
  const release = useThreads(4);
  await new Promise((resolve) => setTimeout(resolve, 100));
  release();
  expect(origin.requests).toHaveLength(1);

  first.open();
  await waitFor(() => transfer.progress().bytes === 2 * MiB - OVERLAP_BYTES);
  onTestFinished(useThreads(4));
  await waitFor(() => transfer.progress().bytes === 3 * MiB - 2 * OVERLAP_BYTES);
  expect(origin.requests).toHaveLength(3);
  transfer.cancel();
  await downloader.close();
});

test("where another link has worked twice it moves too, unless its own has a token and so may work once", async () => {
  const [origin, file, never, folder] = [await startOrigin(), testFile(MiB), gate(), tempFolder()];
  const downloader = createDownloader({ proxy: false, connectionsPerHost: 2 });
  const add = (url, name) => downloader.add({ url, to: join(folder, name), resume: false, connections: 1 });
  const dropped = origin.route("/dropped", ({ send, index }) =>
    send(file, index === 0 ? { dropAfterBytes: MiB / 2 } : {}),
  );
  await add(dropped, "dropped").outcome;
  const [once, plain] = ["k3Xb91Qz", "plain"].map((name) =>
    add(origin.serve(`/${name}`, testFile(1024 * MiB), { hold: { afterBytes: MiB, until: never.opened } }), name),
  );
  await waitFor(() => once.progress().bytes === MiB && plain.progress().bytes === MiB);
  onTestFinished(useThreads(4));
  await waitFor(() => plain.progress().bytes === 2 * MiB - OVERLAP_BYTES);
  once.cancel();
  plain.cancel();
  await downloader.close();
  expect(origin.requests.filter(({ path }) => path === "/k3Xb91Qz")).toHaveLength(1);
});

test("from a bulk store, whose links all work twice, it moves at once", async () => {
  const [origin, never] = [await startOrigin(), gate()];
  const url = origin.serve("/a", testFile(1024 * MiB), { hold: { afterBytes: MiB, until: never.opened } });
  const downloader = createDownloader({ proxy: false, connectionsPerHost: 1 });
  const transfer = downloader.add({ url, to: join(tempFolder(), "a"), resume: false, pace: "bulk" });
  await waitFor(() => transfer.progress().bytes === MiB);
  onTestFinished(useThreads(4));
  await waitFor(() => transfer.progress().bytes === 2 * MiB - OVERLAP_BYTES);
  transfer.cancel();
  await downloader.close();
});

test("a failure on another thread keeps its code and its words", async () => {
  const url = `http://localhost:${await unusedPort()}/a`;
  expect(expectFailure(await runOne(url, { threads: 4, retries: 0 }), "network")).toContain("was refused");
});

test("threads must be a whole number", () => {
  expect(() => createDownloader({ threads: 0 })).toThrow("threads must be a whole number, 1 or more");
});

describe("a bundled program", () => {
  let bundling: Promise<string> | undefined;

  async function start(options, url, to, launcher = []) {
    bundling ??= bundleScript(
      `import { existsSync } from "node:fs";
       import { download } from "@dl/transfer";
       let workers = 0;
       process.on("worker", (worker) => {
         workers++;
         const timer = setInterval(() => {
           if (!existsSync(process.argv[3] + ".fail")) return;
           clearInterval(timer);
           worker.emit("error", new Error("out of memory"));
         }, 10).unref();
       });
       download(process.argv[2], process.argv[3], { proxy: false, ...JSON.parse(process.argv[4]) })
         .then(({ sha256 }) => console.log(JSON.stringify({ sha256, workers })))
         .catch(({ code }) => console.log(code));`,
      import.meta.dirname,
      { plugins: [threadCode([])] },
    );
    return startProcess([...launcher, process.execPath, await bundling, url, to, JSON.stringify(options)]);
  }

  test.each([
    ["starts no thread for a short run", {}, 3 * MiB],
    ["starts none for a large file, when told to keep to one", { threads: 1 }, 17 * MiB],
  ])("%s", async (_, options, size) => {
    const file = testFile(size);
    const { result } = await start(options, (await startOrigin()).serve("/a", file), join(tempFolder(), "a"));
    expect(JSON.parse((await result).stdout)).toEqual({ sha256: file.sha256(), workers: 0 });
  });

  test.skipIf(process.platform === "win32")(
    "whose thread meets a full disk says so, and can be continued",
    async () => {
      const [file, folder] = [testFile(8 * MiB), tempFolder()];
      const url = (await startOrigin()).serve("/a", file);
      const limited = ["sh", "-c", 'ulimit -f 6000 && exec "$@"', "sh"];
      const { result } = await start({ threads: 4, connectionsPerHost: 1 }, url, join(folder, "0.bin"), limited);
      expect((await result).stdout.trim()).toBe("disk_full");
      await expectFile(await runOne(url, { folder }), file);
    },
  );

  async function startHeld(to) {
    const [origin, file, hold] = [await startOrigin(), testFile(8 * MiB), gate()];
    const url = origin.route("/a", (exchange) =>
      exchange.send(file, exchange.index === 0 ? { hold: { afterBytes: 5 * MiB, until: hold.opened } } : {}),
    );
    const running = await start({ threads: 4, connectionsPerHost: 1 }, url, to);
    await waitFor(() => inspectPartial(to)?.bytes === 5 * MiB);
    return { ...running, url, file };
  }

  test("that is killed leaves a checkpoint of what its threads have written", async () => {
    const folder = tempFolder();
    const { child, result, url, file } = await startHeld(join(folder, "0.bin"));
    child.kill("SIGKILL");
    await result;
    const resumed = await runOne(url, { folder });
    await expectFile(resumed, file);
    expect(resumed.fetchedBytes).toBe(3 * MiB);
  });

  test("whose threads fail carries on without them", async () => {
    const to = join(tempFolder(), "a");
    const { result, file } = await startHeld(to);
    writeFileSync(`${to}.fail`, "");
    expect(await result).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining(file.sha256()) });
    expect(readFileSync(to).equals(file.bytes())).toBe(true);
  });
});
