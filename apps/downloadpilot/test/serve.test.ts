import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  cleanUp,
  filesContaining,
  gate,
  listFiles,
  MiB,
  onCleanUp,
  rounds,
  runProcess,
  sha256At,
  startOrigin,
  startProcess,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const program = join(import.meta.dirname, "../dist/downloadpilot.cjs");
const SERVE = ["serve", "--dir", "files", "--port", "0"];
const commandOf = (args) => [process.execPath, program, ...args, "--queue", "q.json"];
const pilot = (cwd, ...args) => runProcess(commandOf(args), { cwd });
const stored = (cwd) => JSON.parse(readFileSync(join(cwd, "q.json"), "utf8")).items;

/** A client that knows only what `serve` printed. */
function clientOf(printed: string) {
  const link = new URL(/http:[^\s"]+#secret=[^\s"]+/.exec(printed)[0]);
  const secret = new URLSearchParams(link.hash.slice(1)).get("secret");
  async function call(method, ...params) {
    const name = method.includes(".") ? method : `aria2.${method}`;
    const body = JSON.stringify({ id: 1, method: name, params: [`token:${secret}`, ...params] });
    const { result, error } = await (await fetch(new URL("/jsonrpc", link), { method: "POST", body })).json();
    if (error) throw new Error(error.message);
    return result;
  }
  const completes = (gid) => waitFor(async () => (await call("tellStatus", gid)).status === "complete");
  return { link, secret, call, completes };
}

async function serve(cwd, ...flags) {
  const running = startProcess(commandOf([...SERVE, ...flags]), { cwd });
  return { ...running, ...(await waitFor(() => clientOf(running.output.stdout))) };
}

test("serve prints a link to its page, and add and status work beside it, but not run", async () => {
  const [cwd, origin] = [tempFolder(), await startOrigin()];
  const url = origin.serve("/a.txt", testFile("hello"));
  const { link, call, completes, child, result } = await serve(cwd);
  expect(await (await fetch(link)).text()).toContain("<title>DownloadPilot</title>");
  await completes(await call("addUri", [url]));
  await pilot(cwd, "add", url, "--out", "added.txt");
  await waitFor(async () => (await call("tellStopped", 0, 9)).length === 2);
  expect(JSON.parse((await pilot(cwd, "status", "--json")).stdout).counts.done).toBe(2);
  expect(await pilot(cwd, "run")).toMatchObject({ code: 1, stderr: expect.stringContaining(`process ${child.pid}`) });
  child.kill("SIGTERM");
  expect(await result).toMatchObject({ code: 0, stdout: expect.stringMatching(/done .*added\.txt/) });
  expect(listFiles(cwd)).toEqual(["added.txt", "files/a.txt", "q.json", "q.json.secret"]);
});

test.skipIf(process.platform === "win32")(
  "serve runs a command for each file, and another for each failure",
  async () => {
    const [cwd, origin] = [tempFolder(), await startOrigin()];
    const { call } = await serve(cwd, "--exec", "cat {} > done", "--exec-on-failure", 'echo "$DL_ERROR_CODE" > failed');
    for (const url of [origin.serve("/a.txt", testFile("hello")), origin.url("/missing")]) await call("addUri", [url]);
    const holds = (name, text) => waitFor(() => readFileSync(join(cwd, name), "utf8") === text);
    await Promise.all([holds("done", "hello"), holds("failed", "not_found\n")]);
  },
);

test("kill -9 just after a removal that could be undone leaves no partial", async () => {
  const [cwd, origin] = [tempFolder(), await startOrigin()];
  const hold = { afterBytes: 1_500_000, until: new Promise(() => {}) };
  const { call, child, result } = await serve(cwd);
  const gid = await call("addUri", [origin.serve("/a.iso", testFile(2_000_000), { hold })]);
  await waitFor(async () => (await call("tellStatus", gid)).completedLength === "1500000");
  expect(await call("queue.act", "remove", gid, true)).toHaveProperty("undo");
  child.kill("SIGKILL");
  await result;
  expect(listFiles(join(cwd, "files"))).not.toEqual([]);
  await serve(cwd);
  await waitFor(() => listFiles(join(cwd, "files")).length === 0);
});

test("kill -9 at any instant loses no accepted item, and leaves no second copy or partial", async () => {
  const cwd = tempFolder();
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(exchange.path)) });
  const accepted = new Map();
  let added = 0;
  for (const delayMs of fc.sample(fc.integer({ min: 0, max: 120 }), { seed: 7, numRuns: rounds(8) })) {
    const { call, child, result } = await serve(cwd);
    await waitFor(() => stored(cwd).every(({ status }) => status === "done"));
    const before = accepted.size;
    const addUntilKilled = async () => {
      for (;;) {
        const name = `${added++}.txt`;
        accepted.set(await call("addUri", [origin.url(`/${name}`)], added % 2 ? { out: name } : {}), name);
      }
    };
    const adders = Promise.allSettled([addUntilKilled(), addUntilKilled(), addUntilKilled()]);
    await waitFor(() => accepted.size > before);
    await sleep(delayMs);
    child.kill("SIGKILL");
    await Promise.all([result, adders]);
  }
  const { call, completes } = await serve(cwd);
  for (const [gid, name] of accepted) {
    await completes(gid);
    expect(readFileSync((await call("getFiles", gid))[0].path, "utf8")).toBe(`/${name}`);
  }
  await waitFor(() => stored(cwd).every(({ status }) => status === "done"));
  const names = stored(cwd).map(({ url }) => basename(url));
  expect(stored(cwd).map(({ out }) => out)).toEqual(names);
  expect(listFiles(join(cwd, "files"))).toEqual(names.sort());
});

