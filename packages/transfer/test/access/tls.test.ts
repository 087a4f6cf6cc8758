import dns from "node:dns";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import {
  bundleScript,
  type Certificates,
  cleanUp,
  hasPrograms,
  KiB,
  MiB,
  makeCertificates,
  onCleanUp,
  rounds,
  runProcess,
  startOrigin,
  tempFolder,
  testFile,
} from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";
import { basic, thrownBy } from "./support.js";

afterAll(cleanUp);
afterEach(() => vi.restoreAllMocks().unstubAllEnvs());

const file = testFile(100);
const text = (path) => readFileSync(path, "utf8");

async function startSecureOrigin({ key, chain }, answer = (response) => response.end(file.bytes())) {
  const requests = [];
  const server = https.createServer({ key: text(key), cert: text(chain) }, ({ headers, socket }, response) => {
    requests.push({ headers, servername: socket.servername, resumed: socket.isSessionReused() });
    answer(response.setHeader("connection", "close"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  const { port } = server.address();
  return { requests, port, url: (hostname = "127.0.0.1") => `https://${hostname}:${port}/a.bin` };
}

describe.skipIf(!hasPrograms("openssl"))("over TLS", () => {
  let certificates: Certificates;
  let ca: string;
  beforeAll(() => {
    certificates = makeCertificates();
    ca = text(certificates.ca);
  });

  test("a private CA is named as the cause, with the flag that fixes it", async () => {
    const origin = await startSecureOrigin(certificates);
    expect(expectFailure(await runOne(origin.url()), "tls")).toMatch(/private CA.*--cacert/);
    await expectFile(await runOne(origin.url(), { ca }), file);
  });

  test("a missing intermediate is named as the cause, and can be supplied", async () => {
    const origin = await startSecureOrigin({ ...certificates, chain: certificates.leaf });
    expect(expectFailure(await runOne(origin.url(), { ca }), "tls")).toMatch(/intermediate.*--cacert/);
    await expectFile(await runOne(origin.url(), { ca: text(certificates.chain) + ca }), file);
  });

  test("a certificate for another name is refused, even after a session with the same server", async () => {
    vi.spyOn(dns.promises, "lookup").mockResolvedValue([{ address: "127.0.0.1", family: 4 }]);
    const origin = await startSecureOrigin(certificates);
    const [right, wrong] = await runAll([origin.url("localhost"), origin.url("other.test")], { ca, maxFiles: 1 });
    await expectFile(right, file);
    expect(expectFailure(wrong, "tls")).toContain("another name");
  });

  test.each([
    ["a length", (response, size) => response.setHeader("content-length", size)],
    ["chunks", () => {}],
    ["the close alone", (response) => response.removeHeader("transfer-encoding")],
  ])("a body framed by %s arrives whole, however it falls into records", async (_, frame) => {
    const length = fc.oneof(
      fc.integer({ min: 1, max: 40_000 }),
      fc.integer({ min: 1, max: 40 }).map((records) => records * 16 * KiB),
    );
    const arrives = fc.asyncProperty(
      fc.array(length, { minLength: 1, maxLength: 5 }),
      fc.boolean(),
      async (lengths, isLimited) => {
        const content = testFile(lengths.reduce((sum, each) => sum + each));
        const origin = await startSecureOrigin(certificates, async (response) => {
          frame(response, content.size);
          response.flushHeaders();
          let sent = 0;
          for (const each of lengths) {
            await new Promise(setImmediate);
            response.write(content.bytes().subarray(sent, sent + each));
            sent += each;
          }
          response.end();
        });
        await expectFile(await runOne(origin.url(), { ca, retries: 0, rate: isLimited ? 3 * MiB : 0 }), content);
      },
    );
    await fc.assert(arrives, { seed: 5, numRuns: rounds(12), endOnFailure: true });
  });

  test("a plain http port is named as the cause", async () => {
    const origin = await startOrigin();
    expect(expectFailure(await runOne(`https://${origin.host}/a.bin`), "tls")).toContain("does not speak TLS");
  });

  test("the server is told its name, and a second connection resumes the session", async () => {
    const origin = await startSecureOrigin(certificates);
    await runAll([origin.url("localhost"), origin.url("localhost")], { ca, maxFiles: 1 });
    expect(origin.requests).toMatchObject([{ servername: "localhost", resumed: false }, { resumed: true }]);
  });

  test("a CA file may have Windows line ends and text between its certificates", async () => {
    const origin = await startSecureOrigin(certificates);
    await expectFile(await runOne(origin.url(), { ca: `\ufeffOur root\n====\n${ca}`.replaceAll("\n", "\r\n") }), file);
  });

  test("a CA file that is empty, a key or damaged is refused", () => {
    for (const bad of ["", text(certificates.key), ca.replace(/\n.*\n/, "\n")]) {
      expect(thrownBy(() => createDownloader({ ca: bad })).code).toBe("validation");
    }
  });

  test("the given CA is trusted beside NODE_EXTRA_CA_CERTS, not in its place", async () => {
    const others = makeCertificates();
    const urls = [(await startSecureOrigin(certificates)).url(), (await startSecureOrigin(others)).url()];
    const source = `
      import { download } from "@dl/transfer";
      for (const [index, url] of ${JSON.stringify(urls)}.entries()) download(url, index + ".bin", ${JSON.stringify({ ca })});`;
    const command = [process.execPath, await bundleScript(source, import.meta.dirname)];
    const result = await runProcess(command, { cwd: tempFolder(), env: { NODE_EXTRA_CA_CERTS: others.ca } });
    expect(result).toMatchObject({ code: 0, stderr: "" });
  });

  test("NODE_TLS_REJECT_UNAUTHORIZED does not turn verification off", async () => {
    const origin = await startSecureOrigin(certificates);
    vi.spyOn(process, "emitWarning").mockReturnValue();
    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    expectFailure(await runOne(origin.url(), { retries: 0 }), "tls");
  });

  test("SSL_CERT_FILE and CURL_CA_BUNDLE each add roots, and one that names no file adds none", async () => {
    const others = makeCertificates();
    const urls = [(await startSecureOrigin(certificates)).url(), (await startSecureOrigin(others)).url()];
    vi.stubEnv("SSL_CERT_FILE", certificates.ca).stubEnv("CURL_CA_BUNDLE", others.ca);
    for (const result of await runAll(urls)) await expectFile(result, file);
    vi.stubEnv("SSL_CERT_FILE", `${certificates.ca}.gone`);
    const [first, second] = await runAll(urls, { retries: 0 });
    expectFailure(first, "tls");
    await expectFile(second, file);
  });

  test("a redirect down to plain http carries no login from netrc or from the host's headers", async () => {
    const plain = await startOrigin();
    const location = plain.serve("/a.bin", file);
    const secure = await startSecureOrigin(certificates, (response) => response.writeHead(302, { location }).end());
    const netrc = "machine 127.0.0.1 login ada password s3cret";
    await expectFile(
      await runOne(secure.url(), { ca, netrc, hostHeaders: { [plain.host]: { "x-token": "1" } } }),
      file,
    );
    expect(secure.requests[0].headers.authorization).toBe(basic("ada:s3cret"));
    expect(plain.requests[0].headers).not.toHaveProperty("authorization");
    expect(plain.requests[0].headers).not.toHaveProperty("x-token");
  });

  test("a redirect up to https on the same host keeps the job's credentials", async () => {
    const secure = await startSecureOrigin(certificates);
    // One host cannot be two servers, so the http hop is answered by a stand-in proxy.
    const proxy = await startOrigin({ fallback: (exchange) => exchange.redirect(secure.url()) });
    vi.stubEnv("http_proxy", proxy.url());
    for (const name of ["https_proxy", "all_proxy", "no_proxy"]) vi.stubEnv(name, "").stubEnv(name.toUpperCase(), "");
    const job = { url: secure.url().replace("https", "http"), headers: { authorization: "Bearer x" } };
    const result = await runOne(job, { ca, proxy: undefined });
    await expectFile(result, file);
    expect(secure.requests[0].headers.authorization).toBe("Bearer x");
  });
});
