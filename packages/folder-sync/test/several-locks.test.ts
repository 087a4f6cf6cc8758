import { join } from "node:path";
import { lock, sync } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tempFolder, testFile, writeInto, zipOf } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

test("inputs that unpack one archive in different ways are each obeyed or refused", async () => {
  const url = (await startOrigin()).serve("/a.zip", testFile(zipOf({ x: "x", y: "y" })));
  async function locked(options) {
    const file = join(tempFolder(), "a.lock");
    await lock(url, file, options);
    return file;
  }
  async function filesFrom(sources) {
    const out = tempFolder();
    await sync(sources, out);
    return listFiles(out).filter((path) => !path.startsWith(".dropdeck"));
  }
  const [x, y, whole, packed] = await Promise.all(
    [{ members: "x" }, { members: "y" }, { extract: true }, {}].map(locked),
  );
  expect(await filesFrom([x, await locked({ members: "x" })])).toEqual(["x"]);
  for (const pair of [
    [x, y],
    [packed, whole],
    [whole, packed],
  ])
    await expect(filesFrom(pair)).rejects.toThrow("cannot have that path");
  const lists = ["x", "y"].map((name) => writeInto(tempFolder(), "list.txt", `${url}\n  members=${name}`));
  expect(await filesFrom(lists)).toEqual(["x", "y"]);
});
