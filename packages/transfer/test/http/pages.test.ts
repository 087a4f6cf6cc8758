import { createHash } from "node:crypto";
import { cleanUp, startOrigin } from "@dl/test-origin";
import { standInOf } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { expectFailure, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const PAGE = "<!DOCTYPE html><html><body>Quota exceeded</body></html>";

async function fetchAs(name, body = PAGE, job = {}, path = "/get", headers = { "content-type": "text/html" }) {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(200, headers, body) });
  return runOne({ url: origin.url(path), name, ...job });
}

test.each(["a.csv", "index.php", "about", "2301.12345v2", "a.html.gz"])("a page is not saved as %s", async (name) => {
  const result = await fetchAs(name);
  expect(expectFailure(result, "integrity")).toContain(`HTML page instead of ${name}`);
  expect(standInOf(result.error)).toBe("html");
});

test.each([
  ["its name", "a.HTM"],
  ["its URL", "a.txt", {}, "/a.xhtml"],
  ["allowHtml", "about", { allowHtml: true }],
  ["being an attachment", "a", {}, "/a", { "content-type": "text/html", "content-disposition": "attachment" }],
  ["being labelled as text", "a.tpl", {}, "/a", { "content-type": "text/plain" }],
])("a page is asked for by %s", async (_, name, ...rest) => {
  expect(await fetchAs(name, PAGE, ...rest)).toMatchObject({ status: "downloaded" });
});

test.each([{}, { "content-type": "application/zip" }])("a whole page is refused under %o too", async (headers) => {
  expectFailure(await fetchAs("a.zip", PAGE, {}, "/a", headers), "integrity");
  expect(await fetchAs("a.vue", "<div>A component</div>", {}, "/a", headers)).toMatchObject({ status: "downloaded" });
});

test("a page is not asked for by the name that a redirect gives it", async () => {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(200, { "content-type": "text/html" }, PAGE) });
  const url = origin.route("/data", ({ redirect }) => redirect("/login.html"));
  const { error } = await runOne({ url, to: ({ filename }) => expect.unreachable(filename) });
  expect(standInOf(error)).toBe("html");
});

const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 29000000\n`;
const METALINK = `<?xml version="1.0"?>\n<metalink xmlns="urn:ietf:params:xml:ns:metalink">${" ".repeat(2000)}</metalink>`;

test.each([
  ["lfs-pointer", POINTER, {}],
  ["lfs-pointer", POINTER, { size: 29_000_000, sha256: "a".repeat(64) }],
  ["lfs-pointer", POINTER, { size: POINTER.length, allowHtml: true }],
  ["metalink", METALINK, { allowHtml: true }],
])("stand-in %# is named as %s", async (standIn, body, job) => {
  const result = await fetchAs("a.bin", body, job, "/a", { "content-length": body.length });
  expectFailure(result, "integrity");
  expect(standInOf(result.error)).toBe(standIn);
});

test("a pointer is recognised when it comes a byte at a time", async () => {
  const origin = await startOrigin();
  const url = origin.route("/a", ({ response }) => {
    for (const character of POINTER) response.write(character);
    response.end();
  });
  expect(standInOf((await runOne(url)).error)).toBe("lfs-pointer");
});

test.each([
  ["a.bin", POINTER, { sha256: createHash("sha256").update(POINTER).digest("hex") }],
  ["a.txt", `${POINTER}is what a pointer looks like.`, {}],
  ["a.meta4", METALINK, {}],
  ["a.bin", METALINK, { allowMetalink: true }],
])("what only looks like a stand-in is saved (%#)", async (name, body, job) => {
  expect(await fetchAs(name, body, job)).toMatchObject({ status: "downloaded", size: body.length });
});

test.each([
  ["after many blank lines", `${"\r\n".repeat(40_000)}${PAGE}`],
  ["after a mark and a comment", `\ufeff<!-- ${"x".repeat(2000)} -->${PAGE}`],
  ["that starts with any element", "<section>Sign in</section>"],
  ["that is a script's warning", "<br />\n<b>Warning</b>: no such file"],
])("a page %s is recognised", async (_, body) => {
  expectFailure(await fetchAs("a.csv", body), "integrity");
});

test.each(["a,b\n1,2\n", "", '<?xml version="1.0"?><!-- export --><data/>'])(
  "%j is the file, although it is labelled as HTML",
  async (body) => {
    expect(await fetchAs("a.dat", body)).toMatchObject({ status: "downloaded", size: body.length });
  },
);

test("a page is the file when it has the job's checksum or size", async () => {
  const sha256 = createHash("sha256").update(PAGE).digest("hex");
  for (const job of [{ sha256 }, { size: PAGE.length }])
    expect(await fetchAs("a.tpl", PAGE, job)).toMatchObject({ status: "downloaded" });
  expect(expectFailure(await fetchAs("a.tpl", `${PAGE}\n`, { sha256 }), "integrity")).toContain("HTML page");
});
