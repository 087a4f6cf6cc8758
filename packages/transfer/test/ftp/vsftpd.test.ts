import { readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  bundleScript,
  cleanUp,
  hasPrograms,
  KiB,
  MiB,
  makeCertificates,
  sha256At,
  startMicrosocks,
  startProcess,
  startTinyproxy,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { createDownloader, download, inspectPartial } from "@dl/transfer/internal";
import { afterEach, describe, expect, test } from "vitest";
import { startVsftpd } from "./vsftpd.js";

afterEach(cleanUp);

const target = () => join(tempFolder(), "a.bin");

async function startSecure(settings = {}) {
  const { ca, chain, key } = makeCertificates();
  const tls = {
    ssl_enable: "YES",
    allow_anon_ssl: "YES",
    force_anon_data_ssl: "YES",
    rsa_cert_file: chain,
    rsa_private_key_file: key,
  };
  return { ...(await startVsftpd({ ...tls, ...settings })), ca: readFileSync(ca, "utf8") };
}

const secureAs = (scheme, settings) => async () => {
  const server = await startSecure(settings);
  return { ...server, url: server.url.replace("ftp", scheme) };
};

describe.skipIf(!hasPrograms("vsftpd", "openssl"))("vsftpd", () => {
  test.each([
    ["in the clear", startVsftpd],
    ["with TLS from the start", secureAs("ftps", { implicit_ssl: "YES" })],
    ["with TLS on request", secureAs("ftps")],
    ["with TLS that it demands", secureAs("ftp", { force_anon_logins_ssl: "YES" })],
  ])("gives a large file, parts of it, then small and empty files, %s", async (_, start) => {
    const { url, root, ca } = await start();
    const downloader = createDownloader({ ca, proxy: false });
    for (const [index, size] of [8 * MiB, KiB, 0, KiB].entries()) {
      const file = testFile(size);
      utimesSync(writeInto(root, `d é/${index} #%.bin`, file.bytes()), 1e9, 1e9);
      const to = target();
      const job = { url: `${url}/d é/${index} %23%25.bin`, to };
      // A small file gets no retry, which would hide a login that the last transfer left unfit.
      const outcome = await downloader.add({ ...job, retries: size > MiB ? undefined : 0 }).outcome;
      expect(outcome).toMatchObject({ sha256: file.sha256() });
      expect(statSync(to).mtimeMs).toBe(1e12);
      if (size <= MiB) continue;
      // Each range is a transfer cut short.
      for (const start of [0, size / 2]) {
        const { body } = await downloader.readRange(job.url, { start, end: start + 1000 });
        expect(body.equals(file.bytes().subarray(start, start + 1000))).toBe(true);
      }
    }
    expect(await downloader.list(`${url}/d é/`)).toHaveLength(5);
    await downloader.close();
  });

  test("an untrusted certificate is refused, also where TLS was only offered for a login", async () => {
    const { url } = await startSecure();
    for (const each of [url.replace("ftp", "ftps"), url.replace("//", "//ann:secret@")]) {
      const failure = download(`${each}/a`, target(), { proxy: false, retries: 0 });
      await expect(failure).rejects.toMatchObject({ code: "tls", hint: expect.stringContaining("--cacert") });
    }
  });

  test("TLS that is demanded only for files is used", async () => {
    const { url, root, ca } = await startSecure();
    writeInto(root, "a", "text");
    expect((await download(`${url}/a`, target(), { proxy: false, ca })).size).toBe(4);
  });

  test("a killed download carries on", async () => {
    const { url, root } = await startVsftpd();
    const [file, to] = [testFile(4 * MiB), target()];
    writeInto(root, "a.bin", file.bytes());
    const source = `import { download } from "@dl/transfer"; download(process.argv[2], process.argv[3], { rate: 1 << 19 });`;
    const { child, result } = startProcess([
      process.execPath,
      await bundleScript(source, import.meta.dirname),
      `${url}/a.bin`,
      to,
    ]);
    await waitFor(() => inspectPartial(to)?.bytes);
    child.kill("SIGKILL");
    await result;
    expect((await download(`${url}/a.bin`, to, { proxy: false })).fetchedBytes).toBeLessThan(file.size);
    expect(await sha256At(to)).toBe(file.sha256());
  });

  test("a known version is kept until the file changes, and a missing file or a folder says so", async () => {
    const { url, root } = await startVsftpd();
    const [path, to] = [writeInto(root, "d/a.bin", "one"), target()];
    utimesSync(path, 1e9, 1e9);
    const { version } = await download(`${url}/d/a.bin`, to, { proxy: false });
    const again = () => download(`${url}/d/a.bin`, to, { proxy: false, ifExists: "update", knownVersion: version });
    expect((await again()).status).toBe("skipped");
    writeFileSync(path, "two");
    await again();
    expect(readFileSync(to, "utf8")).toBe("two");
    for (const name of ["none", "d"]) {
      await expect(download(`${url}/${name}`, target(), { proxy: false })).rejects.toMatchObject({ code: "not_found" });
    }
  });

  test("its limit on connections is kept to", async () => {
    const { url, root } = await startVsftpd({ max_per_ip: 2 });
    const downloader = createDownloader({ connectionsPerHost: 8, proxy: false });
    writeInto(root, "a", "text");
    const transfers = Array.from({ length: 20 }, () => downloader.add({ url: `${url}/a`, to: target() }));
    await downloader.close();
    for (const { outcome } of transfers) expect((await outcome).status).toBe("downloaded");
  });

  describe.skipIf(!hasPrograms("tinyproxy", "microsocks"))("under a proxy", () => {
    test.each([startTinyproxy, startMicrosocks])("both connections go through it (%#)", async (startProxy) => {
      const [{ url, root, ca }, proxy] = [await startSecure({ force_anon_data_ssl: "NO" }), await startProxy()];
      writeInto(root, "a", "text");
      for (const each of [url, url.replace("ftp", "ftps")]) {
        expect((await download(`${each}/a`, target(), { proxy: proxy.url, ca, retries: 0 })).size).toBe(4);
      }
      const dead = download(`${url}/a`, target(), { proxy: `socks5://127.0.0.1:${await unusedPort()}`, retries: 0 });
      await expect(dead).rejects.toThrow("the proxy");
    });
  });
});
