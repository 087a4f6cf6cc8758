import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { cleanUp, hasPrograms, makeCertificates, onCleanUp, startOrigin, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const file = testFile(10);

// A wait past the limit fails at once and is named, which shows what was read without waiting for it.
test.each([
  [429, { "retry-after": "3000, 3000" }],
  [429, { "x-ratelimit-remaining": "5, 0, 9", "x-ratelimit-reset": "1, 3000, 90000" }],
  [403, { "ratelimit-remaining": ["5", "0"], "ratelimit-reset": ["1", "3000"] }],
])("HTTP %i with %o asks for a wait of 3000 s", async (status, headers) => {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(status, headers) });
  expect(expectFailure(await runOne(origin.url("/a")), "rate_limited")).toContain("3000 s");
});

test("a tiny wait is rounded up, so that it soon uses up the time allowed", async () => {
  const origin = await startOrigin({
    fallback: ({ index, reply, send }) => (index === 0 ? reply(429, { "retry-after": "0.0001" }) : send(file)),
  });
  const { events } = await runOne({ url: origin.url("/a"), connections: 1 });
  expect(events.filter(({ type }) => type === "retry")).toMatchObject([{ delayMs: 100 }]);
});

test.skipIf(!hasPrograms("openssl"))("a host that agrees to HTTP/2 and then answers 505 gets HTTP/1.1", async () => {
  const { ca, key, chain } = makeCertificates();
  const server = createSecureServer(
    { key: readFileSync(key), cert: readFileSync(chain), allowHTTP1: true },
    (request, response) => response.writeHead(request.stream ? 505 : 200).end(file.bytes()),
  );
  onCleanUp(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `https://127.0.0.1:${server.address().port}/a`;
  await expectFile(await runOne(url, { ca: readFileSync(ca, "utf8"), pipeline: 4 }), file);
});

test("the bodies of refusals keep to the rate", async () => {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(404, {}, Buffer.alloc(50_000)) });
  const urls = Array.from({ length: 10 }, (_, index) => origin.url(`/${index}`));
  const startMs = performance.now();
  await runAll(urls, { rate: 1_000_000, connectionsPerHost: 1 });
  // 500 ms, less the burst and some rounding.
  expect(performance.now() - startMs).toBeGreaterThan(300);
});

test.each([
  [400, {}, '{"status":"ERROR","message":"Sign the \\"guestbook\\"."}', 'Bad Request: Sign the "guestbook". '],
  [403, {}, "<Error><Code>InvalidObjectState</Code><Message>Cold</Message></Error>", "Cold. The object is archived"],
  [401, { "x-error-message": "Gated\u009b" }, "", "Unauthorized: Gated\ufffd."],
  [403, {}, "Neither t0ken-1 nor sig/n+ed is known", "Neither *** nor *** is known."],
  [401, {}, '{"error":"Unauthorized","message":"Get a key"}', "Unauthorized: Get a key."],
  [403, {}, '{"error":"access_denied","error_description":"Too old"}', "Forbidden: Too old."],
  [403, {}, '{"title":"Forbidden","detail":"No credit"}', "Forbidden: No credit."],
  [403, {}, '{"error":{"errors":[{"reason":"quota"}],"message":"Over quota"}}', "Forbidden: Over quota."],
  [403, {}, '\ufeff{"message":"","errors":["Embargoed"],"trace":"cut sh', "Forbidden: Embargoed."],
  [404, {}, "Not found", "HTTP 404 Not Found. Check"],
  [404, {}, "<html><title>Oops</title></html>", "HTTP 404 Not Found. Check"],
])("a %i shows the server's reason, and no secret (%#)", async (status, headers, body, expected) => {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(status, headers, body) });
  const { error } = await runOne({ url: origin.url("/a?s=sig%2Fn%2Bed"), headers: { "x-pass": "Key t0ken-1" } });
  expect(`${error.message} ${error.hint}`).toContain(expected);
});

test("a read that is refused has the reason too, and its whole body", async () => {
  const body = JSON.stringify({ error: "Forbidden", message: "t0ken-1 is revoked", trace: "x".repeat(200_000) });
  const origin = await startOrigin({ fallback: ({ reply }) => reply(403, {}, body) });
  const options = { maxBytes: 1e6, headers: { authorization: "Bearer t0ken-1" } };
  const result = await createDownloader({ proxy: false }).read(origin.url("/a"), options);
  expect({ reason: result.reason, body: `${result.body}` }).toEqual({ reason: "*** is revoked", body });
});
