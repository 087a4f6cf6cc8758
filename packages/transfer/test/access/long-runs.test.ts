import { cleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFile, runAll } from "../hazards/support.js";

afterEach(cleanUp);

const file = testFile(10);
const pathsOf = (count) => Array.from({ length: count }, (_, index) => `/${index}`);

test("a new cookie with every file neither overflows the header nor pushes out the login", async () => {
  const origin = await startOrigin({
    fallback({ path, headers: { cookie = "" }, index, send, redirect }) {
      const ticket = `ticket${path.slice(1)}=${"x".repeat(150)}`;
      if (cookie.includes(ticket)) return send(file);
      redirect(path, { "set-cookie": [...(index === 0 ? ["login=1"] : []), ticket, `given=${index}`] });
    },
  });
  const options = { cookies: "127.0.0.1\tFALSE\t/\tFALSE\t0\tgiven\tfirst", maxFiles: 1, retries: 0 };
  for (const result of await runAll(pathsOf(70).map(origin.url), options)) await expectFile(result, file);
  for (const { headers } of origin.requests.slice(1)) {
    expect(headers.cookie).toMatch(/^given=\d+; login=1; /);
    expect(headers.cookie.length).toBeLessThan(8000);
  }
});

test("Digest nonces that work once, and are never called stale, serve many files at a time", async () => {
  const unspent = new Set();
  const origin = await startOrigin({
    fallback({ headers, index, send, reply }) {
      if (unspent.delete(/ nonce="(\d+)"/.exec(headers.authorization)?.[1])) return send(file);
      unspent.add(String(index));
      reply(401, {
        "www-authenticate": `Digest realm="r", nonce="${index}"`,
        ...(index % 2 && { connection: "close" }),
      });
    },
  });
  const urls = pathsOf(60).map((path) => `http://ada:secret@${origin.host}${path}`);
  for (const result of await runAll(urls, { retries: 0 })) await expectFile(result, file);
});
