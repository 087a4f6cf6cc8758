import { cleanUp, KiB, startOrigin, testFile } from "@dl/test-origin";
import { checkHeaders, createDownloader } from "@dl/transfer/internal";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";
import { basic, thrownBy } from "./support.js";

afterEach(cleanUp);

const file = testFile(KiB);
const startOpenOrigin = () => startOrigin({ fallback: (exchange) => exchange.send(file) });
const withLogin = (url, login) => url.replace("//", `//${login}@`);
const logins = (origin) => origin.requests.map(({ headers }) => headers.authorization);

test("a request names the client and accepts anything, unless the job says otherwise", async () => {
  const origin = await startOpenOrigin();
  const jobs = [origin.url("/a"), { url: origin.url("/b"), headers: { "User-Agent": "job/2", Referer: origin.url() } }];
  await runAll(jobs, { userAgent: "app/1", connectionsPerHost: 1 });
  expect(origin.requests.map(({ headers }) => headers)).toMatchObject([
    { "user-agent": "app/1", accept: "*/*", host: origin.host },
    { "user-agent": "job/2", referer: origin.url() },
  ]);
});

describe("a login in the URL", () => {
  test.each([
    ["ada:secret", "ada:secret"],
    ["ada%40lab.test:p%3A%2F%C3%A9", "ada@lab.test:p:/é"],
    ["ada:100%", "ada:100%"],
    ["token", "token:"],
  ])("%s is sent as basic auth", async (typed, meant) => {
    const origin = await startOpenOrigin();
    await expectFile(await runOne(withLogin(origin.url("/a"), typed)), file);
    expect(logins(origin)).toEqual([basic(meant)]);
  });

  test("is dropped by a redirect that leaves, and used again by one that comes back", async () => {
    const [home, away] = await Promise.all([startOpenOrigin(), startOrigin()]);
    away.route("/bounce", (exchange) => exchange.redirect(home.url("/file")));
    const url = home.route("/a", (exchange) => exchange.redirect(away.url("/bounce")));
    await expectFile(await runOne(withLogin(url, "ada:secret")), file);
    expect(logins(home)).toEqual([basic("ada:secret"), basic("ada:secret")]);
    expect(logins(away)).toEqual([undefined]);
  });

  test("reaches no mirror and no later job, and a mirror's own login reaches that mirror", async () => {
    const [home, plain, locked] = await Promise.all([startOrigin(), startOrigin(), startOpenOrigin()]);
    const mirrors = [plain.url("/a"), withLogin(locked.url("/a"), "grace:other")];
    const job = { url: withLogin(home.url("/a"), "ada:secret"), mirrors, headers: { "X-Token": "secret" } };
    const [mirrored] = await runAll([job, home.url("/later")]);
    await expectFile(mirrored, file);
    expect(logins(plain)).toEqual([undefined]);
    expect(logins(locked)).toEqual([basic("grace:other")]);
    expect(JSON.stringify([plain.requests, locked.requests])).not.toContain("secret");
    expect(home.requests.find(({ path }) => path === "/later").headers.authorization).toBeUndefined();
  });

  test("appears in no error and no event", async () => {
    const origin = await startOrigin({ fallback: (exchange) => exchange.reply(401) });
    const result = await runOne(withLogin(origin.url("/a?token=s3cret"), "ada:s3cret"));
    const events = result.events.map(({ transfer: _, ...detail }) => detail);
    expect(expectFailure(result, "auth") + JSON.stringify(events)).not.toContain("s3cret");
  });
});

describe("headers for a host", () => {
  test.each(["host", "origin"])("given by %s go there, also by redirect, and nowhere else", async (form) => {
    const [named, other] = await Promise.all([startOpenOrigin(), startOrigin()]);
    const url = other.route("/a", (exchange) => exchange.redirect(named.url("/a")));
    const hostHeaders = { [form === "host" ? named.host : named.url()]: { Authorization: "Bearer x" } };
    await expectFile(await runOne(url, { hostHeaders }), file);
    expect([logins(other), logins(named)]).toEqual([[undefined], ["Bearer x"]]);
  });

  test("outrank netrc, and give way to the URL's login and then to the job's header", async () => {
    const origin = await startOpenOrigin();
    const url = withLogin(origin.url("/a"), "url:1");
    await runAll([origin.url("/a"), url, { url, headers: { AUTHORIZATION: "job" } }], {
      connectionsPerHost: 1,
      netrc: "machine 127.0.0.1 login netrc password 1",
      hostHeaders: { [origin.host]: { authorization: "host" } },
    });
    expect(logins(origin)).toEqual(["host", basic("url:1"), "job"]);
  });

  test.each(["", "*.example.com", "example.com/private", "two words"])('are refused for "%s"', (key) => {
    expect(thrownBy(() => createDownloader({ hostHeaders: { [key]: { a: "b" } } })).code).toBe("validation");
  });
});

describe("checking headers", () => {
  test.each([
    ["Range", "s3cret"],
    ["if-range", "s3cret"],
    ["Connection", "s3cret"],
    ["Transfer-Encoding", "s3cret"],
    ["Proxy-Authorization", "s3cret"],
    ["Bearer s3cret", ""],
    ["", "s3cret"],
    ["X-Token", "s3cret\r\nX-Other: 1"],
    ["X-Token", "s3cret…"],
    ["X-Token", undefined],
  ])("refuses %j: %j without quoting the secret", async (name, value) => {
    const error = thrownBy(() => checkHeaders({ [name]: value }));
    expect(error.code).toBe("validation");
    expect(error.message + error.hint).not.toContain("s3cret");

    const origin = await startOpenOrigin();
    expectFailure(await runOne({ url: origin.url("/a"), headers: { [name]: value } }), "validation");
    expect(origin.requests).toEqual([]);
  });

  test("covers the user agent", () => {
    expect(thrownBy(() => createDownloader({ userAgent: "a\nb" })).code).toBe("validation");
  });
});
