import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasPrograms, makeCertificates, sha256At, unusedPort, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { FAILED, heldFile, queueOf, startServer } from "../harness.js";
import type { Open } from "./browser.js";
import { startProxy, startTlsFront } from "./sites.js";

export function testAccess(open: Open) {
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
}
