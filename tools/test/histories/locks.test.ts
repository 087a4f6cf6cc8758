// Seeded histories of some sources, an author who locks them now and then, and a reader who has only the lock.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lock, sync, verify } from "@dl/folder-sync";
import { cleanUp, tempFolder } from "@dl/test-origin";
import { afterEach, expect, onTestFailed, test } from "vitest";
import { randomFrom } from "./random.js";
import { overlap, startSources, UNWRAPPING } from "./sources.js";
import { treeOf, userOf } from "./user.js";

afterEach(cleanUp);

const COUNT = Number(process.env.MODEL_SEEDS ?? (process.env.TEST_THOROUGHLY ? 6 : 2));
const SEEDS = Array.from({ length: COUNT }, (_, index) => index + Number(process.env.MODEL_FIRST ?? 0));
const STEPS = 8;

test.skipIf(process.platform === "win32").each(SEEDS)("a lock keeps every promise through history %i", async (seed) => {
  const [cwd, random, story] = [tempFolder(), randomFrom(seed), []];
  onTestFailed(() => console.log(story.join("\n")));
  const unpack = seed % 2 === 1 ? UNWRAPPING : {};
  const world = await startSources(cwd, random, unpack);
  const [out, file] = [join(cwd, "out"), join(cwd, "data.lock")];
  const user = userOf(out, random);
  const accessFor = (text) => ({
    retries: 0,
    proxy: "off",
    ...(text.includes("s3://") && { endpoint: world.endpoint, noSignRequest: true }),
  });
  const unpacking = { ...unpack, extract: true };
  const endsWell = (what, call) =>
    call.then(
      () => !!story.push(`${what}: ends well`),
      (error) => !story.push(`${what}: ${error.message}`),
    );
  const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  /** By path, what the lock pins. */
  let pinned = {};
  let isCurrent = false;
  let sources = [];

  for (let step = 0; step < STEPS; step++) {
    for (let count = random.below(3); count > 0; count--) isCurrent = !story.push(world.change());
    if (!existsSync(file) || !random.oneIn(3)) {
      if (sources.length === 0 || random.oneIn(3))
        sources = [...new Set([0, 1].map(() => random.pick(["one", "two", "bucket", "lone"])))];
      const [inputs, wanted, before] = [sources.map(world.inputOf), world.wantedBy(sources), textOf(file)];
      const asked = { ...accessFor(`${inputs}`), ...unpacking };
      const isUpToDate = await endsWell("check", lock(inputs, file, { ...asked, check: true }));
      expect(textOf(file), "a check writes nothing").toBe(before);
      const isLocked = await endsWell(`lock ${sources}`, lock(inputs, file, asked));
      const clashes = (one, other) =>
        overlap(one.path, other.path) && (one.path !== other.path || one.content !== other.content);
      expect(isLocked, "only a clash keeps it from being written").toBe(
        !wanted.some((one) => wanted.some((other) => clashes(one, other))),
      );
      expect(isUpToDate, "a check says whether it would change").toBe(isLocked && textOf(file) === before);
      if (isLocked) {
        [pinned, isCurrent] = [Object.fromEntries(wanted.map(({ path, content }) => [path, content])), true];
        const other = join(tempFolder(), "synced.lock");
        await sync(inputs, tempFolder(), { ...asked, writeLock: other });
        expect(textOf(other), "a sync writes the same lock").toBe(textOf(file));
      } else expect(textOf(file), "a failure leaves the lock").toBe(before);
    }
    const text = textOf(file);
    if (text === undefined) continue;

    const before = treeOf(out);
    if (random.oneIn(4)) {
      const lines = text.split(/(?<=\n)/);
      writeFileSync(file, lines.slice(0, random.below(lines.length)).join(""));
      expect(await endsWell("cut", sync(file, out, { ...accessFor(text), delete: true })), "a cut lock passes").toBe(
        false,
      );
      expect(treeOf(out)).toEqual(before);
      writeFileSync(file, text);
    }
    // The flags that it was written with are no fault.
    const options = { ...accessFor(text), ...(random.oneIn(3) && unpacking), delete: true };
    const isWhole = await endsWell("sync", sync(file, out, options));
    const after = treeOf(out);
    story.push(`${text}  ${JSON.stringify(Object.entries(after).filter(([path]) => !path.startsWith(".dropdeck/")))}`);
    const downloads = Object.entries(after).filter(
      ([path, content]) => !path.startsWith(".dropdeck/") && !user.wrote(content),
    );

    expect(user.lost(), "the user's files that are lost").toEqual([]);
    // An archive that cannot land stays under its own name.
    const isStray = ([path, content]) =>
      content !== before[path] && content !== pinned[path] && !text.includes(`"memberOf":"${path}"`);
    expect(downloads.filter(isStray), "new files that are not as pinned").toEqual([]);
    const meetsFolder = Object.keys(pinned).some((path) =>
      Object.keys(after).some((each) => each.startsWith(`${path}/`)),
    );
    if (isCurrent && !meetsFolder) expect(isWhole, "the run ends well").toBe(true);
    if (isWhole) expect(Object.fromEntries(downloads), "one lock gives one folder").toEqual(pinned);
    const isAsPinned = Object.entries(pinned).every(([path, content]) => after[path] === content);
    if (existsSync(out))
      expect(await endsWell("verify", verify(out, { list: file })), "verify agrees").toBe(isAsPinned);

    for (let count = random.below(3); count > 0; count--) {
      const path = random.pick(Object.keys(pinned));
      story.push(`the user ${user.meddle(path)} ${path}`);
    }
  }
});
