import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { root } from "../../scripts/toolchain.mjs";
import { PAGES, RESULTS_PATH, withResults } from "../bench/pages.ts";
import { readResults, saveCase } from "../bench/results.ts";

afterEach(cleanUp);

test.each(PAGES)("%s shows the benchmark's saved results (npm run bench -- --pages)", (page) => {
  const text = readFileSync(join(root, page), "utf8");
  expect(text).toContain("<!-- bench:");
  expect(text).toBe(withResults(text, readResults(join(root, RESULTS_PATH))));
});

test("a run of one case leaves the others, and each row says which run it is of", () => {
  const path = writeInto(tempFolder(), "results.json", "{}");
  const save = (name, commit, dropdeck) => {
    const times = {
      dropdeck: { seconds: dropdeck },
      downloadpilot: { seconds: 1 },
      curl: { seconds: 6 },
      axel: { fault: "exit 1" },
    };
    const conditions = { commit, hardware: "2 cores", versions: "Node 20", runs: 1 };
    saveCase(path, "networks", name, { conditions, rows: [{ name, about: "A file", times }] });
  };
  save("a", "old", 4);
  save("b", "old", 3);
  save("a", "new", 2);
  const page = withResults(
    "<!-- bench:networks -->\n<!-- /bench -->\n<!-- bench:runs -->\n<!-- /bench -->",
    readResults(path),
  );
  expect(page).toContain(
    "| a | A file | 2.00 | curl 6.00 | 3.00x | 1 |\n| b | A file | 3.00 | curl 6.00 | 2.00x | 2 |",
  );
  expect(page).toMatch(/1\. Commit new.*\n2\. Commit old/);
});

test("the summary leads with each command on real TCP, against the peers as they come and tuned", () => {
  const times = {
    dropdeck: { seconds: 60 },
    downloadpilot: { seconds: 5 },
    curl: { fault: "over 50 s" },
    axel: { seconds: 30 },
    "aria2c tuned": { seconds: 6 },
  };
  const links = { far: { conditions: { commit: "abc" }, rows: [{ name: "far", about: "A file", times }] } };
  expect(withResults("<!-- bench:summary -->\n<!-- /bench -->", { links }).split("\n")[3]).toBe(
    "| A file | 5.0 s (6.00x, 1.20x) | 60.0 s (0.50x, 0.10x) | axel 30.0 s | aria2c 6.0 s |",
  );
});
