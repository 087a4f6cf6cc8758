import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  cleanUp,
  hasPrograms,
  listFiles,
  MiB,
  makeCertificates,
  sha256At,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { parseRate } from "@dl/token-bucket";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { makeTorrent, startTracker } from "../../torrent/test/swarms.js";
import { BROWSERS, openPage, openTab } from "./browser.js";
import { heldFile, queueOf, startModel, startServer } from "./harness.js";
import { startLoginSite, startProxy, startTlsFront } from "./sites.js";

afterEach(() => vi.unstubAllEnvs());
afterEach(cleanUp);

const PHONE = { width: 390, height: 740 };
const PAUSED = { status: "queued", paused: true };
const FAILED = { status: "failed", error: { code: "not_found", message: "Gone." } };

/** A timetable that asks for nothing now. */
function pausedForAnHour() {
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toTimeString().slice(0, 5);
  return parseRate(`${at(-5)},pause ${at(60)},off`);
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

    test.skipIf(!hasPrograms("openssl"))(
      "over HTTPS behind a prefix, the keyboard fetches a file and saves it",
      async () => {
        const { ca, chain, key } = makeCertificates();
        const tls = { certFile: chain, keyFile: key };
        const { server, origin, dir } = await startServer({ ca: readFileSync(ca, "utf8") });
        const { file, release } = heldFile(origin, "/big.bin");
        const url = `${await startTlsFront(origin.port, tls)}/big.bin`;
        const front = await startTlsFront((await startProxy(server.port)).port, tls);
        const { page, button, paste, sees, reads, problems } = await open(`${front}/downloads#secret=${server.secret}`);
        await paste(url);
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
        const saving = page.waitForEvent("download");
        await button("Save to this device: big.bin").press("Enter");
        const saved = await saving;
        // Firefox keeps the file's name, where Playwright expects one of its own.
        const path = await saved.path().then((own) => (existsSync(own) ? own : join(dirname(own), "big.bin")));
        expect([saved.suggestedFilename(), await sha256At(path)]).toEqual(["big.bin", file.sha256()]);
        expect(saved.url()).toContain(`${front}/downloads/save?`);
        expect(page.url() + saved.url()).not.toContain(server.secret);
        await page.reload();
        expect(await page.getByLabel("Rate limit").inputValue()).toBe("12.5");
        expect(problems).toEqual([]);
      },
    );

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

    test("a removed or redirected download keeps its progress, or the page says that it will not", async () => {
      const { server, origin, call, dir } = await startServer();
      const { file, url, release } = heldFile(origin, "/again.iso");
      const mirror = await startOrigin();
      await call("addUri", [url]);
      const { page, button, paste, sees, reads, answer } = await open(server.pageUrl);
      await sees(/Downloading 50%/);
      await button("again.iso").click();
      const field = page.getByRole("textbox", { name: "URL", exact: true });
      await field.fill(mirror.url("/mistyped.iso"));
      await field.press("Enter");
      await reads(/404/);
      await field.fill(mirror.serve("/mirror.iso", testFile(4 * MiB, { seed: 2 })));
      expect(await answer("dismiss", () => field.press("Enter"))).toMatch(/2.0 MiB/);
      await button("again.iso").click();

      // The user takes a minute over the question, with the pointer elsewhere.
      await page.evaluate(() => {
        const [exact, wall] = [performance.now.bind(performance), Date.now];
        window.skippedMs = 0;
        performance.now = () => exact() + skippedMs;
        Date.now = () => wall() + skippedMs;
        window.confirm = () => {
          window.skippedMs += 60_000;
          return true;
        };
      });
      await page.mouse.move(0, 0);
      await page.getByLabel("Add downloads").focus();
      await button("Remove again.iso").dispatchEvent("click");
      await button("Undo removing again.iso").click();
      await sees(/Downloading 50%/);
      await button("Remove again.iso").click();
      await button("Undo removing again.iso").waitFor();
      await page.evaluate(() => (window.skippedMs += 20_000));
      await button("Undo removing again.iso").waitFor({ state: "detached" });
      await paste(url);
      await sees(/^again.iso.*Downloading 50%/);
      release();
      await sees(/Done/);
      expect([listFiles(dir), await sha256At(join(dir, "again.iso"))]).toEqual([["again.iso"], file.sha256()]);
      expect(origin.requests.filter(({ path, range }) => path === "/again.iso" && !range?.start)).toHaveLength(1);
    });

    test("on a phone, a model's files are chosen before any starts, and a slow listing is cancelled", async () => {
      const quants = ["Q2_K", "Q4_K_M", "Q8_0"].map((name, index) => [`m-${name}.gguf`, testFile(1024 << index)]);
      const hub = await startModel({ "config.json": testFile(10), ...Object.fromEntries(quants) });
      const { server, stored, dir } = await startServer();
      const { page, button, paste, sees, reads, focusIsOn, overflows } = await open(server.pageUrl, PHONE);
      await paste("hf://team/set");
      await reads(/^7.0 KiB · [\d.]+ .iB free$/);
      await focusIsOn("Choose from hf://team/set");
      expect([stored(), await overflows()]).toEqual([[], false]);
      await page.getByLabel("Filter the files").fill("q4");
      await button("All").click();
      await page.getByLabel("Filter the files").fill("");
      await page.getByRole("checkbox", { name: "config.json" }).check();
      await button("Add 2 files").click();
      await sees(/hf:\/\/team\/set.*Done 2 files/);
      await focusIsOn("Add downloads");
      expect(listFiles(join(dir, "set")).filter((path) => path[0] !== ".")).toEqual(["config.json", "m-Q4_K_M.gguf"]);

      let isHungUp = false;
      hub.route(
        "/api/models/team/slow/revision/main",
        ({ response }) => void response.on("close", () => (isHungUp = true)),
      );
      await paste("hf://team/slow");
      await waitFor(() => hub.requests.some(({ path }) => path.includes("slow")));
      await button("Cancel").click();
      await waitFor(() => isHungUp);
      await button("Add").waitFor();
      expect([await page.getByLabel("Add downloads").inputValue(), stored().length]).toEqual(["hf://team/slow", 2]);
    });

    test("on a phone, a link behind a login page asks for credentials, and the options apply once", async () => {
      const archive = testFile(tarOf({ "notes.txt": "hello", "more.txt": "more" }));
      const site = await startLoginSite({ "/report.pdf": testFile("report"), "/data.tar": archive });
      const { server, origin, dir } = await startServer();
      const { page, button, row, paste, sees, overflows } = await open(site.url("/report.pdf"), PHONE);
      await page.getByLabel("Password").fill("hunter2");
      await button("Log in").click();
      await page.getByText("Welcome").waitFor();
      const cookie = await page.evaluate(() => document.cookie);

      await page.goto(server.pageUrl);
      const basic = origin.route("/basic.txt", (exchange) =>
        exchange.headers.authorization === `Basic ${btoa("sam:pw")}` ? exchange.send(testFile(1)) : exchange.reply(401),
      );
      await paste(`${site.url("/report.pdf")}\n${site.url("/data.tar")}\n${basic}`);
      await button("Log in: basic.txt").click();
      await row("basic.txt").getByLabel("User").fill("sam");
      await row("basic.txt").getByLabel("Password").fill("pw");
      expect(await overflows()).toBe(false);
      await button("Save and retry").click();
      await sees(/basic.txt.*Done/);

      await sees(/report.pdf.*Failed.*may need a login/);
      await page.getByText("Options").click();
      await page.getByLabel("Cookie or header").fill(cookie);
      await paste(site.url("/report.pdf"));
      await sees(/report.pdf.*Done/);
      await page.getByText("Options").click();
      expect(await page.getByLabel("Cookie or header").inputValue()).toBe("");
      const options = { "Cookie or header": cookie, Subfolder: "x/y", "Save as": "b.tar", Checksum: archive.sha256() };
      for (const [label, value] of Object.entries(options)) await page.getByLabel(label).fill(value);
      await page.getByLabel("Unpack archives").check();
      await paste(site.url("/data.tar"));
      await sees(/b.tar.*Done.*checksum verified/);
      expect(readFileSync(join(dir, "report.pdf"), "utf8")).toBe("report");
      const saving = page.waitForEvent("download");
      await button("Save to this device: b.tar").click();
      await page.getByRole("link", { name: "notes.txt" }).click();
      expect((await saving).suggestedFilename()).toBe("notes.txt");
      expect(readFileSync(join(dir, "x/y/notes.txt"), "utf8")).toBe("hello");
    });

    test("on a phone, a group's buttons follow the filter, its total stays, and the focus is never lost", async () => {
      const long = "Some-Model-70B-Instruct-Q4_K_M-with-a-very-long-name-0000";
      const members = [{}, {}, { ...FAILED, out: `${long}1.gguf` }, { ...PAUSED, out: `${long}2.gguf` }];
      const root = queueOf([...members.map((item) => ({ ...item, group: "hf://o/m" })), { out: "lone" }]);
      const { server, stored } = await startServer({ root, totalRate: pausedForAnHour() });
      const { page, button, row, sees, reads, focusIsOn } = await open(server.pageUrl, PHONE);
      await reads(/^Paused until \d\d:\d\d$/);
      await button("lone").click();
      await button("Copy URL").click();
      const [details, actions] = await Promise.all(
        [".details", ".actions"].map((part) => row("lone").locator(part).boundingBox()),
      );
      expect(details.y).toBeGreaterThan(actions.y + actions.height);

      await button("hf://o/m").press("Enter");
      await focusIsOn("‹ All downloads");
      expect(await button(`${long}2.gguf`).evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
      await page.keyboard.press("Enter");
      await focusIsOn("hf://o/m");
      await button("Clear done").press("Enter");
      await focusIsOn("Undo");
      await sees(/2 of 4 files/);
      await page.keyboard.press("Enter");
      await focusIsOn("Clear done");
      await waitFor(() => stored().length === 5);

      await page.getByRole("radio", { name: "Failed" }).check();
      await button("Resume hf://o/m").waitFor({ state: "detached" });
      await button("Remove hf://o/m").click();
      await reads("Removed 1 failed file.");
      expect(stored().map(({ status }) => status)).toEqual(["done", "done", "queued", "done"]);
    });

    test("each line of a paste gets its verdict, and a bad URL can be seen, copied and corrected", async () => {
      const { server, origin, dir } = await startServer();
      const { page, button, paste, sees, reads } = await open(`${server.pageUrl}&filter=failed`);
      const [a, b, c, d] = ["/a", "/b", "/c", "/d"].map((path) => origin.serve(path, testFile(path)));
      const [typo, greeting, bad] = [
        origin.url("/Quarterly%20Budgt.xlsx"),
        "Hi Sam, here are the files",
        "gopher://127.0.0.1/x",
      ];
      await paste(`${greeting}\n${a}, ${b}\n${c},${d}\n- ${typo} (2 GB)\n${a}\n${bad}`);
      for (const text of ["Added 5", "A duplicate of line 2", /gopher.* is not an http/]) await reads(text);
      expect(await page.getByLabel("Add downloads").inputValue()).toContain(bad);
      await sees(/^a127.*Done/);
      await paste(a);
      await sees(/^a127.*Done.*already here/);
      await reads(/Already here, and/);
      expect(existsSync(join(dir, "a-2"))).toBe(false);
      await page.getByRole("searchbox").fill("quarterly budgt");
      await button("Edit: Quarterly Budgt.xlsx").click();
      await sees(`In ${dir}`);
      await button("Copy URL").click();
      await reads("Copied.");
      const field = page.getByRole("textbox", { name: "URL", exact: true });
      expect(await field.inputValue()).toBe(typo);
      await field.fill(origin.serve("/fixed.xlsx", testFile(10)));
      await button("Save and retry").click();
      await waitFor(() => readFileSync(join(dir, "fixed.xlsx")).length === 10);
      const { bytes } = makeTorrent(testFile(10).bytes(), { tracker: (await startTracker()).url });
      const files = Object.entries({ "bad.torrent": bytes.subarray(0, 50), "good.torrent": bytes });
      await page.locator("[type=file]").setInputFiles(files.map((file) => writeInto(tempFolder(), ...file)));
      await reads("Added 0 from bad.torrent. Left out 1");
      await reads("Added 1 from good.torrent");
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
      const { page, button, sees, reads, names, focusIsOn } = await open(proxy.url);
      await focusIsOn("Secret");
      await page.getByLabel("Secret").fill("wrong");
      await button("Sign in").click();
      await reads("That is not this server's secret.");
      await page.getByLabel("Secret").fill(server.pageUrl);
      await page.keyboard.press("Enter");
      await focusIsOn("Add downloads");
      await page.getByRole("radio", { name: "Failed" }).check();
      await page.reload();
      await sees("file-1");
      expect(await names()).toEqual(["file-1"]);
      const tab = await page.context().newPage();
      await tab.goto(`${proxy.url}/`);
      await tab.getByRole("radio", { name: "Failed", checked: true }).waitFor();
      await tab.goto(`${proxy.url}/#secret=old`);
      await tab.getByText("That is not this server's secret.").waitFor();
      await tab.close();
      await page.reload();
      await sees("file-1");

      await server.stop();
      await page.getByLabel("Add downloads").fill("http://127.0.0.1:9/later");
      await button("Add").click();
      await reads(/not answering. Your last request/);
      await startServer({ root, secretFile, port: server.port });
      await page.getByRole("alert").waitFor({ state: "detached" });
      expect(await page.getByLabel("Add downloads").inputValue()).toBe("http://127.0.0.1:9/later");
      proxy.isSuspended = true;
      await page.evaluate(() => (AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, 50)));
      await reads("The server is not answering");
      expect(await page.getByText("B/s", { exact: false }).filter({ hasNotText: "Rate" }).count()).toBe(0);
      await button("Sign out").click();
      await page.getByLabel("Secret").waitFor();
    });
  });
}
