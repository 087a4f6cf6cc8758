import { cleanUp, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { scene } from "./cli.js";

afterEach(cleanUp);

test("get opens at most eight connections to a web folder, though it has more for other hosts", async () => {
  const site = await startWebFolder(new Map(Array.from({ length: 24 }, (_, id) => [`d${id}/a`, testFile(`${id}`)])));
  const { code } = await (await scene()).cli("get", site.url("/pub/"));
  expect(code).toBe(0);
  expect(site.connections.peak).toBeLessThanOrEqual(8);
});
