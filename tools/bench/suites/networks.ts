import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startOrigin, type TestFile } from "@dl/test-origin";
import { drawChart } from "../chart.js";
import { filesOf, type Item } from "../job.js";
import { lineUp } from "../lineup.js";
import { type Course, HOPELESS_FACTOR, race } from "../race.js";
import { lead, type Standing, standingsTable, table, times } from "../report.js";
import { geometricMean } from "../statistics.js";
import { eachCase, type Suite } from "../suite.js";
import { SCENARIOS, type Scenario } from "./scenarios.js";

async function setUp(scenario: Scenario, files: Map<string, TestFile>, seed: number): Promise<Course> {
  const { roundTripMs, connections, thinkMs, areMirrors } = scenario;
  const origins = await Promise.all(
    scenario.hosts.map(({ linkBytesPerSecond, connection }, host) =>
      startOrigin({
        // Some peers tell hosts apart by address alone. Only Linux has more than one on loopback by default.
        address: process.platform === "linux" ? `127.0.0.${host + 1}` : undefined,
        roundTripMs,
        linkBytesPerSecond,
        connection: connection && ((index) => connection(index + seed)),
      }),
    ),
  );
  const items = [...files].map(([name, file], index): Item => {
    const home = Math.floor((index * origins.length) / files.size);
    const sources = areMirrors ? origins : origins.slice(home, home + 1);
    const urls = sources.map((origin) =>
      origin.route(`/${name}`, async (exchange) => {
        if (thinkMs) await sleep(thinkMs);
        await exchange.send({ ...file, etag: `"${origin.port}-${index}"` });
      }),
    );
    return { urls: urls as Item["urls"], name, file };
  });
  return {
    job: { items, connections, checksums: areMirrors },
    async finish() {
      await Promise.all(origins.map((origin) => origin.stop()));
      const peak = Math.max(...origins.map((origin) => origin.connections.peak));
      if (peak > connections) return `${peak} connections`;
      return origins.some((origin) => origin.deepestPipeline > 1) ? "pipelined" : undefined;
    },
  };
}

/** A lower bound: the handshake, then the bytes at the best rate or one round trip for each wave of requests. */
function floorSeconds(scenario: Scenario, sizes: number[]): number {
  const roundTrip = scenario.roundTripMs / 1000;
  const waves = Math.ceil(sizes.length / (scenario.connections * scenario.hosts.length));
  const carrying = sizes.reduce((sum, size) => sum + size) / scenario.bestBytesPerSecond;
  return 2 * roundTrip + Math.max(waves * (roundTrip + (scenario.thinkMs ?? 0) / 1000), roundTrip + carrying);
}

function summarise(standings: Standing[]): string {
  const leads = standings.flatMap(({ results }) => lead(results) ?? []);
  if (leads.length === 0) return "No case has both a time of ours and a peer's.";
  return `The geometric mean of the leads is ${times(geometricMean(leads))}. The worst is ${times(Math.min(...leads))}.`;
}

export const networks: Suite = {
  title: "Simulated networks",
  cases: Object.keys(SCENARIOS),
  needs: ["openssl"],
  async run(chosen, settings) {
    const standings = await eachCase(SCENARIOS, chosen, async (scenario, name): Promise<Standing> => {
      const sizes = scenario.sizes(settings.scale);
      const files = filesOf(sizes, settings.seed);
      const options = { runs: settings.runs, limitSeconds: settings.isQuick ? 4 : 12 };
      const results = await race(lineUp(settings), () => setUp(scenario, files, settings.seed), options);
      return { name, results, floorSeconds: floorSeconds(scenario, sizes) };
    });
    if (settings.chartPath) writeFileSync(settings.chartPath, drawChart(standings));
    const described = Object.entries(SCENARIOS)
      .filter(([name]) => chosen.includes(name))
      .map(([name, { about, roundTripMs, connections }]) => [name, about, `${roundTripMs} ms`, `${connections}`]);
    return [
      `Seconds, with every byte and the connection budget checked. The floor is a lower bound set by the network alone. The lead is the best peer's time over that of our slower CLI. A peer that first takes ${HOPELESS_FACTOR} times as long as the best is run only once.`,
      standingsTable(standings),
      summarise(standings),
      table(["Case", "What it is", "Round trip", "Connections to a host"], described),
    ].join("\n\n");
  },
};
