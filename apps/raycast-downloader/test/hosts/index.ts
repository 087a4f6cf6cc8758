import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { bundleScript, onCleanUp, tempFolder, waitFor, writeInto } from "@dl/test-origin";
import { sabotagedRunner } from "../harness.js";

const require = createRequire(import.meta.url);
let bundle: Promise<string> | undefined;

/** Imitates a system of systems.cjs. `preload` does it for a command, and `runnerPath` for a runner. */
export function imitate(system) {
  const folder = tempFolder();
  const source = `require(${JSON.stringify(require.resolve("./systems.cjs"))}).${system}(${JSON.stringify(folder)})`;
  writeInto(folder, "hostname", "mac.home");
  const shown = () => readFileSync(join(folder, "shown"), "utf8").trim().split("\n");
  return {
    folder,
    preload: writeInto(folder, "preload.cjs", source),
    runnerPath: sabotagedRunner(source),
    notices: (count) => waitFor(() => shown().length >= count && shown().map((line) => JSON.parse(line))),
  };
}

/**
 * Starts the imitation of Raycast whose default status folder is `statusDir`. `command(action, input)` runs
 * `action(package, input)` there, from its source text, against a minified bundle of the built package.
 */
export async function startRaycast(statusDir, { preload } = {}) {
  bundle ??= bundleScript('module.exports = require("raycast-downloader");', dirname(import.meta.dirname), {
    minify: true,
    external: ["@raycast/api"],
  });
  const common = { bundle: await bundle, supportPath: dirname(statusDir), preload, env: { HOME: process.env.HOME } };
  const host = spawn(process.execPath, [require.resolve("./raycast.cjs")], { detached: true, env: {} });
  const ended = new Promise((resolve) => host.on("exit", resolve));
  const quit = () => {
    if (host.exitCode === null && host.signalCode === null) process.kill(-host.pid, "SIGKILL");
    return ended;
  };
  onCleanUp(quit);
  const answers = createInterface(host.stdout)[Symbol.asyncIterator]();
  async function command(action, input) {
    host.stdin.write(`${JSON.stringify({ ...common, source: String(action), input })}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }
  return { command, quit };
}
