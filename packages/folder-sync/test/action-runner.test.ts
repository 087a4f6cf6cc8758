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
    [`"it's{}"`, `it's${PATH}`],
    [`'a"{}"\\'{}`, `a"${PATH}"\\${PATH}`],
    [`\\'{}\\"`, `'${PATH}"`],
    [`"$(printf %s {})({})"`, `${PATH}(${PATH})`],
    [`"$(printf %s '{}')"`, PATH],
    ['"$DL_FILE"', PATH],
    ['"got $DL_FILE"', `got ${PATH}`],
    ['"`printf %s {}`"', PATH],
    [`"$(sh -c 'printf %s "$DL_FILE"')"`, PATH],
    [`"$(sh -ec 'printf %s "$0"' {})"`, PATH],
  ])("gets the path as one word from %s", async (word, expected) => {
    const folder = tempFolder();
    await createActionRunner(`cd ${folder}; printf '[%s]' ${word} > got`)(PATH);
    expect([readFileSync(join(folder, "got"), "utf8"), readdirSync(folder)]).toEqual([`[${expected}]`, ["got"]]);
  });

  test.each([
    "bash -c 'gzip {}'",
    'bash -o pipefail -e -c -- "gzip {}"',
    "sh -c 'gzip '{}",
    "sh -c gzip\\ {}",
    'sh -c "cat<{}"',
    'bash -c "gzip $DL_FILE"',
    'bash -c "gzip $1"',
    'bash -c "echo $(basename "$DL_FILE")"',
    'echo "gzip $DL_FILE" | sh',
    'flock lock -c "gzip $DL_FILE"',
    '$SHELL -c "gzip $DL_FILE"',
    "eval gzip {}",
    "echo gzip {} | sh",
    "echo gzip {} | tee log | sudo -u me /bin/bash -e 2>&1; true",
    "(echo gzip; echo {}) | sh -s > log",
    "basename {} | xargs -I% sh -c 'gzip %'",
    "echo gzip {} | ssh host",
    "bash <<< {}",
    "bash <(echo gzip {})",
    'f={}; eval "gzip $f"',
    'for f in {}; do sh -c "gzip $f"; done',
    'basename {} | while read -r f; do sh -c "gzip $f"; done',
    'sh -c "gzip $*"',
    'sh -c "gzip $1_x"',
    "ssh host gzip {}",
    `python3 -c "open('$DL_FILE', 'r')"`,
    `python3 -c "open('{}')"`,
    'awk "BEGIN { system({}) }"',
  ])("that would make the path part of a script is refused: %s", (command) => {
    expect(() => createActionRunner(command)).toThrow("second shell");
  });

  test.each([
    "gzip -c {} > {}.gz",
    "sh run.sh -c {}",
    "python3 x.py -c {}",
    "sh -c 'true'; wc -c {}",
    "scp {} host:",
    "gunzip < {} | sh",
    "cat {} | python3 x.py",
    "cat {} | python3 -mjson.tool",
    "tar tf {} | grep sh",
    "cat {} | sh -c 'wc -l'",
    "cat {} | ssh host 'cat > x'",
    "gzip {} || sh",
    "gzip {} | sha256sum",
    'f={}; gzip "$f" && ssh $HOST true',
  ])("that only passes the path on is allowed: %s", (command) =>
    expect(() => createActionRunner(command)).not.toThrow(),
  );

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
