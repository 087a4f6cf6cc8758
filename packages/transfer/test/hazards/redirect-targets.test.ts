import { once } from "node:events";
import { join } from "node:path";
import { cleanUp, gate, KiB, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFile, now, runAll, simulateDownloader, sleep } from "../simulation.js";

afterEach(cleanUp);

const file = testFile(10);
const startServing = () => simulateOrigin({ fallback: ({ send }) => send(file) });

test.each([
  ["never answers", () => {}],
  ["names a long wait", ({ reply }) => reply(429, { "retry-after": "500" })],
])("a redirect to a host that %s holds up no other file of the host that redirects", async (_, fallback) => {
  const [stuck, healthy] = [await simulateOrigin({ fallback }), await startServing()];
  const portal = await simulateOrigin({
    fallback: ({ path, redirect }) => redirect((path === "/last" ? healthy : stuck).url(path)),
  });
  const [stop, folder] = [new AbortController(), tempFolder()];
  const downloader = simulateDownloader({
    connectionsPerHost: 2,
    signal: stop.signal,
  });
  const add = (name) => downloader.add({ url: portal.url(`/${name}`), to: join(folder, name) });
  for (const name of "abcde") add(name);
  const startMs = now();
  const { status } = await add("last").outcome;
  expect(now() - startMs).toBeLessThan(5000);
  stop.abort();
  await downloader.close();
  expect(status).toBe("downloaded");
});

test("links that work once may lead to a host that has a login and serves the files itself", async () => {
  const allRedirected = gate();
  const store = await simulateOrigin({ fallback: ({ send }) => allRedirected.opened.then(() => send(file)) });
  const portal = await simulateOrigin();
  const urls = ["/a", "/b", "/c"].map((path) =>
    portal.route(path, ({ index, redirect, reply }) => {
      if (portal.requests.length === 3) void sleep(50).then(allRedirected.open);
      return index === 0 ? redirect(store.url(path)) : reply(410);
    }),
  );
  const options = { hostHeaders: { [store.host]: { authorization: "Bearer 1" } } };
  for (const result of await runAll(urls, options)) await expectFile(result, file);
});

test("a signed target that expires while it waits for a connection is resolved again", async () => {
  const [isTaken, hasExpired] = [gate(), gate()];
  const [portal, store] = [await simulateOrigin(), await startServing()];
  store.route("/expired", ({ reply }) => reply(410));
  store.route("/slow", async ({ send }) => {
    isTaken.open();
    await hasExpired.opened;
    await send(file);
  });
  const slow = portal.route("/slow", ({ redirect }) => redirect(store.url("/slow")));
  const signed = portal.route("/signed", async ({ index, redirect, request, response }) => {
    if (index > 0) return redirect(store.url("/fresh"));
    await isTaken.opened;
    // The client hangs up on so long a body, which shows that it has moved on to the target.
    response.writeHead(302, { location: store.url("/expired") }).write(Buffer.alloc(65 * KiB));
    await once(request.socket, "close").catch(() => {});
    await sleep(1100);
    hasExpired.open();
  });
  const jobs = [slow, signed].map((url) => ({ url, connections: 1 }));
  const options = { hostLimits: { [store.host]: { connections: 1 } } };
  for (const result of await runAll(jobs, options)) await expectFile(result, file);
});
