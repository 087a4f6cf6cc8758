import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { startHub } from "../../packages/sources/test/stand-ins.ts";
import {
  bundleScript,
  cleanUp,
  listFiles,
  MiB,
  runProcess,
  startOrigin,
  tempFolder,
  testFile,
  writeInto,
} from "../../packages/test-origin/src/index.ts";

afterEach(cleanUp);

const APPS = join(import.meta.dirname, "../../apps");
// What Node does with no HOME under a user whom the system does not list. Only root could become one.
const HOMELESS = `
  const os = require("node:os");
  os.homedir = os.userInfo = () => { throw Object.assign(new Error("uv_os_homedir returned ENOENT"), { code: "ERR_SYSTEM_ERROR" }); };
  require("node:module").syncBuiltinESMExports();`;
const file = testFile(2 * MiB);

async function scene() {
  const [cwd, origin, hub] = [tempFolder(), await startOrigin(), await startHub(new Map([["w.bin", file]]))];
  const env = {
    HOME: undefined,
    APPDATA: undefined,
    LOCALAPPDATA: undefined,
    NETRC: undefined,
    NODE_OPTIONS: `--require ${JSON.stringify(writeInto(tempFolder(), "homeless.cjs", HOMELESS))}`,
    HF_ENDPOINT: hub.url(""),
    AWS_ENDPOINT_URL: origin.url(""),
  };
  const url = origin.serve("/a.bin", file);
  const node = (...args) => runProcess([process.execPath, ...args], { cwd, env });
  function run(line) {
    const [app, ...args] = line.replace("URL", url).split(" ");
    return node(join(APPS, app, `dist/${app}.cjs`), ...args);
  }
  return { cwd, node, run };
}

test.each([
  ["dropdeck fetch URL hf://team/set --out out --apply", "dropdeck verify out"],
  ["downloadpilot get URL --out out/a.bin", "downloadpilot --help"],
  ["downloadpilot add URL --dir out --queue q.json", "downloadpilot run --queue q.json"],
])("with no home folder, %s works, and so does %s", async (...lines) => {
  const { cwd, run } = await scene();
  for (const line of lines) expect(await run(line)).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, "out/a.bin")).equals(file.bytes())).toBe(true);
  expect(listFiles(cwd).filter((name) => !/^(out.|q\.json)/.test(name))).toEqual([]);
});

test.each([
  ["downloadpilot status", /--queue: There is no home folder.*Set HOME/s],
  ["downloadpilot add URL --queue q.json", /no home folder.*--dir/s],
  ["downloadpilot get hf://team/set --hf-cache", /no home folder for ~.\.cache.huggingface/],
  ["dropdeck fetch URL --out out --netrc", /no home folder for ~\/\.netrc/],
  ["dropdeck fetch s3://bucket/ --out out", /Cannot list s3:.*HTTP 404/],
])("with no home folder, %s says what it lacks", async (line, expected) => {
  const { code, stderr } = await (await scene()).run(line);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(expected);
});

test("with no home folder, a program can use the temporary folder, and is told of a path that needs one", async () => {
  const source = `
    import { resolveDirectory } from "@dl/paths-errors";
    console.log(resolveDirectory(process.argv[2]));
    try { resolveDirectory(""); } catch ({ code, message }) { console.log(code, message); }`;
  const [script, folder] = [await bundleScript(source, join(APPS, "raycast-downloader")), tempFolder()];
  const { stdout } = await (await scene()).node(script, folder);
  expect(stdout).toBe(`${folder}\nvalidation There is no home folder for ~/Downloads.\n`);
});
