import { readFileSync } from "node:fs";
import { cleanUp, hasPrograms, KiB, MiB, startNginx, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const TREE = Object.entries({
  "empty.txt": testFile(0),
  "one byte": testFile(1),
  "index.html": testFile("<!doctype html><title>Data</title>"),
  "données/日本 75%.csv": testFile(70 * KiB),
  "a/b/c/weights.bin": testFile(9 * MiB + 1),
  ...Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`shards/${index}.bin`, testFile(index * 1001)])),
});

async function serveTree(options) {
  const root = tempFolder();
  for (const [name, file] of TREE) writeInto(root, name, file.bytes());
  const nginx = await startNginx({ root, ...options });
  return { nginx, ca: readFileSync(nginx.certificates.ca, "utf8") };
}

describe.skipIf(!hasPrograms("nginx", "openssl"))("real nginx", () => {
  test.each(["http", "https"])("sends a tree over %s byte for byte, and no body on a second run", async (scheme) => {
    const { nginx, ca } = await serveTree({ directives: "gzip on; gzip_types *; limit_rate 20m;" });
    const jobs = TREE.map(([name]) => ({ url: `${nginx[scheme]}/${encodeURI(name)}`, name, ifExists: "update" }));
    const first = await runAll(jobs, { ca });
    for (const [index, [, file]] of TREE.entries()) await expectFile(first[index], file);

    const second = await runAll(
      jobs.map((job, index) => ({ ...job, url: `${job.url}?again`, knownVersion: first[index].version })),
      // With retries, a request that nginx is slow to answer is repeated.
      { ca, folder: first[0].folder, retries: 0 },
    );
    expect(new Set(second.map(({ status }) => status))).toEqual(new Set(["skipped"]));
    const again = () => nginx.requests().filter(({ query }) => query === "again");
    await waitFor(() => again().length >= TREE.length);
    expect(again().map(({ bodyBytes }) => bodyBytes)).toEqual(TREE.map(() => 0));
  });

  test("takes a login over TLS from the URL or from netrc, and refuses a wrong one once", async () => {
    const { nginx, ca } = await serveTree({ users: { ada: "s3 cret" } });
    const [name, file] = TREE[4];
    const url = `${nginx.https}/${name}`;
    await expectFile(await runOne(url.replace("//", "//ada:s3%20cret@"), { ca }), file);
    await expectFile(await runOne(url, { ca, netrc: 'machine 127.0.0.1 login ada password "s3 cret"' }), file);
    expectFailure(await runOne(url.replace("//", "//ada:wrong@"), { ca }), "auth");
    const refused = () => nginx.requests().filter(({ status }) => status === 401);
    await waitFor(() => refused().length > 0);
    expect(refused()).toHaveLength(1);
  });

  test("delivers every file under its own limit of two connections", async () => {
    const { nginx } = await serveTree({ directives: "limit_conn clients 2; limit_rate 20m;" });
    const large = TREE[4];
    const results = await runAll(
      [1, 2, 3].map(() => `${nginx.http}/${large[0]}`),
      { connectionsPerHost: 8 },
    );
    for (const result of results) await expectFile(result, large[1]);
  });
});
