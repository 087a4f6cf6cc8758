import {
  classifyHttpStatus,
  DOWNLOAD_ERROR_CODES,
  DownloadError,
  isDownloadError,
  parseChecksum,
  parseHttpUrl,
  redactText,
  redactUrl,
  toDownloadError,
} from "@dl/paths-errors";
import fc from "fast-check";
import { expect, test, vi } from "vitest";

test("the retryable codes are those that time or a fresh link can cure", () => {
  const retryable = DOWNLOAD_ERROR_CODES.filter((code) => new DownloadError(code, "").retryable);
  expect(retryable.join(" ")).toBe(
    "network dns tls timeout stalled http_server rate_limited url_expired pending interrupted",
  );
});

test.each([
  ["pending", [202]],
  ["auth", [401]],
  ["forbidden", [403]],
  ["not_found", [404]],
  ["url_expired", [410]],
  ["rate_limited", [429]],
  ["http_server", [500, 503, 522]],
  ["http_client", [204, 205, 302, 304, 400, 416]],
])("%s is the code for HTTP %j", (code, statuses) => {
  expect(new Set(statuses.map(classifyHttpStatus))).toEqual(new Set([code]));
});

test("an error from another copy of the package is recognised, and a look-alike is not", async () => {
  vi.resetModules();
  const copy = await import("@dl/paths-errors");
  expect(copy.DownloadError).not.toBe(DownloadError);
  expect(isDownloadError(new copy.DownloadError("dns", ""))).toBe(true);
  expect([null, "dns", { name: "DownloadError", code: "dns" }].some(isDownloadError)).toBe(false);
});

test("any thrown value gets a code and a message that is safe to show", () => {
  expect(toDownloadError(Object.assign(new Error("full"), { code: "ENOSPC" })).code).toBe("disk_full");
  expect(toDownloadError("at https://a.example/x?sig=1 \u001b[2J").message).toBe(
    "at https://a.example/x?sig=*** \ufffd[2J",
  );
});

test("a secret in a URL's login, query or fragment never survives redaction", () => {
  const shapes = ["S@h/", "u:S@h/a", "u:p@S@h/", "h/?a=S", "h/?S", "h/?S==", "h/?a=1&b=S=", "h/#S", "h/?a=b/c@S"];
  fc.assert(
    fc.property(fc.constantFrom(...shapes), fc.stringMatching(/^Z[\w%.-]{5,40}$/), (shape, secret) => {
      const url = `https://${shape.replace("S", secret)}`;
      expect(redactUrl(url) + redactText(`Cannot fetch ${url} today`)).not.toContain("Z");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ["https://u:Z1/Z2@a.example/f?sig=Z", "https://***@a.example/f?sig=***"],
  ["https://u:/Z@a.example:8443/f", "https://***@a.example:8443/f"],
  ["https://u:12/Z@a.example/f", "https://***@a.example/f"],
  ["ftp://u:Z@Z/Z@Z/Z@a.example/f", "ftp://***@a.example/f"],
  ["https://u:Z#Z/Z?Z@a.example/f?to=x@y.example&sig=Z", "https://***@a.example/f?to=***&sig=***"],
  ["https://a.example:8443/@scope/logo@2x.png", "https://a.example:8443/@scope/logo@2x.png"],
  ["magnet:?xt=urn:btih:AB&dn=a&tr=http://t.example/Z", "magnet:?xt=urn:btih:AB&dn=a&tr=***"],
  ["hf://owner/name@main/f", "hf://owner/name@main/f"],
])("%s is shown as %s", (url, shown) => {
  expect(redactUrl(url)).toBe(shown);
});

test("a digest's algorithm comes from its name or its length", () => {
  expect(parseChecksum(` ${"AB".repeat(16)}\n`)).toEqual({ algorithm: "md5", hex: "ab".repeat(16) });
  expect(parseChecksum("0".repeat(64), "SHA-256").algorithm).toBe("sha256");
  expect(() => parseChecksum("0".repeat(32), "sha256")).toThrow("not a valid sha256 digest");
  expect(() => parseChecksum("0".repeat(8), "adler32")).toThrow("not a supported");
  expect(() => parseChecksum("0".repeat(8))).toThrow("not a valid hex digest");
  expect(() => parseChecksum(`md5:${"0".repeat(32)}`, "sha256")).toThrow("not a valid sha256 digest");
});

test("a digest reads the same in each way that publishers write it", () => {
  const names = {
    md5: ["MD5", "MD5Sum"],
    sha1: ["SHA-1"],
    sha256: ["sha256", "sha2-256", "SHA_256"],
    crc32c: ["CRC32C"],
  };
  const lengths = { md5: 16, sha1: 20, sha256: 32, crc32c: 4 };
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(names)), fc.uint8Array({ minLength: 32 }), (algorithm, random) => {
      const bytes = Buffer.from(random.subarray(0, lengths[algorithm]));
      const hex = bytes.toString("hex");
      for (const value of [hex, hex.toUpperCase(), bytes.toString("base64")]) {
        const forms = names[algorithm].flatMap((name) => [`${name}:${value}`, `${name}=${value}`]);
        if (algorithm !== "crc32c") forms.push(value, `${algorithm}-${value}`);
        for (const form of forms) expect(parseChecksum(form), form).toEqual({ algorithm, hex });
      }
    }),
    { seed: 1 },
  );
});

test("only http and https URLs are accepted, and a refusal quotes no secret", () => {
  expect(parseHttpUrl("b", "HTTPS://example.com/a/").href).toBe("https://example.com/a/b");
  expect(() => parseHttpUrl("ftp://u:p@example.com/a")).toThrow("ftp://***@example.com/a uses ftp");
  expect(() => parseHttpUrl("example.com/a?key=1")).toThrow('"example.com/a?key=***" is not a URL');
  expect(() => parseHttpUrl("sftp://ann@host:data/a")).toThrow(
    expect.objectContaining({ hint: expect.stringContaining("Only a port") }),
  );
});
