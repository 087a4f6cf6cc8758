// dropdeck against a real S3 server, which the aws command fills.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, hasPrograms, listFiles, MiB, runProcess, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { root } from "../../scripts/toolchain.mjs";
import { KEYS, PROGRAMS, startRadosgw } from "./radosgw.ts";

const AWKWARD = [
  "a b+c.txt",
  "100%.txt",
  "q?x=1&y#z",
  "it's (1)!*.txt",
  "12:30/é日本😀.csv",
  "tilde~=,;@$.txt",
  "%2F",
  "empty",
];
const PAGES = Array.from({ length: 3300 }, (_, index) => `many/${index % 7}/${index}`);
const contents = new Map([...AWKWARD, ...PAGES].map((name) => [name, Buffer.from(name === "empty" ? "" : name)]));
contents.set("parts.bin", testFile(20 * MiB).bytes());

describe.skipIf(!hasPrograms("aws", ...PROGRAMS))("Ceph's radosgw", () => {
  let server = "";
  let env = {};

  async function aws(...args) {
    const { code, stderr } = await runProcess(["aws", "--endpoint-url", server, ...args], { env: { ...env, ...KEYS } });
    expect(code, stderr).toBe(0);
  }

  async function fetchInto(out, address, keys, ...flags) {
    const command = [process.execPath, join(root, "apps/dropdeck/dist/dropdeck.cjs"), "fetch", address, "--out", out];
    const result = await runProcess([...command, "--endpoint", server, "--apply", ...flags], {
      env: { ...env, ...keys },
    });
    const names = listFiles(out).filter((name) => !name.startsWith(".dropdeck"));
    return { ...result, files: new Map(names.map((name) => [name, readFileSync(join(out, name))])) };
  }

  beforeAll(async () => {
    server = await startRadosgw();
    const personal = Object.keys(process.env).filter((name) => name.startsWith("AWS_"));
    env = {
      ...Object.fromEntries(personal.map((name) => [name, undefined])),
      HOME: tempFolder(),
      AWS_EC2_METADATA_DISABLED: "true",
    };
    const folder = tempFolder();
    for (const [name, bytes] of contents) writeInto(folder, `set/${name}`, bytes);
    writeInto(folder, "set2/other", "other");
    await aws("s3", "mb", "s3://private");
    await aws("s3", "sync", "--quiet", folder, "s3://private");
    await aws("s3api", "put-object", "--bucket", "private", "--key", "set/marker/");
  });
  afterAll(cleanUp);

  test("a signed prefix arrives whole, and follows a change and a deletion", async () => {
    const out = tempFolder();
    const first = await fetchInto(out, "s3://private/set", KEYS);
    expect(first.code, first.stderr).toBe(0);
    expect([...first.files.keys()].sort()).toEqual([...contents.keys()].sort());
    expect([...contents].filter(([name, bytes]) => !bytes.equals(first.files.get(name)))).toEqual([]);

    await aws("s3", "cp", writeInto(tempFolder(), "new", "A B+C.TXT"), "s3://private/set/a b+c.txt");
    await aws("s3", "rm", "s3://private/set/100%.txt");
    const second = await fetchInto(out, "s3://private/set", KEYS, "--delete");
    expect(second.code, second.stderr).toBe(0);
    expect([String(second.files.get("a b+c.txt")), second.files.has("100%.txt")]).toEqual(["A B+C.TXT", false]);
  });

  test("a key with dots for a folder is fetched, and stays inside", async () => {
    await aws(
      "s3api",
      "put-object",
      "--bucket",
      "private",
      "--key",
      "odd/../../x",
      "--body",
      writeInto(tempFolder(), "x", "dots"),
    );
    const { code, stderr, files } = await fetchInto(tempFolder(), "s3://private/odd/", KEYS);
    expect([code, [...files.values()].map(String)], stderr).toEqual([0, ["dots"]]);
  });

  test("a lock brings the version that it pinned, after the object has changed", async () => {
    const put = (text) => aws("s3", "cp", writeInto(tempFolder(), "a", text), "s3://versioned/a b+c");
    await aws("s3", "mb", "s3://versioned");
    await aws(
      "s3api",
      "put-bucket-versioning",
      "--bucket",
      "versioned",
      "--versioning-configuration",
      "Status=Enabled",
    );
    await put("old");
    await put("pinned");
    const lock = join(tempFolder(), "files.lock");
    const first = await fetchInto(tempFolder(), "s3://versioned/", KEYS, "--write-lock", lock);
    expect(first.code, first.stderr).toBe(0);
    await put("newer");
    const { files, stderr } = await fetchInto(tempFolder(), lock, KEYS);
    expect(files, stderr).toEqual(new Map([["a b+c", Buffer.from("pinned")]]));
  });

  test("a public bucket needs no keys", async () => {
    await aws("s3api", "create-bucket", "--bucket", "public", "--acl", "public-read");
    await aws("s3", "cp", writeInto(tempFolder(), "a", "open"), "s3://public/a", "--acl", "public-read");
    expect((await fetchInto(tempFolder(), "s3://public", {})).files).toEqual(new Map([["a", Buffer.from("open")]]));
  });

  test.each([
    [{}, "AccessDenied"],
    [{ ...KEYS, AWS_SECRET_ACCESS_KEY: "wrong" }, "SignatureDoesNotMatch"],
  ])("a refusal gives its cause, and no signature (%#)", async (keys, cause) => {
    const { code, stderr } = await fetchInto(tempFolder(), "s3://private/set/", keys);
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(stderr).not.toMatch(/Signature=\w/);
  });
});
