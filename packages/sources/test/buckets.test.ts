import { authorizerFor } from "@dl/sources";
import { cleanUp, onCleanUp, rounds, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { json, startGoogleStorage, startS3 } from "./stand-ins.ts";
import { filesAt, list } from "./support.ts";

afterEach(cleanUp);

const KEYS = { AWS_ACCESS_KEY_ID: "KEYID", AWS_SECRET_ACCESS_KEY: "secret", AWS_SESSION_TOKEN: "session" };
const refuse = (exchange, status, body = "", headers = {}) => !exchange.reply(status, headers, body);
const numbered = (count, name) => Array.from({ length: count }, (_, n) => name(String(n).padStart(3, "0")));

describe.each([
  ["s3", startS3],
  ["gs", startGoogleStorage],
])("%s", (scheme, start) => {
  const listAt = (server, path, options) => list(`${scheme}://store/${path}`, { endpoint: server.url(), ...options });

  test("a name with no slash is a folder or one object, and never the start of another name", async () => {
    const server = await start(
      filesAt("set/a", "set/sub/b", "set2/c", "set.txt", "set.txt.bak").set("set/sub/", testFile("")),
    );
    expect(await listAt(server, "set")).toMatchObject({ paths: ["a", "sub/b"], isSingleFile: false, name: "set" });
    expect(await listAt(server, "set.txt")).toMatchObject({ paths: ["set.txt"], isSingleFile: true });
    await expect(listAt(server, "se")).rejects.toMatchObject({ code: "not_found" });
    await expect(listAt(server, "set/*")).rejects.toMatchObject({ hint: expect.stringContaining("--include") });
  });

  test("a key that a URL would tidy up is still the one fetched", async () => {
    const keys = ["/lead", "a/../b", "a/./b", "a//b", "b", "back\\slash", "line\nbreak"];
    const { entries, paths, bytesOf } = await listAt(await start(filesAt(...keys)), "");
    expect(paths).toEqual(keys);
    for (const entry of entries) expect(String(await bytesOf(entry))).toBe(`content of ${entry.path}\n`);
  });

  test("however the keys fall into pages, ranges and excluded folders, each wanted one is listed once", async () => {
    const name = fc.constantFrom("a", "a-", "b", "x", "é", "\ufb01", "😀", "\u{10FFFF}z");
    const key = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join("/"));
    const cases = [
      fc.uniqueArray(key, { minLength: 1, maxLength: 80, size: "max" }),
      fc.integer({ min: 1, max: 8 }),
      fc.boolean(),
    ];
    const property = fc.asyncProperty(...cases, async (keys, pageSize, excludes) => {
      const { paths, problems } = await listAt(await start(filesAt(...keys), { pageSize }), "", {
        exclude: excludes ? ["x"] : [],
      });
      expect({ paths, problems }).toEqual({
        paths: keys.filter((each) => !(excludes && each.includes("x"))).sort(),
        problems: [],
      });
    });
    await fc.assert(property, { seed: 1, numRuns: rounds(25) });
  });

  test("an excluded folder costs one page at most", async () => {
    const server = await start(filesAt("a", ...numbered(200, (n) => `raw/${n}`), "z"), { pageSize: 10 });
    expect((await listAt(server, "", { exclude: ["raw/**"] })).paths).toEqual(["a", "z"]);
    expect(server.requests).toHaveLength(2);
  });

  test("a long listing is paged through on several connections", async () => {
    const server = await start(filesAt(...numbered(200, (n) => `all/${n.slice(0, 2)}/${n}`)), {
      pageSize: 5,
      roundTripMs: 2,
    });
    expect((await listAt(server, "")).paths).toHaveLength(200);
    expect(server.connections.total).toBeGreaterThan(2);
  });
});

test("a store that keeps no order is listed whole", async () => {
  const keys = numbered(60, (n) => `${(n * 7) % 10}/${n}`);
  const server = await startS3(filesAt(...keys), { pageSize: 5, isOrdered: false });
  const { paths } = await list("s3://store", { endpoint: server.url(), exclude: ["7/**"] });
  expect(paths).toEqual(keys.filter((key) => !key.startsWith("7")).sort());
});

