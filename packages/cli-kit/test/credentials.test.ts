import { itemHeaders } from "@dl/cli-kit";
import { listFiles, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { useSampleApp } from "./harness.ts";

const app = useSampleApp();
const file = testFile("hello\n");
const host = () => startOrigin({ fallback: (exchange) => exchange.send(file) });
const seenBy = (origin, name) => origin.requests.map(({ headers }) => headers[name]);
const listOf = (...origins) => ({ input: origins.map((origin, i) => origin.url(`/${i}.txt`)).join("\n") });

test("a credential reaches the listed origin, but not a redirect's target or a later item", async () => {
  const [listed, other] = [await host(), await host()];
  listed.route("/0.txt", (exchange) => exchange.redirect(other.url("/real.txt")));
  const flags = ["--user", "ada:p:ä", "--header", "X-Api-Key: k", "--header", "Accept: a", "--header", "accept: b"];
  const { code } = await app.run(["fetch", other.url("/later.txt"), "--retries", "0", ...flags], listOf(listed));
  expect(code).toBe(0);
  expect(listed.requests[0].headers).toMatchObject({
    authorization: `Basic ${Buffer.from("ada:p:ä").toString("base64")}`,
    "x-api-key": "k",
    "user-agent": "sample/1.2.3",
  });
  expect([...seenBy(other, "authorization"), ...seenBy(other, "x-api-key")]).toEqual(Array(4).fill(undefined));
  expect(seenBy(other, "accept")).toEqual(["a, b", "a, b"]);
});

test.each([
  ["--header", "Authorization: Bearer hunter2"],
  ["--header", "Cookie: id=hunter2"],
  ["--user", "ada:hunter2"],
])("%s %s is refused for several hosts, before any request", async (...flags) => {
  const [first, second] = [await host(), await host()];
  const { code, stderr, cwd } = await app.run(["fetch", ...flags], listOf(first, second));
  expect(code).toBe(1);
  expect(stderr).toContain("--header-for HOST");
  expect(stderr).not.toContain("hunter2");
  expect([...first.requests, ...second.requests, ...listFiles(cwd)]).toEqual([]);
});

test("--header-for confines --header to one host, and gives another its own", async () => {
  const [a, b, c] = [await host(), await host(), await host()];
  const flags = ["--header", "X-Pass: A", "--header-for", a.host, "--header-for", `${b.host}=X-Pass: B=`];
  expect((await app.run(["fetch", ...flags], listOf(a, b, c))).code).toBe(0);
  expect([a, b, c].flatMap((origin) => seenBy(origin, "x-pass"))).toEqual(["A", "B=", undefined]);
});

test("two hosts cannot share one pile of credentials", async () => {
  const flags = ["--header-for", "a.test", "--header", "X-Key: A", "--header-for", "b.test", "--header", "X-Key: B"];
  expect(await app.run(["limits", ...flags])).toMatchObject({ code: 1, stderr: expect.stringContaining("one host") });
});

test("a credential with no URL to bind it is sent nowhere, and the user is told", async () => {
  const later = await host();
  const { stderr } = await app.run(["fetch", later.url("/a.txt"), "--user", "ada:pw"], { input: "" });
  expect(stderr).toContain("The credential is not used");
  expect(seenBy(later, "authorization")).toEqual([undefined]);
});

test.each([
  ["UTF-8", (text) => text],
  ["a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("a header file saved with %s is read as meant", async (_, encode) => {
  const path = writeInto(tempFolder(), "h.txt", encode('Authorization: Bearer t \n\n# note\n"X-A: 1"\nX-B:"2"'));
  expect(await itemHeaders({ header: [`@${path}`], referer: "https://example.com/ü" }, [])).toEqual({
    authorization: "Bearer t",
    "x-a": "1",
    "x-b": '"2"',
    referer: "https://example.com/%C3%BC",
  });
});

test("a bad line in a header file is named by its number alone", async () => {
  const path = writeInto(tempFolder(), "h.txt", "A: 1\nhunter2\n");
  await expect(itemHeaders({ header: [`@${path}`] }, [])).rejects.toThrow(`Line 2 of ${path} is not a header.`);
});

test("items on two origins cannot be stored with one credential", async () => {
  const urls = ["https://example.com/a", "http://example.com/b"];
  await expect(itemHeaders({ header: [], user: "ada:pw" }, urls)).rejects.toThrow("several hosts");
});

test("netrc and cookie files reach the engine", async () => {
  const [origin, cwd] = [await host(), tempFolder()];
  writeInto(cwd, ".netrc", "machine 127.0.0.1 login ada password pw\n");
  writeInto(cwd, "cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t7\n");
  const env = { HOME: cwd, USERPROFILE: cwd, NETRC: undefined };
  await app.run(["fetch", "--netrc", "--cookies", "cookies.txt", "--user-agent", "me"], {
    ...listOf(origin),
    cwd,
    env,
  });
  expect(origin.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa("ada:pw")}`,
    cookie: "id=7",
    "user-agent": "me",
  });
});

test("a checksum file on another host is fetched without the list's credential", async () => {
  const [listed, other] = [await host(), await host()];
  const sums = other.serve("/SHA256SUMS", testFile(`${file.sha256()}  0.txt\n`));
  const { stdout } = await app.run(["fetch", "--checksums", sums, "--user", "ada:pw"], listOf(listed, listed));
  expect(stdout).toMatch(/0\.txt +\(verified\)[\s\S]*1 unverified/);
  expect(seenBy(other, "authorization")).toEqual([undefined]);
});

test("a checksum file that cannot be fetched stops the run", async () => {
  const origin = await host();
  const sums = origin.route("/SHA256SUMS", (exchange) => exchange.reply(404));
  const { code, stderr, cwd } = await app.run(["fetch", "--checksums", sums], listOf(origin));
  expect({ code, files: listFiles(cwd) }).toEqual({ code: 1, files: [] });
  expect(stderr).toMatch(/SHA256SUMS.*404/);
});
