import { expect, test } from "vitest";
import { basic, headersSentTo } from "./support.js";

test.each([
  ["example.com:80", "http://example.com/a", basic("ada:1")],
  ["example.com:443", "http://example.com/a", undefined],
  ["::1", "http://[::1]:8080/a", basic("ada:1")],
  ["Bücher.example:8080", "http://bücher.example:8080/a", basic("ada:1")],
])("the netrc machine %s gives %s the login %s", async (machine, url, expected) => {
  const { authorization } = await headersSentTo(url, { netrc: `machine ${machine} login ada password 1` });
  expect(authorization).toBe(expected);
});
