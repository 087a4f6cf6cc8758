import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import {
  cleanUp,
  hasPrograms,
  MiB,
  makeCertificates,
  onCleanUp,
  sha256At,
  startOrigin,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { BROWSERS, openPage, openTab } from "./browser.js";
import { heldFile, queueOf, startServer } from "./harness.js";

afterEach(cleanUp);

const PAUSED = { status: "queued", paused: true };
const FAILED = { status: "failed", error: { code: "not_found", message: "Gone." } };

/** Serves `port` under /downloads, and strips that prefix. While `isSuspended`, it answers nothing. */
async function startProxy(port: number) {
  const state = { isSuspended: false, url: "" };
  const proxy = createServer((incoming, outgoing) => {
    if (state.isSuspended) return;
    const { method, headers, url } = incoming;
    if (!url.startsWith("/downloads")) return outgoing.writeHead(404).end();
    const path = url.replace(/^\/downloads\/?/, "/");
    const forwarded = request({ host: "127.0.0.1", port, method, headers, path }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.writeHead(502).end("Bad Gateway")));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => proxy.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${proxy.address().port}/downloads` });
}

async function startTlsFront(port: number, { certFile, keyFile }) {
  const front = createTlsServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, (socket) =>
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => void front.close());
  return `https://127.0.0.1:${front.address().port}`;
}

for (const [program, launch] of Object.entries(BROWSERS)) {
  describe.skipIf(!hasPrograms(program))(`in ${program}`, () => {
    let browser: Browser;
    let firstTab: Page;
    beforeAll(async () => {
      browser = await launch();
      firstTab = await openTab(browser);
    });
    afterAll(() => browser.close());
    const open = (url, viewport?) => openPage(firstTab, url, viewport);

    test.skipIf(!hasPrograms("openssl"))("over HTTPS, the keyboard sees an HTTPS download through", async () => {
      const { ca, chain, key } = makeCertificates();
      const tls = { certFile: chain, keyFile: key };
      const { server, origin, dir } = await startServer({ tls, ca: readFileSync(ca, "utf8") });
      const { file, release } = heldFile(origin, "/big.bin");
      const url = `${await startTlsFront(origin.port, tls)}/big.bin`;
      const { page, button, sees, reads, problems } = await open(server.pageUrl);
      await page.getByLabel("Add downloads").fill(url);
      await page.keyboard.press("Control+Enter");
      await sees(/Downloading 50% · 2.0 MiB of 4.0 MiB/);
      const strip = page.getByRole("progressbar", { name: "big.bin" });
      expect(await strip.getAttribute("aria-valuenow")).toBe("50");
      expect(await strip.locator("path").evaluate((path) => path.getBBox().width)).toBe(500);
      await page.getByLabel("Rate limit").fill("12.5");
      await page.keyboard.press("Enter");
      await reads("Limits set.");
      await button("Pause big.bin").press("Enter");
      await sees(/Paused 50%/);
      release();
      await page.keyboard.press("Enter");
      await sees(/Done 4.0 MiB/);
      expect(await sha256At(join(dir, "big.bin"))).toBe(file.sha256());
      expect(await page.evaluate(() => document.activeElement.tagName)).toBe("LI");
      expect(page.url()).not.toContain(server.secret);
      await page.reload();
      expect(await page.getByLabel("Rate limit").inputValue()).toBe("12.5");
      expect(problems).toEqual([]);
    });

    test("a double click removes one row, which can be put back, and no row moves under the pointer", async () => {
      const { server, origin, call, stored } = await startServer({ maxFiles: 1 });
      await call("addUri", [heldFile(origin, "/first").url]);
      for (const name of ["a", "b", "c"]) await call("addUri", [origin.url(`/${name}`)]);
      const { page, button, row, sees, names } = await open(server.pageUrl);
      await sees(/Downloading 50%/);
      const topOfB = () => button("Remove b").evaluate((element) => element.getBoundingClientRect().top + scrollY);
      const before = Math.round(await topOfB());
      await button("Remove a").dblclick({ delay: 150 });
      await sees(/^a.*Removed/);
      expect([stored().length, Math.round(await topOfB())]).toEqual([3, before]);
      await button("Undo removing a").click();
      await button("Go next c").click();
      await row(/^c.*starts next/).waitFor();
      expect(await names()).toEqual(["first", "a", "b", "c"]);
      await page.getByRole("radio", { name: "Waiting" }).check();
      await expect.poll(names, { timeout: 20_000 }).toEqual(["c", "a", "b"]);
    });

    test("it asks before a pause or a removal loses progress, and says when it is retrying", async () => {
      const { server, call, stored } = await startServer();
      const origin = await startOrigin({ port: await unusedPort() });
      const hold = { afterBytes: 2 * MiB, until: new Promise(() => {}) };
      await call("addUri", [origin.serve("/whole.bin", testFile(4 * MiB), { ignoreRange: true, hold })]);
      const { button, sees, answer } = await open(server.pageUrl);
      await sees(/Downloading 50%/);
      for (const name of ["Pause whole.bin", "Pause all"]) {
        expect(await answer("dismiss", () => button(name).click())).toMatch(/cannot be resumed.* 2.0 MiB/);
      }
      expect(await answer("dismiss", () => button("Remove whole.bin").click())).toMatch(/deletes the 2.0 MiB/);
      expect(stored()).toMatchObject([{ status: "downloading" }]);
      await answer("accept", () => button("Pause whole.bin").click());
      await button("Resume whole.bin").click();
      await sees(/Downloading 50%/);
      await origin.stop();
      await sees(/Connection refused, retrying/);
    });

    test("each line of a paste gets its verdict, and a bad URL can be seen, copied and corrected", async () => {
      const { server, origin, dir } = await startServer();
      const { page, button, sees, reads } = await open(server.pageUrl);
      const [a, b, typo] = ["/a", "/b", "/Quarterly%20Budgt.xlsx"].map((path) => origin.url(path));
      const box = page.getByLabel("Add downloads");
      await box.fill(`${a}, ${b}\n- ${typo}\n${a}\nMy list\ngopher://127.0.0.1/x`);
      await button("Add").click();
      for (const text of ["Added 3", "A duplicate of line 1", /"My list" is not a URL/, /gopher.* is not supported/]) {
        await reads(text);
      }
      expect(await box.inputValue()).toBe("My list\ngopher://127.0.0.1/x");
      await page.getByRole("searchbox").fill("quarterly budgt");
      await button("Edit URL for Quarterly Budgt.xlsx").click();
      await sees(`In ${dir}`);
      await button("Copy URL").click();
      await reads("Copied.");
      const field = page.getByRole("textbox", { name: "URL", exact: true });
      expect(await field.inputValue()).toBe(typo);
      await field.fill(origin.serve("/fixed.xlsx", testFile(10)));
      await button("Save and retry").click();
      await waitFor(() => readFileSync(join(dir, "fixed.xlsx")).length === 10);
      await page.locator("[type=file]").setInputFiles(writeInto(tempFolder(), "more.txt", origin.url("/more")));
      await reads("Added 1 from more.txt");
    });

    test("on a phone, 2,000 items have their controls at hand, and these follow the search", async () => {
      const markup = "<img src=x onerror=alert(1)>";
      const items = Array.from({ length: 2000 }, (_, index) => (index % 2 ? FAILED : PAUSED));
      const group = [{ size: MiB }, { ...PAUSED, expectedSize: 3 * MiB }].map((item) => ({
        ...item,
        group: "hf://o/m",
      }));
      const root = queueOf([...group, { ...FAILED, out: markup }, ...items]);
      const { server, stored } = await startServer({ root });
      const viewport = { width: 360, height: 740 };
      const { page, button, sees, reads, names, problems } = await open(server.pageUrl, viewport);
      await sees(/hf:\/\/o\/m.*1 of 2 files · 25% · 1.0 MiB of 4.0 MiB/);
      await page.getByRole("listitem").last().scrollIntoViewIfNeeded();
      for (const name of ["Next", "Retry all"]) expect((await button(name).boundingBox()).y).toBeGreaterThanOrEqual(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(viewport.width);
      await button("hf://o/m").click();
      await expect.poll(names, { timeout: 20_000 }).toEqual(["file-1", "file-0"]);
      await page.goBack();
      await button("Next").click();
      await reads("51–100 of 2,002");
      await page.getByRole("searchbox").fill("FILE-199");
      await reads("among the 11 found");
      await page.keyboard.press("Tab");
      expect(await page.evaluate(() => document.activeElement.textContent)).toBe("Pause all");
      await button("Clear failed").click();
      await reads("Cleared 5 downloads.");
      expect(stored()).toHaveLength(1998);
      await button("Undo").click();
      await waitFor(() => stored().length === 2003);
      await page.getByRole("searchbox").fill("onerror");
      await sees(markup);
      expect([await page.locator("li img").count(), problems]).toEqual([0, []]);
    });

    test("behind a proxy, it signs in by the link, keeps its place, and tells when the server is away", async () => {
      const root = queueOf([{}, FAILED]);
      const secretFile = writeInto(root, "secret", "a+b &c#é");
      const { server } = await startServer({ root, secretFile, port: await unusedPort() });
      const proxy = await startProxy(server.port);
      const { page, button, sees, reads, names } = await open(proxy.url);
      await page.getByLabel("Secret").fill("wrong");
      await button("Sign in").click();
      await reads("That is not this server's secret.");
      await page.getByLabel("Secret").fill(server.pageUrl);
      await button("Sign in").click();
      await page.getByRole("radio", { name: "Failed" }).check();
      await page.reload();
      await sees("file-1");
      expect(await names()).toEqual(["file-1"]);
      const tab = await page.context().newPage();
      await tab.goto(`${proxy.url}/`);
      await tab.getByRole("radio", { name: "Failed", checked: true }).waitFor();
      await tab.close();

      await server.stop();
      await page.getByLabel("Add downloads").fill("http://127.0.0.1:9/later");
      await button("Add").click();
      await reads(/not answering. Your last request/);
      await startServer({ root, secretFile, port: server.port });
      await page.getByRole("alert").waitFor({ state: "detached" });
      expect(await page.getByLabel("Add downloads").inputValue()).toBe("http://127.0.0.1:9/later");
      proxy.isSuspended = true;
      await reads("The server is not answering");
      expect(await page.getByText("B/s", { exact: false }).filter({ hasNotText: "Rate" }).count()).toBe(0);
      await button("Sign out").click();
      await page.getByLabel("Secret").waitFor();
    });
  });
}
