import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { cleanUp, KiB, MiB, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runOne, SECOND_REQUESTS } from "../hazards/support.js";

afterEach(cleanUp);

const [file, other] = [testFile(10 * KiB), testFile(10 * KiB, { seed: 9 })];
const hash = (algorithm, bytes, encoding = "base64") => createHash(algorithm).update(bytes).digest(encoding);

async function fetchWith(headers, job = {}) {
  const origin = await startOrigin();
  return runOne({ url: origin.serve("/a.bin", file, { headers }), ...job }, { retries: 0 });
}

describe.each([
  ["repr-digest", (bytes) => `unixsum=:AAA=:, sha-512=:${hash("sha512", bytes)}:`],
  ["content-digest", (bytes) => `sha-256=:${hash("sha256", bytes)}:`],
  ["digest", (bytes) => `ADLER32=0a0b0c0d,SHA=${hash("sha1", bytes)}`],
  ["content-md5", (bytes) => hash("md5", bytes)],
  ["x-goog-hash", (bytes) => ["crc32c=AAAAAA==", `md5=${hash("md5", bytes)}`]],
  ["x-amz-checksum-sha256", (bytes) => hash("sha256", bytes)],
  ["etag", (bytes) => `"${hash("md5", bytes, "hex")}"`],
])("%s", (name, valueFor) => {
  test("is checked", async () => {
    const job = { etagIsMd5: name === "etag" };
    await expectFile(await fetchWith({ [name]: valueFor(file.bytes()) }, job), file);
    const wrong = await fetchWith({ [name]: valueFor(other.bytes()) }, job);
    expect(expectFailure(wrong, "integrity").toLowerCase()).toContain(name);
  });
});

test.each([
  ["x-goog-hash", "crc32c=4waSgw=="],
  ["x-amz-checksum-crc32", "y/Q5Jg=="],
  ["x-amz-checksum-crc64nvme", "rosUhgp5mIg="],
])("a CRC in %s is checked", async (name, value) => {
  const origin = await startOrigin({ fallback: ({ path, reply }) => reply(200, { [name]: value }, path.slice(1)) });
  expect(await runOne(origin.url("/123456789"))).toMatchObject({ status: "downloaded" });
  expectFailure(await runOne(origin.url("/123456780"), { retries: 0 }), "integrity");
});

const WRONG_MD5 = `"${hash("md5", "", "hex")}"`;

test.each([
  [{ "content-md5": "none", digest: "sha-256=short, md5", "repr-digest": "constructor=:AAAA:" }],
  [{ "x-amz-checksum-sha256": `${hash("sha256", "")}-3` }],
  [{ "x-amz-checksum-sha256": hash("sha256", ""), "x-amz-checksum-type": "COMPOSITE" }],
  [{ etag: WRONG_MD5.replace(/"$/, '-2"') }],
  [{ etag: WRONG_MD5, "x-amz-server-side-encryption": "aws:kms" }],
  [{ etag: WRONG_MD5, "x-amz-server-side-encryption-customer-algorithm": "AES256" }],
])("%o is no digest of the file", async (headers) => {
  await expectFile(await fetchWith(headers, { etagIsMd5: true }), file);
});

test("an ETag is no digest unless the job says so", async () => {
  await expectFile(await fetchWith({ etag: WRONG_MD5 }), file);
});

test.each([
  ["SHA-256", (bytes) => hash("sha256", bytes, "hex")],
  ["hash in git", (bytes) => hash("sha1", Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]), "hex")],
])("the %s that a redirect links is checked", async (_, digestOf) => {
  const origin = await startOrigin();
  const target = origin.serve("/blob", file);
  const linking = (linked) =>
    origin.route("/a", ({ redirect }) => redirect(target, { "x-linked-etag": `"${digestOf(linked.bytes())}"` }));
  await expectFile(await runOne(linking(file)), file);
  expectFailure(await runOne(linking(other), { retries: 0 }), "integrity");
});

describe("under ranges", () => {
  const large = testFile(4 * MiB);

  test.each(Object.keys(SECOND_REQUESTS))("a digest of one part does not fail a file that is %s", async (way) => {
    const result = await SECOND_REQUESTS[way](large, (exchange) => {
      const { start, end } = exchange.range ?? { start: 0 };
      const part = large.bytes(start, Math.min(end ?? Infinity, large.size));
      const headers = {
        "content-md5": hash("md5", part),
        "content-digest": `sha-256=:${hash("sha256", part)}:`,
        "x-amz-checksum-sha256": hash("sha256", part),
      };
      return exchange.send(large, { headers });
    });
    await expectFile(result, large);
  });

  test("a digest of the whole is checked when a later run resumes", async () => {
    const headers = { "repr-digest": `sha-256=:${hash("sha256", "")}:` };
    const result = await SECOND_REQUESTS["resumed by a later run"](large, ({ send }) => send(large, { headers }));
    expectFailure(result, "integrity");
  });
});

describe("under a Content-Encoding", () => {
  const packed = gzipSync(file.bytes());

  async function fetchPacked(name, digested, job = {}) {
    const headers = { "content-encoding": "gzip", "content-md5": hash("md5", digested) };
    const origin = await startOrigin({ fallback: ({ reply }) => reply(200, headers, packed) });
    return runOne({ url: origin.url(`/${name}`), name, ...job }, { retries: 0 });
  }

  test("a digest may be of the bytes sent or of those unpacked, but must be of either", async () => {
    await expectFile(await fetchPacked("a.bin", packed), file);
    await expectFile(await fetchPacked("a.bin", file.bytes()), file);
    expectFailure(await fetchPacked("a.bin", other.bytes()), "integrity");
  });

  test.each([
    ["a.gz", {}],
    ["a.bin", { etagIsMd5: true }],
    ["a.bin", { size: packed.length }],
  ])("%s with %o is kept as it is stored", async (name, job) => {
    expect(readFileSync((await fetchPacked(name, packed, job)).path)).toEqual(packed);
  });

  test.each([
    ["table.csv.gz", {}, packed],
    ["table.csv", { size: packed.length }, packed],
    ["table.csv", {}, file.bytes()],
  ])("Google Cloud Storage's %s with %o arrives as its name or size says", async (name, job, expected) => {
    const stored = {
      "x-goog-stored-content-encoding": "gzip",
      "x-goog-stored-content-length": packed.length,
      "x-goog-hash": `md5=${hash("md5", packed)}`,
    };
    const origin = await startOrigin({
      fallback: ({ headers, reply }) =>
        headers["accept-encoding"] === "gzip"
          ? reply(200, { ...stored, "content-encoding": "gzip" }, packed)
          : reply(200, stored, file.bytes()),
    });
    const { path } = await runOne({ url: origin.url(`/${name}`), name, ...job }, { retries: 0 });
    expect(readFileSync(path)).toEqual(expected);
  });
});
