import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import zlib from "node:zlib";
import { cleanUp, hasPrograms, MiB, PACKED_AT, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { unpacked } from "./unpacked.js";

afterEach(cleanUp);
afterEach(() => void vi.unstubAllEnvs());

const LONG = `set/${"deep/".repeat(30)}${"n".repeat(120)}.txt`;
const FILES = {
  "set/a.txt": "plain\n",
  "set/empty": "",
  "set/run.sh": "#!/bin/sh\n",
  "set/données/日本語.csv": "a,b\n".repeat(20_000),
  "set/large.bin": randomBytes(1024).toString("latin1").repeat(1100),
  [LONG]: "long\n",
};

const shell = (command, cwd, input?) =>
  execFileSync("sh", ["-c", command], { cwd, input, env: { ...process.env, LC_ALL: "C.UTF-8" }, maxBuffer: 64 * MiB });

function tree() {
  const root = tempFolder();
  for (const [path, text] of Object.entries(FILES)) {
    writeInto(root, path, Buffer.from(text, "latin1"));
    fs.utimesSync(join(root, path), PACKED_AT, PACKED_AT);
  }
  fs.chmodSync(join(root, "set/run.sh"), 0o4755);
  return root;
}

const PYTHON_ZIP = (method, zip64) => `python3 -c '
import os, sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w") as z:
  for path in [os.path.join(top, name) for top, _, names in os.walk("set") for name in names]:
    info = zipfile.ZipInfo.from_file(path); info.compress_type = zipfile.${method}
    with z.open(info, "w", force_zip64=${zip64}) as member: member.write(open(path, "rb").read())' | cat`;

describe.skipIf(process.platform !== "linux")("archives made by real programs", () => {
  test.for([
    ["tar", "tar", "tar --format=gnu -cf - ./set"],
    ["tar", "tar gzip", "tar --format=posix -czf - set"],
    ["tar", "tar xz", "tar -cf - set | xz -0"],
    ["tar", "tar bzip2", "tar -cf - set | bzip2 -1"],
    ["tar", "tar zstd", "tar -cf - set | zstd --long=28"],
    ["tar", "bsdtar", "bsdtar -czf - set | cat"],
    [
      "tar",
      "python3",
      `python3 -c 'import sys,tarfile; t=tarfile.open(fileobj=sys.stdout.buffer,mode="w|"); t.add("set"); t.close()'`,
    ],
    ["tar", "tar gzip", "tar -czf - set | gzip -1"],
    ["tar", "tar pixz", "tar -cf - set | pixz -0"],
    ["zip", "7z", "7z a -tzip -mm=Deflate64 -mx1 a.zip set >/dev/null && cat a.zip"],
    ["zip", "zip", "zip -qr -0 -fz a.zip set && echo '#!/bin/sh' | cat - a.zip && echo"],
    ["zip", "zip", "zip -qr a.zip set && cat a.zip"],
    ["zip", "zip", "zip -qr -0 -fz a.zip set && cat a.zip"],
    ["zip", "zip", "zip -qr - set | cat"],
    ["zip", "bsdtar", "bsdtar --format zip -cf - set | cat"],
    ["zip", "python3", PYTHON_ZIP("ZIP_DEFLATED", "True")],
    ["zip", "python3", PYTHON_ZIP("ZIP_BZIP2", "False")],
  ])(
    "a %s from %s gives every name, byte, time and executable bit (%#)",
    async ([format, programs, command], { skip }) => {
      if (!hasPrograms(...programs.split(" "))) skip();
      const { contents, members, notes } = await unpacked(format, shell(command, tree()));
      expect({ contents, notes }).toEqual({ contents: FILES, notes: [] });
      expect(members["set/a.txt"]).toMatchObject({ isExecutable: false, modified: PACKED_AT, size: 6 });
      expect(members["set/run.sh"].isExecutable).toBe(true);
    },
  );

  test.for([
    ["tar", "tar --sparse --format=gnu -cf - holes after"],
    ["tar", "tar --sparse --format=posix -cf - holes after"],
    ["bsdtar", "bsdtar -cf - holes after"],
  ])("%s's sparse files get their holes back (%#)", async ([program, command], { skip }) => {
    if (!hasPrograms(program)) skip();
    const root = tempFolder();
    writeInto(root, "after", "next");
    const file = fs.openSync(join(root, "holes"), "w");
    for (let n = 1; n <= 60; n++) fs.writeSync(file, `stretch ${n}`, n * 16_384);
    fs.ftruncateSync(file, 3 * MiB);
    fs.closeSync(file);
    const { contents } = await unpacked("tar", shell(command, root));
    expect(contents.holes === fs.readFileSync(join(root, "holes"), "latin1")).toBe(true);
    expect(contents.after).toBe("next");
  });

  test.for([
    ["tar", "tar", "tar -cf - *", ["cafè", "café"]],
    ["tar", "tar", "tar --format=posix -cf - *", ["cafè", "café"]],
    ["tar", "tar", "tar -cf - *", ["cafи", "cafй"], "windows-1251"],
    ["zip", "zip", "zip -q - * | cat", ["cafΦ", "cafΘ"], "cp437"],
  ])(
    "names in a legacy encoding stay apart in a %s (%#)",
    async ([format, program, command, names, nameEncoding], { skip }) => {
      if (!hasPrograms(program)) skip();
      const archive = shell(
        `printf 1 > "$(printf 'caf\\350')"; printf 2 > "$(printf 'caf\\351')"; ${command}`,
        tempFolder(),
      );
      expect((await unpacked(format, archive, { nameEncoding })).contents).toEqual({
        [names[0]]: "1",
        [names[1]]: "2",
      });
    },
  );

  test.skipIf(!hasPrograms("zip"))("an encrypted zip is refused as that", async () => {
    const archive = shell("zip -q -P secret - set/a.txt | cat", tree());
    await expect(unpacked("zip", archive)).rejects.toMatchObject({ code: "validation", message: /it is encrypted/ });
  });

  test.for([
    ["gzip", "Node"],
    ["xz", "its program"],
    ["xz", "a library"],
    ["bzip2", "its program"],
    ["bzip2", "a library"],
    ["zstd", "its program"],
    ["zstd", "Node"],
  ])("%s by %s: joined or padded streams are one, and damage or a cut is found", async ([program, by], { skip }) => {
    if (!hasPrograms(program)) skip();
    const files = { a: testFile(3000, { seed: 1 }).bytes().toString("hex"), b: "second" };
    const tar = tarOf(files);
    const halves = [tar.subarray(0, 4000), tar.subarray(4000)].map((half) => shell(`${program} -1c`, undefined, half));
    const whole = Buffer.concat(halves);
    if (by !== "its program") vi.stubEnv("PATH", tempFolder());
    if (program === "zstd" && by === "Node" && !("createZstdDecompress" in zlib)) {
      return expect(unpacked("tar", whole)).rejects.toThrow(/takes the zstd program/);
    }
    expect((await unpacked("tar", Buffer.concat([whole, Buffer.alloc(2000)]), { step: 700 })).contents).toEqual(files);
    const flipped = Buffer.from(whole);
    flipped[1500] ^= 4;
    for (const bad of [flipped, halves[0], whole.subarray(0, 1000), whole.subarray(0, -2)]) {
      await expect(unpacked("tar", bad)).rejects.toMatchObject({ code: "integrity" });
    }
  });
});
