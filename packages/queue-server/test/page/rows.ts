import { join } from "node:path";
import { listFiles, MiB, sha256At, startOrigin, testFile, unusedPort, waitFor } from "@dl/test-origin";
import { parseRate } from "@dl/token-bucket";
import { expect, test } from "vitest";
import { FAILED, heldFile, PAUSED, queueOf, startServer } from "../harness.js";
import { type Open, PHONE } from "./browser.js";

/** A timetable that asks for nothing now. */
function pausedForAnHour() {
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toTimeString().slice(0, 5);
  return parseRate(`${at(-5)},pause ${at(60)},off`);
}

export function testRows(open: Open) {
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
    await sees(/Downloading lost 2.0 MiB · 50%/);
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
    await page.mouse.move(0, 0);
    await page.evaluate(() => (window.skippedMs += 12_000));
    for (let polls = 0; polls < 2; polls++) await page.waitForResponse(/jsonrpc/);
    expect(await button("Undo removing again.iso").count()).toBe(1);
    await page.evaluate(() => (window.skippedMs += 8_000));
    await button("Undo removing again.iso").waitFor({ state: "detached" });
    await paste(url);
    await sees(/^again.iso.*Downloading 50%/);
    release();
    await sees(/Done/);
    expect([listFiles(dir), await sha256At(join(dir, "again.iso"))]).toEqual([["again.iso"], file.sha256()]);
    expect(origin.requests.filter(({ path, range }) => path === "/again.iso" && !range?.start)).toHaveLength(1);
  });

  test("on a phone, a group's buttons follow the filter, its total stays, and the focus is never lost", async () => {
    const long = "Some-Model-70B-Instruct-Q4_K_M-with-a-very-long-name-0000";
    const members = [{}, {}, { ...FAILED, out: `${long}1.gguf` }, { ...PAUSED, out: `${long}2.gguf`, size: MiB }];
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
    await sees(/Paused 0% · 0 B of 1.0 MiB/);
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
}
