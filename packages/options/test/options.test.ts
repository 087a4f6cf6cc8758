import { flagName, lockingFlags, readOptions, syncFlags, verifyFlags, withOptionNames } from "@dl/options/internal";
import { expect, test } from "vitest";

const read = (given) => readOptions(syncFlags, given);

test("an option that is left out, or undefined, has its default", () => {
  expect(read({ rate: undefined })).toEqual(read({}));
  expect(read({})).toMatchObject({ include: [], delete: false, limit: undefined });
});

test.each([
  [{ rate: "2m" }, { rate: 2 * 1024 * 1024 }],
  [{ include: "*.json" }, { include: ["*.json"] }],
  [{ exclude: ["a", "b"] }, { exclude: ["a", "b"] }],
  [
    { limit: 3, retries: "0" },
    { limit: 3, retries: 0 },
  ],
  [{ proxy: false }, { proxy: false }],
  [{ hostLimit: "Example.com:443=,2" }, { hostLimit: [["example.com", { connections: 2 }]] }],
  [{ checksum: "A".repeat(32) }, { checksum: { algorithm: "md5", hex: "a".repeat(32) } }],
])("%j is read as its flag would be", (given, values) => {
  expect(read(given)).toMatchObject(values);
});

test.each([
  [{ maxconnections: 1 }, 'There is no option "maxconnections".', "Did you mean maxConnections?"],
  [{ "max-connections": 1 }, 'There is no option "max-connections".', "Did you mean maxConnections?"],
  [{ toString: 1 }, 'There is no option "toString".'],
  [{ limit: 0 }, 'limit: "0" is not a whole number from 1 up.'],
  [{ limit: 1.5 }, 'limit: "1.5" is not a whole number from 1 up.'],
  [{ force: "yes" }, "force: Give true or false."],
  [{ base: ["a"] }, "base: Give one text or number."],
  [{ include: "" }, "include: The value is empty."],
])("%j is refused", (given, message, hint) => {
  expect(() => read(given)).toThrow(expect.objectContaining({ code: "validation", message, ...(hint && { hint }) }));
});

test("every flag of a call has its option's name in a message for a program", () => {
  const keys = Object.keys({ ...syncFlags, ...lockingFlags, ...verifyFlags });
  const message = keys.map((key) => `--${flagName(key)}`).join(", ");
  expect(withOptionNames(`Give ${message}.`)).toBe(`Give ${keys.map((key) => `\`${key}\``).join(", ")}.`);
});

test.each([
  "Run `aws sso login --profile work`.",
  '"a --force b" is not a URL.',
  "It has no --frobnicate.",
  "models--force/a and https://example.com/--force failed.",
  "The files --force.txt, --force-all and --force/a differ.",
])("what only looks like one of our flags stays: %s", (message) => {
  expect(withOptionNames(message)).toBe(message);
});
