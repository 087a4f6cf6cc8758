import { createHash } from "node:crypto";
import { cleanUp, KiB, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";
import { basic } from "./support.js";

afterEach(cleanUp);

const file = testFile(KiB);
const PASSWORD = "pä:ss";
const HASHES = { MD5: "md5", "SHA-256": "sha256", "SHA-512-256": "sha512-256" };

/** RFC 7616's server. Each nonce is good for `uses` requests. */
async function startGuarded({ algorithm = "MD5", qop = "auth", uses = Infinity, before = "" } = {}) {
  const hash = (...parts) => createHash(HASHES[algorithm.replace("-sess", "")]).update(parts.join(":")).digest("hex");
  const usesLeft = [];
  const origin = await startOrigin({
    fallback(exchange) {
      const fields = (exchange.headers.authorization ?? "").matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]+))/g);
      const given = Object.fromEntries([...fields].map(([, name, quoted, bare]) => [name, quoted ?? bare]));
      const base = hash(given.username, "a, b", PASSWORD);
      const secret = algorithm.endsWith("-sess") ? hash(base, given.nonce, given.cnonce) : base;
      const request = hash(exchange.method, exchange.target, ...(qop === "auth-int" ? [hash("")] : []));
      const proof = hash(secret, given.nonce, ...(qop ? [given.nc, given.cnonce, qop] : []), request);
      const isRight = given.response === proof && given.opaque === "o";
      if (isRight && usesLeft[given.nonce]-- > 0) return exchange.send(file);
      const terms = `nonce="${usesLeft.push(uses) - 1}", opaque="o", algorithm=${algorithm}, stale=${isRight}`;
      exchange.reply(401, { "www-authenticate": `${before}Digest realm="a, b", ${terms}${qop && `, qop="${qop}"`}` });
    },
  });
  const url = (path, password = PASSWORD) => `http://ada:${encodeURIComponent(password)}@${origin.host}${path}`;
  return { origin, url };
}

test.each([
  {},
  { qop: "" },
  { qop: "auth-int" },
  { algorithm: "MD5-sess" },
  { algorithm: "SHA-256" },
  { algorithm: "SHA-512-256" },
  { before: 'Negotiate, Basic realm="Digest", Digest nonce="x", algorithm=ROT13, ' },
])("a Digest challenge with %o is answered", async (options) => {
  const { url } = await startGuarded(options);
  await expectFile(await runOne(url("/a.bin?x='1'"), { retries: 0 }), file);
});

test("after one challenge, a host is no longer shown the password", async () => {
  const { origin } = await startGuarded();
  const options = { netrc: `machine 127.0.0.1 login ada password ${PASSWORD}`, maxFiles: 1 };
  for (const result of await runAll(["/a", "/b", "/c"].map(origin.url), options)) await expectFile(result, file);
  const schemes = origin.requests.map(({ headers }) => headers.authorization.split(" ")[0]);
  expect(schemes).toEqual(["Basic", "Digest", "Digest", "Digest"]);
});

test("nonces that work once serve many files at a time", async () => {
  const { url } = await startGuarded({ uses: 1 });
  const urls = Array.from({ length: 20 }, (_, index) => url(`/${index}`));
  for (const result of await runAll(urls, { retries: 0 })) await expectFile(result, file);
});

test("a host may want Digest for one folder and Basic for another", async () => {
  const { origin, url } = await startGuarded();
  origin.route("/basic", (exchange) =>
    exchange.headers.authorization === basic(`ada:${PASSWORD}`)
      ? exchange.send(file)
      : exchange.reply(401, { "www-authenticate": "Basic" }),
  );
  for (const result of await runAll([url("/a"), url("/basic"), url("/b")], { maxFiles: 1 }))
    await expectFile(result, file);
});

test.each([
  ["a wrong password", {}, "wrong", 2],
  ["nonces that are always stale", { uses: 0 }, PASSWORD, 4],
])("%s is a login failure after a few requests", async (_, options, password, requests) => {
  const { origin, url } = await startGuarded(options);
  expectFailure(await runOne(url("/a", password)), "auth");
  expect(origin.requests).toHaveLength(requests);
});