test.each([
  ["fails", (exchange) => refuse(exchange, 403), "HTTP 403"],
  [
    "is cut short",
    (exchange) => refuse(exchange, 200, "<ListBucketResult><IsTruncated>false</IsTruncated>"),
    "not in the service's format",
  ],
  [
    "has no token",
    (exchange) => refuse(exchange, 200, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"),
    "not in the service's format",
  ],
  [
    "repeats its token",
    (exchange, token) =>
      refuse(
        exchange,
        200,
        `<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>${token}</NextContinuationToken></ListBucketResult>`,
      ),
    "not in the service's format",
  ],
])("a later page that %s leaves the listing incomplete", async (_, answer, cause) => {
  const guard = (exchange, { "continuation-token": token }) => token && answer(exchange, token);
  const server = await startS3(filesAt("a", "b", "c"), { pageSize: 2, guard });
  expect(await list("s3://store", { endpoint: server.url() })).toMatchObject({
    paths: ["a", "b"],
    problems: [expect.stringContaining(cause)],
  });
});

test.each([
  ["a header", (exchange) => refuse(exchange, 301, "", { "x-amz-bucket-region": "eu-north-1" })],
  ["an error", (exchange) => refuse(exchange, 400, "<Error><Region>eu-north-1</Region></Error>")],
  ["a redirect", (exchange) => refuse(exchange, 307, "", { location: "https://store.s3-eu-north-1.amazonaws.com/" })],
])("the bucket's region is taken from %s, and a stored entry is signed for it later", async (_, redirect) => {
  const server = await startS3(filesAt("a"), {
    guard: (exchange, query) => !query["X-Amz-Credential"].includes("/eu-north-1/") && redirect(exchange),
  });
  const asked = [];
  const fetch = (url) => asked.push(new URL(url).host) && server.url(`/store/${new URL(url).search}`);
  const { entries } = await list("s3://store/", { env: KEYS, fetch });
  expect(asked).toEqual(["store.s3.us-east-1.amazonaws.com", "store.s3.eu-north-1.amazonaws.com"]);
  expect(JSON.stringify(entries)).not.toMatch(/KEYID|session/);

  const authorize = await authorizerFor("s3://store/", { env: { HOME: tempFolder(), ...KEYS } });
  expect(authorize(entries[0].url).url).toMatch(
    /^https:\/\/store\.s3\.eu-north-1\.amazonaws\.com\/a\?.*Token=session.*eu-north-1.*Signature=\w+$/,
  );
  expect(authorize(entries[0].url)).toMatchObject({
    url: expect.stringContaining("SignedHeaders=host%3Bx-amz-checksum-mode"),
    headers: { "x-amz-checksum-mode": "ENABLED" },
  });
  expect(authorize("https://example.com/a#eu-north-1").url).toBe("https://example.com/a");
});

test("a profile gives its keys, region and endpoint, as Windows saves them", async () => {
  const server = await startS3(filesAt("a"));
  const home = tempFolder();
  const save = (name, text) => writeInto(home, `.aws/${name}`, `\ufeff${text}`.replaceAll("\n", "\r\n"));
  save(
    "config",
    `[profile lab.eu]\nregion = eu-west-3\nservices = own\n\n[services own]\ns3 =\n  endpoint_url = ${server.url()}\nsqs =\n  endpoint_url = http://127.0.0.1:1\n`,
  );
  save(
    "credentials",
    "[lab.eu]\n# rotated\naws_access_key_id=LAB\naws_secret_access_key = a/b+c=\n[default]\naws_access_key_id = OTHER\n",
  );
  expect((await list("s3://store", { env: { HOME: home, AWS_PROFILE: "lab.eu" } })).paths).toEqual(["a"]);
  expect(server.requests[0].target).toMatch(/Credential=LAB%2F\d+%2Feu-west-3/);
  await expect(list("s3://store", { env: { HOME: home, AWS_PROFILE: "typo" } })).rejects.toThrow(
    "no AWS profile called typo",
  );
});

test("keys that a public bucket does not know are left off, and a private one says what to set", async () => {
  const expired = (exchange) => refuse(exchange, 403, "<Error><Code>InvalidAccessKeyId</Code></Error>");
  const open = await startS3(filesAt("a"), {
    guard: (exchange, query) => query["X-Amz-Signature"] && expired(exchange),
  });
  const { entries, bytesOf } = await list("s3://store", { env: { ...KEYS, AWS_ENDPOINT_URL: open.url() } });
  expect(String(await bytesOf(entries[0]))).toBe("content of a\n");

  const closed = await startS3(filesAt("a"), { guard: expired });
  await expect(list("s3://store", { env: KEYS, endpoint: closed.url() })).rejects.toMatchObject({
    message: "Cannot list s3://store/ (HTTP 403: InvalidAccessKeyId).",
    hint: expect.stringContaining("AWS_ACCESS_KEY_ID"),
  });
});

test("an object is fetched from a bucket that cannot be listed", async () => {
  const server = await startS3(filesAt("set/a"), {
    guard: (exchange, query) => query["list-type"] && refuse(exchange, 403),
  });
  const { entries, bytesOf } = await list("s3://store/set/a", { endpoint: server.url() });
  expect(String(await bytesOf(entries[0]))).toBe("content of set/a\n");
});

test("Google's digest is the CRC where there is no MD5, and none for an object that is unpacked on its way", async () => {
  const stored = { size: "9", crc32c: "4waSgw==" };
  const items = [
    { name: "composite", ...stored },
    ...["t.csv", "t.gz"].map((name) => ({ name, ...stored, contentEncoding: "gzip" })),
  ];
  const server = await startOrigin({ fallback: (exchange) => json(exchange, { items }) });
  const { entries } = await list("gs://store", { env: { STORAGE_EMULATOR_HOST: server.url() } });
  const crc = { algorithm: "crc32c", hex: "e3069283" };
  expect(entries.map(({ size, checksum }) => [size, checksum])).toEqual([
    [9, crc],
    [undefined, undefined],
    [9, crc],
  ]);
});

const keyIdsOf = (server) => server.requests.map(({ target }) => /Credential=([^%]*)/.exec(target)?.[1]);

test.each([
  "[default]\nAWS_ACCESS_KEY_ID=ID\nAWS_Secret_Access_Key=a#b;c=d",
  "; saved by hand\n[default] # main\n  aws_access_key_id: ID\n  aws_secret_access_key : a#b;c=d",
  "[DEFAULT]\naws_access_key_id = ID\n[default]\naws_secret_access_key = a#b;c=d",
])("keys are read as botocore reads them (%#)", async (text) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onCleanUp(() => vi.useRealTimers());
  const signed = async (env) => (await authorizerFor("s3://b", { env }))("https://b.s3.amazonaws.com/a#us-east-1").url;
  const HOME = tempFolder();
  writeInto(HOME, ".aws/credentials", text);
  expect(await signed({ HOME })).toBe(
    await signed({ HOME: tempFolder(), AWS_ACCESS_KEY_ID: "ID", AWS_SECRET_ACCESS_KEY: "a#b;c=d" }),
  );
});

