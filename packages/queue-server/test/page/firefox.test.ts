import { isThorough } from "@dl/test-origin";
import { describe } from "vitest";
import { testPageIn } from "./suite.js";

// The same tests run in Chromium every time.
describe.runIf(isThorough)("in a thorough run", () => testPageIn("firefox-esr"));
