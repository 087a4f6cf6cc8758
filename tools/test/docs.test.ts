// Runs the docs. docs/contributing.md gives the convention; tools/installs runs the libraries' examples.
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { cleanUp, hasPrograms, runProcess, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { COMMANDS, root } from "../../scripts/toolchain.mjs";
import { workspacePackages } from "../../scripts/workspace.mjs";
import { codeBlocks } from "../docs/markdown.ts";

afterEach(cleanUp);

const pages = [
  join(root, "README.md"),
  ...readdirSync(join(root, "docs"), { recursive: true }).map((name) => join(root, "docs", name)),
  ...workspacePackages().map(({ folder }) => join(folder, "README.md")),
].filter((path) => path.endsWith(".md") && existsSync(path));

const bundleOf = (command) => join(root, "apps", command, "dist", `${command}.cjs`);

function commandsFolder() {
  const folder = tempFolder();
  for (const command of COMMANDS) {
    writeFileSync(join(folder, command), `#!/bin/sh\nexec "${process.execPath}" "${bundleOf(command)}" "$@"\n`);
    chmodSync(join(folder, command), 0o755);
  }
  return folder;
}

/** Each example host becomes its own loopback server, which answers any path with "hello". */
async function withLocalHosts(script) {
  const hello = testFile("hello\n");
  const fallback = (exchange) => (exchange.path.includes("missing") ? exchange.reply(404) : exchange.send(hello));
  const pattern = /(https?:\/\/)?((?:[\w-]+\.)*example\.(?:com|org|net))/g;
  const hosts = new Map();
  for (const [, , host] of script.matchAll(pattern)) {
    if (!hosts.has(host)) hosts.set(host, (await startOrigin({ fallback })).host);
  }
  return script.replace(pattern, (_, scheme, host) => `${scheme ? "http://" : ""}${hosts.get(host)}`);
}

/** Programs that an example may use, though a machine with only Node and npm lacks them. */
const OPTIONAL_PROGRAMS = ["parallel", "curl", "jq", "sha256sum", "gzip", "gunzip", "tar", "unzip"];
const canRun = (code) => hasPrograms(...OPTIONAL_PROGRAMS.filter((name) => code.match(/[\w-]+/g)?.includes(name)));

const helpTexts = new Map();
function helpOf(command, subcommand) {
  const key = `${command} ${subcommand}`;
  if (!helpTexts.has(key))
    helpTexts.set(key, runProcess([process.execPath, bundleOf(command), subcommand, "--help-all"]));
  return helpTexts.get(key);
}

describe.each(pages.map((page) => [relative(root, page), page]))("%s", (_, page) => {
  const blocks = codeBlocks(page);
  const script = blocks.flatMap(({ info, code }) => (info === "sh run" && canRun(code) ? code : [])).join("\n");

  if (script) {
    test.skipIf(process.platform === "win32" || !hasPrograms("bash"))("its runnable examples succeed", async () => {
      const env = { PATH: [commandsFolder(), process.env.PATH].join(delimiter), HOME: tempFolder() };
      const result = await runProcess(["bash", "-exc", await withLocalHosts(script)], { cwd: tempFolder(), env });
      expect(result.code, result.stderr).toBe(0);
    });
  }

  test("its commands, flags and links exist", async () => {
    const shell = blocks.flatMap(({ info, code }) => (/^(sh|console)\b/.test(info) ? code : [])).join("\n");
    const lines = shell.replaceAll("\\\n", " ").replace(/(^|\s)#.*/g, "");
    const calls = lines.matchAll(
      new RegExp(`(?<!install.*)(?<![\\w/.-])(${COMMANDS.join("|")}) ([a-z]+)\\b(?!:)([^|;&)\\n]*)`, "g"),
    );
    const missing = [];
    for (const [, command, subcommand, rest] of calls) {
      const { code, stdout } = await helpOf(command, subcommand);
      const known = stdout.match(/--[a-z][\w-]*/g) ?? [];
      const flags = rest.match(/(?<=\s)--[a-z][\w-]*/g) ?? [];
      if (code !== 0) missing.push(`${command} ${subcommand}`);
      missing.push(...flags.filter((flag) => !known.includes(flag)).map((flag) => `${command} ${subcommand} ${flag}`));
    }
    const links = readFileSync(page, "utf8").match(/(?<=\]\()(?![a-z]+:)[^)#\s]+/g) ?? [];
    missing.push(...links.filter((link) => !existsSync(join(dirname(page), link))));
    expect(missing).toEqual([]);
  });
});
