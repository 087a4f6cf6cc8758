import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, hasPrograms, listFiles, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { startArchive, startWebFolder } from "../../sources/test/stand-ins.js";

afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

const lineFor = (name, text = name) => `${testFile(text).sha256()}  ${name}\n`;
const SUMS = lineFor("a") + lineFor("b");
const visible = (folder) => listFiles(folder).filter((path) => !path.startsWith(".dropdeck"));

describe.skipIf(process.platform === "win32" || !hasPrograms("gpg", "gpgv", "gpg-agent"))("--signed-by", () => {
  let home = "";
  const gpg = (args, input) =>
    execFileSync(
      "gpg",
      ["--homedir", home, "--batch", "--quiet", "--pinentry-mode", "loopback", "--passphrase", "", ...args],
      { input, stdio: "pipe" },
    );
  const sign = (how, text = SUMS, signers = ["publisher"]) =>
    gpg([...signers.flatMap((name) => ["-u", name]), ...how], text);
  const keyOf = (name, ...flags) => writeInto(tempFolder(), "key", gpg([...flags, "--export", name]));
  const IN_2020 = ["--faked-system-time", "20200101T000000!"];

  beforeAll(() => {
    home = mkdtempSync(join(tmpdir(), "gpg-"));
    for (const name of ["publisher", "stranger"]) gpg(["--quick-generate-key", name, "ed25519", "sign", "never"]);
    gpg([...IN_2020, "--quick-generate-key", "retired", "ed25519", "sign", "1d"]);
  });
  afterAll(() => {
    execFileSync("gpgconf", ["--homedir", home, "--kill", "gpg-agent"]);
    rmSync(home, { recursive: true, force: true });
  });

  async function scene(published) {
    const site = await startWebFolder(
      new Map(Object.entries({ a: "a", b: "b", ...published }).map(([name, bytes]) => [name, testFile(bytes)])),
    );
    const out = tempFolder();
    const [folder, sums] = [site.url("/pub/"), site.url("/pub/SUMS")];
    const signedBy = keyOf("publisher");
    return { out, folder, sums, signedBy, fetch: (options) => sync([], out, { list: sums, signedBy, ...options }) };
  }

  test.each([
    ["", ["--clearsign"], ["--armor"]],
    [".gpg", ["--detach-sign", "--armor"], []],
    [".sig", ["--detach-sign"], ["--armor"]],
    [".sign", ["--detach-sign", "--armor"], []],
    [".asc", ["--detach-sign", "--armor", "--textmode"], ["--armor"]],
  ])("a signature in SUMS%s vouches for the list, and for a whole folder", async (ending, how, keyForm) => {
    const { out, folder, sums, fetch } = await scene({ SUMS, [`SUMS${ending}`]: sign(how) });
    const signedBy = keyOf("publisher", ...keyForm);
    expect([(await fetch({ signedBy })).notes, visible(out)]).toEqual([[], ["a", "b"]]);
    expect((await sync(folder, tempFolder(), { checksums: sums, signedBy })).files).toHaveLength(ending ? 4 : 3);
  });

  test("one good signature of several is enough, and a key may be saved among others, as Windows saves text", async () => {
    const { fetch } = await scene({ SUMS, "SUMS.gpg": sign(["--detach-sign"], SUMS, ["stranger", "publisher"]) });
    const keys = ["retired", "publisher"]
      .map((name) => gpg(["--armor", "--comment", "A key", "--export", name]))
      .join("Ours:\n");
    const signedBy = writeInto(tempFolder(), "KEYS", Buffer.from(`\ufeff${keys.replaceAll("\n", "\r\n")}`, "utf16le"));
    expect((await fetch({ signedBy })).files).toHaveLength(2);
  });

  test.each([
    ["is not signed", () => ({ SUMS })],
    ["another key", () => ({ SUMS: sign(["--clearsign"], SUMS, ["stranger"]) })],
    ["has changed", () => ({ SUMS: lineFor("a"), "SUMS.sig": sign(["--detach-sign"]) })],
    ["has changed", () => ({ SUMS: `${sign(["--clearsign"])}`.replace("  b", "  c") })],
    ["is not good", () => ({ SUMS: lineFor("a"), "SUMS.asc": sign(["--clearsign"]) })],
    ["is not good", () => ({ SUMS: lineFor("a"), "SUMS.gpg": sign(["--sign"]) })],
    ["is not good", () => ({ SUMS: `${sign(["--clearsign"])}${sign(["--clearsign"], lineFor("c"), ["stranger"])}` })],
    ["key has expired", () => ({ SUMS: sign([...IN_2020, "--clearsign"], SUMS, ["retired"]) })],
  ])("nothing is fetched by a file whose signature fails (%#: %s)", async (reason, publish) => {
    const { out, signedBy, fetch } = await scene(publish());
    await expect(fetch({ signedBy: [signedBy, keyOf("retired")] })).rejects.toThrow(reason);
    expect(visible(out)).toEqual([]);
  });

  test("a key's later copy renews or revokes it, wherever it stands", async () => {
    gpg([...IN_2020, "--quick-generate-key", "changing", "rsa2048", "sign", "1d"]);
    const [, print] = /^fpr:+(\w+)/m.exec(gpg(["--with-colons", "--list-keys", "changing"]));
    const exported = () => [gpg(["--export", print]), gpg(["--armor", "--export", print])];
    const expired = exported();
    gpg(["--quick-set-expire", print, "never"]);
    const renewed = exported();
    const { fetch } = await scene({ SUMS: sign(["--clearsign"], SUMS, [print]) });
    const revocation = Buffer.from(
      readFileSync(join(home, "openpgp-revocs.d", `${print}.rev`), "utf8").replace(":-", "-"),
    );
    gpg(["--import"], revocation);
    const revoked = exported();
    const by = (...keys) => fetch({ signedBy: writeInto(tempFolder(), "KEYS", Buffer.concat(keys)) });
    for (const form of [0, 1]) {
      expect((await by(expired[form], renewed[form])).files).toHaveLength(2);
      await expect(by(renewed[form], revoked[form], renewed[form])).rejects.toThrow("has been revoked");
    }
    await expect(by(renewed[1], revocation)).rejects.toThrow("holds a revocation");
  });

  test("only the signed text counts, and a file that it does not name fails", async () => {
    const SUMS = `${lineFor("b")}${sign(["--clearsign"], lineFor("a"))}${lineFor("c")}`;
    const { out, folder, sums, signedBy, fetch } = await scene({ SUMS, c: "c" });
    await fetch();
    expect(visible(out)).toEqual(["a"]);
    const { failures } = await sync(folder, out, { checksums: sums, signedBy }).catch((error) => error);
    expect(failures.map(({ url }) => basename(url))).toEqual(["b", "c"]);
    expect(visible(out)).toEqual(["SUMS", "a"]);
  });

  test("a service's digest or a line's does not stand in for a signed one", async () => {
    const { out, folder, sums, signedBy } = await scene({ SUMS: sign(["--clearsign"]) });
    const api = await startArchive(new Map([["other", testFile("a")]]));
    const list = writeInto(
      tempFolder(),
      "list",
      `${folder}a\ngh://team/tool\n${api.url("/files/0")} ${testFile("a").sha256()}`,
    );
    const { failures } = await sync(list, out, { checksums: sums, signedBy, endpoint: api.url() }).catch(
      (error) => error,
    );
    expect([failures.length, visible(out)]).toEqual([2, ["a"]]);
  });

  test("verify checks a signature on the disk, and without a key one note says that it was not checked", async () => {
    const { out, folder, sums, signedBy, fetch } = await scene({ SUMS: sign(["--clearsign"]) });
    const unchecked = [expect.stringContaining("was not checked")];
    expect((await fetch({ signedBy: [] })).notes).toEqual(unchecked);
    expect((await sync(`${folder}a`, out, { checksums: sums })).notes).toEqual(unchecked);
    const checksums = writeInto(tempFolder(), "SUMS", SUMS);
    await expect(verify(out, { checksums, signedBy })).rejects.toThrow("is not signed");
    writeInto(join(checksums, ".."), "SUMS.sig", sign(["--detach-sign"]));
    expect((await verify(out, { checksums, signedBy })).files).toHaveLength(2);
  });

  test("a key that is none, and a missing gpgv, are named", async () => {
    const { fetch } = await scene({ SUMS: sign(["--clearsign"]) });
    await expect(fetch({ signedBy: writeInto(tempFolder(), "key", "<html>") })).rejects.toThrow(
      "holds no OpenPGP public key",
    );
    vi.stubEnv("PATH", tempFolder());
    await expect(fetch()).rejects.toThrow("needs the program gpgv");
  });
});
