import { cleanUp, KiB, startOrigin, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runAll } from "../hazards/support.js";
import { basic, headersSentTo, thrownBy } from "./support.js";

afterEach(cleanUp);

const loginFor = async (url, netrc) => (await headersSentTo(url, { netrc })).authorization;

test.each([
  ["on one line", "machine data.test login ada password secret"],
  ["on several", "machine data.test\n\tlogin ada\n\tpassword\n\tsecret\n"],
  ["saved on Windows", "\ufeffmachine data.test\r\nlogin ada\r\npassword secret\r\n"],
  ["in capitals", "Machine DATA.test Login ada Password secret"],
  ["pasted from a web page", "machine\u00a0https://data.test/\u00a0login ada password secret "],
  ["with comments", "# machine data.test login old\nmachine data.test # work\nlogin ada password secret # 2024"],
  ["after a macro", "macdef init\nmachine data.test login x\nbinary\n\nmachine data.test login ada password secret"],
  ["with other tools' fields", "machine data.test protocol https account a password secret login ada"],
  ["among others", "machine a.test login a\nmachine data.test login ada password secret\nmachine data.test login b"],
  ["under a title", "My Earthdata login\nmachine data.test login ada password secret"],
  [
    "among stray words",
    "machine a.test user x password\nmachine data.test (work) login ada password secret\nold login bob",
  ],
  ["before a default", "machine data.test login ada password secret\ndefault login anonymous password me"],
])("a netrc entry %s is read", async (_, netrc) => {
  expect(await loginFor("http://data.test:8080/a", netrc)).toBe(basic("ada:secret"));
});

test.each(["#hash", "machine", 'a"b', "back\\slash", "pässword"])("the bare password %s is kept", async (password) => {
  const netrc = `machine data.test login ada password ${password}`;
  expect(await loginFor("http://data.test/a", netrc)).toBe(basic(`ada:${password}`));
});

test("escapes in quotes are read as curl reads them", async () => {
  const netrc = String.raw`machine data.test login ada password "a\tb\nc\rd\\t\e"`;
  expect(await loginFor("http://data.test/a", netrc)).toBe(basic("ada:a\tb\nc\rd\\te"));
});

test("any password survives quoting", async () => {
  const roundTrip = fc.asyncProperty(fc.string(), async (password) => {
    const netrc = `machine data.test login ada password "${password.replace(/["\\]/g, "\\$&")}"`;
    expect(await loginFor("http://data.test/a", netrc)).toBe(basic(`ada:${password}`));
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 30 });
});

test.each(["sub.data.test", "data.test.other.test", "test"])("%s gets no login, not even the default", async (host) => {
  const netrc = "machine data.test login ada password secret\ndefault login ada password secret";
  expect(await loginFor(`http://${host}/a`, netrc)).toBeUndefined();
});

test("a user in the URL chooses among a machine's entries", async () => {
  const netrc = "machine data.test login ada password one\nmachine data.test login grace password two";
  expect(await loginFor("http://grace@data.test/a", netrc)).toBe(basic("grace:two"));
});

test("a file with no machine is refused by its line, without the secret", () => {
  const error = thrownBy(() => createDownloader({ netrc: "# Logins\npassword s3cret" }));
  expect(error).toMatchObject({ code: "validation", message: expect.stringContaining("Line 2 ") });
  expect(error.message).not.toContain("s3cret");
});

test("a password with a bare space is named as the cause when it is refused", async () => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.reply(401) });
  const [result] = await runAll([origin.url("/a")], { netrc: "machine 127.0.0.1\nlogin ada password top s3cret" });
  expect(expectFailure(result, "auth")).toMatch(/^(?!.*s3cret).*line 2 of the netrc.*quotes/);
});

describe("a data host that redirects to a login host and back", () => {
  const file = testFile(KiB);

  async function fetchTwelve(password) {
    const login = await startOrigin({ roundTripMs: 10 });
    const data = await startOrigin({
      fallback: (exchange) =>
        exchange.headers.cookie === "session=ok"
          ? exchange.send(file)
          : exchange.redirect(`http://localhost:${login.port}/oauth/authorize?state=${exchange.path}`),
    });
    login.route("/oauth/authorize", ({ headers, target, redirect, reply }) =>
      headers.authorization === basic("ada:secret")
        ? redirect(data.url(`/callback?${target.split("?")[1]}`), { "set-cookie": "sso=1; Path=/" })
        : reply(401, { "www-authenticate": "Basic" }),
    );
    data.route("/callback", ({ target, redirect }) => redirect(target.split("=")[1], { "set-cookie": "session=ok" }));
    const urls = Array.from({ length: 12 }, (_, index) => data.url(`/granules/${index}.nc`));
    const results = await runAll(urls, { netrc: `machine localhost login ada password ${password}` });
    return { login, data, results };
  }

  test("is logged in to once, and never sees the password", async () => {
    const { login, data, results } = await fetchTwelve("secret");
    for (const result of results) await expectFile(result, file);
    expect(login.requests).toHaveLength(1);
    expect(data.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("fails every file as a login failure when the password is wrong", async () => {
    for (const result of (await fetchTwelve("wrong")).results) expectFailure(result, "auth");
  });
});
