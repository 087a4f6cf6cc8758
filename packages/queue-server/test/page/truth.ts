import { join } from "node:path";
import { listFiles, MiB, startOrigin, tarOf, testFile, writeInto } from "@dl/test-origin";
import { parseRate } from "@dl/token-bucket";
import { expect, onTestFinished, test, vi } from "vitest";
import { heldFile, PAUSED, queueOf, startServer } from "../harness.js";
import { type Open, PHONE } from "./browser.js";

export function testTruth(open: Open) {
  test("on a phone, a message gives all its URLs, a checksum is corrected, and an expired link stays done", async () => {
    const { server, origin, dir } = await startServer();
    const { page, button, row, paste, sees, reads, overflows } = await open(server.pageUrl, PHONE);
    const [one, two] = ["one", "two"].map((end) => origin.serve(`/${"x".repeat(300)}-${end}.bin`, testFile(end)));
    await paste(`Hi all, download link\n${one}, ${two} (2 GB)`);
    for (const end of ["one", "two"]) await sees(new RegExp(`x-${end}.bin.*Done`));
    await button("Clear done").click();

    const file = testFile(100);
    const url = origin.serve("/sum.iso", file);
    await page.getByText("Options").click();
    await page.getByLabel("Subfolder").fill("~/Movies");
    await paste(url);
    await reads(/Movies is outside the download folder/);
    await page.getByLabel("Subfolder").fill("sums");
    await page.getByLabel("Checksum").fill(`${"0".repeat(64)}  sum.iso`);
    await paste(url);
    await button("Edit: sum.iso").click();
    await row("sum.iso").getByLabel("Checksum").fill(`SHA256 (sum.iso) = ${file.sha256()}`);
    expect(await overflows()).toBe(false);
    await button("Save and retry").click();
    await sees(/Done.*checksum verified/);

    origin.route("/sum.iso", (exchange) => exchange.reply(403));
    await page.getByText("Options").click();
    await page.getByLabel("Subfolder").fill("sums");
    await paste(url);
    await sees(/Done not checked again · 100 B.*Save to this device.*403/);
    expect(listFiles(join(dir, "sums"))).toEqual(["sum.iso"]);
  });

  test("a member whose path has come to hold other bytes is not offered, and its old link dies", async () => {
    const { server, origin, dir, upload } = await startServer();
    writeInto(dir, "b.txt", "mine");
    await upload(origin.serve("/set.tar", testFile(tarOf({ "a.txt": "one", "b.txt": "two" }))), { extract: true });
    const { page, button, sees } = await open(server.pageUrl, PHONE);
    await sees(/Done 1 file set aside/);
    await button("Save to this device: set.tar").click();
    const link = await page.getByRole("link", { name: "a.txt" }).getAttribute("href");
    expect(await (await fetch(link)).text()).toBe("one");
    writeInto(dir, "a.txt", "ONE");
    expect((await fetch(link)).status).toBe(404);
    for (let presses = 0; presses < 2; presses++) await button("Save to this device: set.tar").press("Enter");
    await sees(/a.txt Changed or replaced/);
    expect(await page.getByRole("link").allTextContents()).toEqual(["b.txt3 B"]);
  });

  test("the timetable is shown and comes back, a pause names only what stops, and fewer files stop some", async () => {
    const clock = vi.useFakeTimers({ toFake: ["Date"], now: new Date(2030, 0, 1, 7), shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    // A file that has been silent for a while would no longer count among those at once.
    const stopped = vi.spyOn(performance, "now").mockReturnValue(performance.now());
    onTestFinished(() => stopped.mockRestore());
    const { server, origin, call } = await startServer({ totalRate: parseRate("08:00,pause 23:00,off") });
    const hold = { afterBytes: 2 * MiB, until: new Promise(() => {}) };
    const whole = origin.serve("/whole", testFile(4 * MiB), { ignoreRange: true, hold });
    for (const url of [
      heldFile(await startOrigin(), "/first").url,
      heldFile(await startOrigin(), "/second").url,
      whole,
    ])
      await call("addUri", [url]);
    const { page, sees, reads } = await open(server.pageUrl, PHONE);
    async function set(label, value) {
      await page.getByLabel(label).fill(value);
      await page.keyboard.press("Enter");
    }
    await set("Rate limit", "500");
    await reads("Clear the limit to go back to the timetable");
    await set("Rate limit", "");
    await reads("The timetable applies: paused from 08:00, unlimited from 23:00.");
    for (const name of ["first", "second", "whole"]) await sees(new RegExp(`^${name}.*Downloading 50%`));
    await set("Files at once", "2");
    await sees(/^second.*Waiting 50%/);
    stopped.mockRestore();
    clock.setSystemTime(new Date(2030, 0, 1, 9));
    await sees(/^first.*Paused until 23:00/);
    await sees(/^whole.*Downloading.*not paused/);
  });

  test("groups of one name show their folders, leaving one keeps the page, and a tap holds the list a while", async () => {
    const groups = ["a", "b"].flatMap((name) =>
      Array(2).fill({ ...PAUSED, group: "hf://o/m", base: `downloads/${name}` }),
    );
    const { server, call } = await startServer({ root: queueOf([...Array(50).fill(PAUSED), ...groups]) });
    const { page, button, row, sees, reads, names } = await open(server.pageUrl, PHONE);
    await button("Next").click();
    await sees(/hf:..o.min a/);
    await row("in b").getByRole("button").first().press("Enter");
    await button("‹ All downloads").press("Enter");
    await reads("51–52 of 52");
    await page.waitForFunction(() => document.activeElement.matches("li:last-child .name"));

    // A touch leaves `:hover` where it was, as a pointer that stays does.
    await row("in a").getByText("Paused").click();
    await row("in a").dispatchEvent("pointerdown", { pointerType: "touch" });
    await call("queue.act", "remove", { filter: "all", search: "file-5", group: "" }, true);
    await expect.poll(async () => (await names())[0], { timeout: 20_000 }).toBe("file-0");
  });
}
