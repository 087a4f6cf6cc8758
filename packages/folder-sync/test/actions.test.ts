import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundleScript, cleanUp, startProcess, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { scene, sha256 } from "./scene.js";

let at: Awaited<ReturnType<typeof scene>>;
let aside: string;
beforeEach(async () => {
  [at, aside] = [await scene(), tempFolder()];
});
afterEach(cleanUp);

const logging = (rest = "") => ({ action: { command: `cd ${aside}; cat {} >> log; ${rest}` } });
const log = () => readFileSync(join(aside, "log"), "utf8");

describe.skipIf(process.platform === "win32")("an action", () => {
  test("runs once for each version, also on a file that was fetched without it, and in two runs at once", async () => {
    const entry = at.serve("a", "1");
    await at.sync([entry]);
    await Promise.all([at.sync([entry], logging()), at.sync([entry], logging())]);
    await at.sync([entry], logging());
    await at.sync([at.serve("a", "2")], logging());
    expect(log()).toBe("12");
  });

  test("that failed runs again, with no new download", async () => {
    const entry = at.serve("a", "1", { checksum: sha256("1") });
    expect((await at.sync([entry], logging("test -e mended"))).told).toEqual(["action-failed a", "downloaded a"]);
    writeInto(aside, "mended", "");
    for (const _ of [1, 2]) {
      expect(await at.sync([entry], logging("test -e mended"))).toMatchObject({ told: ["kept a"], requests: [] });
    }
    expect(log()).toBe("11");
  });

  test("that spoils its file and fails gets a fresh one each time, and nothing is set aside", async () => {
    const entry = at.serve("a", "1");
    for (const _ of [1, 2, 3]) await at.sync([entry], logging("echo half >> {}; false"));
    expect([log(), at.setAside()]).toEqual(["111", []]);
    at.write("a", "mine");
    await at.sync([entry]);
    expect(at.setAside()).toEqual(["mine"]);
  });

  test("that removed a file with no validators runs again only when its bytes change", async () => {
    for (const text of ["1", "1", "2"]) {
      const url = at.origin.serve("/a", testFile(text, { etag: undefined, lastModified: undefined }));
      expect((await at.sync([{ path: "a", url }], logging("rm {}"))).told.join()).not.toContain("failed");
    }
    expect([log(), at.contents()]).toEqual(["12", {}]);
  });

  test("that is new says why it does not run on a file that an earlier one removed", async () => {
    const entry = at.serve("a", "1");
    await at.sync([entry], logging("rm {}"));
    const { events } = await at.sync([entry], logging());
    expect(events).toContainEqual({ type: "note", message: expect.stringContaining("--force") });
  });

  test("that outlives a killed run is waited for, and what it did to the file is seen", async () => {
    const entry = at.serve("a", "1");
    const options = logging("until test -e go || ! test -d $PWD; do sleep 0.02; done; printf x >> {}");
    const script = await bundleScript(
      `import { sync } from "@dl/folder-sync"; const [url, out, exec] = process.argv.slice(2); sync(url, out, { exec });`,
      import.meta.dirname,
    );
    const { child } = startProcess([process.execPath, script, entry.url, at.root, options.action.command]);
    const holderOf = (name) => JSON.parse(readFileSync(at.path(name), "utf8") || "{}").pid ?? child.pid;
    await waitFor(() =>
      at.recordFiles().some((name) => name.endsWith("-command.claim") && holderOf(name) !== child.pid),
    );
    child.kill("SIGKILL");
    await at.sync([entry], { ...options, onEvent: ({ type }) => type === "note" && writeInto(aside, "go", "") });
    expect([log(), at.contents()]).toEqual(["11", { a: "1x" }]);
  });

  test("that was interrupted runs again", async () => {
    const entry = at.serve("a", "1");
    const options = logging("test -e begun || { touch begun; sleep 60; }");
    const stop = new AbortController();
    const run = at.sync([entry], { ...options, signal: stop.signal });
    await waitFor(() => existsSync(join(aside, "begun")));
    stop.abort();
    await run;
    await at.sync([entry], options);
    expect(log()).toBe("11");
  });

  test.each([
    ["removed", "rm {}", {}],
    ["rewrote", "echo more >> {}", { a: "1more\n" }],
  ])("that %s its file has it fetched again only when the server's changes", async (_, command, left) => {
    const entry = at.serve("a", "1");
    await at.sync([entry], logging(command));
    for (const options of [logging(command), {}]) expect((await at.sync([entry], options)).told).toEqual(["skipped a"]);
    expect(at.contents()).toEqual(left);
    await at.sync([at.serve("a", "2")], logging(command));
    expect(log()).toBe("12");
  });
});
