import { createFilter } from "@dl/sources";
import { cleanUp, hasPrograms, runProcess } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { list } from "./support.ts";

afterEach(cleanUp);

const FILES = [
  ".hidden.json",
  "a.json",
  "a (1)+.txt",
  "raw/a.json",
  "raw/x/b.bin",
  "sub/raw/c.bin",
  "sub/line\nbreak.bin",
];

test.each([
  [{ include: ["*.json"] }, [0, 1, 3]],
  [{ include: ["/*.json"] }, [0, 1]],
  [{ include: ["a (1)+.*"] }, [2]],
  [{ include: ["*.{bin,txt}"] }, [2, 4, 5, 6]],
  [{ include: ["./raw/*"] }, [3, 4]],
  [{ include: ["raw/"] }, [3, 4, 5]],
  [{ include: ["{raw/x,sub/raw}/*"] }, [4, 5]],
  [{ exclude: ["raw/**"] }, [0, 1, 2, 5, 6]],
  [{ exclude: ["raw"] }, [0, 1, 2, 6]],
  [{ include: ["*.json"], exclude: ["a.*"] }, [0]],
])("the filter %j takes %j", (globs, taken) => {
  expect(FILES.filter(createFilter(globs).takes)).toEqual(taken.map((index) => FILES[index]));
});

test("a filter enters every folder that holds a file it takes", () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((each) => each.join("/"));
  const globs = fc.array(joined("a", "b", "*", "**", "?", "{a,b/c}", "[bc]"), { maxLength: 2 });
  const property = fc.property(globs, globs, joined("a", "b", "c", ".d"), (include, exclude, path) => {
    const { takes, entersFolder } = createFilter({ include, exclude });
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
    if (takes(path)) expect(folders.filter(entersFolder)).toEqual(folders);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a series varies in the path only, and its files are named from where it starts", async () => {
  const { entries, name } = await list("http://127.0.0.1:1/set/{train,a%20b}/s-{09..10}.tar?pick={x,y}");
  expect(name).toBe("set");
  expect(entries.map(({ path }) => path)).toEqual(["a b/s-09.tar", "a b/s-10.tar", "train/s-09.tar", "train/s-10.tar"]);
  expect(entries[0].url).toBe("http://127.0.0.1:1/set/a%20b/s-09.tar?pick={x,y}");
});

test("a long series is whole, and one past the limit is refused", async () => {
  expect((await list("http://127.0.0.1:1/{00000..99999}")).paths).toHaveLength(100_000);
  for (const series of ["{0..1000000}", "{1..9999}{1..9999}", `{0..${"9".repeat(400)}}`]) {
    await expect(list(`http://127.0.0.1:1/${series}`)).rejects.toThrow("the limit is 1,000,000");
  }
  await expect(list("http://127.0.0.1:1/{a,{1..3}}")).rejects.toThrow("braces inside braces");
  await expect(list("http://127.0.0.1:1/{{1..3},a}")).rejects.toThrow("braces inside braces");
});

test.skipIf(process.platform !== "linux" || !hasPrograms("bash"))(
  "a series has the members that bash gives it",
  async () => {
    const end = fc.tuple(fc.nat(12), fc.nat(3)).map(([number, width]) => String(number).padStart(width, "0"));
    const range = fc
      .tuple(end, end, fc.constantFrom("", "..2", "..5"))
      .map(([from, to, step]) => `{${from}..${to}${step}}`);
    const group = fc.oneof(range, fc.constantFrom("{a,b}", "{,x}", "{c..f}", "{F..C}"));
    const patterns = fc.sample(
      fc.tuple(group, group).map((groups) => `f${groups.join("-")}`),
      { seed: 1, numRuns: 60 },
    );
    const { stdout } = await runProcess(["bash", "-c", patterns.map((pattern) => `echo ${pattern}`).join("\n")]);
    for (const [index, pattern] of patterns.entries()) {
      expect((await list(`http://127.0.0.1:1/${pattern}`)).paths, pattern).toEqual(
        stdout.split("\n")[index].split(" ").sort(),
      );
    }
  },
);
