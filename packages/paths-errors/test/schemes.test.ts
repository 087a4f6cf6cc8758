import {
  defaultPortOf,
  parseDownloadUrl,
  serviceSchemeOf,
  TRANSPORT_SCHEMES,
  withoutLogin,
} from "@dl/paths-errors/internal";
import { expect, test } from "vitest";

test.each(TRANSPORT_SCHEMES)("a URL of %s is parsed, has a port, and is stored without its password", (scheme) => {
  const url = `${scheme.toUpperCase()}://ann:se@cret@example.com/a@b`;
  expect(defaultPortOf(parseDownloadUrl(url))).toBeGreaterThan(0);
  expect(withoutLogin(url)).toMatch(/^\w+:\/\/(ann@)?example\.com\/a@b$/);
  expect(serviceSchemeOf(url)).toBeUndefined();
});

test("a service's address has no login, whatever it holds", () => {
  expect(withoutLogin("gs://bucket@example.com/a")).toBe("gs://bucket@example.com/a");
  expect(["HF://a/b", "doi:10.1/a", "hf:a", "magnet:?xt=a"].map(serviceSchemeOf)).toEqual([
    "hf",
    "doi",
    undefined,
    undefined,
  ]);
});
