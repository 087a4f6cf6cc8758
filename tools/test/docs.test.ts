// Runs the docs. docs/contributing.md gives the convention; tools/installs runs the libraries' examples.
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, extname, join, relative } from "node:path";
import {
  bundleScript,
  cleanUp,
  hasPrograms,
  runProcess,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  zipOf,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { program as downloadpilot } from "../../apps/downloadpilot/src/program.ts";
import { program as dropdeck } from "../../apps/dropdeck/src/program.ts";
import { flagName } from "../../packages/options/src/internal.ts";
import { startHub } from "../../packages/sources/test/stand-ins.ts";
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
  const members = { "val/1.txt": "one", "train/2.txt": "two" };
  const archives = { ".tar": testFile(tarOf(members)), ".zip": testFile(zipOf(members)) };
  const index = '<h1>Index of /pub/</h1><a href="../">../</a> <a href="a.csv">a.csv</a> <a href="b.csv">b.csv</a>';
  const fallback = (exchange) => {
    if (exchange.path.includes("missing")) return exchange.reply(404);
    if (exchange.path === "/pub/") return exchange.reply(200, { "content-type": "text/html" }, index);
    return exchange.send(archives[extname(exchange.path)] ?? hello);
  };
  const pattern = /(https?:\/\/)?((?:[\w-]+\.)*example\.(?:com|org|net))/g;
  const hosts = new Map();
  for (const [, , host] of script.matchAll(pattern)) {
    if (!hosts.has(host)) hosts.set(host, (await startOrigin({ fallback })).host);
  }
  return script
    .replaceAll("hf://org/model", "hf://team/set")
    .replace(pattern, (_, scheme, host) => `${scheme ? "http://" : ""}${hosts.get(host)}`);
}

async function environment() {
  const hub = await startHub(
    new Map(["config.json", "model.safetensors", "README.md"].map((name) => [name, testFile(name)])),
  );
  return { PATH: [commandsFolder(), process.env.PATH].join(delimiter), HOME: tempFolder(), HF_ENDPOINT: hub.url("") };
}

/** Programs that an example may use, though a machine with only Node and npm lacks them. */
const OPTIONAL_PROGRAMS = ["parallel", "curl", "jq", "sha256sum", "gzip", "gunzip", "tar", "unzip"];
const canRun = (code) => hasPrograms(...OPTIONAL_PROGRAMS.filter((name) => code.match(/[\w-]+/g)?.includes(name)));

/** Undefined if there is no such command. */
function flagsOf(name, subcommand) {
  if (["help", "version", "completion"].includes(subcommand)) return [];
  const command = { dropdeck, downloadpilot }[name].commands.find((each) => each.name === subcommand);
  return (
    command && [
      ...Object.keys(command.flags).map((key) => `--${flagName(key)}`),
      "--config",
      "--no-config",
      "--help-all",
    ]
  );
}

function anchorsOf(page) {
  const headings = readFileSync(page, "utf8").match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

describe.each(pages.map((page) => [relative(root, page), page]))("%s", (_, page) => {
  const blocks = codeBlocks(page);
  const script = blocks.flatMap(({ info, code }) => (info === "sh run" && canRun(code) ? code : [])).join("\n");

  if (script) {
    test.skipIf(process.platform === "win32" || !hasPrograms("bash"))("its runnable examples succeed", async () => {
      const env = await environment();
      const result = await runProcess(["bash", "-exc", await withLocalHosts(script)], { cwd: tempFolder(), env });
      expect(result.code, result.stderr).toBe(0);
    });
  }

  for (const { code } of blocks.filter(({ info }) => info === "js run")) {
    test("its program succeeds", async () => {
      // A bundle is CommonJS, which has no await at its top.
      const [imports, body] = (await withLocalHosts(code)).split(/\n\n(.*)/s);
      const program = await bundleScript(`${imports}\n(async () => {${body}})();`, join(root, "apps/dropdeck"));
      const result = await runProcess([process.execPath, program], { cwd: tempFolder(), env: await environment() });
      expect(result.code, result.stderr).toBe(0);
    });
  }

  test("its commands, flags and links exist", () => {
    const shell = blocks.flatMap(({ info, code }) => (/^(sh|console)\b/.test(info) ? code : [])).join("\n");
    const lines = shell.replaceAll("\\\n", " ").replace(/(^|\s)#.*/g, "");
    const calls = lines.matchAll(
      new RegExp(`(?<!install.*)(?<![\\w/.-])(${COMMANDS.join("|")}) ([a-z]+)\\b(?!:)([^|;&)\\n]*)`, "g"),
    );
    const missing = [];
    for (const [, command, subcommand, rest] of calls) {
      const known = flagsOf(command, subcommand);
      const flags = rest.match(/(?<=\s)--[a-z][\w-]*/g) ?? [];
      if (!known) missing.push(`${command} ${subcommand}`);
      missing.push(...flags.filter((flag) => !known?.includes(flag)).map((flag) => `${command} ${subcommand} ${flag}`));
    }
    const links = readFileSync(page, "utf8").match(/(?<=\]\()(?![a-z]+:)[^)#\s]+/g) ?? [];
    missing.push(...links.filter((link) => !existsSync(join(dirname(page), link))));
    for (const [, file, anchor] of readFileSync(page, "utf8").matchAll(/\]\(([\w./-]+\.md)?#([^)]+)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      if (existsSync(target) && !anchorsOf(target).includes(anchor)) missing.push(`${file ?? ""}#${anchor}`);
    }
    expect(missing).toEqual([]);
  });
});
