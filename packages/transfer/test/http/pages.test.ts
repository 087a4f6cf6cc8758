import { createHash } from "node:crypto";
import { cleanUp, startOrigin } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFailure, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const PAGE = "<!DOCTYPE html><html><body>Quota exceeded</body></html>";

async function fetchAs(name, body = PAGE, job = {}, path = "/get") {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(200, { "content-type": "text/html" }, body) });
  return runOne({ url: origin.url(path), name, ...job });
}

test.each(["a.csv", "a.JSON", "a.vcf", "a.txt", "a.mat", "a.7z", "a.7z.001", "a.safetensors"])(
  "a page is not saved as %s",
  async (name) => {
    expect(expectFailure(await fetchAs(name), "integrity")).toContain(`HTML page instead of ${name}`);
  },
);

test.each(["a.html", "a.HTM", "a.xhtml", "index.php", "view.aspx", "about", "2301.12345v2", "release-1.2"])(
  "a page is saved as %s",
  async (name) => {
    expect(await fetchAs(name)).toMatchObject({ status: "downloaded" });
  },
);

test("the URL's extension counts unless the name is a page's", async () => {
  expectFailure(await fetchAs("table", PAGE, {}, "/a.csv"), "integrity");
  expect(await fetchAs("table.html", PAGE, {}, "/a.csv")).toMatchObject({ status: "downloaded" });
});

test.each([
  ["after many blank lines", `${"\r\n".repeat(40_000)}${PAGE}`],
  ["after a mark and a comment", `\ufeff<!-- ${"x".repeat(2000)} -->${PAGE}`],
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
