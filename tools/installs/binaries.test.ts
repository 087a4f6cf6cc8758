import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cleanUp,
  gate,
  MiB,
  onCleanUp,
  runProcess,
  sha256At,
  startOrigin,
  startProcess,
  tempFolder,
  testFile,
  waitFor,
} from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { COMMANDS, root } from "../../scripts/toolchain.mjs";
import { expectDownloadpilotToRun, expectDropdeckToFetch, succeed } from "./project.ts";

afterEach(cleanUp);

const binaries = join(root, "release", "binaries");
const fileOf = (name) => `${name}-${process.platform}-${process.arch}${process.platform === "win32" ? ".exe" : ""}`;

function copyOf(name) {
  const path = join(tempFolder(), fileOf(name));
  copyFileSync(join(binaries, fileOf(name)), path);
  return path;
}

test("CHECKSUMS.txt has the SHA-256 of each executable", async () => {
  const lines = COMMANDS.map(async (name) => `${await sha256At(join(binaries, fileOf(name)))}  ${fileOf(name)}\n`);
  expect(readFileSync(join(binaries, "CHECKSUMS.txt"), "utf8")).toBe((await Promise.all(lines)).join(""));
});

test("the dropdeck executable explains itself and fetches a list", async () => {
  const dropdeck = copyOf("dropdeck");
  expect(await succeed([dropdeck, "fetch", "--help-all"])).toContain("--per-host-concurrency");
  await expectDropdeckToFetch([dropdeck], tempFolder());
});

test("the downloadpilot executable runs a queue", async () => {
  await expectDownloadpilotToRun([copyOf("downloadpilot")], tempFolder());
});

test("the downloadpilot executable detaches, with no Node on the PATH", async () => {
  const [downloadpilot, cwd, file, hold] = [copyOf("downloadpilot"), tempFolder(), testFile(MiB), gate()];
  const url = (await startOrigin()).route("/a.bin", async (exchange) => {
    await hold.opened;
    await exchange.send(file);
  });
  const env = { PATH: tempFolder(), HOME: tempFolder() };
  onCleanUp(() => runProcess([downloadpilot, "stop", "--queue", "q.json"], { cwd, env }));
  await succeed([downloadpilot, "add", "--queue", "q.json", url, "--out", "a.bin"], cwd, env);
  await succeed([downloadpilot, "run", "--queue", "q.json", "--detach"], cwd, env);
  hold.open();
  await waitFor(() => existsSync(join(cwd, "a.bin")));
  expect(await sha256At(join(cwd, "a.bin"))).toBe(file.sha256());
});

test("the downloadpilot executable serves its page", async () => {
  const serve = [copyOf("downloadpilot"), "serve", "--queue", "q.json", "--dir", "files", "--port", "0"];
  const { output } = startProcess(serve, { cwd: tempFolder() });
  const [address] = await waitFor(() => /http:\/\/[\w.]+:\d+\//.exec(output.stdout));
  expect(await (await fetch(address)).text()).toContain("<title>");
});
