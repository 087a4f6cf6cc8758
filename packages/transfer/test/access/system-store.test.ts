import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { createServer } from "node:tls";
import {
  bundleScript,
  type Certificates,
  cleanUp,
  hasPrograms,
  makeCertificates,
  onCleanUp,
  runProcess,
  startTinyproxy,
  tempFolder,
  testFile,
  writeInto,
} from "@dl/test-origin";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { startVsftpd } from "../ftp/vsftpd.js";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const file = testFile(100);
const NO_RETRY = { retries: 0 };

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  return `https://127.0.0.1:${server.address().port}`;
}

const identityOf = ({ key, chain }) => ({ key: readFileSync(key), cert: readFileSync(chain) });

async function startSite(certificates) {
  const seen = { connections: 0, versions: [] };
  const server = createSecureServer({ ...identityOf(certificates), allowHTTP1: true }, (request, response) => {
    seen.versions.push(request.httpVersion);
    response.end(file.bytes());
  });
  server.on("connection", () => seen.connections++);
  return { seen, url: `${await listening(server)}/a.bin` };
}

describe.skipIf(!hasPrograms("openssl"))("a company's CA", () => {
  let certificates: Certificates;
  let store: string;
  beforeAll(() => {
    certificates = makeCertificates();
    store = dirname(writeInto(tempFolder(), "company.crt", readFileSync(certificates.ca)));
    writeInto(store, "broken.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    writeInto(store, "java/cacerts", "binary");
    if (process.platform !== "win32") symlinkSync("gone", join(store, "00000000.0"));
  });
  const putInStore = () => vi.stubEnv("SSL_CERT_DIR", [join(store, "gone"), store].join(delimiter));

  test.each(["REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"])("is trusted at once in the file or folder of %s", async (name) => {
    for (const path of [certificates.ca, store]) {
      const { url, seen } = await startSite(certificates);
      vi.stubEnv(name, path);
      await expectFile(await runOne(url, NO_RETRY), file);
      expect(seen.connections).toBe(1);
    }
  });

  test.each([
    ["HTTP/1.1", { pipeline: 1, threads: 1 }, "1.1"],
    ["HTTP/2", { pipeline: 4 }, "2.0"],
    ["other threads", { pipeline: 1, threads: 3 }, "1.1"],
  ])("in SSL_CERT_DIR serves connections that start together on %s, with no retry", async (_, options, version) => {
    const { url, seen } = await startSite(certificates);
    putInStore();
    for (const result of await runAll([url, url, url, url], { ...NO_RETRY, ...options }))
      await expectFile(result, file);
    expect(seen.versions).toEqual(Array(4).fill(version));
  });

  test("vouches for no other CA's server, which is tried twice and no more", async () => {
    const { url, seen } = await startSite(makeCertificates());
    putInStore();
    expect(expectFailure(await runOne(url, NO_RETRY), "tls")).toContain("--cacert");
    expect(seen).toEqual({ connections: 2, versions: [] });
  });

  test.skipIf(!hasPrograms("tinyproxy"))(
    "is trusted at the far end of a tunnel, and for the proxy itself",
    async () => {
      const { url } = await startSite(certificates);
      const plain = (await startTinyproxy()).url;
      const front = createServer(identityOf(certificates), (client) => {
        const back = connect(Number(new URL(plain).port), "127.0.0.1").on("error", () => client.destroy());
        client.on("error", () => {}).on("close", () => back.destroy());
        client.pipe(back).pipe(client);
      });
      putInStore();
      for (const proxy of [plain, await listening(front)])
        await expectFile(await runOne(url, { ...NO_RETRY, proxy }), file);
    },
  );

  test.skipIf(!hasPrograms("vsftpd")).each(["YES", "NO"])(
    "is trusted for FTPS (implicit: %s)",
    async (implicit_ssl) => {
      const { url, root } = await startVsftpd({
        ssl_enable: "YES",
        allow_anon_ssl: "YES",
        implicit_ssl,
        rsa_cert_file: certificates.chain,
        rsa_private_key_file: certificates.key,
      });
      writeInto(root, "a.bin", file.bytes());
      putInStore();
      await expectFile(await runOne(`${url.replace("ftp", "ftps")}/a.bin`, NO_RETRY), file);
    },
  );

  test("is found in the system's own folder", async ({ skip }) => {
    // The folder is replaced for one process alone.
    const withStore = ["-rm", "sh", "-c", 'mount --bind "$0" /etc/ssl/certs && exec "$@"', store];
    if (spawnSync("unshare", [...withStore, "true"]).status !== 0) skip("It needs a private mount namespace.");
    const { url } = await startSite(certificates);
    const source = `import { download } from "@dl/transfer"; download("${url}", "a.bin", { retries: 0 });`;
    const command = ["unshare", ...withStore, process.execPath, await bundleScript(source, import.meta.dirname)];
    const env = Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (/CERT|_CA_/.test(name) ? [[name]] : [])),
    );
    expect(await runProcess(command, { cwd: tempFolder(), env })).toMatchObject({ code: 0, stderr: "" });
  });
});
