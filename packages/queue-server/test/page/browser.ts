import { findProgram, onCleanUp } from "@dl/test-origin";
import { type Browser, chromium, firefox, type Page } from "playwright-core";

// Anything that a browser would fetch for itself goes to a closed port. Loopback never goes through a proxy.
const NOWHERE = { host: "127.0.0.1", port: 9 };

export const PHONE = { width: 390, height: 740 };

export type Open = (url: string, viewport?: typeof PHONE) => ReturnType<typeof openPage>;

/** By the name of Debian's program. */
export const BROWSERS = {
  chromium: () =>
    chromium.launch({
      executablePath: findProgram("chromium"),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-software-rasterizer",
        "--disable-smooth-scrolling",
        `--proxy-server=${NOWHERE.host}:${NOWHERE.port}`,
      ],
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
        // Spare processes and frames only cost time here.
        "fission.autostart": false,
        "dom.ipc.processPrelaunch.enabled": false,
        "layout.frame_rate": 20,
        // After a file is saved, this panel would take the keyboard.
        "browser.download.alwaysOpenPanel": false,
        // Headless, it would report that there is no mouse.
        "ui.primaryPointerCapabilities": 6,
      },
    }),
};

/** One tab serves all the tests, since a new one costs more than most of them. */
export async function openTab(browser: Browser) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  context.setDefaultTimeout(45_000);
  return context.newPage();
}

export async function openPage(page: Page, url: string, viewport = { width: 900, height: 720 }) {
  onCleanUp(async () => {
    // A later test's server may get the same port.
    await page.evaluate(() => [localStorage.clear(), sessionStorage.clear()]);
    await page.goto("about:blank");
    page.removeAllListeners();
  });
  await page.setViewportSize(viewport);
  await page.mouse.move(0, 0);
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
    box: page.getByLabel("Add downloads"),
    /** A folder's name ends in a slash. */
    tick: (name) => page.getByRole("checkbox", { name: new RegExp(`^${name}( |$)`) }),
    /** Puts text in the box, and adds it. */
    async paste(text) {
      await page.getByLabel("Add downloads").fill(text);
      await page.keyboard.press("Control+Enter");
    },
    /** Waits for the focus to be on something with this label or text. */
    focusIsOn: (text) =>
      page.waitForFunction((wanted) => {
        const { labels, ariaLabel, textContent } = document.activeElement;
        return (labels?.[0]?.textContent ?? ariaLabel ?? textContent).trim() === wanted;
      }, text),
    /** Whether anything is wider than the screen. */
    overflows: () => page.evaluate(() => document.documentElement.scrollWidth > innerWidth),
    sees: (text) => row(text).waitFor(),
    reads: (text) => page.getByText(text).waitFor(),
    names: () => page.locator("li .name").allTextContents(),
  };
}
