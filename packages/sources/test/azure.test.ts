import { hash } from "node:crypto";
import { classify } from "@dl/sources";
import { cleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { testAzure } from "./azure-suite.ts";
import { list } from "./support.ts";

afterEach(cleanUp);

const SAS = "sv=2021-12-02&sr=c&sp=rl&se=2099-01-01T00%3A00%3A00Z&sig=c2ln%2B";

/** Its pages hold two blobs each. */
async function startAzure(access) {
  const blobs = new Map();
  function pageOf(query) {
    const names = [...blobs.keys()].filter((name) => name.startsWith(query.get("prefix") ?? "")).sort();
    const from = Number(query.get("marker"));
    const rows = names.slice(from, from + 2).map((name) => {
      const { bytes, metadata } = blobs.get(name);
      const properties = `<Etag>0x${hash("md5", bytes)}</Etag><Content-Length>${bytes.length}</Content-Length><Content-Encoding /><Content-MD5>${hash("md5", bytes, "base64")}</Content-MD5>`;
      const rest = metadata ? "<Metadata><hdi_isfolder>true</hdi_isfolder></Metadata>" : "<Metadata />";
      return `<Blob><Name Encoded="true">${encodeURIComponent(name)}</Name><Properties>${properties}</Properties>${rest}</Blob>`;
    });
    const marker = from + 2 < names.length ? `<NextMarker>${from + 2}</NextMarker>` : "<NextMarker />";
    return `\ufeff<?xml version="1.0" encoding="utf-8"?><EnumerationResults ContainerName="data"><Blobs>${rows.join("")}</Blobs>${marker}</EnumerationResults>`;
  }
  const origin = await startOrigin({
    fallback(exchange) {
      const { pathname, searchParams: query } = new URL(exchange.target, "http://azure");
      const refuse = (status, code, message) =>
        exchange.reply(
          status,
          { "x-ms-error-code": code, "content-type": "application/xml" },
          `<?xml version="1.0" encoding="utf-8"?><Error><Code>${code}</Code><Message>${message}</Message></Error>`,
        );
      const isListing = query.get("comp") === "list";
      if (query.has("sig") && query.get("sig") !== "c2ln+")
        return refuse(403, "AuthenticationFailed", "Server failed to authenticate the request.");
      if (!query.has("sig") && access !== "container" && (isListing || !access))
        return refuse(404, "ResourceNotFound", "The specified resource does not exist.");
      if (isListing) return exchange.reply(200, { "content-type": "application/xml" }, pageOf(query));
      exchange.send(testFile(blobs.get(decodeURIComponent(pathname.slice("/store/data/".length))).bytes));
    },
  });
  const put = (name, bytes, metadata) => blobs.set(name, { bytes: Buffer.from(bytes), metadata });
  return { origin, endpoint: origin.url("/store"), sas: SAS, put, remove: (name) => blobs.delete(name) };
}

testAzure(startAzure);

test("a long listing asks for each page once, and its SAS goes to its container alone", async () => {
  const { origin, endpoint, put } = await startAzure();
  for (const name of "abcdefghijkl") put(`${name}/1`, name);
  const { paths, authorize } = await list(`az://store/data?${SAS}`, { endpoint });
  expect([paths.length, origin.requests.length]).toEqual([12, 6]);
  for (const url of [`${endpoint}/data2/a`, "https://example.com/data/a"]) expect((await authorize(url)).url).toBe(url);
});

test.each([
  ["/data", "listing"],
  [`/data?${SAS}`, "listing"],
  [`/data/set/?${SAS}`, "listing"],
  [`/data/a.bin?${SAS}`, "url"],
  ["/a.bin", "url"],
])("an account's %s is a %s", (path, kind) => {
  expect(classify(`https://store.blob.core.windows.net${path}`, { isInList: true, env: {} })).toBe(kind);
});
