import { join } from "node:path";
import { createReporter, formatTable } from "@dl/cli-kit";
import { DownloadError } from "@dl/paths-errors";
import {
  gate,
  hasPrograms,
  listFiles,
  MiB,
  startOrigin,
  startProcess,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { useSampleApp } from "./harness.ts";

const app = useSampleApp();
const small = testFile("hello\n");

async function oneGoodOneMissing() {
  const origin = await startOrigin();
  return { origin, input: `${origin.serve("/a.txt", small)}?sig=hunter2\n${origin.url("/b.txt?sig=hunter2")}\n` };
}

/** A file whose second half waits for `open`. */
async function halfSent() {
  const { opened, open } = gate();
  const origin = await startOrigin();
  const input = origin.route("/big.bin", (exchange) =>
    exchange.send(testFile(MiB), { hold: { afterBytes: exchange.index === 0 ? MiB / 2 : 0, until: opened } }),
  );
  return { open, input };
}

test("away from a terminal there is one plain line a file, a summary, and a list of failures", async () => {
  const { origin, input } = await oneGoodOneMissing();
  const { code, stdout, stderr } = await app.run(["fetch", "--per-host-concurrency", "1"], { input });
  expect(code).toBe(1);
  expect(stdout.trim().split("\n").sort()).toEqual([
    expect.stringMatching(/^1 downloaded, 0 skipped, 1 failed: 6 B in /),
    "done    5891b5b522d5        6 B  a.txt",
  ]);
  expect(stderr).toMatch(/^(failing .*\n)?Failed:\n.*1 file: .*404.*\n.*\n$/);
  expect(stderr).toContain(`line 2: ${origin.url("/b.txt?sig=***")} [not_found]`);
});

test("each failure is listed once, under its host and cause, and an unusable address is one too", async () => {
  const origin = await startOrigin();
  const denied = origin.route("/c", (exchange) => exchange.reply(403));
  const input = [origin.url("/a"), denied, origin.url("/b"), "htp://example.com/d", "A title"].join("\n");
  const { stdout, stderr } = await app.run(["fetch", "--per-host-concurrency", "1"], { input });
  expect(stdout).toMatch(/^0 downloaded, 0 skipped, 4 failed/);
  expect(stderr.slice(stderr.indexOf("Failed:")).trimEnd().split("\n")).toEqual([
    "Failed:",
    expect.stringMatching(/^ {2}The list, 1 file: "htp:/),
    "    line 4 [validation]",
    expect.stringContaining(`  ${origin.host}, 1 file: `),
    `    line 2: ${denied} [forbidden] HTTP 403`,
    expect.stringMatching(/, 2 files: .*404.*Check the URL/),
    `    line 1: ${origin.url("/a")} [not_found] HTTP 404`,
    `    line 3: ${origin.url("/b")} [not_found] HTTP 404`,
  ]);
});

test("a long run shows its progress against a total that may still grow, and each cause of failure once", () => {
  vi.useFakeTimers();
  const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const wasTerminal = process.stderr.isTTY;
  process.stderr.isTTY = false;
  onTestFinished(() => {
    process.stderr.isTTY = wasTerminal;
    vi.useRealTimers().restoreAllMocks();
  });
  const nextLine = () => {
    vi.advanceTimersByTime(5100);
    return written.mock.lastCall[0];
  };

  const reporter = createReporter({});
  reporter.expect(3);
  reporter.take({ type: "listing" });
  const outcome = { status: "skipped", path: "a", size: 1, fetchedBytes: 0, verified: true };
  reporter.take({ type: "file", url: "https://example.com/a", outcome });
  expect(nextLine()).toMatch(/^1 of at least 3 files/);
  reporter.take({ type: "listed" });
  reporter.failure(new DownloadError("dns", "No such host."), { url: "https://example.org/b" });
  expect(nextLine()).toMatch(/^2 of 3 files.* 1 failed \(latest: dns at example\.org\)/);
  reporter.take({ type: "listing", estimate: 900 });
  reporter.failure(new DownloadError("dns", "No such host."), { url: "https://example.org/c" });
  expect(nextLine()).toMatch(/^3 of about 900 files/);
  expect(written.mock.calls.join("").match(/^.*failing.*/gm)).toEqual([
    "failing example.org, 1 file so far: [dns] No such host.",
  ]);
  expect(reporter.finish()).toMatchObject({ skipped: 1, failed: 2 });
});

test("a list at a URL gives paths under its folder, and one that is missing says so", async () => {
  const origin = await startOrigin();
  origin.serve("/v1/a.txt", small);
  const sums = origin.serve("/v1/SHA256SUMS", testFile(`${small.sha256()}  a.txt\n`));
  expect((await app.run(["fetch", "-i", sums])).stdout).toContain("a.txt  (verified)");
  expect((await app.run(["fetch", "-i", origin.url("/none")])).stderr).toMatch(/Cannot read http:.*HTTP 404/);
});

test("--json prints nothing but objects, and ends with the summary", async () => {
  const { origin, input } = await oneGoodOneMissing();
  const { stdout, stderr, cwd } = await app.run(["fetch", "--json"], { input });
  const objects = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(objects).toContainEqual({
    event: "file",
    status: "downloaded",
    line: 1,
    url: origin.url("/a.txt?sig=***"),
    path: join(cwd, "a.txt"),
    size: 6,
    fetchedBytes: 6,
    sha256: small.sha256(),
    verified: false,
  });
  expect(objects.find(({ status }) => status === "failed").error).toMatchObject({ code: "not_found", httpStatus: 404 });
  expect(objects.at(-1)).toMatchObject({ event: "summary", downloaded: 1, failed: 1, fetchedBytes: 6 });
  expect(stderr).toBe("");
});

test("--json reports the progress of a slow file", async () => {
  const { input, open } = await halfSent();
  const { output, result } = app.start(["fetch", "--json"], { input });
  await waitFor(() => output.stdout.includes(`"bytes":${MiB / 2},"size":${MiB}`));
  open();
  expect((await result).code).toBe(0);
});

test("--quiet prints only failures", async () => {
  const { stdout, stderr } = await app.run(["fetch", "--quiet"], await oneGoodOneMissing());
  expect(stdout).toBe("");
  expect(stderr).toMatch(/^failed line 2: .*\n$/);
});

test("--verbose shows requests and retries, and no secret", async () => {
  const origin = await startOrigin();
  origin.route("/a.txt", (exchange) => (exchange.index === 0 ? exchange.reply(500) : exchange.send(small)));
  const input = `http://ada:hunter2@${origin.host}/a.txt?sig=hunter2`;
  const { stdout, stderr } = await app.run(["fetch", "--verbose", "--header", "X-Token: hunter2"], { input });
  expect(stderr).toMatch(/a\.txt: GET http:.*\n.*a\.txt: retry in \d+ ms: \[http_server\]/);
  expect(stdout + stderr).not.toContain("hunter2");
});

test("downloads finish after the reader has left", async () => {
  const { input, open } = await halfSent();
  const { child, result, cwd } = app.start(["fetch"], { input });
  child.stdout.destroy();
  open();
  expect(await result).toMatchObject({ code: 0, stderr: "" });
  expect(listFiles(cwd)).toEqual(["big.bin"]);
});

test.skipIf(process.platform === "win32").each(["SIGINT", "SIGTERM", "SIGHUP"])("%s winds the run up", async (name) => {
  const { child, output, result, cwd } = app.start(["fetch", "--verbose"], await halfSent());
  await waitFor(() => output.stderr.includes("receiving"));
  child.kill(name);
  expect(await result).toMatchObject({ code: 1, stdout: expect.stringContaining("1 stopped") });
  expect(listFiles(cwd)).toEqual([]);
});

describe.skipIf(process.platform !== "linux" || !hasPrograms("script"))("in a terminal", () => {
  test.each([
    ["with colour", undefined, true],
    ["without colour under NO_COLOR", "1", false],
  ])("there is a bar for each file and a total, %s", async (_, NO_COLOR, isColoured) => {
    const [{ input, open }, cwd] = [await halfSent(), tempFolder()];
    writeInto(cwd, "list.txt", input);
    const line = `stty cols 88 rows 24; "${app.command.join('" "')}" fetch < list.txt`;
    const env = { NO_COLOR, TERM: "xterm-256color", FORCE_COLOR: undefined, CI: undefined, SHELL: "/bin/sh" };
    const { output, result } = startProcess(["script", "-qec", line, "/dev/null"], { cwd, env });
    await waitFor(() => /█{10}░{10}.* 50% +1\.0 MiB .*big\.bin/.test(output.stdout));
    await waitFor(() => output.stdout.includes("0 of 1 files · 512.0 KiB"));
    open();
    const { code, stdout } = await result;
    expect(code).toBe(0);
    expect(stdout).toMatch(/1 downloaded.*\r\n$/);
    expect(stdout.includes("\x1b[39m")).toBe(isColoured);
  });
});

test("a table is aligned, cannot drive the terminal, and is not stretched by one long cell", () => {
  const long = "x".repeat(200);
  const rows = [
    ["id", "name"],
    ["1234", "a\x1b[2Jb"],
    [long, "c"],
  ];
  expect([...formatTable(rows)]).toEqual(["id    name", "1234  a\ufffd[2Jb", `${long}  c`]);
});