test("a chosen profile wins over the environment, and its program is run again only when its keys expire", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  onCleanUp(() => vi.useRealTimers());
  const [server, HOME] = [await startS3(filesAt("a")), tempFolder()];
  const program = writeInto(
    HOME,
    "my keys.cjs",
    `const fs = require("fs"); fs.appendFileSync(process.argv[2], "K");
     const AccessKeyId = fs.readFileSync(process.argv[2], "utf8");
     console.log(JSON.stringify({ Version: 1, AccessKeyId, SecretAccessKey: "s", Expiration: "1970-01-01T01:00:00Z" }));`,
  );
  const command = `"${process.execPath}" "${program}" "${program}.runs"`;
  writeInto(
    HOME,
    ".aws/config",
    `[profile "my lab"]\ncredential_process = ${command}\n[profile bad]\ncredential_process = "${HOME}/none"`,
  );
  const options = { endpoint: server.url(), env: { HOME, ...KEYS } };
  const { entries, bytesOf } = await list("s3://store", { ...options, profile: "my lab" });
  await bytesOf(entries[0]);
  vi.setSystemTime(3_500_000);
  await bytesOf(entries[0]);
  await list("s3://store", { ...options, noSignRequest: true });
  expect(keyIdsOf(server)).toEqual(["K", "K", "KK", undefined]);
  await expect(list("s3://store", { ...options, profile: "bad" })).rejects.toThrow(
    "credential_process of the AWS profile bad failed",
  );
});

