import { cleanUp, hasPrograms } from "@dl/test-origin";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, vi } from "vitest";
import { testAccess } from "./access.js";
import { testAdding } from "./adding.js";
import { BROWSERS, openPage, openTab } from "./browser.js";
import { testChoosing } from "./choosing.js";
import { testRows } from "./rows.js";
import { testTruth } from "./truth.js";

/** Each browser has a test file of its own, so that they wait side by side. */
export function testPageIn(program: keyof typeof BROWSERS) {
  describe.skipIf(!hasPrograms(program))(`in ${program}`, () => {
    let browser: Browser;
    let tab: Page;
    beforeAll(async () => {
      browser = await BROWSERS[program]();
      tab = await openTab(browser);
    });
    afterEach(() => vi.unstubAllEnvs());
    afterEach(cleanUp);
    afterAll(() => browser.close());
    for (const tests of [testAdding, testChoosing, testRows, testTruth, testAccess])
      tests((url, viewport) => openPage(tab, url, viewport));
  });
}
