import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, MiB, runProcess, sha256At, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { expect } from "vitest";
import { root } from "../../scripts/toolchain.mjs";
import { workspacePackages } from "../../scripts/workspace.mjs";

export const published = workspacePackages().filter(({ manifest }) => !manifest.private);

export function tarballOf(name) {
  const { version } = published.find(({ manifest }) => manifest.name === name).manifest;
  return join(root, "release", `${name.replace("@", "").replace("/", "-")}-${version}.tgz`);
}

// `npm run` tells its children where this project is, and they must not know.
const ownSettings = Object.keys(process.env).filter((name) =>
  /^npm_(package|lifecycle|config_local_prefix)/i.test(name),
);
const proxySettings = Object.entries(process.env).filter(([name]) => /_proxy$/i.test(name));

/** Runs a command that must succeed, and returns what it printed. */
export async function succeed(command, cwd, env = {}) {
  const result = await runProcess(command, {
    cwd,
    env: { ...Object.fromEntries(ownSettings.map((name) => [name, undefined])), ...env },
  });
  expect(result.code, `${command.join(" ")}\n${result.stdout}${result.stderr}`).toBe(0);
  return result.stdout;
}

/** An empty project outside the checkout, after `npm install` with these arguments. */
export async function projectWith(...args) {
  const folder = tempFolder();
  writeFileSync(join(folder, "package.json"), '{ "private": true }');
  await succeed(["npm", "install", "--no-audit", "--no-fund", ...args], folder, Object.fromEntries(proxySettings));
  return folder;
}

const file = testFile(3 * MiB);

/** A thread that cannot start is done without, so only Node's own log shows that they worked. */
export async function expectThreadsToWork(command, cwd) {
  const url = (await startOrigin()).serve("/c.bin", file);
  const { code, stderr } = await runProcess(command(url), { cwd, env: { NODE_DEBUG: "worker" } });
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("created Worker");
  expect(stderr).not.toContain("uncaught exception");
  expect(await sha256At(join(cwd, "threads", "c.bin"))).toBe(file.sha256());
}

export async function expectDropdeckToFetch(dropdeck, cwd) {
  const origin = await startOrigin();
  writeFileSync(join(cwd, "list.txt"), origin.serve("/a.bin", file));
  await succeed([...dropdeck, "fetch", "list.txt", "--out", "files", "--apply"], cwd);
  expect(listFiles(join(cwd, "files")).filter((name) => !name.startsWith(".dropdeck"))).toEqual(["a.bin"]);
  expect(await sha256At(join(cwd, "files", "a.bin"))).toBe(file.sha256());
  await expectThreadsToWork((url) => [...dropdeck, "fetch", url, "--out", "threads", "--apply", "--threads", "4"], cwd);
}

export async function expectDownloadpilotToRun(downloadpilot, cwd) {
  const url = (await startOrigin()).serve("/b.bin", file);
  await succeed([...downloadpilot, "add", "--queue", "q.json", url, "--out", "b.bin", "--sha256", file.sha256()], cwd);
  await succeed([...downloadpilot, "run", "--queue", "q.json"], cwd);
  expect(await sha256At(join(cwd, "b.bin"))).toBe(file.sha256());
}