test("after kill -9 a pause still holds, and a running download continues from its partial", async () => {
  const [cwd, origin, file, { opened, open }] = [tempFolder(), await startOrigin(), testFile(8 * MiB), gate()];
  const url = origin.serve("/big.bin", file, { hold: { afterBytes: 6 * MiB, until: opened } });
  const first = await serve(cwd, "--per-host-concurrency", "1");
  const running = await first.call("addUri", [url]);
  const paused = await first.call("addUri", [url], { out: "later.bin" });
  await first.call("pause", paused);
  await waitFor(() => existsSync(join(cwd, "files/big.bin.part.state")) && stored(cwd)[0].out);
  first.child.kill("SIGKILL");
  await first.result;
  const requestsBefore = origin.requests.length;
  open();
  const { call, completes } = await serve(cwd, "--per-host-concurrency", "1");
  await completes(running);
  expect(await sha256At(join(cwd, "files/big.bin"))).toBe(file.sha256());
  expect(origin.requests[requestsBefore].range.start).toBeGreaterThan(0);
  expect((await call("tellStatus", paused)).status).toBe("paused");
});

test("--detach prints the link and leaves a server that stop ends, with the secret only in its file", async () => {
  const [cwd, origin] = [tempFolder(), await startOrigin()];
  writeInto(cwd, "mine", "my-own-secret\r\n");
  onCleanUp(() => pilot(cwd, "stop"));
  const started = await pilot(
    cwd,
    ...SERVE,
    "--port",
    String(await unusedPort()),
    "--detach",
    "--secret-file",
    "mine",
    "--workers",
    "3",
    "--total-rate",
    "2m",
    "--json",
  );
  expect([started.code, JSON.parse(started.stdout).event]).toEqual([0, "listening"]);
  const { call, completes, secret, link } = clientOf(started.stdout);
  expect(await call("getGlobalOption")).toMatchObject({
    "max-concurrent-downloads": "3",
    "max-overall-download-limit": "2097152",
  });
  await completes(await call("addUri", [origin.serve("/a.txt", testFile("hello"))]));
  expect(filesContaining(cwd, secret)).toEqual(["mine"]);
  expect((await pilot(cwd, "stop")).code).toBe(0);
  await expect(fetch(link)).rejects.toThrow();
});

test.each([[[]], [["--detach"]]])("a port in use is one line and status 1, with %j", async (flags) => {
  const { port } = await startOrigin();
  const { code, stdout, stderr } = await pilot(tempFolder(), ...SERVE, "--port", String(port), ...flags);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(`Port ${port} is in use.`);
});

test("a credential on the command line is not sent to whichever site was captured", async () => {
  const [cwd, origin] = [tempFolder(), await startOrigin()];
  await pilot(cwd, "add", origin.serve("/a.txt", testFile("hello")), "--out", "a.txt");
  const { output } = await serve(cwd, "--user", "me:password");
  await waitFor(() => origin.requests.length > 0 && output.stderr.includes("--header-for"));
  expect(origin.requests[0].headers.authorization).toBeUndefined();
});

test("with no flags it saves to the desktop's Downloads folder, and a stored limit loses only to a typed flag", async () => {
  const [home, origin] = [tempFolder(), await startOrigin()];
  const env = { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, DOWNLOADPILOT_QUEUE: undefined };
  writeInto(home, "user-dirs.dirs", 'XDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n');
  writeInto(home, "downloadpilot/config.json", '{"workers": 2}');
  async function workersOf(flags, use = async (_) => {}) {
    const { output, result } = startProcess([process.execPath, program, "serve", "--port", "0", ...flags], { env });
    const client = await waitFor(() => clientOf(output.stdout));
    const workers = (await client.call("getGlobalOption"))["max-concurrent-downloads"];
    await use(client);
    await Promise.all([client.call("shutdown"), result]);
    return workers;
  }
  const first = await workersOf([], async ({ call, completes }) => {
    await completes(await call("addUri", [origin.serve("/a.txt", testFile("hello"))]));
    await call("changeGlobalOption", { "max-concurrent-downloads": "7" });
  });
  expect([first, await workersOf(["--workers", "3"]), await workersOf([])]).toEqual(["2", "3", "7"]);
  expect(listFiles(join(home, "Téléchargements"))).toEqual(["a.txt"]);
});

test.each([
  [["--tls-cert", "cert.pem"], "--tls-cert and --tls-key go together"],
  [["--allow-host", "nas.example.com", "--secret-file", "weak"], "too weak"],
])("%j is refused", async (flags, message) => {
  const cwd = tempFolder();
  writeInto(cwd, "weak", "hunter2");
  expect(await pilot(cwd, ...SERVE, ...flags)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test("--help and status do not load the server", async () => {
  const cwd = tempFolder();
  writeInto(cwd, "q.json", '{"items": []}');
  const probe = writeInto(
    cwd,
    "probe.cjs",
    'process.on("exit", () => console.error(process.moduleLoadList.includes("NativeModule http")));',
  );
  const loadsHttp = async (...args) =>
    (await runProcess(commandOf(args).toSpliced(1, 0, "--require", probe), { cwd })).stderr.trim().split("\n").at(-1);
  expect([await loadsHttp("--help"), await loadsHttp("serve", "--help"), await loadsHttp("status")]).toEqual([
    "false",
    "false",
    "false",
  ]);
  expect(await loadsHttp(...SERVE, "--secret-file", cwd)).toBe("true");
});
