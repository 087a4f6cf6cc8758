import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cleanUp,
  filesContaining,
  hasPrograms,
  listFiles,
  startNginx,
  startTinyproxy,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { isolate, scene } from "./harness.js";

beforeAll(isolate);
afterAll(cleanUp);

const onLinux = process.platform === "linux";

test.runIf(onLinux)("no secret reaches argv, the environment, a status, a sidecar or an error", async () => {
  const { origin, out, outputPath, statusDir, settled, startHeld } = await scene();
  const { id, pid } = await startHeld({ query: "?sig=hunter2", headers: { "x-key": "hunter2" } });
  expect(origin.requests[0]).toMatchObject({ target: "/a.bin?sig=hunter2", headers: { "x-key": "hunter2" } });
  await waitFor(() => readFileSync(`${outputPath}.part.state`));
  const exposed = ["cmdline", "environ"].map((name) => readFileSync(`/proc/${pid}/${name}`, "latin1"));
  exposed.push(readFileSync(`${outputPath}.part.claim`, "latin1"));
  origin.route("/a.bin", (exchange) => exchange.reply(403));
  origin.dropConnections();
  expect((await settled(id)).error.code).toBe("forbidden");
  expect([out, statusDir, process.env.HOME].flatMap((folder) => filesContaining(folder, "hunter2"))).toEqual([]);
  expect(exposed.filter((text) => text.includes("hunter2"))).toEqual([]);
});

test("a login, referer, user agent and a cookie file saved on Windows reach the server", async () => {
  const { origin, run } = await scene();
  const cookies = Buffer.from("\ufeff127.0.0.1\tFALSE\t/\tFALSE\t0\tpass\t1\r\n", "utf16le");
  const cookiesFile = writeInto(tempFolder(), "cookies.txt", cookies);
  const url = origin.serve("/a", testFile("hi"));
  await run({ url, user: "ann:a:b", referer: origin.url("/page"), userAgent: "Mine/1", cookiesFile });
  expect(origin.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa("ann:a:b")}`,
    referer: origin.url("/page"),
    "user-agent": "Mine/1",
    cookie: "pass=1",
  });
});

test("the user agent is the package's name, unless a header gives another", async () => {
  const { origin, run } = await scene();
  const url = origin.serve("/a", testFile("hi"));
  for (const headers of [{}, { "User-Agent": "Mine/2" }]) await run({ url, headers });
  expect(origin.requests.map(({ headers }) => headers["user-agent"])).toEqual(["raycast-downloader", "Mine/2"]);
});

test.each([
  ["proxy", "ftp://ann:hunter2@127.0.0.1:1", "The proxy uses ftp"],
  ["netrcFile", "password hunter2", "Line 1 of the netrc file"],
  ["cookiesFile", "a=hunter2", "Line 1 of the cookie file"],
  ["caFile", "hunter2", "holds no certificate"],
  ["cookiesFile", undefined, "absent.txt"],
])("a %s of %j fails as validation before any request", async (option, text, words) => {
  const { origin, out, run } = await scene();
  const path = text === undefined ? "~/absent.txt" : writeInto(tempFolder(), "given", text);
  const { error } = await run({ url: origin.url("/a"), [option]: option === "proxy" ? text : path });
  expect(error).toMatchObject({ code: "validation", message: expect.stringContaining(words) });
  expect(JSON.stringify(error)).not.toContain("hunter2");
  expect([origin.requests, listFiles(out)]).toEqual([[], []]);
});

test.runIf(onLinux)("the runner has threads enough for slow lookups, and none of the host's Node options", async () => {
  const { startHeld } = await scene();
  vi.stubEnv("NODE_OPTIONS", "--require=./absent.js").stubEnv("UV_THREADPOOL_SIZE", undefined);
  const { pid } = await startHeld().finally(() => vi.unstubAllEnvs());
  expect(readFileSync(`/proc/${pid}/environ`, "latin1").split("\0")).toContain("UV_THREADPOOL_SIZE=16");
});

test("a rate given as text holds the download back", async () => {
  const { origin, run } = await scene();
  const { startedAt, finishedAt } = await run({
    url: origin.serve("/a", testFile(300 * 1024)),
    limitRateBytes: "00:00,128k",
  });
  expect(finishedAt - startedAt).toBeGreaterThan(1200);
});

test("a silent server is a stall", async () => {
  const { origin, file, run } = await scene();
  const url = origin.serve("/a", file, { stallAfterBytes: 10 });
  expect((await run({ url, stallSeconds: 0.3, timeoutSeconds: 600, retries: 0, connections: 1 })).error.code).toBe(
    "stalled",
  );
});

test.skipIf(!hasPrograms("nginx", "openssl", "tinyproxy"))(
  "netrc, a private CA and a proxy work together",
  async () => {
    const { outputPath, run } = await scene();
    const root = tempFolder();
    writeInto(root, "a.txt", "gated");
    const [nginx, proxy] = await Promise.all([startNginx({ root, users: { ann: "pw" } }), startTinyproxy()]);
    writeInto(process.env.HOME, ".netrc", "machine 127.0.0.1 login ann password pw\n");
    const caFile = nginx.certificates.ca;
    expect((await run({ url: `${nginx.https}/a.txt`, netrc: true, caFile, proxy: proxy.url })).error).toBeUndefined();
    expect(readFileSync(outputPath, "utf8")).toBe("gated");
    await waitFor(() => proxy.log().includes("CONNECT"));
  },
);

test.runIf(onLinux)("the notification gets its title and the file's name as plain text", async () => {
  const { origin, run } = await scene();
  const bin = tempFolder();
  chmodSync(writeInto(bin, "notify-send", `#!/bin/sh\nprintf '%s|' "$@" > "$0.log"`), 0o755);
  vi.stubEnv("PATH", bin);
  await run({ url: origin.serve("/a", testFile("hi")), filename: "<b>", notifyOnFinish: { title: "$(x) 'y'" } });
  vi.unstubAllEnvs();
  expect(await waitFor(() => readFileSync(join(bin, "notify-send.log"), "utf8"))).toBe(
    "--|$(x) 'y'|Downloaded &#60;b&#62;|",
  );
});
