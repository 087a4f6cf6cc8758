import { join } from "node:path";
import { readManifest } from "@dl/manifest";
import { expect, test } from "vitest";
import { A } from "./helpers.ts";

test("a stored lock still says which files a model's manifest needs", async () => {
  const { entries } = await readManifest(join(import.meta.dirname, "fixtures/needs.lock"));
  expect(entries.map(({ needs }) => needs)).toEqual([
    undefined,
    [{ path: `../../../../blobs/sha256-${A}`, sha256: A }],
  ]);
});
