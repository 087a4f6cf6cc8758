import { createFilter, openListing } from "@dl/sources";
import { onCleanUp, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { vi } from "vitest";

// Whatever the code under test gets wrong, a request or redirect to a real service ends at a closed loopback port.
for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, "http://127.0.0.1:1");
vi.stubEnv("no_proxy", "127.0.0.1");

/** Each file holds its own path, so that fetching the wrong one shows. */
export const filesAt = (...paths) => new Map(paths.map((path) => [path, testFile(`content of ${path}\n`)]));

/** Lists an address to its end. The real environment's tokens are not seen. */
export async function list(address, { include, exclude, env, fetch, ...options } = {}) {
  const downloader = createDownloader({ retries: 0 });
  onCleanUp(() => downloader.close());
  const read = (url, request) => downloader.read(url, request);
  const listing = await openListing(address, {
    fetch: fetch ? (url, request) => read(fetch(url), request) : read,
    filter: createFilter({ include, exclude }),
    env: { HOME: tempFolder(), ...env },
    ...options,
  });
  const entries = [];
  for await (const entry of listing.entries) entries.push(entry);
  entries.sort((left, right) => (left.path < right.path ? -1 : 1));
  async function bytesOf(entry) {
    const { url, headers } = listing.authorize(entry.url);
    return (await read(url, { headers, maxBytes: 1e6 })).body;
  }
  const problems = listing.problems.map(({ message }) => message);
  return { ...listing, entries, problems, paths: entries.map(({ path }) => path), bytesOf };
}
