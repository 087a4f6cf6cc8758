import dns from "node:dns";
import { cleanUp, type Origin, startOrigin, testFile, unusedPort } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { expectFailure, expectFile, runOne } from "../hazards/support.js";
import { basic, thrownBy } from "./support.js";

const VARIABLES = ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);
const file = testFile(10);
let origin: Origin;
let proxy: Origin;

beforeEach(async () => {
  for (const name of VARIABLES) vi.stubEnv(name, undefined);
  vi.spyOn(dns.promises, "lookup").mockResolvedValue([{ address: "127.0.0.1", family: 4 }]);
  [origin, proxy] = await Promise.all([1, 2].map(() => startOrigin({ fallback: (exchange) => exchange.send(file) })));
});

afterEach(async () => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await cleanUp();
});

async function wayTo(hostname, variables, option) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  await expectFile(await runOne(`http://${hostname}:${origin.port}/a`, { proxy: option }), file);
  return proxy.requests.length > 0 ? "proxy" : "direct";
}

test.each([
  ["http_proxy", "proxy"],
  ["HTTP_PROXY", "proxy"],
  ["all_proxy", "proxy"],
  ["ALL_PROXY", "proxy"],
  ["HTTPS_PROXY", "direct"],
])("with %s set, plain http goes: %s", async (name, way) => {
  expect(await wayTo("data.test", { [name]: proxy.url() })).toBe(way);
});

test.each(["ftp_proxy", "all_proxy", "https_proxy", "http_proxy"])("FTP does not go round %s", async (name) => {
  const port = await unusedPort();
  vi.stubEnv(name, `http://127.0.0.1:${port}`);
  const result = await runOne(`ftp://${origin.host}/a`, { proxy: undefined, retries: 0 });
  expect(expectFailure(result, "network")).toContain(`the proxy 127.0.0.1:${port}`);
  expect(origin.connections.total).toBe(0);
});

test("lower case outranks upper, a scheme's variable outranks ALL_PROXY, and http:// may be left out", async () => {
  const variables = { http_proxy: proxy.host, HTTP_PROXY: origin.url(), all_proxy: origin.url() };
  expect(await wayTo("data.test", variables)).toBe("proxy");
});

test.each([
  ["*", "data.test", "direct"],
  ["data.test", "data.test", "direct"],
  ["other.test, DATA.test", "files.data.test", "direct"],
  ["other.test .data.test", "data.test", "direct"],
  ["*.data.test", "files.data.test", "direct"],
  ["data.test", "bigdata.test", "proxy"],
  ["data.test:PORT", "data.test", "direct"],
  ["data.test:1", "data.test", "proxy"],
  ["127.0.0.1", "127.0.0.1", "direct"],
  ["::1,127.0.0.0/8", "127.0.0.1", "direct"],
  ["127.0.1.0/24,127.0.0.1/99,127.0.0.1/,,", "127.0.0.1", "proxy"],
])("NO_PROXY=%s sends %s: %s", async (list, hostname, way) => {
  expect(await wayTo(hostname, { HTTP_PROXY: proxy.url(), NO_PROXY: list.replace("PORT", origin.port) })).toBe(way);
});

test("the option outranks the environment, NO_PROXY included", async () => {
  expect(await wayTo("data.test", { http_proxy: proxy.url() }, false)).toBe("direct");
  expect(await wayTo("data.test", { http_proxy: origin.url(), no_proxy: "*" }, proxy.url())).toBe("proxy");
});

test("a proxy gets the absolute URL and its own login, with the URL's login in a header", async () => {
  await runOne("http://ada:1@data.test/a%2Fb?c=+#top", { proxy: `http://corp%5Cada:p%40ss@${proxy.host}` });
  expect(proxy.requests).toMatchObject([
    {
      target: "http://data.test/a%2Fb?c=+",
      headers: { host: "data.test", authorization: basic("ada:1"), "proxy-authorization": basic("corp\\ada:p@ss") },
    },
  ]);
});

test("a proxy that is down is named as the cause, and never bypassed", async () => {
  const result = await runOne(origin.url("/a"), { proxy: `127.0.0.1:${await unusedPort()}` });
  expect(expectFailure(result, "network")).toContain("the proxy 127.0.0.1");
  expect(origin.requests).toEqual([]);
});

test.each([
  "socks4://ada:s3cret@proxy.test",
  "http://ada:s3cret@",
  "http://ada:12/s3cret@proxy.test",
  "proxy.test:port",
])("the proxy %s is refused, without its password", (value) => {
  const error = thrownBy(() => createDownloader({ proxy: value }));
  expect(error.code).toBe("validation");
  expect(error.message).not.toContain("s3cret");
  vi.stubEnv("HTTPS_PROXY", value);
  expect(thrownBy(() => createDownloader({})).message).toContain("HTTPS_PROXY");
});
