import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gate, listFiles, MiB, startOrigin, startProcess, tempFolder, testFile, writeInto } from "@dl/test-origin";

export const BIN = [process.execPath, join(import.meta.dirname, "../dist/downloadpilot.cjs")];

/** A server and a folder, with the built command run in that folder. */
export async function scene() {
  const origin = await startOrigin();
  const dir = tempFolder();
  const home = tempFolder();
  const env = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, DOWNLOADPILOT_QUEUE: undefined };
  const start = (...args) => startProcess([...BIN, ...args], { cwd: dir, env });
  const text = (name) => readFileSync(join(dir, name), "utf8");
  return {
    origin,
    dir,
    home,
    env,
    start,
    text,
    cli: (...args) => start(...args).result,
    /** Runs a command on `q.json`. */
    pilot: (command, ...args) => start(command, "--queue", "q.json", ...args).result,
    write: (items) => writeInto(dir, "q.json", JSON.stringify({ items })),
    items: () => JSON.parse(text("q.json")).items,
    small: (name) => origin.serve(`/${name}`, testFile(name)),
    /** A file whose first response stops halfway, until `release`. Use one connection, or another overtakes it. */
    held(name, server = origin) {
      const content = testFile(4 * MiB);
      const { opened, open: release } = gate();
      const hold = { afterBytes: 2 * MiB, until: opened };
      const url = server.route(`/${name}`, (exchange) => exchange.send(content, exchange.index === 0 ? { hold } : {}));
      return { url, content, release };
    },
  };
}

export const visibleFiles = (folder) => listFiles(folder).filter((path) => !path.includes(".dropdeck"));

export const HOLD_STILL = ["--per-host-concurrency", "1"];

/** For a test that counts requests. With retries, one that the server is slow to answer is repeated. */
export const ASK_ONCE = ["--retries", "0"];
