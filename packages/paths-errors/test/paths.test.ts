import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import {
  expandHome,
  filenameFromUrl,
  isContained,
  releaseReservation,
  resolveDirectory,
  sanitizeFilename,
  sidecarsOf,
  uniquePath,
} from "@dl/paths-errors";
import { bundleScript, cleanUp, listFiles, runProcess, tempFolder, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";

afterEach(cleanUp);

test.each([
  ["report.pdf", "report.pdf"],
  ["../../etc/passwd", "etc_passwd"],
  ["..\\..\\boot.ini", "boot.ini"],
  ["CON.txt", "_CON.txt"],
  ["a:b?.txt", "a_b_.txt"],
  ["notes. ", "notes"],
  ["a\u202egnp.exe", "a_gnp.exe"],
  ["..", "download"],
  [`${"é".repeat(200)}.tar.gz`, `${"é".repeat(124)}.tar.gz`],
])("the name %j becomes %j", (name, safe) => {
  expect(sanitizeFilename(name)).toBe(safe);
});

test("any text becomes one legal segment that fits, and stays the same a second time", () => {
  const piece = fc.oneof(
    fc.constantFrom(".", "..", "/", "\\", " ", "con", "nul", ".gz", "x".repeat(120)),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const safe = sanitizeFilename(pieces.join(""), { reserveBytes: 5 });
      expect(safe).not.toMatch(/^$|[/\\:\p{Cc}]|[. ]$|^(con|nul)(\.|$)/iu);
      expect(Buffer.byteLength(safe)).toBeLessThanOrEqual(250);
      expect(sanitizeFilename(safe)).toBe(safe);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([
  ["/a/75%.pdf?x=1", "75%.pdf"],
  ["/%2e%2e%2fsecret", "secret"],
  ["/caf%C3%A9/", "café"],
  ["/", "index"],
])("the URL path %s names the file %s", (path, name) => {
  expect(filenameFromUrl(new URL(path, "https://example.com"))).toBe(name);
});

test("long names that differ only at the end have distinct sidecars that fit", () => {
  const [a, b] = ["a", "b"].map((last) => sidecarsOf(`/d/${"x".repeat(254)}${last}`));
  expect(a.part).not.toBe(b.part);
  expect(basename(a.claim).length).toBeLessThanOrEqual(230);
});

test("only a leading ~ of its own is the home folder", () => {
  expect(["~", "~/a", "~other/a", "a/~"].map(expandHome)).toEqual([homedir(), join(homedir(), "a"), "~other/a", "a/~"]);
});

test("containment follows components and symlinks, not text", () => {
  const top = tempFolder();
  const root = join(top, "root");
  mkdirSync(join(root, "deep/er"), { recursive: true });
  mkdirSync(join(top, "outside"));
  const links = { out: "../outside", dangling: "../nowhere", inner: "deep/er", loop: "loop", "../alias": "root" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const inside = ["", "/a", "/new/folder/a", "/..a", "/inner/a", "/../alias/a"];
  const outside = [
    "-2/a",
    "/..",
    "/../a",
    "/out/a",
    "/out/../a",
    "/dangling",
    "/dangling/a",
    "/new/../out/a",
    "/inner/../../a",
    "/loop/a",
  ];
  expect([...inside, ...outside].filter((tail) => isContained(root + tail, root))).toEqual(inside);
  expect(isContained(join(root, "a"), join(top, "alias"))).toBe(true);
});

test("a typed folder is tidied and made, and one outside the roots is refused", () => {
  const root = tempFolder();
  const onFallback = vi.fn();
  const options = { allowedRoots: [root], fallback: join(root, "default"), onFallback };
  expect(resolveDirectory(` "${root}/a b/" `, options)).toBe(join(root, "a b"));
  expect(existsSync(join(root, "a b"))).toBe(true);
  expect(existsSync(resolveDirectory(`${root}/c`, { ...options, create: false }))).toBe(false);
  expect(resolveDirectory("", options)).toBe(options.fallback);
  expect(resolveDirectory(`${root}/..`, options)).toBe(options.fallback);
  expect(onFallback.mock.calls).toEqual([[dirname(root), options.fallback]]);
  expect(() => resolveDirectory(`${root}/..`, { ...options, onUnsafe: "throw" })).toThrow(
    "outside the allowed folders",
  );
});

test("a taken name is numbered in the style and from the number asked for", () => {
  const dir = tempFolder();
  const long = `${"x".repeat(251)}.bin`;
  for (const name of ["a.tar.gz", "a (1).tar.gz.part", long]) writeInto(dir, name, "x");
  expect(basename(uniquePath(dir, "../b.txt"))).toBe("b.txt");
  expect(basename(uniquePath(dir, "a.tar.gz"))).toBe("a (2).tar.gz");
  expect(basename(uniquePath(dir, "a.tar.gz", { style: "dash", startAt: 5 }))).toBe("a-5.tar.gz");
  expect(basename(uniquePath(dir, long))).toBe(`${"x".repeat(247)} (1).bin`);
  expect(() => uniquePath(dir, "a.tar.gz", { limit: 1 })).toThrow(expect.objectContaining({ code: "conflict" }));
});

test("releasing a reservation never removes downloaded bytes, nor another program's empty partial", () => {
  const dir = tempFolder();
  const paths = [1, 2].map(() => uniquePath(dir, "a.bin", { reserve: true }));
  writeFileSync(`${paths[1]}.part`, "bytes");
  writeInto(dir, "b.bin.part", "");
  for (const path of [...paths, join(dir, "b.bin")]) releaseReservation(path);
  expect(listFiles(dir)).toEqual(["a (1).bin.part", "b.bin.part"]);
});

test("processes that reserve at once get distinct names", async () => {
  const script = await bundleScript(
    `import { uniquePath } from "@dl/paths-errors";
     for (let i = 0; i < 50; i++) console.log(uniquePath(process.argv[2], "a.bin", { reserve: true }));`,
    import.meta.dirname,
  );
  const dir = tempFolder();
  const results = await Promise.all([1, 2, 3, 4].map(() => runProcess([process.execPath, script, dir])));
  expect(new Set(results.flatMap(({ stdout }) => stdout.trim().split("\n"))).size).toBe(200);
});
