import { once } from "node:events";
import { readFileSync } from "node:fs";
import { constants, createSecureServer } from "node:http2";
import https from "node:https";
import { basename, join } from "node:path";
import tls from "node:tls";
import {
  cleanUp,
  gate,
  hasPrograms,
  KiB,
  MiB,
  makeCertificates,
  onCleanUp,
  startMicrosocks,
  startNginx,
  startTinyproxy,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { expectFailure, expectFile, runAll } from "../hazards/support.js";

afterAll(cleanUp);

const { NGHTTP2_CANCEL, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;
const filesOf = (count, size = 4 * KiB) => Array.from({ length: count }, (_, seed) => testFile(size, { seed }));
const pause = (ms = 5) => new Promise((resolve) => setTimeout(resolve, ms));

async function expectAll(results, files) {
  for (const [index, result] of results.entries()) await expectFile(result, files[index]);
}

describe.skipIf(!hasPrograms("openssl"))("over HTTP/2", () => {
  let identity = {};
  let options = {};
  beforeAll(() => {
    const { key, chain, ca } = makeCertificates();
    identity = { key: readFileSync(key), cert: readFileSync(chain) };
    options = { ca: readFileSync(ca, "utf8"), connectionsPerHost: 2, pipeline: 8, retries: 0 };
  });

  async function listen(server, files) {
    const sockets = new Set();
    server.on("secureConnection", (socket) => sockets.add(socket.on("error", () => {})));
    onCleanUp(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { sockets, urls: files.map((_, index) => `https://127.0.0.1:${server.address().port}/${index}`) };
  }

  /** Serves `files` in both versions. `overHttp2` answers in place of `send` in one of them. */
  async function startSite(files, overHttp2 = ({ send }) => send(), settings = {}) {
    const site = { requests: [], open: 0, busiest: 0 };
    const server = createSecureServer({ ...identity, allowHTTP1: true, settings }, async (request, response) => {
      const { method, httpVersion, headers, stream } = request;
      const index = Number.parseInt(request.url.slice(1), 10);
      const bytes = files[index].bytes();
      const count = site.requests.push({ index, method, httpVersion, headers });
      site.busiest = Math.max(site.busiest, ++site.open);
      await pause();
      site.open--;
      const start = (more) => response.writeHead(200, { "content-length": bytes.length, etag: '"1"', ...more });
      const send = (more) => start(more).end(method === "HEAD" ? undefined : bytes);
      if (!stream) send();
      else if (!stream.destroyed && !stream.closed)
        overHttp2({ index, count, bytes, start, send, response, stream, session: stream.session });
    });
    server.on("stream", (stream) => stream.on("error", () => {}));
    site.versions = () => [...new Set(site.requests.map(({ httpVersion }) => httpVersion))];
    return Object.assign(site, { server }, await listen(server, files));
  }

  test("each connection carries that many HTTP/2 streams, and a re-run's checks too", async () => {
    const files = filesOf(40);
    const full = gate();
    const site = await startSite(files, ({ count, send }) => {
      if (count === 16) full.open();
      void full.opened.then(() => send({ "last-modified": new Date(0).toUTCString() }));
    });
    const results = await runAll(site.urls, options);
    await expectAll(results, files);
    expect(site.sockets.size).toBe(2);
    expect(site.busiest).toBeLessThanOrEqual(16);
    const jobs = site.urls.map((url) => ({ url, ifExists: "update" }));
    const again = await runAll(jobs, { ...options, folder: results[0].folder });
    expect(new Set(again.map(({ status }) => status))).toEqual(new Set(["skipped"]));
    expect(site.versions()).toEqual(["2.0"]);
  });

  test("HTTP/2 is not offered at a depth of 1", async () => {
    const site = await startSite(filesOf(3));
    await runAll(site.urls, { ...options, pipeline: 1 });
    expect(site.versions()).toEqual(["1.1"]);
  });

  test("a host without HTTP/2 is pipelined, on the connections that asked", async () => {
    const files = filesOf(24);
    const server = https.createServer(identity, ({ url }, response) => response.end(files[url.slice(1)].bytes()));
    const { urls, sockets } = await listen(server, files);
    await expectAll(await runAll(urls, options), files);
    expect(sockets.size).toBe(2);
  });

  test("a low stream limit is kept", async () => {
    const files = filesOf(20);
    const site = await startSite(files, undefined, { maxConcurrentStreams: 2 });
    await expectAll(await runAll(site.urls, options), files);
    expect(site.busiest).toBeLessThanOrEqual(4);
    expect(site.versions()).toEqual(["2.0"]);
  });

  test("streams that were begun before a GOAWAY are finished, and no file is asked for twice", async () => {
    const files = filesOf(40);
    const site = await startSite(files);
    site.server.on("stream", ({ id, session }) => id === 9 && session.close());
    await expectAll(await runAll(site.urls, options), files);
    expect(site.requests).toHaveLength(40);
    expect(site.versions()).toEqual(["2.0"]);
  });

  test("refused streams are asked for again", async () => {
    const files = filesOf(40);
    const site = await startSite(files, ({ count, stream, send }) =>
      count % 7 === 3 && count < 30 ? stream.close(NGHTTP2_REFUSED_STREAM) : send(),
    );
    await expectAll(await runAll(site.urls, options), files);
    expect(site.versions()).toEqual(["2.0"]);
  });

  test.each([
    ["refuses every stream", ({ stream }) => stream.close(NGHTTP2_REFUSED_STREAM)],
    ["demands HTTP/1.1", ({ stream }) => stream.close(NGHTTP2_HTTP_1_1_REQUIRED)],
    ["cancels every stream", ({ stream }) => stream.close(NGHTTP2_CANCEL)],
    ["goes away with an error", ({ session }) => session.goaway(NGHTTP2_INTERNAL_ERROR)],
    ["hangs up", ({ session }) => session.destroy()],
    ["never answers", () => {}],
  ])("a host that %s gets HTTP/1.1, with no retry spent", async (_, misbehave) => {
    const files = filesOf(20);
    const site = await startSite(files, misbehave);
    const timeoutSeconds = _ === "never answers" ? 1.5 : 30;
    await expectAll(await runAll(site.urls, { ...options, timeoutSeconds }), files);
    expect(site.versions()).toContain("1.1");
  });

  test("a host that agrees to HTTP/2 and then speaks 1.1 gets 1.1", async () => {
    const files = filesOf(6);
    const server = tls.createServer({ ...identity, ALPNProtocols: ["h2", "http/1.1"] }, (socket) =>
      socket.on("data", (data) => {
        if (socket.alpnProtocol === "h2") return socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
        for (const index of String(data).match(/(?<=^GET \/)\d+/gm)) {
          socket.write(`HTTP/1.1 200 OK\r\ncontent-length: ${files[index].size}\r\n\r\n`);
          socket.write(files[index].bytes());
        }
      }),
    );
    await expectAll(await runAll((await listen(server, files)).urls, options), files);
  });

  describe.each([
    ["with a length", {}],
    ["without", { "content-length": undefined }],
  ])("half a body %s is never taken for the file", (_, headers) => {
    test.each([
      ["its stream is dropped", ({ stream }) => stream.destroy()],
      ["its stream fails", ({ stream }) => stream.destroy(new Error("upstream"))],
      ["its session ends", ({ session }) => session.destroy()],
      [
        "its socket closes",
        (_, sockets) => [...sockets].filter((each) => each.alpnProtocol === "h2").map((each) => each.destroy()),
      ],
    ])("when %s", async (_, cut) => {
      const files = filesOf(6);
      const site = await startSite(files, (call) => {
        call.stream.respond({ "content-length": call.bytes.length, ...headers });
        call.stream.write(call.bytes.subarray(0, 1000), () => pause().then(() => cut(call, site.sockets)));
      });
      await expectAll(await runAll(site.urls, { ...options, retries: 2 }), files);
    });
  });

  test("a body that stalls only over HTTP/2 is asked for again over 1.1", async () => {
    const files = filesOf(2);
    const site = await startSite(files, ({ index, start, send }) => (index === 0 ? start() : send()));
    await expectAll(await runAll(site.urls, { ...options, retries: 1, stallSeconds: 0.3 }), files);
  });

  test("bodies with no length, with trailers, or empty are whole", async () => {
    const files = [...filesOf(4, 100 * KiB), testFile(0)];
    const site = await startSite(files, ({ index, bytes, response }) => {
      if (index % 2) response.addTrailers({ "x-done": "1" });
      response.end(bytes);
    });
    await expectAll(await runAll(site.urls, { ...options, rate: 2 * MiB }), files);
    expect(site.versions()).toEqual(["2.0"]);
  });

  test("errors, redirects and names outside ASCII are read as over HTTP/1.1", async () => {
    const files = filesOf(3);
    const raw = (text) => Buffer.from(text).toString("latin1");
    const redirected = gate();
    const site = await startSite(files, ({ index, response, send }) => {
      if (index === 0) return void redirected.opened.then(() => response.writeHead(404).end("gone"));
      if (index === 1) return void response.writeHead(302, { location: raw("/2é") }).end("elsewhere");
      redirected.open();
      send({ "content-disposition": raw('attachment; filename="é.bin"') });
    });
    const folder = tempFolder();
    const to = ({ filename }) => join(folder, filename);
    const [missing, moved] = await runAll([site.urls[0], { url: site.urls[1], to }], options);
    expectFailure(missing, "not_found");
    expect(basename(moved.path)).toBe("é.bin");
    expect(site.requests.at(-1).headers[":path"]).toBe("/2%C3%A9");
  });

  describe("with no `pipeline`", () => {
    const usual = () => ({ ca: options.ca, connectionsPerHost: undefined, usualConnections: 2 });

    test("small files share the allowed connections, within the server's limit on streams", async () => {
      const files = filesOf(80);
      const site = await startSite(files, undefined, { maxConcurrentStreams: 5 });
      await expectAll(await runAll(site.urls, usual()), files);
      expect(site.versions()).toEqual(["2.0"]);
      expect(site.sockets.size).toBeLessThanOrEqual(2);
      expect(site.busiest).toBeGreaterThan(2);
      expect(site.busiest).toBeLessThanOrEqual(10);
    });

    test.each([{ connectionsPerHost: 2 }, { rate: 100 * MiB }, { requestsPerSecond: 1000 }, { pipeline: 1 }])(
      "%j means one request on each connection",
      async (given) => {
        const files = filesOf(12);
        const site = await startSite(files);
        await expectAll(await runAll(site.urls, { ...usual(), ...given }), files);
        expect(site.versions()).toEqual(["1.1"]);
      },
    );

    /** Refuses, in the way given, a request that comes while `most` are being served. */
    async function startLimited(files, most, refuse, create = createSecureServer) {
      const site = { open: 0, refused: 0 };
      const server = create({ ...identity, allowHTTP1: true }, async ({ url }, response) => {
        if (site.open >= most) {
          site.refused++;
          return refuse(response);
        }
        site.open++;
        await pause(10);
        site.open--;
        response.end(files[url.slice(1)].bytes());
      });
      return Object.assign(site, await listen(server, files));
    }

    test.each([
      [403, {}],
      [503, {}],
      [509, {}],
      [429, { "retry-after": "3600" }],
    ])("a %i %j for a third stream costs no retry, and is not provoked again and again", async (status, headers) => {
      const files = filesOf(70);
      const site = await startLimited(files, 2, (response) => response.writeHead(status, headers).end("Too many"));
      await expectAll(await runAll(site.urls, { ...usual(), retries: 0 }), files);
      expect(site.refused).toBeGreaterThan(0);
      expect(site.refused).toBeLessThan(files.length / 4);
    });

    test("a server that allows two downloads, and spends a link on a refusal too, loses none", async () => {
      const [files, spent] = [filesOf(60), new Set()];
      let open = 0;
      const server = createSecureServer({ ...identity, allowHTTP1: true }, async ({ url }, response) => {
        if (spent.has(url)) return response.writeHead(410).end();
        spent.add(url);
        if (open >= 2) return response.writeHead(429).end();
        open++;
        await pause();
        open--;
        response.end(files[url.slice(1)].bytes());
      });
      await expectAll(await runAll((await listen(server, files)).urls, usual()), files);
    });

    test.each([
      ["a 503", (response) => response.writeHead(503).end()],
      ["a reset", (response) => response.destroy()],
    ])("%s for a fifth connection costs no retry", async (_, refuse) => {
      const files = filesOf(40);
      const site = await startLimited(files, 4, refuse, https.createServer);
      await expectAll(await runAll(site.urls, { ...usual(), usualConnections: 32, retries: 0 }), files);
    });

    test("a file that is forbidden among few too fails, and leaves the others their streams", async () => {
      const files = filesOf(80);
      const site = await startSite(files, ({ index, response, send }) => {
        if (index !== 10) return send();
        site.busiest = 0;
        response.writeHead(403).end();
      });
      const results = await runAll(site.urls, { ...usual(), retries: 0 });
      expectFailure(results[10], "forbidden");
      await expectAll(results.toSpliced(10, 1), files.toSpliced(10, 1));
      expect(site.requests.filter(({ index }) => index === 10).length).toBeLessThanOrEqual(2);
      expect(site.busiest).toBeGreaterThan(4);
    });

    test.each([403, 404, 421, 502, 505])("a host that answers every stream with %i gets HTTP/1.1", async (status) => {
      const files = filesOf(20);
      const site = await startSite(files, ({ response }) => response.writeHead(status).end());
      await expectAll(await runAll(site.urls, { ...usual(), retries: 0 }), files);
      expect(site.requests.filter(({ httpVersion }) => httpVersion === "2.0").length).toBeLessThan(10);
    });

    test("a stream does not time out while the server works through another connection's", async () => {
      const files = filesOf(16);
      const byConnection = new Map();
      // Time stands still until all are sent, so that a busy machine does not put one far ahead of another.
      const stopped = vi.spyOn(performance, "now").mockReturnValue(performance.now());
      onTestFinished(() => stopped.mockRestore());
      const site = await startSite(files, async ({ session, send }) => {
        byConnection.set(session, [...(byConnection.get(session) ?? []), send]);
        const sends = [...byConnection.values()].flat();
        if (sends.length < files.length) return;
        stopped.mockRestore();
        for (const each of sends) await pause(150).then(() => each());
      });
      await expectAll(await runAll(site.urls, { ...options, timeoutSeconds: 1 }), files);
      expect(site.requests).toHaveLength(16);
    });

    test("a stream that waits behind its siblings is not taken for silent", async () => {
      const files = filesOf(24);
      let turn = Promise.resolve();
      const site = await startSite(files, ({ bytes, start }) => {
        const response = start();
        response.write(bytes.subarray(0, KiB));
        turn = turn.then(() => pause(120)).then(() => response.end(bytes.subarray(KiB)));
      });
      await expectAll(await runAll(site.urls, { ...usual(), usualConnections: 1, pipeline: 24 }), files);
      expect(site.requests).toHaveLength(24);
    });
  });

  test("a large file among small ones is read on its stream", async () => {
    const files = filesOf(40).with(5, testFile(3 * MiB));
    const site = await startSite(files);
    await expectAll(await runAll(site.urls, options), files);
    const versionsOf = (wanted) =>
      site.requests.filter(({ index }) => index === wanted).map((each) => each.httpVersion);
    expect(versionsOf(5)[0]).toBe("2.0");
    expect(site.requests.filter(({ index, headers }) => index === 5 && !headers.range)).toHaveLength(1);
    expect(versionsOf(39)).toEqual(["2.0"]);
  });

  describe("a server that speaks only HTTP/2", () => {
    async function startOnly(file, answer) {
      const server = createSecureServer(identity, (request, response) => {
        const [start = 0, last = file.size - 1] = request.headers.range?.match(/\d+/g).map(Number) ?? [];
        const range = request.headers.range && { "content-range": `bytes ${start}-${last}/${file.size}` };
        const headers = { etag: file.etag, "accept-ranges": "bytes", "content-length": last + 1 - start, ...range };
        request.stream.on("error", () => {});
        answer(response.writeHead(range ? 206 : 200, headers), file.bytes(start, last + 1));
      });
      return (await listen(server, [file])).urls[0];
    }

    test.each([
      [1, 1],
      [8, 1],
      [1, 4],
    ])("serves a large file through a reset, at a depth of %i on %i threads", async (pipeline, threads) => {
      const file = testFile(6 * MiB);
      let count = 0;
      const url = await startOnly(file, (response, bytes) =>
        count++ > 0 ? response.end(bytes) : response.write(bytes.subarray(0, MiB), () => response.stream.destroy()),
      );
      const [result] = await runAll([url], { ...options, pipeline, threads, retries: 2 });
      await expectFile(result, file);
      expect(result.fetchedBytes).toBe(file.size);
    });

    test("fails a file whose every stream it resets", async () => {
      const server = createSecureServer(identity).on("stream", (stream) =>
        stream.on("error", () => {}).close(NGHTTP2_REFUSED_STREAM),
      );
      const [result] = await runAll((await listen(server, filesOf(1))).urls, { ...options, pipeline: 1 });
      expectFailure(result, "network");
    });
  });

  test("a rate holds back the server, and not only the disk", async () => {
    const files = filesOf(4, 200 * KiB);
    const site = await startSite(files, ({ start, bytes, response }) => {
      start();
      response.end(bytes, () => sentAtMs.push(performance.now()));
    });
    const sentAtMs = [];
    const startedAtMs = performance.now();
    await expectAll(await runAll(site.urls, { ...options, pipeline: 64, rate: MiB }), files);
    expect(Math.max(...sentAtMs) - startedAtMs).toBeGreaterThan(350);
    expect(performance.now() - startedAtMs).toBeGreaterThan(600);
    expect(site.versions()).toEqual(["2.0"]);
  });

  test("a busy connection is given up to a host that has none", async () => {
    const files = filesOf(60, 10);
    let askedBeforeOther = Infinity;
    const other = await startSite([files[0]], ({ send }) => {
      askedBeforeOther = busy.requests.length;
      send();
    });
    const busy = await startSite(files, ({ index, response, send }) =>
      index === 0 ? response.writeHead(302, { location: other.urls[0] }).end() : send(),
    );
    await expectAll(await runAll(busy.urls, { ...options, maxConnections: 1, pipeline: 4 }), files);
    expect(askedBeforeOther).toBeLessThan(files.length);
  });

  test("cancelling one stream leaves the others and their connection", async () => {
    const files = filesOf(4);
    const release = gate();
    const site = await startSite(files, ({ start, response, bytes }) => {
      start().write(bytes.subarray(0, 10));
      void release.opened.then(() => response.end(bytes.subarray(10)));
    });
    const downloader = createDownloader({ ...options, proxy: false, connectionsPerHost: 1 });
    const folder = tempFolder();
    const transfers = site.urls.map((url, index) => downloader.add({ url, to: join(folder, `${index}`) }));
    await waitFor(() => site.requests.length === 4 && site.open === 0);
    transfers[1].cancel();
    release.open();
    await downloader.close();
    const outcomes = await Promise.all(transfers.map(({ outcome }) => outcome));
    expect(outcomes.map(({ status }) => status)).toEqual(["downloaded", "cancelled", "downloaded", "downloaded"]);
    expect(site.sockets.size).toBe(1);
  });

  for (const [program, start] of Object.entries({ tinyproxy: startTinyproxy, microsocks: startMicrosocks })) {
    test.skipIf(!hasPrograms(program))(`HTTP/2 goes through ${program}`, async () => {
      const files = filesOf(10);
      const [site, proxy] = [await startSite(files), await start()];
      await expectAll(await runAll(site.urls, { ...options, proxy: proxy.url }), files);
      expect(site.versions()).toEqual(["2.0"]);
      await waitFor(() => proxy.log().includes(new URL(site.urls[0]).port));
    });
  }

  test.skipIf(!hasPrograms("nginx")).each([
    ["as it comes", ""],
    ["that ends a connection after 7 requests", "keepalive_requests 7;"],
    ["that takes 2 streams", "http2_max_concurrent_streams 2;"],
  ])("nginx %s serves every file once, over HTTP/2", async (_, directives) => {
    const [files, root] = [filesOf(40, 20 * KiB), tempFolder()];
    for (const [index, file] of files.entries()) writeInto(root, `${index}`, file.bytes());
    const nginx = await startNginx({ root, http2: true, directives });
    const urls = files.map((_, index) => `${nginx.https}/${index}`);
    await expectAll(await runAll(urls, { ...options, ca: readFileSync(nginx.certificates.ca, "utf8") }), files);
    await waitFor(() => nginx.requests().length >= 40);
    expect(nginx.requests().map(({ protocol }) => protocol)).toEqual(Array(40).fill("HTTP/2.0"));
  });
});
