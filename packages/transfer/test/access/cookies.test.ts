import { cleanUp, startOrigin, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { runAll } from "../hazards/support.js";
import { headersSentTo, thrownBy } from "./support.js";

afterEach(cleanUp);

const cookieFor = async (url, cookies, headers) => (await headersSentTo(url, { cookies }, headers)).cookie;

const EXPORTED = [
  "# Netscape HTTP Cookie File",
  "",
  ".example.com\tTRUE\t/\tFALSE\t0\twide\t1",
  "#HttpOnly_example.com\tFALSE\t/\tFALSE\t4102444800\thost\t2",
  "example.com\tFALSE\t/private\tFALSE\t0\tdeep\t3",
  "example.com\tFALSE\t/\tTRUE\t0\tsecure\t4",
  "example.com\tFALSE\t/\tFALSE\t1000000000\texpired\t5",
].join("\n");

test.each([
  ["http://example.com/a", "wide=1; host=2"],
  ["http://example.com/private/a", "deep=3; wide=1; host=2"],
  ["http://example.com/privateer", "wide=1; host=2"],
  ["http://files.example.com/private/a", "wide=1"],
  ["http://notexample.com/a", undefined],
])("a cookie file gives %s only its own cookies", async (url, expected) => {
  expect(await cookieFor(url, EXPORTED)).toBe(expected);
});

test.each([
  ["saved on Windows", "\ufeff# Netscape\r\nexample.com\tFALSE\t/\tFALSE\t0\tid\ta=b\r\n", "id=a=b"],
  ["with spaces for tabs", "example.com   FALSE  /  FALSE  0  id  two words", "id=two words"],
  ["with an empty value", "example.com\tFALSE\t/\tFALSE\t0\tid\t\n", "id="],
  ["with no expiry", "example.com\tfalse\t/\tfalse\t\tid\t1", "id=1"],
  ["with a fractional expiry", "example.com\tFALSE\t/\tFALSE\t4102444800.25\tid\t1", "id=1"],
  ["with an expiry in microseconds", "example.com\tFALSE\t/\tFALSE\t1.3380163e+16\tid\t1", "id=1"],
  ["with a port, as wget writes it", "Example.com:80\tFALSE\t/\tFALSE\t0\tid\t1", "id=1"],
  ["with quotes and commas", 'example.com\tFALSE\t/\tFALSE\t0\tid\t{"a":1,"b":2}', 'id={"a":1,"b":2}'],
  ["under a title", "Cookies of May\nexample.com\tFALSE\t/\tFALSE\t0\tid\t1", "id=1"],
  ["with no path", "example.com\tFALSE\tFALSE\t0\tid\t1", "id=1"],
  ["with UTF-8", "example.com\tFALSE\t/\tFALSE\t0\tid\tvoilà", Buffer.from("id=voilà").toString("latin1")],
])("a cookie file %s is read", async (_, cookies, expected) => {
  expect(await cookieFor("http://example.com/a", cookies)).toBe(expected);
});

test.each(["/my%20data", "/caf%C3%A9", "/a%2Fb", "/75%"])("a cookie for the path %s is sent there", async (path) => {
  const cookies = `127.0.0.1\tFALSE\t${path}\tFALSE\t0\tfile\t1`;
  const headers = { "set-cookie": `server=2; Path=${path}` };
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(1), { headers }) });
  await runAll(["/a", `${path}/b`].map(origin.url), { cookies, maxFiles: 1 });
  expect(origin.requests.map(({ headers }) => headers.cookie)).toEqual([undefined, "file=1; server=2"]);
});

test.each(["localhost", "127.0.0.1", "nas"])("a cookie file works for the host %s", async (host) => {
  expect(await cookieFor(`http://${host}/a`, `${host}\tFALSE\t/\tFALSE\t0\tid\t1`)).toBe("id=1");
});

test.each([
  ["JSON", '[{ "name": "id", "value": "s3cret" }]', "JSON"],
  ["a header's value", "# Cookies\nid=s3cret; other=1", "Line 2 "],
  ["a control character", "example.com\tFALSE\t/\tFALSE\t0\tid\ts3cret\0", "Line 1 "],
])("a cookie file that holds %s is refused, without the secret", (_, cookies, cause) => {
  const error = thrownBy(() => createDownloader({ cookies }));
  expect(error).toMatchObject({ code: "validation", message: expect.stringContaining(cause) });
  expect(error.message).not.toContain("s3cret");
});

test("a line that was passed over is named when the server wants a login", async () => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.reply(401) });
  const cookies = `${EXPORTED}\n127.0.0.1\tFALSE\t/\tFALSE\t4,102,444,800\tid\t1`;
  const [{ error }] = await runAll([origin.url("/a")], { cookies });
  expect(error.hint).toContain("Line 8 of the cookie file");
});

test("a job's own cookies join the jar's, and win over one of the same name", async () => {
  expect(await cookieFor("http://example.com/a", EXPORTED, { Cookie: "host=mine" })).toBe("host=mine; wide=1");
});

test("a downloader's jobs share what a server sets and deletes, but not what it sets for another domain", async () => {
  const setCookies = [["id=1", "foreign=1; Domain=example.com", ";;"], ["id=; Max-Age=0"], []];
  const fallback = (exchange) => exchange.send(testFile(1), { headers: { "set-cookie": setCookies[exchange.index] } });
  const origin = await startOrigin({ fallback });
  await runAll(["/a", "/b", "/c"].map(origin.url), { maxFiles: 1 });
  expect(origin.requests.map(({ headers }) => headers.cookie)).toEqual([undefined, "id=1", undefined]);
});
