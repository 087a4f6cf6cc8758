import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cleanUp,
  hasPrograms,
  onCleanUp,
  startDaemon,
  startOrigin,
  tempFolder,
  testFile,
  unusedPort,
  writeInto,
} from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

/** Real squid on loopback, caching in memory by its usual rules. */
async function startSquid() {
  const port = await unusedPort();
  const settings = [
    `http_port 127.0.0.1:${port}`,
    "http_access allow localhost",
    "refresh_pattern . 0 20% 4320",
    "visible_hostname localhost",
    "dns_nameservers 127.0.0.1",
    "pinger_enable off",
    "pid_filename none",
    "access_log none",
    "cache_log /dev/null",
    "shutdown_lifetime 0 seconds",
  ];
  const config = writeInto(tempFolder(), "squid.conf", `${settings.join("\n")}\n`);
  await startDaemon("squid", ["-N", "-n", `test${port}`, "-f", config], port);
  return { url: `http://127.0.0.1:${port}` };
}

test.skipIf(!hasPrograms("squid"))("squid's copy is used only when the origin vouches for it", async () => {
  const [origin, squid] = await Promise.all([startOrigin(), startSquid()]);
  const downloader = createDownloader({ proxy: squid.url });
  onCleanUp(() => downloader.close());
  const to = join(tempFolder(), "a");
  const serve = (text, etag) =>
    origin.route("/a", ({ headers, reply, response }) => {
      const head = { etag, "cache-control": "max-age=3600", "content-length": text.length };
      return headers["if-none-match"] === etag ? response.writeHead(304, { etag }).end() : reply(200, head, text);
    });
  const url = serve("one", '"1"');
  const fetchIt = async (job = {}) => {
    const outcome = await downloader.add({ url, to, ...job }).outcome;
    return { ...outcome, text: readFileSync(to, "utf8") };
  };

  const { version } = await fetchIt();
  expect(await fetchIt()).toMatchObject({ text: "one" });
  expect(origin.requests.at(-1).headers["if-none-match"]).toBe('"1"');

  serve("two", '"2"');
  expect(await fetchIt({ ifExists: "update", knownVersion: version })).toMatchObject({ text: "two" });
  serve("3rd", '"3"');
  expect(String((await downloader.read(url, { maxBytes: 3 })).body)).toBe("3rd");
  serve("4th", '"4"');
  expect(await fetchIt({ ifExists: "replace" })).toMatchObject({ text: "4th" });

  // The copy is wrong though its ETag is right, which only the checksum shows.
  serve("5th", '"4"');
  expect(await fetchIt({ sha256: testFile("5th").sha256() })).toMatchObject({ status: "downloaded", text: "5th" });
});
