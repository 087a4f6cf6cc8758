import { once } from "node:events";
import { createServer } from "node:http";
import { cleanUp, onCleanUp, startOrigin } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, runOne } from "../hazards/support.js";

afterEach(cleanUp);

/** Refuses every request and tunnel. */
async function startProxy(challenges) {
  const server = createServer((_, response) => response.writeHead(407, { "proxy-authenticate": challenges }).end());
  const lines = challenges.map((each) => `Proxy-Authenticate: ${each}\r\n`).join("");
  server.on("connect", (_, socket) => socket.on("error", () => {}).end(`HTTP/1.1 407 No\r\n${lines}\r\n`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

describe.each(["http", "https", "ftp"])("a proxy for %s", (scheme) => {
  test.each([
    [["Negotiate", "NTLM"], "ada:s3cret@", /only a login by Negotiate \(Kerberos\) or NTLM.*local relay/],
    [["ntlm"], "", /only a login by NTLM.*local relay/],
    [['Digest realm="Basic", nonce="1"'], "ada:s3cret@", /only a login by Digest/],
    [['NTLM, Basic realm="x"'], "ada:s3cret@", /refused the login\. Check the USER/],
    [["NTLM", 'Basic realm="x"'], "", /needs a login\. Put USER/],
  ])("that offers %j, given the login '%s', is described truly", async (challenges, login, expected) => {
    const proxy = `http://${login}${await startProxy(challenges)}`;
    const url = `${scheme}://127.0.0.1:1/a.bin`;
    expect(expectFailure(await runOne(url, { proxy }), "auth")).toMatch(expected);
    const error = await createDownloader({ proxy })
      .read(url, { maxBytes: 100 })
      .catch((thrown) => thrown);
    expect(`${error.message} ${error.hint}`).toMatch(expected);
  });
});

test.each([
  [["Negotiate", "NTLM"], /only a login by Negotiate \(Kerberos\) or NTLM/],
  [["NTLM", 'Bearer realm="x"'], /Give the credentials/],
])("a server that offers %j is described truly", async (challenges, expected) => {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(401, { "www-authenticate": challenges }) });
  expect(expectFailure(await runOne(origin.url("/a.bin")), "auth")).toMatch(expected);
});
