import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { verify } from "@dl/folder-sync";
import { cleanUp, listFiles, MiB, rounds, sha256At, testFile, waitFor } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { scene } from "./cli.js";

afterEach(cleanUp);

const KILLS = rounds(50);

test("kills at random instants lose no item, fetch no done one again, and leave every file right", async () => {
  const { origin, dir, start, pilot, write, items } = await scene();
  const files = new Map();
  const newItem = () => {
    const index = files.size;
    const content = testFile(index % 10 === 3 ? 1.5 * MiB : 1000 + index, { seed: index });
    files.set(`files/f${index}`, content);
    const url = origin.serve(`/f${index}`, content, { bytesPerSecond: 40 * MiB });
    return {
      id: `${index + 1}`,
      url,
      out: `files/f${index}`,
      sha256: index % 2 ? content.sha256() : "",
      status: "queued",
      ...(index % 3 === 0 && { base: ".", group: "set", synced: true }),
    };
  };
  const checked = new Set();
  const doneAtRound = new Map();
  write([]);

  const instants = fc.sample(fc.record({ phase: fc.nat(4), ms: fc.nat(100) }), {
    seed: 50,
    numRuns: KILLS,
    unbiased: true,
  });
  for (const [round, { phase, ms }] of instants.entries()) {
    // There is always work left, so that every kill meets a live run.
    const known = items();
    const due = known.filter(({ status }) => status !== "done").length;
    write([...known, ...Array.from({ length: 120 - due }, newItem)]);
    const isOurs = ({ headers }) => headers["x-round"] === `${round}`;
    const running = start("run", "--queue", "q.json", "--header", `X-Round: ${round}`, "--requests-per-second", "300");
    // The delay counts from the start, the first request or the first result, so that any machine meets each stage.
    if (phase > 0) await waitFor(() => origin.requests.some(isOurs));
    if (phase > 2) await waitFor(() => running.output.stdout);
    await sleep(ms);
    running.child.kill("SIGKILL");
    const { stdout } = await running.result;

    const after = items();
    expect(after.map(({ out }) => out)).toEqual([...files.keys()]);
    for (const { out, status, error } of after) {
      expect(error).toBeUndefined();
      if (status === "done" && !doneAtRound.has(out)) doneAtRound.set(out, round);
      if (status !== "done") expect(stdout).not.toMatch(new RegExp(`${out.replace("/", ".")}\\b`));
      if (checked.has(out) || (status !== "done" && !existsSync(join(dir, out)))) continue;
      expect(await sha256At(join(dir, out))).toBe(files.get(out).sha256());
      checked.add(out);
    }
  }

  expect(doneAtRound.size).toBeGreaterThan(0);
  expect((await pilot("run")).code).toBe(0);
  const fetchedAgain = origin.requests.filter(
    ({ path, headers }) => Number(headers["x-round"] ?? KILLS) > (doneAtRound.get(`files${path}`) ?? KILLS),
  );
  expect(fetchedAgain).toEqual([]);
  expect(items().filter(({ status }) => status !== "done")).toEqual([]);
  for (const [out, content] of files) expect(await sha256At(join(dir, out))).toBe(content.sha256());
  expect((await verify(dir)).files).toHaveLength(Math.ceil(files.size / 3));
  expect(listFiles(join(dir, "files")).filter((name) => name.includes("."))).toEqual([]);
}, 240_000);
