import { chmodSync } from "node:fs";
import {
  cleanUp,
  hasPrograms,
  MiB,
  sha256At,
  startNginx,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { ASK_ONCE, workspace } from "./helpers.js";

afterEach(cleanUp);

const TREE = {
  "big.bin": testFile(9 * MiB),
  empty: testFile(0),
  "d/50% é.txt": testFile("text"),
  "d/e/big.bin": testFile(70_000),
};

describe.skipIf(!hasPrograms("nginx", "openssl"))("a tree served by nginx behind a password", () => {
  test.each(["http", "https"])("arrives byte for byte over %s, and a second run transfers no body", async (scheme) => {
    const root = tempFolder();
    chmodSync(root, 0o755);
    for (const [name, file] of Object.entries(TREE)) writeInto(root, name, file.bytes());
    const nginx = await startNginx({ root, users: { me: "pw" } });
    const ws = workspace(...Object.keys(TREE).map((name) => `${nginx[scheme]}/${encodeURI(name)}`));
    const flags = ["--keep-paths", "--user", "me:pw", "--cacert", nginx.certificates.ca];

    expect((await ws.fetch(...flags)).code).toBe(0);
    expect(ws.files()).toEqual(Object.keys(TREE).sort());
    for (const [name, file] of Object.entries(TREE)) expect(await sha256At(ws.path(`out/${name}`))).toBe(file.sha256());

    expect((await ws.fetch(...flags, ...ASK_ONCE)).stdout).toContain("0 downloaded, 4 skipped");
    await waitFor(() => nginx.requests().filter(({ method }) => method === "HEAD").length === 4);
    const secondRun = nginx.requests().slice(-4);
    expect(secondRun.map(({ method, bodyBytes }) => `${method} ${bodyBytes}`)).toEqual(Array(4).fill("HEAD 0"));
  });
});
