import { findProgram, onCleanUp } from "@dl/test-origin";
import { type Browser, chromium, firefox } from "playwright-core";

// Anything that a browser would fetch for itself goes to a closed port. Loopback never goes through a proxy.
const NOWHERE = { host: "127.0.0.1", port: 9 };

/** By the name of Debian's program. */
export const BROWSERS = {
  chromium: () =>
    chromium.launch({
      executablePath: findProgram("chromium"),
      args: ["--disable-gpu", "--disable-quic", `--proxy-server=${NOWHERE.host}:${NOWHERE.port}`],
    }),
  "firefox-esr": () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: findProgram("firefox-esr"),
      firefoxUserPrefs: {
        "network.proxy.type": 1,
        "network.proxy.http": NOWHERE.host,
        "network.proxy.http_port": NOWHERE.port,
        "network.proxy.ssl": NOWHERE.host,
        "network.proxy.ssl_port": NOWHERE.port,
        "network.proxy.failover_direct": false,
        "network.proxy.allow_bypass": false,
        "network.dns.disabled": true,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": false,
        "network.connectivity-service.enabled": false,
        // Headless, it would report that there is no mouse.
        "ui.primaryPointerCapabilities": 6,
      },
    }),
};

/** Opens a page in a profile of its own. */
export async function openPage(browser: Browser, url: string, options = {}) {
  const context = await browser.newContext(options);
  onCleanUp(() => context.close());
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(url);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const row = (text) => page.getByRole("listitem").filter({ hasText: text });
  /** Does something that should raise a question, and gives the question. */
  async function answer(reply: "accept" | "dismiss", action: () => Promise<unknown>) {
    const asked = page.waitForEvent("dialog").then((dialog) => dialog[reply]().then(() => dialog.message()));
    await action();
    return asked;
  }
  return {
    page,
    problems,
    button,
    row,
    answer,
    sees: (text) => row(text).waitFor(),
    reads: (text) => page.getByText(text).waitFor(),
    names: () => page.locator("li .name").allTextContents(),
  };
}
