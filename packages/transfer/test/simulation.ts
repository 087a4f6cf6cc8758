// The helpers of the socket tests, on the simulated network and in virtual time.
import { simulatedPlatform, virtualTime } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import * as real from "./hazards/support.js";

export { expectFailure, expectFile, LARGE, SPLITTING } from "./hazards/support.js";

export const { now, sleep } = virtualTime;

export const simulateDownloader = (options = {}) => createDownloader({ proxy: false, ...options }, simulatedPlatform());
export const runAll = (jobs, options = {}) => real.runAll(jobs, { platform: simulatedPlatform(), ...options });
export const runOne = async (job, options = {}) => (await runAll([job], options))[0];
export const urlsOn = (origin, count) => Array.from({ length: count }, (_, index) => origin.url(`/${index}`));

export async function waitFor(probe) {
  for (const startMs = now(); !probe(); await sleep(10)) {
    if (now() - startMs > 600_000) throw new Error(`Still false after ten minutes: ${probe}`);
  }
}
