import { cleanUp, KiB, MiB, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, LARGE, runOne } from "./support.js";

afterEach(cleanUp);

const small = testFile(KiB);

test.each([400, 401, 403, 404, 410])("a signed target that expires midway with %i is signed again", async (status) => {
  const [hub, cdn] = await Promise.all([startOrigin(), startOrigin()]);
  const file = testFile(LARGE);
  const used = new Set();
  const signed = cdn.route("/blob", (exchange) => {
    if (used.has(exchange.target)) return exchange.reply(status);
    used.add(exchange.target);
    return exchange.send(file, { dropAfterBytes: 1.5 * MiB });
  });
  const url = hub.route("/a.bin", (exchange) => exchange.redirect(`${signed}?signature=${exchange.index}`));
  await expectFile(await runOne(url, { connectionsPerHost: 1 }), file);
  expect(cdn.sentBytes).toBeLessThan(LARGE + MiB);
});

test("a target that is refused however fresh it is fails, without its signature in the message", async () => {
  const origin = await startOrigin();
  origin.route("/blob", (exchange) => exchange.reply(403));
  const result = await runOne(origin.route("/a.bin", (exchange) => exchange.redirect("/blob?signature=s3cret")));
  expect(expectFailure(result, "forbidden")).not.toContain("s3cret");
  expect(origin.requests.length).toBeLessThan(7);
});

test("a redirect to another origin takes no credential along, in any of its pieces", async () => {
  const [hub, cdn] = await Promise.all([startOrigin(), startOrigin()]);
  const file = testFile(LARGE);
  const target = cdn.serve("/blob", file, { bytesPerSecond: 8 * MiB });
  const url = hub.route("/a.bin", (exchange) => exchange.redirect(target));
  const secrets = { authorization: "Bearer s3cret", cookie: "id=s3cret", "x-tenant": "s3cret" };
  await expectFile(await runOne({ url, headers: { ...secrets, "Accept-Language": "de" } }), file);
  expect(hub.requests[0].headers).toMatchObject(secrets);
  expect(cdn.requests.length).toBeGreaterThan(1);
  expect(JSON.stringify(cdn.requests)).not.toContain("s3cret");
  expect(cdn.requests[0].headers["accept-language"]).toBe("de");
});

test.each([301, 302, 303, 307, 308])("a %i is followed, whatever body it has", async (status) => {
  const origin = await startOrigin();
  origin.serve("/new/a.bin", small);
  const url = origin.route("/old/a.bin", (exchange) =>
    exchange.reply(status, { location: "../new/a.bin#top" }, "Moved. ".repeat(50_000)),
  );
  await expectFile(await runOne(url), small);
});

describe("loops", () => {
  test("a redirect to the same URL that sets a cookie is not a loop", async () => {
    const origin = await startOrigin();
    const url = origin.route("/a.bin", (exchange) =>
      exchange.headers.cookie === "a=1; b=2"
        ? exchange.send(small)
        : exchange.redirect("/a.bin", { "set-cookie": ["a=1; HttpOnly", "b=2"] }),
    );
    await expectFile(await runOne(url), small);
  });

  const chainOf = async (hops) => {
    const origin = await startOrigin();
    const url = origin.route("/a.bin", (exchange) =>
      exchange.index < hops ? exchange.redirect(`?hop=${exchange.index}`) : exchange.send(small),
    );
    return { origin, ...(await runOne(url)) };
  };

  test("twenty hops are followed", async () => {
    await expectFile(await chainOf(20), small);
  });

  test("the twenty-first fails, and is not retried", async () => {
    const result = await chainOf(Infinity);
    expect(expectFailure(result, "http_client")).toMatch(/redirect/i);
    expect(result.origin.requests).toHaveLength(21);
  });
});

test.each([
  ["raw spaces", "/my file.bin?a=b c", "/my%20file.bin?a=b%20c"],
  ["raw UTF-8", Buffer.from("/été/日本.bin").toString("latin1"), "/%C3%A9t%C3%A9/%E6%97%A5%E6%9C%AC.bin"],
  ["raw Latin-1", "/\xe9t\xe9.bin", "/%E9t%E9.bin"],
  ["escapes", "/a%20b%2Fc%25.bin", "/a%20b%2Fc%25.bin"],
  ["a stray percent sign", "/75%.pdf", "/75%.pdf"],
])("a Location with %s is encoded once", async (_, location, target) => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(small) });
  const url = origin.route("/a.bin", ({ request }) => {
    request.socket.end(`HTTP/1.1 302 Found\r\nLocation: ${location}\r\nConnection: close\r\n\r\n`, "latin1");
  });
  await expectFile(await runOne(url), small);
  expect(origin.requests[1].target).toBe(target);
});

test.each([
  ["no Location", {}],
  ["a Location that is not a URL", { location: "http://" }],
  ["a Location that is a local file", { location: "file:///a.bin" }],
])("a redirect with %s fails", async (_, headers) => {
  const origin = await startOrigin();
  expectFailure(await runOne(origin.route("/a.bin", (exchange) => exchange.reply(302, headers))), "http_client");
});

describe.each([
  "/a%2Fb/c+d%2bE.bin?X-Amz-Credential=AK%2F2024%2fs3&sig=a+b%2B%3D=&empty=&flag",
  `/a.bin?policy=${"Ab0_-~".repeat(700)}`,
  "//a//b.bin?",
  "/a;v=1/[b]|c.bin?list[]=1&q={x}|^",
])("a signed URL (%#)", (target) => {
  const file = testFile(LARGE);
  const start = () => startOrigin({ fallback: (exchange) => exchange.send(file, { bytesPerSecond: 16 * MiB }) });

  test("is sent exactly as given, for every piece", async () => {
    const origin = await start();
    await expectFile(await runOne(origin.url(target)), file);
    expect(new Set(origin.requests.map((request) => request.target))).toEqual(new Set([target]));
  });

  test("is sent exactly as a redirect gave it", async () => {
    const [hub, cdn] = await Promise.all([startOrigin(), start()]);
    await expectFile(await runOne(hub.route("/a.bin", (exchange) => exchange.redirect(cdn.url(target)))), file);
    expect(new Set(cdn.requests.map((request) => request.target))).toEqual(new Set([target]));
  });
});
