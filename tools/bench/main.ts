import { cleanUp, findProgram } from "@dl/test-origin";
import { describeEnvironment } from "./environment.js";
import { CLIENT_NAMES } from "./lineup.js";
import { readSettings } from "./settings.js";
import { addresses } from "./suites/addresses.js";
import { costs } from "./suites/costs.js";
import { crowds } from "./suites/crowds.js";
import { machine } from "./suites/machine.js";
import { networks } from "./suites/networks.js";
import { protocols } from "./suites/protocols.js";

const suites = Object.entries({ addresses, networks, crowds, protocols, machine, costs });
const settings = readSettings(Object.fromEntries(suites.map(([name, { cases }]) => [name, cases])), CLIENT_NAMES);

// Gigabytes in tmpfs would otherwise outlive an interrupted run.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cleanUp().finally(() => process.exit(1)));

console.log(`# Benchmark\n\n${describeEnvironment(settings)}`);
for (const [name, suite] of suites) {
  const chosen = suite.cases.filter((each) => settings.wantsCase(name, each));
  if (chosen.length === 0) continue;
  const missing = suite.needs.filter((program) => !findProgram(program));
  try {
    const report =
      missing.length > 0 ? `Skipped: install ${missing.join(" and ")}.` : await suite.run(chosen, settings);
    console.log(`\n## ${suite.title}\n\n${report}`);
  } finally {
    await cleanUp();
  }
}
