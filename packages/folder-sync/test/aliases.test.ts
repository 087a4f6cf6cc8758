import { readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const ARCHIVE = tarOf({ a: "a" });

async function unpackNameless(folder) {
  const url = (await startOrigin()).serve("/set", testFile(ARCHIVE));
  await sync(url, folder, { extract: true, keepArchives: true });
  await verify(folder);
}

test("an archive with no extension leaves a copy that has its name as it is", async () => {
  const folder = tempFolder();
  const copy = writeInto(folder, "set.tar", ARCHIVE);
  const { ino } = statSync(copy);
  await unpackNameless(folder);
  expect(listFiles(folder).filter((path) => !path.startsWith(".dropdeck"))).toEqual(["a", "set.tar"]);
  expect(statSync(copy).ino).toBe(ino);
});

test.skipIf(process.platform === "win32")("it takes a number beside the user's link to a copy", async () => {
  const [folder, copy] = [tempFolder(), writeInto(tempFolder(), "copy", ARCHIVE)];
  symlinkSync(copy, join(folder, "set.tar"));
  await unpackNameless(folder);
  expect([readlinkSync(join(folder, "set.tar")), statSync(join(folder, "set-2.tar")).isFile()]).toEqual([copy, true]);
});
