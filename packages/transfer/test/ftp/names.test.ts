import { cleanUp, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { startFtpServer } from "./scripted-server.js";

afterEach(cleanUp);

test("whatever bytes a listed name has, its segment leads back to that file", async () => {
  const server = await startFtpServer();
  const downloader = createDownloader({ proxy: false });
  const byte = fc.oneof(
    fc.constantFrom(..." .%#?;\\->"),
    fc.integer({ min: 32, max: 255 }).map((code) => String.fromCharCode(code)),
  );
  const names = fc.string({ unit: byte, minLength: 1 }).filter((name) => !/\/|^\.\.?$/.test(name));
  const property = fc.asyncProperty(names, async (name) => {
    server.files.set(name, testFile(name));
    server.listings.set("/", `-rw-r--r-- 1 ftp ftp 1 Mar 04 2024 ${name}\r\n`);
    const [{ segment }] = await downloader.list(`${server.url}/`);
    expect(`${(await downloader.read(`${server.url}/${segment}`, { maxBytes: 99 })).body}`).toBe(name);
  });
  await fc.assert(property, { seed: 18, numRuns: 60 });
  await downloader.close();
});
