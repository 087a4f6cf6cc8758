import { readFileSync } from "node:fs";
import { sync } from "@dl/folder-sync";
import { cleanUp, filesContaining, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { startHub } from "../../sources/test/stand-ins.js";

afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

/** It prints `secret-1` the first time, then `secret-2`. */
function counter() {
  const log = writeInto(tempFolder(), "runs", "");
  return { command: `echo >> '${log}'; echo "secret-$(grep -c '' '${log}')"`, runs: () => readFileSync(log).length };
}

/** Twelve files, for requests with the token that `tokenFor(served)` gives. */
async function startGuarded(tokenFor, send = (exchange) => exchange.send(testFile(exchange.path))) {
  let served = 0;
  const origin = await startOrigin({
    fallback(exchange) {
      if (exchange.headers.authorization !== `Bearer ${tokenFor(served)}`) return exchange.reply(401);
      served++;
      send(exchange);
    },
  });
  return { host: new URL(origin.url()).host, urls: Array.from("abcdefghijkl", (name) => origin.url(`/${name}.bin`)) };
}

describe.skipIf(process.platform === "win32")("a token command", () => {
  test("is run again, once for all files, each time that its token expires", async () => {
    const [{ command, runs }, folder] = [counter(), tempFolder()];
    const { urls } = await startGuarded((served) => `secret-${1 + Math.floor(served / 5)}`);
    expect((await sync(urls, folder, { tokenCommand: command, perHostConcurrency: 2 })).files).toHaveLength(12);
    expect([runs(), filesContaining(folder, "secret-")]).toEqual([3, []]);
  });

  test("is not run again once a fresh token has been refused", async () => {
    const { command, runs } = counter();
    const { urls } = await startGuarded(() => "another");
    const error = await sync(urls, tempFolder(), { tokenCommand: command }).catch((thrown) => thrown);
    expect([error.code, error.failures.length, runs()]).toEqual(["auth", 12, 2]);
  });

  test("is for one host, and its token follows no redirect", async () => {
    const other = await startOrigin({ fallback: (exchange) => exchange.send(testFile("other")) });
    const { host, urls } = await startGuarded(
      () => "t",
      (exchange) => exchange.redirect(other.url("/moved.bin")),
    );
    const both = [urls[0], other.url("/own.bin")];
    await expect(sync(both, tempFolder(), { tokenCommand: "echo t" })).rejects.toThrow("several hosts");
    await sync(both, tempFolder(), { tokenCommand: `${host}=echo t` });
    await sync(both, tempFolder(), { tokenCommand: "T=t sh -c 'echo Bearer $T'", headerFor: host });
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("goes to the server that an address turns out to have, for its listing too", async () => {
    const hub = await startHub(new Map([["a.txt", testFile("a")]]), { token: "t" });
    vi.stubEnv("HF_ENDPOINT", hub.url(""));
    expect((await sync("hf://team/set", tempFolder(), { tokenCommand: "echo t" })).files).toHaveLength(1);
  });

  test.each([
    ["echo Log in first. >&2; exit 3", "failed with status 3: Log in first."],
    ["true", "printed nothing"],
    ["echo Your token is hunter2", "printed more than a token"],
  ])("%j fails the files, and says why", async (command, cause) => {
    const { urls } = await startGuarded(() => "t");
    const { message } = await sync(urls[0], tempFolder(), { tokenCommand: command }).catch((thrown) => thrown);
    expect([message.includes(cause), message.includes("hunter2")]).toEqual([true, false]);
  });
});
