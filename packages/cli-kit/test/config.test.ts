import { join } from "node:path";
import { tempFolder, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { useSampleApp } from "./harness.ts";

const app = useSampleApp();

function runWith(config, line, env = {}) {
  const home = tempFolder();
  writeInto(home, "sample/config.json", typeof config === "string" ? config : JSON.stringify(config));
  return app.run(line.split(" "), { env: { XDG_CONFIG_HOME: home, HOME: "/h", USERPROFILE: "/h", ...env } });
}

const argsWith = async (...given) => JSON.parse((await runWith(...given)).stdout.split("\n")[0]);
const CONFIG = { out_dir: "~/d", count: 2, apply: true, tag: ["a", "b"], rate: "1m", echo: { count: "3" } };

test("the config file gives defaults, and a command's own section wins over the top", async () => {
  expect(await argsWith(`\ufeff${JSON.stringify(CONFIG)}`, "echo s")).toEqual({
    fromDefaults: expect.arrayContaining(["outDir", "count"]),
    source: "s",
    outDir: join("/h", "d"),
    count: 3,
    apply: true,
    tag: ["a", "b"],
  });
});

test("a flag wins over the environment, and that over the file", async () => {
  const env = { SAMPLE_COUNT: "4" };
  expect(await argsWith(CONFIG, "echo s --no-apply --tag c", env)).toMatchObject({
    count: 4,
    apply: false,
    tag: ["c"],
  });
  expect(await argsWith(CONFIG, "echo s --count 5", env)).toMatchObject({ count: 5 });
});

test("--config names another file, and --no-config reads none", async () => {
  const other = writeInto(tempFolder(), "other.json", '{"outDir": "e"}');
  expect(await argsWith("damaged", `echo s --config ${other}`)).toMatchObject({ outDir: "e", count: 1 });
  expect(await argsWith("damaged", "--no-config echo s --out-dir f")).toMatchObject({ outDir: "f" });
});

test.each([
  [{ rat: "1m" }, '"rat" is not a setting. Did you mean "rate"?'],
  [{ echo: { rate: "1m" } }, '"rate" is not a setting of echo.'],
  [{ rate: "fast" }, 'config.json: "fast" is not a rate.'],
  [{ netrc: "perhaps" }, '"netrc" takes true or false.'],
  [{ shares: 2 }, "Give it on the command line."],
  [{ user: "ada:hunter2" }, "Give it its host"],
  [{ header: ["Authorization: hunter2"] }, "Give it its host"],
  ['{\n"user": "hunter2",\n}', "not valid JSON on line 3"],
])("the config %j is refused in one line, with no secret", async (config, message) => {
  const { code, stderr } = await runWith(config, "limits");
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
  expect(stderr).not.toContain("hunter2");
});
