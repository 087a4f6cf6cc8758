import { createFilter, openListing } from "@dl/sources";
import { onCleanUp, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { vi } from "vitest";

// Whatever the code under test gets wrong, a request or redirect to a real service ends at a closed loopback port.
for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, "http://127.0.0.1:1");
vi.stubEnv("no_proxy", "127.0.0.1");

/** Each file holds its own path, so that fetching the wrong one shows. */
export const filesAt = (...paths) => new Map(paths.map((path) => [path, testFile(`content of ${path}\n`)]));

/** Lists an address to its end. The real environment's tokens are not seen. `fetch` may send a request elsewhere. */
export async function list(address, { include, exclude, env, fetch, proxy, ...options } = {}) {
  const downloader = createDownloader({ retries: 0, proxy });
  onCleanUp(() => downloader.close());
  async function rerouted(url, { authorize, ...request }) {
    const { headers } = (await authorize?.(url)) ?? {};
    return downloader.read(fetch(url), { ...request, headers: { ...headers, ...request.headers } });
  }
  const listing = await openListing(address, {
    fetch: fetch ? rerouted : downloader.read,
    filter: createFilter({ include, exclude }),
    env: { HOME: tempFolder(), ...env },
    ...options,
  });
  const entries = [];
  for await (const entry of listing.entries) entries.push(entry);
  entries.sort((left, right) => (left.path < right.path ? -1 : 1));
  const bytesOf = async ({ url }) => (await downloader.read(url, { authorize: listing.authorize, maxBytes: 1e6 })).body;
  const problems = listing.problems.map(({ message }) => message);
  return { ...listing, entries, problems, paths: entries.map(({ path }) => path), bytesOf, downloader };
}
