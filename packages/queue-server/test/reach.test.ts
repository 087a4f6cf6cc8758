import { readFileSync } from "node:fs";
import { request } from "node:http";
import { request as secureRequest } from "node:https";
import { text } from "node:stream/consumers";
import { cleanUp, hasPrograms, makeCertificates, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { openSocket, startServer } from "./harness.js";

afterEach(cleanUp);

const versionCall = (token) => ({ id: 1, method: "aria2.getVersion", params: [token] });

function ask(url, options, body?) {
  return new Promise((resolve, reject) =>
    (url.startsWith("https") ? secureRequest : request)(url, { method: body ? "POST" : "GET", ...options }, (reply) =>
      text(reply).then((body) => resolve({ status: reply.statusCode, body })),
    )
      .on("error", reject)
      .end(body && JSON.stringify(body)),
  );
}

test("listen binds that address alone", async () => {
  const { server, call } = await startServer({ listen: "127.0.0.1" });
  expect(await call("getVersion")).toHaveProperty("version");
  await expect(fetch(`http://[::1]:${server.port}/`)).rejects.toThrow();
});

test.each([
  [{ listen: "127.0.0.1:6800" }, /not a host's name or address/],
  [{ allowHosts: ["https://nas.example.com/"] }, /not a host's name or address/],
  [{ allowHosts: ["*"] }, /not a host's name or address/],
  [{ tls: { certFile: import.meta.filename, keyFile: import.meta.filename } }, /cannot serve HTTPS/],
])("%j is refused with its cause", async (options, message) => {
  await expect(startServer(options)).rejects.toThrow(message);
});

test("an allowed name is answered in any case, at any port and under any prefix, and no other name is", async () => {
  const { server, token } = await startServer({ allowHosts: ["NAS.example.com:8443", "büro.example"] });
  const at = (path) => new URL(path, server.rpcUrl).href;
  for (const host of ["nas.example.com", "Nas.Example.com:443", "xn--bro-hoa.example"]) {
    expect((await ask(at("/a/b/"), { headers: { host } })).body).toContain("<title>");
    expect((await ask(at("/a/b/jsonrpc"), { headers: { host } }, versionCall(token))).status).toBe(200);
    await openSocket(at("/a/b/jsonrpc"), { headers: { host } });
  }
  expect(await ask(at("/"), { headers: { host: "x.nas.example.com" } })).toEqual({
    status: 403,
    body: expect.stringContaining("--allow-host"),
  });
});

test.skipIf(!hasPrograms("openssl"))("with a certificate it serves HTTPS and secure WebSockets", async () => {
  const { ca, chain, key } = makeCertificates();
  const { server, token } = await startServer({ tls: { certFile: chain, keyFile: key } });
  const trust = { ca: readFileSync(ca) };
  expect(server.pageUrl).toMatch(/^https:/);
  expect((await ask(server.rpcUrl, trust, versionCall(token))).status).toBe(200);
  expect(await (await openSocket(server.rpcUrl, trust)).ask("aria2.getVersion", [token])).toHaveProperty("result");
  await expect(startServer({ tls: { certFile: ca, keyFile: key } })).rejects.toThrow("key values mismatch");
});

describe("where other machines can call", () => {
  const exposed = { allowHosts: ["nas.example.com"] };

  // The refusal comes before anything is bound.
  test.each([exposed, { listen: "0.0.0.0" }, { listen: "::" }])("%j refuses a weak secret", async (options) => {
    const secretFile = writeInto(tempFolder(), "secret", "hunter2");
    await expect(startServer({ ...options, secretFile })).rejects.toThrow("too weak");
  });

  test("wrong guesses are slowed for their address alone, and the right secret still gets in", async () => {
    const { server, token } = await startServer(exposed);
    const from = async (address, given) =>
      JSON.parse((await ask(server.rpcUrl, { headers: { "x-forwarded-for": address } }, versionCall(given))).body);
    const started = performance.now();
    const replies = await Promise.all(Array.from({ length: 40 }, (_, index) => from("a", `token:${index}`)));
    const judged = replies.filter(({ error }) => error.message === "Unauthorized");
    expect(judged.length).toBeLessThanOrEqual(4 + Math.ceil((performance.now() - started) / 1000));
    expect(replies.filter(({ error }) => /^Too many/.test(error.message))).toHaveLength(40 - judged.length);
    for (const address of ["b", "a"]) expect(await from(address, token)).toHaveProperty("result");
  });

  test("a batch is one guess, and an old secret may be repeated for ever", async () => {
    const { post, token, call } = await startServer(exposed);
    const batch = await (await post(["token:old", token].map(versionCall))).json();
    const repeats = await Promise.all(
      Array.from({ length: 20 }, async () => (await post(versionCall("token:old"))).json()),
    );
    expect([...batch, ...repeats].map(({ error }) => error.message)).toEqual(Array(22).fill("Unauthorized"));
    expect(await call("getVersion")).toHaveProperty("version");
  });
});
