import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createActionRunner } from "@dl/folder-sync";
import { cleanUp, tempFolder, waitFor } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";

afterEach(cleanUp);

describe.skipIf(process.platform === "win32")("an action", () => {
  const PATH = `/a  b/$(touch x);'"\`touch y\` *.txt`;

  test.each([
    ["{}", PATH],
    ["'{}'", PATH],
    ['"{}"', PATH],
    ["{}.out", `${PATH}.out`],
    [`"it's {} here"`, `it's ${PATH} here`],
    [`'a "{}" \\'{}`, `a "${PATH}" \\${PATH}`],
    [`\\'{}\\"`, `'${PATH}"`],
    [`"$(printf %s {}) ({})"`, `${PATH} (${PATH})`],
    [`"$(printf %s '{}')"`, PATH],
    ['"$DL_FILE"', PATH],
  ])("gets the path as one word from %s", async (word, expected) => {
    const folder = tempFolder();
    await createActionRunner(`cd ${folder}; printf '[%s]' ${word} > got`)(PATH);
    expect([readFileSync(join(folder, "got"), "utf8"), readdirSync(folder)]).toEqual([`[${expected}]`, ["got"]]);
  });

  test("that would hand the path to a second shell as script is refused", () => {
    expect(() => createActionRunner("bash -c 'gzip {}'")).toThrow("second shell");
    expect(() => createActionRunner(`bash -c 'gzip "$0"' {}`)).not.toThrow();
  });

  test("that fails rejects with its status", async () => {
    await expect(createActionRunner("exit 3")("/a")).rejects.toThrow("status 3");
  });

  test("runs beside three others at most, and all end on an abort", async () => {
    const folder = tempFolder();
    const stop = new AbortController();
    const run = createActionRunner("touch {}; sleep 60 | cat", { signal: stop.signal });
    const results = Promise.allSettled([..."abcdef"].map((name) => run(join(folder, name))));
    await waitFor(() => [..."abcd"].every((name) => existsSync(join(folder, name))));
    stop.abort();
    expect((await results).map(({ reason }) => reason.code)).toEqual(Array(6).fill("cancelled"));
    expect(readdirSync(folder)).toHaveLength(4);
  });
});
