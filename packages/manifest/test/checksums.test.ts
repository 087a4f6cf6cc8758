import { readFileSync } from "node:fs";
import { join } from "node:path";
import { applyChecksums, checkChecksumPath, checksumManifest, writeChecksumFile } from "@dl/manifest";
import { cleanUp, hasPrograms, runProcess, sha256At, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { A, B, read, sums } from "./helpers.js";

afterEach(cleanUp);

async function digestsOf(paths, ...files) {
  const { entries } = await read(paths.map((path) => `https://example.com/${path}`).join("\n"));
  applyChecksums(entries, await Promise.all(files));
  return entries.map(({ checksum }) => checksum?.hex);
}

test.each([
  [`${A}  a b.bin`, "a b.bin", "sha256"],
  [`${A} *./d/a.bin`, "d/a.bin", "sha256"],
  [`${A} d\\a.bin`, "d/a.bin", "sha256"],
  [`\\${A}  a\\\\b\\n`, "a\\b\n", "sha256"],
  [`${"c".repeat(32)}\ta.bin`, "a.bin", "md5"],
  [`SHA1 (a (1).bin) = ${"c".repeat(40)}`, "a (1).bin", "sha1"],
  [`SHA2-512(a.bin)= ${"C".repeat(128)}`, "a.bin", "sha512"],
  [`${"c".repeat(96)}`, undefined, "sha384"],
  [`${A}  -`, undefined, "sha256"],
  [`d/a.csv ${A}`, "d/a.csv", "sha256"],
  [`"a b.csv" md5:${"c".repeat(32)} https://example.com/1`, "a b.csv", "md5"],
  [`a.csv,${A}`, "a.csv", "sha256"],
  [`a.tgz: ${"CCCCCCCC ".repeat(7)}\n       ${"CCCCCCCC ".repeat(9)}`, "a.tgz", "sha512"],
  [`a-long-name.tgz:\n${"CCCCCCCC ".repeat(8)}`, "a-long-name.tgz", "sha256"],
  [`a.tgz:    MD5 = ${"CC ".repeat(8)} ${"CC ".repeat(7)}\n  CC`, "a.tgz", "md5"],
  [`${"CCCC ".repeat(5)} ${"CCCC ".repeat(5)}`, undefined, "sha1"],
])("the checksum line %j is read", async (line, name, algorithm) => {
  expect((await sums(line)).records).toMatchObject([{ name, checksum: { algorithm } }]);
});

test("a signed file is read without its signature", async () => {
  const text = `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n# a: 1 byte\nSHA256 (a) = ${A}\n-----BEGIN PGP SIGNATURE-----\n\niQIz\n=ab\n-----END PGP SIGNATURE-----\n`;
  expect(await sums(text)).toMatchObject({ records: [{ name: "a" }], problems: [] });
  expect(await read(text, { base: "https://example.com" })).toMatchObject({ entries: [{ path: "a" }], problems: [] });
});

test("a file with no usable digest is an error", async () => {
  await expect(sums("<html>Sign in</html>")).rejects.toThrow("SUMS holds no checksums");
  await expect(sums(`BLAKE2b (a) = ${A}${A}`)).rejects.toMatchObject({ hint: expect.stringContaining("blake2b") });
});

test("a checksum file is a list, with its folders kept and its names taken literally", async () => {
  const text = `${A} ward/a.csv.gz\n${B} 50% #1?.txt\n`;
  expect((await read(text, { base: "https://example.com/v1" })).entries).toMatchObject([
    { url: "https://example.com/v1/ward/a.csv.gz", path: "ward/a.csv.gz", checksum: { hex: A } },
    { url: "https://example.com/v1/50%25%20%231%3F.txt", path: "50% #1_.txt", checksum: { hex: B } },
  ]);
  await expect(read(text)).rejects.toMatchObject({ hint: expect.stringContaining("--base") });
  expect(checksumManifest(await sums(text)).entries.map(({ path }) => path)).toEqual(["ward/a.csv.gz", "50% #1_.txt"]);
});

test("files of one name are told apart by their URLs' folders, or by their names on disk", async () => {
  expect(await digestsOf(["v/x/a", "v/y/a"], sums(`${B}  y/a\n${A}  x/a`))).toEqual([A, B]);
  expect(await digestsOf(["x/a", "y/a"], sums(`${B}  a-2\n${A}  a`))).toEqual([A, B]);
});

test("checksum files from URLs apply to their own folders", async () => {
  const files = [sums(`${A}  a`, "https://example.com/x/SUMS"), sums(`${B}  a`, "https://example.com/y/SUMS")];
  expect(await digestsOf(["y/a", "x/a"], ...files)).toEqual([B, A]);
});

test("a name matches across folders, encodings and Unicode forms, where it is in no doubt", async () => {
  const file = sums(`${A}  /build/cafe\u0301 1.iso\n${A}  p/b\n${B}  q/b`);
  expect(await digestsOf(["caf%C3%A9%201.iso", "b"], file)).toEqual([A, undefined]);
});

test("a bare digest is for the only entry, or for the file that it is named after", async () => {
  expect(await digestsOf(["a.iso"], sums(A))).toEqual([A]);
  expect(await digestsOf(["a.iso", "b.iso"], sums(B, "dl/b.iso.sha256"))).toEqual([undefined, B]);
  await expect(digestsOf(["a.iso", "b.iso"], sums(A))).rejects.toThrow("No checksum in SUMS matches");
});

test("the strongest digest wins, and two that disagree are an error", async () => {
  expect(await digestsOf(["a"], sums(`${A}  a`), sums(`${"c".repeat(32)}  a`))).toEqual([A]);
  await expect(digestsOf(["a"], sums(`${A}  a\n${B}  a`))).rejects.toThrow("line 1 of SUMS and line 2 of SUMS");
});

test("no match at all is an error, and one unused file of several is a note", async () => {
  await expect(digestsOf(["a"], sums(`${A}  b`))).rejects.toMatchObject({ code: "validation" });
  const { entries } = await read("https://example.com/a");
  expect(applyChecksums(entries, [await sums(`${A}  a\njunk`), await sums(`${A}  b`, "OTHER")])).toEqual([
    expect.stringContaining("Line 2 of SUMS"),
    expect.stringContaining("No checksum in OTHER"),
  ]);
});

test.skipIf(!hasPrograms("sha256sum"))("sha256sum -c accepts what is written", async () => {
  const cwd = tempFolder();
  const paths = ["a b.bin", "d/é.bin", "-"];
  const digests = paths.map(async (path) => ({ path, sha256: await sha256At(writeInto(cwd, path, path)) }));
  await writeChecksumFile(join(cwd, "new/SUMS"), await Promise.all(digests));
  const { code, stdout } = await runProcess(["sha256sum", "--strict", "-c", "new/SUMS"], { cwd });
  expect([code, stdout.match(/OK/g).length]).toEqual([0, 3]);
});

test("a retry adds to the checksums of the files that are still there", async () => {
  const folder = tempFolder();
  for (const name of ["kept", "-", "again"]) writeInto(folder, name, "");
  const file = writeInto(folder, "SUMS", `${A}  kept\r\n${A}  ./-\n${A}  gone\n${A} *again\n`);
  await checkChecksumPath(file);
  await writeChecksumFile(
    file,
    ["again", "-", "new"].map((path) => ({ path, sha256: B })),
    { keepIn: folder },
  );
  expect(readFileSync(file, "utf8")).toBe(`${A}  kept\n${B}  ./-\n${B}  again\n${B}  new\n`);
  await expect(checkChecksumPath(writeInto(folder, "notes", `${A}  a\nmine`))).rejects.toThrow("would replace");
});
