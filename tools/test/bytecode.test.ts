import { cpSync, readdirSync } from "node:fs";
import { Server } from "node:net";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { cleanUp, runProcess, tempFolder, writeInto } from "../../packages/test-origin/src/index.ts";
import { writeLauncher } from "../tsup/bytecode.ts";

afterEach(() => {
  vi.restoreAllMocks();
  return cleanUp();
});

const ROOT = join(import.meta.dirname, "../..");
const hasBytecode = (dist) => readdirSync(dist).some((name) => name.endsWith(".cache"));

test.each(["dropdeck", "downloadpilot"])("the usual lines of %s have run in the build", (app) => {
  expect(hasBytecode(join(ROOT, "apps", app, "dist"))).toBe(true);
});

function denyListening() {
  vi.spyOn(Server.prototype, "listen").mockImplementation(function () {
    process.nextTick(() => this.emit("error", new Error("listen EPERM")));
    return this;
  });
}

test.each([
  ["may not listen", ["0"], denyListening],
  ["sees a line fail", ["0", "1"], () => {}],
])("a build that %s warns, and gives a command with no bytecode", async (_, lines, prepare) => {
  const root = tempFolder();
  const dist = join(root, "apps/tool/dist");
  cpSync(join(ROOT, "tools/tsup/launcher.cjs"), join(root, "tools/tsup/launcher.cjs"));
  writeInto(dist, "bundle.cjs", 'console.log("ran"); process.exitCode = Number(process.argv[2]);');
  vi.spyOn(process, "cwd").mockReturnValue(join(dist, ".."));
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  prepare();
  await writeLauncher("tool", lines);
  expect(warn).toHaveBeenCalledOnce();
  expect(await runProcess([process.execPath, join(dist, "tool.cjs"), "0"])).toMatchObject({ code: 0, stdout: "ran\n" });
  expect(hasBytecode(dist)).toBe(false);
});
