import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listFiles, startProcess, tempFolder, writeInto } from "@dl/test-origin";

export const BIN = fileURLToPath(new URL("../dist/dropdeck.cjs", import.meta.url));

/** For a test that counts requests. With retries, one that the server is slow to answer is repeated. */
export const ASK_ONCE = ["--retries", "0"];

/** A fresh folder holding `list.txt`, in which the built command runs. */
export function workspace(...lines) {
  const cwd = tempFolder();
  const own = tempFolder();
  const home = { HOME: own, USERPROFILE: own, XDG_CACHE_HOME: own, XDG_CONFIG_HOME: own };
  const files = () => listFiles(join(cwd, "out")).filter((name) => !name.startsWith(".dropdeck/"));
  const write = (name, content) => writeInto(cwd, name, content);
  const start = (args, options = {}) =>
    startProcess([process.execPath, BIN, ...args], { cwd, ...options, env: { ...home, ...options.env } });
  const startFetch = (...flags) => start(["fetch", "list.txt", "--out", "out", "--apply", ...flags]);
  write("list.txt", `${lines.join("\n")}\n`);
  return {
    cwd,
    write,
    start,
    startFetch,
    run: (...args) => start(args).result,
    fetch: (...flags) => startFetch(...flags).result,
    path: (name) => join(cwd, name),
    text: (name) => readFileSync(join(cwd, name), "utf8"),
    files,
    /** Each file under `out` but the record's, with its text. */
    contents: () => Object.fromEntries(files().map((name) => [name, readFileSync(join(cwd, "out", name), "utf8")])),
  };
}

export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
