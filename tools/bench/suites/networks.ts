import { setTimeout as sleep } from "node:timers/promises";
import { startOrigin, type TestFile } from "@dl/test-origin";
import { filesOf, type Item } from "../job.js";
import { lineUp } from "../lineup.js";
import { type Course, race, timesOf } from "../race.js";
import { casesFrom, type Suite } from "../suite.js";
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

export const networks: Suite = {
  needs: ["openssl"],
  cases: casesFrom(SCENARIOS, async (scenario, name, settings) => {
    const files = filesOf(scenario.sizes(settings.scale), settings.seed);
    const options = { runs: settings.runs, limitSeconds: settings.isQuick ? 4 : 12 };
    const results = await race(lineUp(settings), () => setUp(scenario, files, settings.seed), options);
    return [{ name, about: scenario.about, times: timesOf(results) }];
  }),
};
