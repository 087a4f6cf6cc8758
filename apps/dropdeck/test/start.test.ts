import { cpSync } from "node:fs";
import { cleanUp, runProcess } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { BIN, workspace } from "./helpers.js";

afterEach(cleanUp);

const SCRIPTS = new URL("../../../scripts/", import.meta.url);

test.skipIf(process.platform === "win32")("npm start runs the app where the user stands, with its status", async () => {
  // A copy that builds nothing, because a real build would replace the bundle under the other tests.
  const ws = workspace();
  cpSync(new URL("start.mjs", SCRIPTS), ws.path("scripts/start.mjs"));
  cpSync(new URL("../dist", import.meta.url), ws.path("apps/dropdeck/dist"), { recursive: true });
  ws.write("package.json", JSON.stringify({ scripts: { start: "node scripts/start.mjs" } }));
  ws.write(
    "scripts/toolchain.mjs",
    `export const root = ${JSON.stringify(ws.cwd)}, COMMANDS = ["dropdeck"], build = () => {};`,
  );
  ws.write("sub/my list.txt", "https://example.com/a");
  const start = (...args) => runProcess(["npm", "start", "-s", "--", ...args], { cwd: ws.path("sub") });

  expect(JSON.parse((await start("dropdeck", "plan", "my list.txt", "--json")).stdout).total).toBe(1);
  expect(await start("dropdeck", "plan", "list.txt")).toMatchObject({ code: 1, stdout: "" });
});

test("the demo unpacks, verifies and then skips its files", async () => {
  const script = `const { runDemo } = await import(${JSON.stringify(new URL("demo.mjs", SCRIPTS))});
    process.exitCode = await runDemo(${JSON.stringify(BIN)});`;
  const { code, stdout } = await runProcess([process.execPath, "--input-type=module", "-e", script]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /3 downloaded, 0 skipped, 0 failed, 0 unverified[\s\S]*ok +data.images.cat\.raw[\s\S]*3 skipped/,
  );
});
