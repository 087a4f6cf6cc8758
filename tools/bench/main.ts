import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, findProgram } from "@dl/test-origin";
import { conditionsOf } from "./environment.js";
import { CLIENT_NAMES } from "./lineup.js";
import { PAGES, RESULTS_PATH, withResults } from "./pages.js";
import { ROOT } from "./places.js";
import { describeRow, haveWeFailed } from "./report.js";
import { readResults, saveCase } from "./results.js";
import { readSettings } from "./settings.js";
import { addresses } from "./suites/addresses.js";
import { costs } from "./suites/costs.js";
import { crowds } from "./suites/crowds.js";
import { links } from "./suites/links.js";
import { machine } from "./suites/machine.js";
import { networks } from "./suites/networks.js";
import { noFlags } from "./suites/no-flags.js";
import { protocols } from "./suites/protocols.js";

const suites = Object.entries({ "no-flags": noFlags, links, addresses, networks, crowds, protocols, machine, costs });
const caseNames = Object.fromEntries(suites.map(([name, { cases }]) => [name, Object.keys(cases)]));
const settings = readSettings(caseNames, CLIENT_NAMES);
const resultsPath = join(ROOT, RESULTS_PATH);

function writePages(): void {
  for (const path of PAGES.map((page) => join(ROOT, page))) {
    writeFileSync(path, withResults(readFileSync(path, "utf8"), readResults(resultsPath)));
  }
}

// Gigabytes in tmpfs would otherwise outlive an interrupted run.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cleanUp().finally(() => process.exit(1)));

const conditions = conditionsOf(settings);
if (settings.saves) writePages();
for (const [suite, { needs, obstacle, cases }] of suites) {
  const missing = needs.filter((program) => !findProgram(program));
  for (const [name, measure] of Object.entries(cases)) {
    if (!settings.wantsCase(suite, name)) continue;
    const reason = missing.length > 0 ? `install ${missing.join(" and ")}` : obstacle?.();
    console.error(reason ? `${name} is skipped: ${reason}.` : name);
    if (reason) continue;
    try {
      const rows = await measure(settings);
      for (const row of rows) console.log(describeRow(row));
      if (rows.some(haveWeFailed)) throw new Error(`One of ours failed in ${name}.`);
      if (!settings.saves) continue;
      // After each case, so that a run which is cut short keeps what it has measured.
      saveCase(resultsPath, suite, name, { conditions, rows });
      writePages();
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
    } finally {
      await cleanUp();
    }
  }
}
