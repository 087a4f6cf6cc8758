import { join } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, listFiles, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startHub, startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { scene, visibleFiles } from "./cli.js";

afterEach(cleanUp);

const filesOf = (...names) => new Map(names.map((name) => [name, testFile(name)]));

test("a URL with no folder goes to Downloads, and each failure is told to a command", async () => {
  const { origin, home, pilot, small, text } = await scene();
  await pilot("add", small("a.txt"), origin.url("/gone?key=SECRET"));
  const script = "require('fs').writeFileSync('told',process.env.DL_ERROR_CODE+process.env.DL_URL)";
  expect((await pilot("run", "--exec-on-failure", `node -e "${script}"`)).code).toBe(1);
  expect(listFiles(home)).toContain("Downloads/a.txt");
  expect(text("told")).toMatch(/^not_found.*gone/);
  expect(text("told")).not.toContain("SECRET");
});

test("a queued folder verifies only once whole, and what a command removed is not fetched again", async () => {
  const { dir, pilot } = await scene();
  const hub = await startHub(filesOf("a", "b"));
  const folder = join(dir, "set");
  const add = () => pilot("add", "hf://team/set", "--endpoint", hub.url(""));
  const remove = ["--exec", `node -e "require('fs').rmSync(process.env.DL_FILE)"`];
  await add();
  await pilot("pause", "2");
  await pilot("run");
  await expect(verify(folder)).rejects.toThrow();
  await pilot("resume");
  await pilot("run", ...remove);
  await verify(folder);

  expect((await add()).stdout).toContain("Queued 2 items again");
  const before = hub.requests.length;
  expect((await pilot("run")).code).toBe(0);
  expect([hub.requests.length, visibleFiles(folder)]).toEqual([before, ["a"]]);
  await sync("hf://team/set", folder, { endpoint: hub.url("") });
  expect(hub.requests.slice(before).filter(({ path }) => path.includes("/resolve/"))).toEqual([]);
});

test("a URL that answers with a folder's index is replaced by its files", async () => {
  const { origin, dir, pilot, items } = await scene();
  const site = await startWebFolder(filesOf("a.txt", "d/b.txt"));
  await pilot(
    "add",
    origin.route("/pub", (exchange) => exchange.redirect(site.url("/pub/"))),
    "--dir",
    "in",
  );
  expect(await pilot("run")).toMatchObject({ code: 0, stdout: expect.stringContaining("2 downloaded") });
  expect([visibleFiles(join(dir, "in")), items().length]).toEqual([["pub/a.txt", "pub/d/b.txt"], 2]);
});
