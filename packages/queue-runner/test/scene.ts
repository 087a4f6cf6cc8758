import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openQueueRunner } from "@dl/queue-runner";
import { cleanUp, gate, listFiles, MiB, startOrigin, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach } from "vitest";

const runners = [];

afterEach(async () => {
  await Promise.all(runners.splice(0).map((runner) => runner.stop()));
  await cleanUp();
});

/** A server, a folder and a queue file in it. One connection and no retries make a held response stay held. */
export async function scene() {
  const origin = await startOrigin();
  const dir = tempFolder();
  const file = join(dir, "q.json");
  const events = [];
  async function open(options = {}) {
    const runner = await openQueueRunner(file, { connectionsPerHost: 1, retries: 0, proxy: false, ...options });
    runners.push(runner);
    runner.subscribe((event) => events.push(event));
    return runner;
  }
  return {
    origin,
    dir,
    file,
    events,
    open,
    run: async (options) => (await open(options)).finished,
    serve: (options) => open({ stayOpen: true, ...options }),
    write: (items) =>
      writeInto(dir, "q.json", JSON.stringify({ items: items.map((item) => ({ base: ".", ...item })) })),
    onDisk: () => JSON.parse(readFileSync(file, "utf8")).items,
    text: (name) => readFileSync(join(dir, name), "utf8"),
    small: (name) => ({ url: origin.serve(`/${name}`, testFile(name)), out: name }),
    /** A file whose first response stops halfway, until `release`. */
    held(name, server = origin) {
      const size = 4 * MiB;
      const content = testFile(size);
      const { opened, open: release } = gate();
      const hold = { afterBytes: size / 2, until: opened };
      const url = server.route(`/${name}`, (exchange) => exchange.send(content, exchange.index === 0 ? { hold } : {}));
      return { content, release, item: { url, out: name } };
    },
  };
}

export const filesOf = (...names) => new Map(names.map((name) => [name, testFile(name)]));

export const visibleFiles = (folder) => listFiles(folder).filter((path) => !path.includes(".dropdeck"));

export const untilHalfway = (runner, id) =>
  waitFor(() => {
    const { bytes, size } = runner.progressOf(runner.get(id));
    return bytes === size / 2;
  });

export const untilDone = (runner) => waitFor(() => runner.items().every(({ status }) => status === "done"));
