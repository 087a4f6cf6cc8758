import { cleanUp, runProcess, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { BIN, workspace } from "./helpers.js";

afterEach(cleanUp);

test.skipIf(process.platform === "win32")(
  "an address by itself gets the command that a shell runs as it is",
  async () => {
    const [origin, ws] = [await startOrigin(), workspace()];
    const url = origin.serve("/it's$(a)&b/a.bin", testFile("hello"));
    const { code, stderr } = await ws.run(url, "--include", "*.bin");
    expect([code, origin.requests]).toEqual([1, []]);
    const [, rest] = /Run: dropdeck (fetch .* --out downloads --apply)\n$/.exec(stderr);
    await runProcess(["sh", "-c", `"$0" "$1" ${rest}`, process.execPath, BIN], { cwd: ws.cwd });
    expect(ws.text("downloads/a.bin")).toBe("hello");
  },
);

test.each([
  ["list.txt -o here", "Run: dropdeck fetch list.txt -o here --apply"],
  ["hf://org/model --hf-cache --apply", "Run: dropdeck fetch hf://org/model --hf-cache --apply"],
  ["-- -list.txt", "Run: dropdeck fetch --out downloads --apply -- -list.txt"],
  ["https://ann:hunter2@example.com/a", "dots: dropdeck fetch ... --out downloads --apply"],
  ["https://example.com/a?sig=hunter2", "dots: dropdeck fetch ... --out downloads --apply"],
  ["list.txt -H Authorization: hunter2", "dots: dropdeck fetch ... --out downloads --apply"],
  ["list.txt --password=hunter2", "dots: dropdeck fetch ... --out downloads --apply"],
])("the command for `%s` adds only what is missing, and repeats no secret", async (typed, end) => {
  const { stderr } = await workspace().run(...typed.split(" "));
  expect(stderr.slice(-end.length - 1)).toBe(`${end}\n`);
  expect(stderr).not.toContain("hunter2");
});

test("the command keeps to the folder of the config file", async () => {
  const ws = workspace();
  ws.write("c.json", JSON.stringify({ fetch: { out: "mine" }, header: ["X-Probe: 1"] }));
  const { stderr } = await ws.run("list.txt", "--config", "c.json");
  expect(stderr).toContain("Run: dropdeck fetch list.txt --config c.json --apply\n");
});

test("an address by itself gets the help of fetch, and no command that would be refused", async () => {
  const ws = workspace();
  expect((await ws.run("hf://org/model", "--help")).stdout).toBe((await ws.run("fetch", "--help")).stdout);
  expect((await ws.run("hf://org/model", "--out")).stderr).toBe("dropdeck: --out needs a value.\n");
});

test.each([[[]], [["--quiet"]], [["--json"]]])(
  "a dry run with no terminal says so on stderr, with %j",
  async (flags) => {
    const ws = workspace((await startOrigin()).url("/a.bin"));
    const { code, stderr } = await ws.run("fetch", "list.txt", "--out", "out", ...flags);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/Nothing was downloaded.*--apply.*\n$/)]);
  },
);

test.each([["URL/a.bin"], ["URL/folder/"], ["--list=URL/list.txt"]])(
  "a 401 for %s suggests --netrc only when that file names the host, whose login is not sent",
  async (input) => {
    const [origin, ws] = [await startOrigin({ fallback: (exchange) => exchange.reply(401) }), workspace()];
    async function printedWith(netrc) {
      const args = ["fetch", input.replace("URL", origin.url("")), "--out", "out", "--apply"];
      const { stdout, stderr } = await ws.start(args, { env: { NETRC: ws.write("netrc", netrc) } }).result;
      return stdout + stderr;
    }
    expect(await printedWith("machine 127.0.0.1 login ann password hunter2")).toContain("Add --netrc");
    expect(await printedWith("machine example.com login ann password hunter2")).toMatch(/^(?!.*--netrc).*401/s);
    expect(origin.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  },
);
