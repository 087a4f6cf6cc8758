import { join } from "node:path";
import {
  cleanUp,
  findProgram,
  hasPrograms,
  listFiles,
  MiB,
  onCleanUp,
  sha256At,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { type Browser, chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { heldFile, startServer } from "./harness.js";

afterEach(cleanUp);

describe.skipIf(!hasPrograms("chromium"))("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: findProgram("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"],
    });
  });
  afterAll(() => browser.close());

  async function open(url: string) {
    const page = await browser.newPage();
    onCleanUp(() => page.close());
    const [problems, origins] = [[], new Set()];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto(url);
    const button = (name) => page.getByRole("button", { name, exact: true });
    const sees = (text) => page.getByRole("listitem").filter({ hasText: text }).waitFor();
    return { page, button, sees, problems, origins };
  }

  test("the page adds, pauses, resumes and completes a download, by keyboard", async () => {
    const { server, origin, dir } = await startServer();
    const { url, file, release } = heldFile(origin, "/big.bin");
    const { page, button, sees, problems, origins } = await open(server.pageUrl);
    await page.getByLabel("Add downloads").fill(url);
    await page.keyboard.press("Control+Enter");
    await sees(/Downloading 50% · 2.0 MiB of 4.0 MiB/);
    const strip = page.getByRole("progressbar", { name: "big.bin" });
    expect(await strip.getAttribute("aria-valuenow")).toBe("50");
    expect(await strip.locator("path").evaluate((path) => path.getBBox().width)).toBe(500);
    await button("Pause big.bin").press("Enter");
    await sees(/Paused 50%/);
    release();
    await page.keyboard.press("Enter");
    await sees(/Done 4.0 MiB/);
    expect(await sha256At(join(dir, "big.bin"))).toBe(file.sha256());
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe("LI");
    expect(await page.locator("#graph-line").getAttribute("points")).toMatch(/^[\d., e-]+$/);
    expect(page.url()).not.toContain(server.secret);
    expect([problems, [...origins]]).toEqual([[], [new URL(server.pageUrl).origin]]);
  });

  test("a paste is read as people write it, and what is refused stays in the box", async () => {
    const { server, origin, stored } = await startServer();
    const { page, button } = await open(server.pageUrl);
    const urls = ["/a", "/b c.txt", "/d", "/e"].map((path) => origin.url(path));
    await page
      .getByLabel("Add downloads")
      .fill(`My list\n\n <${urls[0]}> # note\n"${urls[1]}",\n${urls[2]}\u00a0${urls[3]}\n${urls[0]}`);
    await button("Add").click();
    await page.getByRole("alert").filter({ hasText: '1 of 5 not added. "My list" is not a URL.' }).waitFor();
    expect(await page.getByLabel("Add downloads").inputValue()).toBe("My list");
    expect(stored().map(({ url }) => decodeURI(url))).toEqual(urls);
  });

  test("the page retries, limits the rate, and asks before it deletes progress", async () => {
    const { server, origin, call, download, dir, stored } = await startServer();
    await download(origin.url("/late.bin"));
    const { page, button, sees } = await open(server.pageUrl);
    await sees(/Failed .*404/);
    heldFile(origin, "/late.bin");
    await page.getByLabel("Rate limit").fill("12.5");
    await button("Set").click();
    await waitFor(async () => (await call("getGlobalOption"))["max-overall-download-limit"] === String(12.5 * MiB));
    await button("Retry late.bin").click();
    await sees(/Downloading 50%/);
    page.once("dialog", (dialog) => dialog.dismiss());
    await button("Remove late.bin").click();
    expect(stored()).toHaveLength(1);
    page.once("dialog", (dialog) => dialog.accept());
    await button("Remove late.bin").click();
    await page.getByText("The queue is empty").waitFor();
    await waitFor(() => listFiles(dir).length === 0);
  });

  test("names and errors are shown as text, and 10,000 items a page at a time", async () => {
    const root = tempFolder();
    const markup = "<img src=x onerror=alert(1)>";
    const itemAt = (index) => ({
      id: `${index}`,
      url: `http://localhost/${index}`,
      out: join(root, `file-${index}`),
      sha256: "",
      status: "done",
    });
    const items = Array.from({ length: 10_000 }, (_, index) => itemAt(index + 1));
    Object.assign(items[0], {
      out: join(root, markup),
      status: "failed",
      error: { code: "unknown", message: `<b>${markup}` },
    });
    writeInto(root, "queue.json", JSON.stringify({ items }));
    const { page, button, sees, problems } = await open((await startServer({ root })).server.pageUrl);
    await button("Next").click();
    await page.getByText("51–100 of 10,000").waitFor();
    expect(await page.getByRole("listitem").count()).toBe(50);
    await page.getByRole("searchbox").fill("FILE-4321");
    await sees("file-4321");
    await page.getByRole("searchbox").fill("");
    await page.getByRole("radio", { name: "Failed" }).check();
    await sees(`Failed <b>${markup}`);
    expect(await page.locator("li .name").textContent()).toBe(markup);
    expect([await page.locator("li img, li b").count(), problems]).toEqual([0, []]);
  });

  test("without the link the page asks for the secret, and it notices when the server stops", async () => {
    const { server, origin, download } = await startServer({
      secretFile: writeInto(tempFolder(), "secret", "a+b &c#é"),
    });
    await download(origin.serve("/a.bin", testFile(10)));
    await (await open(server.pageUrl)).sees("a.bin");
    const { page, button, sees } = await open(server.pageUrl.split("#")[0]);
    await page.getByLabel("Secret").fill("wrong");
    await button("Sign in").click();
    await page.getByText("That is not this server's secret.").waitFor();
    await page.getByLabel("Secret").fill(server.secret);
    await button("Sign in").click();
    await sees("a.bin");
    await server.stop();
    await page.getByText("The server is not answering").waitFor();
  });
});
