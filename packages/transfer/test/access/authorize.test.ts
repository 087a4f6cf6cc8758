import { cleanUp, onCleanUp, startOrigin, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const file = testFile(10);

function open(options = {}) {
  const downloader = createDownloader({ proxy: false, ...options });
  onCleanUp(() => downloader.close());
  return downloader;
}

test("each hop of a redirect is authorized on its own", async () => {
  const [mirror, hub] = await Promise.all([startOrigin(), startOrigin()]);
  const target = hub.serve("/a", file);
  const url = mirror.route("/a", ({ redirect }) => redirect(target));
  const authorize = async (asked) => ({ url: `${asked}?signed`, headers: asked === target ? { "x-pass": "1" } : {} });
  await expectFile(await runOne({ url, authorize }), file);
  expect([...mirror.requests, ...hub.requests].map(({ headers }) => headers["x-pass"])).toEqual([undefined, "1"]);
  expect(await open().read(url, { authorize, maxBytes: 10 })).toMatchObject({ url: target, body: file.bytes() });
});

test("a refusal is told once, and the URL is then asked for as the caller decides", async () => {
  const origin = await startOrigin();
  const url = origin.route("/a", ({ headers, reply, send }) =>
    headers.token ? reply(401, {}, "Expired") : send(file),
  );
  const told = [];
  const onRefused = (refusal) => told.push(refusal) > 0;
  const dropping = () => ({ url, headers: told.length > 0 ? {} : { token: "stale" }, onRefused });
  await expectFile(await runOne({ url, authorize: dropping }), file);
  expect(told).toEqual([{ status: 401, reason: "Expired" }]);

  const insisting = () => ({ url, headers: { token: "stale" }, onRefused });
  expectFailure(await runOne({ url, authorize: insisting }), "auth");
  const { status, body } = await open().read(url, {
    authorize: () => ({ ...insisting(), onRefused: () => false }),
    maxBytes: 99,
  });
  expect([told.length, status, String(body)]).toEqual([2, 401, "Expired"]);
});

test("a failure to authorize fails the file", async () => {
  const url = (await startOrigin()).serve("/a", file);
  const { error } = await runOne({ url, authorize: () => Promise.reject(new Error("No keys.")) });
  expect(error.message).toContain("No keys.");
});