test("a profile can put the bucket in the host's name, and such a URL is signed", async () => {
  const [server, HOME] = [await startS3(filesAt("a")), tempFolder()];
  writeInto(HOME, ".aws/config", "[default]\ns3 =\n  addressing_style = virtual\n");
  const fetch = (url) => server.url(`/store/${new URL(url).search}`);
  const { entries } = await list("s3://store", { endpoint: "https://objects.test", env: { HOME, ...KEYS }, fetch });
  expect([entries[0].url, keyIdsOf(server)]).toEqual(["https://store.objects.test/a#us-east-1", ["KEYID"]]);
});

test.each([true, false])("objects are pinned to their versions if those can be listed (%s)", async (isAllowed) => {
  const version = (key, id, isLatest) =>
    `<Version><Key>${key}</Key><VersionId>${id}</VersionId><IsLatest>${isLatest}</IsLatest><Size>1</Size></Version>`;
  const pages = {
    undefined: `${version("a", "new+", true) + version("a", "old", false)}<IsTruncated>true</IsTruncated><NextKeyMarker>a</NextKeyMarker>`,
    a: `${version("b", "null", true)}<DeleteMarker><Key>c</Key></DeleteMarker>${version("c", "old", false)}`,
  };
  const guard = (exchange, query) =>
    "versions" in query &&
    refuse(
      exchange,
      isAllowed ? 200 : 403,
      isAllowed ? `<ListVersionsResult>${pages[query["key-marker"]]}</ListVersionsResult>` : "",
    );
  const server = await startS3(filesAt("a", "b"), { guard });
  const { entries, authorize } = await list("s3://store", { endpoint: server.url(), env: KEYS, pins: true });
  const pinned = server.url("/store/a?versionId=new%2B#us-east-1");
  expect(entries.map(({ pinnedUrl }) => pinnedUrl)).toEqual([isAllowed ? pinned : undefined, undefined]);
  expect(authorize(pinned).url).toMatch(/versionId=new%2B&.*Signature=/);
});

test.each([
  ["b.s3.us-gov-west-1.amazonaws.com", true],
  ["s3.cn-north-1.amazonaws.com.cn", true],
  ["abc.execute-api.us-east-1.amazonaws.com", false],
  ["s3.us-east-1.elb.amazonaws.com", false],
])("a stored URL on %s is signed: %s", async (host, isSigned) => {
  const env = { HOME: tempFolder(), AWS_ACCESS_KEY_ID: "ID", AWS_SECRET_ACCESS_KEY: "secret" };
  const { url } = await (await authorizerFor("s3://b", { env }))(`https://${host}/a#us-east-1`);
  expect(url.includes("Signature")).toBe(isSigned);
});

test("Azure's SAS from the environment is for every container of one account", async () => {
  const authorize = await authorizerFor("az://one/first/a", { env: { AZURE_STORAGE_SAS_TOKEN: "sig=1" } });
  expect(authorize("https://one.blob.core.windows.net/second/a").url).toContain("sig=1");
  expect(authorize("https://two.blob.core.windows.net/first/a").url).not.toContain("sig=1");
});

test.each([
  [undefined, false],
  ["mine", false],
  ["one", true],
])("a lock's Azure account gets the SAS only if the user names it (%s)", async (account, isSent) => {
  const env = { AZURE_STORAGE_SAS_TOKEN: "sig=1", AZURE_STORAGE_ACCOUNT: account };
  const authorize = await authorizerFor("az://one/first/a", { env, isFromLock: true });
  expect(authorize("https://one.blob.core.windows.net/first/a").url.includes("sig=1")).toBe(isSent);
});
