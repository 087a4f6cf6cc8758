import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

const INDEX = '<html><title>Index of /</title><pre><a href="file.gz">file.gz</a></pre></html>';

// Runs the command, and adds the functions that it called to the bytecode. V8 accepts bytecode only under the flags that
// it was saved with, so the command may change none.
const RUN_AND_SAVE = `
require("node:v8").setFlagsFromString = () => {};
const script = compile(existsSync(bytecode) ? readFileSync(bytecode) : undefined);
if (script.cachedDataRejected) throw new Error("V8 has rejected the bytecode.");
process.on("exit", () => require("node:fs").writeFileSync(bytecode, script.createCachedData()));
script.runInThisContext()(require, module, exports, bundle, __dirname);
`;

/**
 * Writes `dist/<name>.cjs`, which starts `dist/bundle.cjs`, and the bytecode of what the `usual` command lines call.
 * Every run pays for loading all of that, so other functions are left to be compiled when they are called. Where the
 * lines cannot run, as in a sandbox with no loopback, the command does without.
 */
export async function writeLauncher(name: string, usual: readonly string[]): Promise<void> {
  const launcher = readFileSync(resolve("../../tools/tsup/launcher.cjs"), "utf8");
  const dist = resolve("dist");
  const path = join(dist, `${name}.cjs`);
  // The launcher's own definitions make the bytecode, so that the two cannot disagree about its name or its source.
  writeFileSync(path, launcher.slice(0, launcher.indexOf("\ncompile(")) + RUN_AND_SAVE, { mode: 0o755 });
  try {
    await runLines(path, usual);
  } catch (error) {
    // One that was stopped may have written half of it.
    for (const file of readdirSync(dist)) if (file.endsWith(".cache")) rmSync(join(dist, file));
    console.warn(`${name} will start a little later, since its bytecode could not be saved. ${error}`);
  }
  writeFileSync(path, launcher);
}

/** They run in a scratch folder, where `URL/` is a web folder on loopback, and `list.txt` names its file, `URL/file.gz`. */
async function runLines(program: string, lines: readonly string[]): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), "dl-bytecode-"));
  const server = createServer(({ url }, response) =>
    url === "/" ? response.setHeader("content-type", "text/html").end(INDEX) : response.end(gzipSync("text")),
  );
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    writeFileSync(join(cwd, "list.txt"), `${url}/file.gz\n`);
    // Nothing is written to the builder's folders, and none of their settings apply but where Node's libraries are.
    const { LD_LIBRARY_PATH } = process.env;
    const env = { HOME: cwd, USERPROFILE: cwd, APPDATA: cwd, LOCALAPPDATA: cwd, TMPDIR: cwd, LD_LIBRARY_PATH };
    for (const line of lines)
      await promisify(execFile)(process.execPath, [program, ...line.replace("URL", url).split(" ")], {
        cwd,
        env,
        timeout: 60_000,
      });
  } finally {
    server.close();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}
